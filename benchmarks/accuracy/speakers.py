"""Precision and recall of quotation speakers, on 200 model-labelled quotations of the dev sets."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.common.corpora import reanalyse_documents
from benchmarks.common.goals import TargetChecker
from samref.document import Document, Mention, Quotation
from samref.formats import read_documents

LABELS_PATH = Path(__file__).parents[1] / "common" / "samples" / "quotations.tsv"


class Label(NamedTuple):
    start: int
    kind: str
    speaker_offset: int | None


def read_labels() -> dict[tuple[str, str], list[Label]]:
    """Return the labels by corpus and document id."""
    labels: dict[tuple[str, str], list[Label]] = {}
    for line in LABELS_PATH.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            corpus, document_id, start, _, kind, offset = line.split("\t")
            label = Label(int(start), kind, None if offset == "-" else int(offset))
            labels.setdefault((corpus, document_id), []).append(label)
    return labels


def is_correct_speaker(key: Document, mention: Mention, speaker_offset: int) -> bool:
    """Whether `mention` contains the labelled word, or corefers with it in the key."""
    if mention.start <= speaker_offset < mention.end:
        return True
    entities = {member: entity for entity in key.entities for member in entity.mentions}

    def find_entity(offset: int) -> object:
        covering = (member for member in entities if member.start <= offset < member.end)
        innermost = min(covering, key=lambda member: len(member.words), default=None)
        return entities[innermost] if innermost else offset

    return find_entity(key.tokens[mention.head].start) == find_entity(speaker_offset)


def compare_quotations(data: Path) -> list[tuple[Label, Quotation | None, bool]]:
    """Return each label, the predicted quotation, and whether its speaker is correct."""
    labels = read_labels()
    results = []
    for corpus in sorted({corpus for corpus, _ in labels}):
        documents = read_documents(data / "coref" / f"{corpus}-dev.conllu")
        keys = [document for document in documents if (corpus, document.id) in labels]
        for key, response in zip(keys, reanalyse_documents(keys), strict=True):
            quotations = {quotation.start: quotation for quotation in response.quotations}
            for label in labels[corpus, str(key.id)]:
                quotation = quotations.get(label.start)
                mention = quotation.speaker_mention if quotation else None
                is_correct = (
                    mention is not None
                    and label.speaker_offset is not None
                    and is_correct_speaker(key, mention, label.speaker_offset)
                )
                results.append((label, quotation, is_correct))
    return results


def main(data: Path) -> None:
    results = compare_quotations(data)
    predicted = Counter(q.confidence for _, q, _ in results if q and q.speaker_mention)
    correct = Counter(q.confidence for _, q, is_correct in results if q and is_correct)
    expected_count = sum(label.speaker_offset is not None for label, _, _ in results)
    print(f"{len(results)} quotations, {expected_count} with a speaker")
    for confidence, count in predicted.most_common():
        print(f"Confidence {confidence}: {correct[confidence]} of {count} correct")
    kind_count = sum(q is not None and q.kind == label.kind for label, q, _ in results)
    print(f"Kind: {100 * kind_count / len(results):.1f}% correct")
    targets = TargetChecker()
    targets.check_min("Speaker precision", 100 * correct.total() / predicted.total(), 90)
    targets.check_min("Speaker recall", 100 * correct.total() / expected_count, 80)
    targets.exit_with_status()
