"""The error rate and the coverage of `Document.resolved` on real text, against model labels.

The sample is the openings of documents with at least two third-person pronouns, drawn by the hash
of their ids. samples/rewriting.tsv has a row for each pronoun that has a correct replacement. An
edit without a verdict is printed, and counts as wrong until its checksum is added.
"""

import gzip
import json
from bisect import bisect
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import samref
from benchmarks.common.goals import TargetChecker
from samref.document import Document

LABELS_PATH = Path(__file__).parent.parent / "common" / "samples" / "rewriting.tsv"
CORPORA = ("no-modern", "no-reviews", "sv-modern")
MAX_CHARACTERS = 1000


class Verdicts(NamedTuple):
    correct_checksums: list[str]
    wrong_checksums: list[str]


def load_labels() -> dict[str, dict[int, Verdicts]]:
    """Map each document id to the verdicts at each offset."""
    labels: dict[str, dict[int, Verdicts]] = {}
    for line in LABELS_PATH.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            document_id, offset, correct, wrong = line.split("\t")
            verdicts = labels.setdefault(document_id, {})
            if offset != "-":
                verdicts[int(offset)] = Verdicts(correct.split(), wrong.split())
    return labels


def load_openings(data: Path, document_ids: set[str]) -> Iterator[Document]:
    for corpus in CORPORA:
        with gzip.open(data / "text" / f"{corpus}.jsonl.gz", "rt", encoding="utf-8") as stream:
            for record in map(json.loads, stream):
                if record["id"] in document_ids:
                    text = record["text"][:MAX_CHARACTERS]
                    yield Document(text[: text.rfind(". ") + 1], id=record["id"])


def main(data: Path, model: str = "small") -> None:
    labels = load_labels()
    rewritten_sentences, wrong_sentences, correct_count = set(), set(), 0
    for document in samref.load(model=model).pipe(load_openings(data, set(labels))):
        sentence_starts = [sentence.start for sentence in document.sentences]
        for edit in document.edits():
            sentence = document.id, bisect(sentence_starts, edit.start)
            rewritten_sentences.add(sentence)
            verdicts = labels[document.id].get(edit.start, Verdicts([], []))
            checksum = f"{crc32(edit.replacement.encode()):08x}"
            if checksum in verdicts.correct_checksums:
                correct_count += 1
                continue
            wrong_sentences.add(sentence)
            if checksum not in verdicts.wrong_checksums:
                context = document.text[max(edit.start - 150, 0) : edit.end + 40]
                print("no verdict:", document.id, edit.start, checksum, edit, repr(context))
    replaceable_count = sum(map(len, labels.values()))
    print(f"{len(wrong_sentences)} of {len(rewritten_sentences)} rewritten sentences are wrong")
    print(f"{correct_count} of {replaceable_count} replaceable pronouns are replaced correctly")
    checker = TargetChecker()
    error_rate = 100 * len(wrong_sentences) / len(rewritten_sentences)
    checker.check_max("wrong sentences, %", error_rate, 3)
    checker.check_min("replaced pronouns, %", 100 * correct_count / replaceable_count, 75)
    checker.exit_with_status()
