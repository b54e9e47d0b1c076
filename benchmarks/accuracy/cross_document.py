"""Precision and recall of the index's cross-document links, on a model-labelled sample."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import samref
from benchmarks.common.goals import TargetChecker
from samref.formats import read_documents, write_json
from samref.formats.dispatch import open_binary
from samref.index import Index

LABELS_PATH = Path(__file__).parents[1] / "common" / "samples" / "cross-document.tsv"
TEXT_FILES = ("no-modern.jsonl.gz", "sv-riksdag.jsonl.gz", "sv-modern.jsonl.gz")

Labels = dict[str, list[tuple[int, int, str]]]


class LabelledName(NamedTuple):
    document_id: str
    gold_entity: str
    system_entity: object


def load_labels() -> Labels:
    labels: Labels = {}
    for line in LABELS_PATH.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            document_id, _, cells = line.partition("\t")
            spans = (cell.replace("-", ":").split(":") for cell in cells.split())
            labels[document_id] = [(int(start), int(end), entity) for start, end, entity in spans]
    return labels


def load_documents(data: Path, labels: Labels) -> Iterator[samref.Document]:
    for file_name in TEXT_FILES:
        with open_binary(data / "text" / file_name) as stream:
            for row in map(json.loads, stream):
                if row["id"] in labels:
                    yield samref.Document(row["text"], id=row["id"])


def align_labels(index: Index, labels: Labels) -> set[LabelledName]:
    """A span gets the entity of the smallest mention around it; without one, it is unlinked."""
    names = set()
    for document_id, spans in labels.items():
        for start, end, gold_entity in spans:
            row = index.connection.execute(
                """SELECT entity_id FROM mentions JOIN documents ON documents.id = document_id
                WHERE name = ? AND start_offset <= ? AND end_offset >= ?
                ORDER BY end_offset - start_offset""",
                (document_id, start, end),
            ).fetchone()
            names.add(LabelledName(document_id, gold_entity, row or (document_id, start)))
    return names


def count_links(
    names: set[LabelledName], get_entity: Callable[[LabelledName], object]
) -> dict[LabelledName, tuple[int, int]]:
    """Return each linked name's number of correct links to other documents, and of all of them."""
    clusters: dict[object, list[LabelledName]] = {}
    for name in names:
        clusters.setdefault(get_entity(name), []).append(name)
    counts = {}
    for name in names:
        if others := [n for n in clusters[get_entity(name)] if n.document_id != name.document_id]:
            counts[name] = sum(other[1:] == name[1:] for other in others), len(others)
    return counts


def main(
    data: Path, scratch_directory: Path, model: str = "small", resolved: Path | None = None
) -> None:
    labels, resolved = load_labels(), resolved or scratch_directory / "resolved.json"
    if not resolved.exists():
        documents = samref.load(model=model).pipe(load_documents(data, labels))
        resolved.write_text("".join(write_json(documents)), "utf-8")
    with Index(scratch_directory / "archive.db") as index:
        summary = index.add_documents(read_documents(resolved, "json"))
        names = align_labels(index, labels)
    print(f"{summary.added} documents, {len(names):,} labelled names")

    checker = TargetChecker()
    for metric, counts in (
        ("precision", count_links(names, lambda name: name.system_entity)),
        ("recall", count_links(names, lambda name: name.gold_entity)),
    ):
        for subset, prefix in (("all entities", ""), ("people", "p")):
            selected = [
                pair for name, pair in counts.items() if name.gold_entity.startswith(prefix)
            ]
            correct_count, link_count = map(sum, zip(*selected, strict=True))
            scores = {
                f"over {link_count:,} links": correct_count / link_count,
                f"mean of {len(selected):,} names": mean(a / b for a, b in selected),
            }
            for method, score in scores.items():
                if metric == "precision":
                    checker.check_min(f"{metric}, {subset}, {method}", 100 * score, 97)
                else:
                    print(f"{metric}, {subset}, {method}: {100 * score:.2f}")
    checker.exit_with_status()
