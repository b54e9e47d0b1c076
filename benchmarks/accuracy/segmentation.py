"""Token and sentence F1 of the segmenter alone, on the raw text of the dev sets."""

from pathlib import Path

from benchmarks.accuracy.dev_scores import restore_raw_text
from benchmarks.common.goals import TargetChecker
from samref.document import Document
from samref.formats import read_documents
from samref.segmentation.sentences import segment_document

MIN_SENTENCE_F1 = {
    "coref/nb-dev": 97,
    "coref/nn-dev": 97,
    "coref/sv-dev": 97,
    "syntax/sv-talbanken-dev": 97,
}


def get_token_spans(documents: list[Document]) -> set[tuple[int, int, int]]:
    return {
        (index, token.start, token.end)
        for index, document in enumerate(documents)
        for token in document.tokens
    }


def get_sentence_spans(documents: list[Document]) -> set[tuple[int, int, int]]:
    return {
        (index, document.tokens[sentence.words[0]].start, document.tokens[sentence.words[-1]].end)
        for index, document in enumerate(documents)
        for sentence in document.sentences
    }


def compute_f1(key: set[tuple[int, int, int]], response: set[tuple[int, int, int]]) -> float:
    return 200 * len(key & response) / (len(key) + len(response))


def main(data: Path) -> None:
    targets = TargetChecker()
    for name, target in MIN_SENTENCE_F1.items():
        keys = list(read_documents(data / f"{name}.conllu"))
        responses = [Document(restore_raw_text(key)) for key in keys]
        for response in responses:
            segment_document(response)
        token_f1 = compute_f1(get_token_spans(keys), get_token_spans(responses))
        sentence_f1 = compute_f1(get_sentence_spans(keys), get_sentence_spans(responses))
        targets.check_min(f"{name}: token F1 {token_f1:.2f}, sentence F1", sentence_f1, target)
    targets.exit_with_status()
