"""A model's scores on the dev sets: from gold tokens, from raw text and in one case."""

import json
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import samref
from benchmarks.common.dev_sets import DEV_SETS, get_dev_path, print_row, read_unannotated
from benchmarks.common.goals import TargetChecker
from samref.document import Document
from samref.formats import read_documents
from samref.scoring import score_documents

#: CoNLL F1 targets, in the order of DEV_SETS.
CONLL_TARGETS = {"small": (77, 76, 81, 74, 90, 82), "large": (80.5, 80, 84, 78, 93, 86)}
SWEDISH_LAS_TARGET = 89
METRICS = ("muc", "bcub", "ceafe", "lea", "mentions", "tags", "lemmas", "las", "names")


def compute_f1_scores(key: list[Document], response: list[Document]) -> dict[str, float]:
    report = score_documents(key, response, layers=True)
    scores = {name: values["f1"] for name, values in report.compute_scores().items()}
    return scores | {"conll": report.conll}


def restore_raw_text(document: Document) -> str:
    """A heading without final punctuation or a paragraph mark is followed by a line break."""
    characters = list(document.text)
    for sentence in document.sentences[:-1]:
        last = document.tokens[sentence.words[-1]]
        if last.text[-1].isalnum() and characters[last.end] == " ":
            characters[last.end] = "\n"
    return "".join(characters)


def change_case(documents: list[Document], convert: Callable[[str], str]) -> list[Document]:
    for document in documents:
        document.text = "".join(convert(c) if len(convert(c)) == 1 else c for c in document.text)
        for token in document.tokens:
            token.text = document.text[token.start : token.end]
    return documents


def score_winograd(pipeline: samref.Pipeline, path: Path) -> None:
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    texts = list(dict.fromkeys(row["text"] for row in rows))
    resolved = pipeline.pipe(Document(text, language="sv") for text in texts)
    documents = dict(zip(texts, resolved, strict=True))

    def find_entity_ids(row: dict, field: str) -> set[int]:
        """Return the entity of the longest mention whose head is in the annotated span."""
        document, span = documents[row["text"]], row[field]["location"]
        candidates = [
            (len(mention.words) * (mention.start >= span["start"]), entity.id)
            for entity in document.entities
            for mention in entity.mentions
            if span["start"] <= document.tokens[mention.head].start < span["stop"]
        ]
        return {max(candidates)[1]} if candidates else set()

    labels = [row["label"] == "coreferring" for row in rows]
    accuracy = fmean(
        label
        == bool(find_entity_ids(row, "pronoun") & find_entity_ids(row, "candidate_antecedent"))
        for row, label in zip(rows, labels, strict=True)
    )
    print(f"SweWinograd: {accuracy:.1%} of {len(rows)} pairs; majority {1 - fmean(labels):.1%}")


def main(
    data: Path, model: str = "small", parts: Sequence[str] = ("tokens", "raw", "case")
) -> None:
    pipeline, targets = samref.load(model=model), TargetChecker()
    paths = [get_dev_path(data, name) for name in DEV_SETS]
    keys = [list(read_documents(path)) for path in paths]
    print("| |", *(f"{name} |" for name in DEV_SETS))
    if "raw" in parts:
        scores = [
            compute_f1_scores(key, list(pipeline.pipe(map(restore_raw_text, key)))) for key in keys
        ]
        for metric in ("conll", "sentences"):
            print_row(f"{metric}, from raw text", [values[metric] for values in scores])
    for convert in (str.lower, str.upper) if "case" in parts else ():
        reports = (
            score_documents(
                change_case(list(read_documents(path)), convert),
                pipeline.pipe(change_case(read_unannotated(path), convert)),
            )
            for path in paths
        )
        print_row(f"conll, {convert.__name__} case", [report.conll for report in reports])
    if "tokens" in parts:
        pairs = [
            (key, list(pipeline.pipe(read_unannotated(path))))
            for key, path in zip(keys, paths, strict=True)
        ]
        scores = [compute_f1_scores(*pair) for pair in pairs]
        for metric in ("conll", *METRICS):
            print_row(metric, [values.get(metric) for values in scores])
        print_row("conll, exact", [score_documents(*pair, match="exact").conll for pair in pairs])
        treebank = data / "syntax" / "sv-talbanken-dev.conllu"
        warnings.filterwarnings("ignore", ".*no coreference is annotated")
        swedish = compute_f1_scores(
            list(read_documents(treebank)), list(pipeline.pipe(read_unannotated(treebank)))
        )
        print("Talbanken:", *(f"{name} {swedish[name]:.1f}" for name in ("tags", "lemmas", "las")))
        score_winograd(pipeline, data / "coref" / "swewinograd-dev.jsonl")
        conll_targets = CONLL_TARGETS.get(model, CONLL_TARGETS["small"])
        for name, values, target in zip(DEV_SETS, scores, conll_targets, strict=True):
            targets.check_min(f"{name}, CoNLL F1", values["conll"], target)
        targets.check_min("Swedish LAS", swedish["las"], SWEDISH_LAS_TARGET)
    targets.exit_with_status()
