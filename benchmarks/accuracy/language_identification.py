"""Accuracy and speed of language identification, on documents that are not training data."""

import json
import time
from collections.abc import Callable, Collection
from pathlib import Path

from benchmarks.common.goals import TargetChecker
from recipes.train_language_identifier import is_held_out
from samref.document import Document
from samref.formats import read_documents
from samref.languages import OTHER_LANGUAGE
from samref.languages.identification import MODEL_PATH, identify_language, load_language_model
from samref.segmentation.sentences import segment_document

NORWEGIAN = ("nb", "nn")
MODEL_WRITTEN_TEXTS = Path(__file__).parents[2] / "recipes" / "configs" / "other-languages.jsonl"


def get_sentences(documents: list[Document], max_word_count: int = 1000) -> list[str]:
    """Return the sentences of 4 to `max_word_count` words."""
    texts = (
        document.span(sentence.words).text
        for document in documents
        for sentence in document.sentences
    )
    return [
        text
        for text in texts
        if 4 <= sum(any(map(str.isalpha, word)) for word in text.split()) <= max_word_count
    ]


def read_raw_documents(path: Path, languages: Collection[str]) -> list[Document]:
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    documents = [
        Document(row["text"])
        for row in rows
        if row["language"] in languages and ("id" not in row or is_held_out(row["id"]))
    ]
    for document in documents:
        segment_document(document)
    return documents


def report_accuracy(data: Path, identify: Callable[[str], str], targets: TargetChecker) -> None:
    def score(texts: list[str], expected: Collection[str]) -> float:
        return 100 * sum(identify(text) in expected for text in texts) / len(texts)

    dev = {
        name: list(read_documents(data / "coref" / f"{name}-dev.conllu"))
        for name in ("nb", "nn", "sv", "no-fiction", "short")
    }
    short = {code: get_sentences(dev[code], 10) for code in ("nb", "nn", "sv")}
    print("Sentences of 4 to 10 words:", {code: len(texts) for code, texts in short.items()})
    targets.check_min("Swedish as Swedish", score(short["sv"], ["sv"]), 98)
    targets.check_min("Norwegian as Norwegian", score(short["nb"] + short["nn"], NORWEGIAN), 98)
    bokmal, nynorsk = score(short["nb"], ["nb"]), score(short["nn"], ["nn"])
    name = f"Bokmål ({bokmal:.1f}) and Nynorsk ({nynorsk:.1f}), mean"
    targets.check_min(name, (bokmal + nynorsk) / 2, 92)
    print(f"Old Norwegian fiction: {score(get_sentences(dev['no-fiction'], 10), NORWEGIAN):.1f}")

    print("Foreign sentences of 4 words or more:")
    news = data / "text" / "parallel-news.jsonl"
    for name, documents in {
        "Danish and English news": read_raw_documents(news, ["da", "en"]),
        "de, nl, fi, is": read_raw_documents(MODEL_WRITTEN_TEXTS, ["de", "nl", "fi", "is"]),
    }.items():
        texts = get_sentences(documents)
        targets.check_min(f"{name} ({len(texts)})", score(texts, [OTHER_LANGUAGE]), 97)
    danish = get_sentences(read_raw_documents(news, ["da"]))
    print(f"Danish news alone ({len(danish)}): {score(danish, [OTHER_LANGUAGE]):.1f}")

    print("Whole documents:")
    for name, documents in dev.items():
        correct_count = sum(
            identify(document.text)
            in (NORWEGIAN if name == "no-fiction" else [document.language or name])
            for document in documents
        )
        print(f"{name}-dev: {correct_count} of {len(documents)}")


def main(data: Path) -> None:
    targets = TargetChecker()
    start = time.process_time()
    load_language_model(MODEL_PATH)
    targets.check_max("CPU milliseconds to load", 1e3 * (time.process_time() - start), 30)
    targets.check_max("Megabytes", MODEL_PATH.stat().st_size / 1e6, 1.5)
    documents = list(read_documents(data / "coref" / "nb-dev.conllu"))
    start = time.process_time()
    for document in documents:
        identify_language(document.text)
    token_count = sum(len(document.tokens) for document in documents)
    microseconds = 1e6 * (time.process_time() - start) / token_count
    targets.check_max("CPU microseconds a token", microseconds, 5)
    report_accuracy(data, identify_language, targets)
    targets.exit_with_status()
