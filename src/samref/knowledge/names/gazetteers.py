"""Gazetteers: document frequencies of names and of their words, by entity type."""

from collections.abc import Iterable
from pathlib import Path

from samref.document import NAME_TYPES, Document
from samref.knowledge.mining import InsufficientDataError, make_language_directory
from samref.knowledge.names.label_consistency import normalize_name
from samref.knowledge.tables import CountTable, write_table
from samref.languages import strip_genitive

GAZETTEER_FILE = "gazetteer.tsv.gz"
LABELLED_NAMES_FILE = "labelled-names.tsv.gz"

_MIN_DOCUMENT_COUNT = 2
_ZERO_COUNTS = (0,) * len(NAME_TYPES)


def collect_typed_names(document: Document) -> set[tuple[str, str]]:
    return {(normalize_name(name.prose), name.type) for name in document.names or ()}


class Gazetteer:
    def __init__(self, table: CountTable | None = None) -> None:
        self.name_counts: CountTable = {}
        self._word_counts: CountTable = {}
        self.update(table or {})

    def update(self, table: CountTable) -> None:
        for name, counts in table.items():
            self._add_counts(name, counts)

    def add_names(self, names: Iterable[tuple[str, str]], amount: int = 1) -> None:
        """Add `amount`, which may be negative, to each (normalized name, type) count."""
        for name, name_type in names:
            self._add_counts(
                name, tuple(amount * (column_type == name_type) for column_type in NAME_TYPES)
            )

    def _add_counts(self, name: str, counts: tuple[int, ...]) -> None:
        for table, keys in ((self.name_counts, [name]), (self._word_counts, _split_name(name))):
            for key in keys:
                old = table.get(key)
                table[key] = tuple(map(int.__add__, old, counts)) if old else counts

    def get_match_features(self, text: str) -> list[str]:
        """Return one value per type: a full or partial match, and the type's proportion."""
        key = normalize_name(text)
        level, counts = "whole", [self.name_counts.get(key, _ZERO_COUNTS)]
        if not any(counts[0]):
            level, counts = (
                "part",
                [self._word_counts.get(word, _ZERO_COUNTS) for word in _split_name(key)],
            )
        listed = [row for row in counts if any(row)]
        fractions = [
            sum(row[column] / sum(row) for row in listed) / (len(listed) or 1)
            for column in range(len(_ZERO_COUNTS))
        ]
        return [
            f"{level}-most" if fraction > 0.6 else f"{level}-some" if fraction > 0.1 else "none"
            for fraction in fractions
        ]


def _split_name(key: str) -> set[str]:
    return {strip_genitive(word) for word in key.replace("-", " ").split() if len(word) > 1}


class GazetteerMiner:
    """Collects the names that occur in several analysed documents."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._gazetteer = Gazetteer()

    def add_document(self, document: Document) -> None:
        self._gazetteer.add_names(collect_typed_names(document))

    @property
    def table(self) -> CountTable:
        names = sorted(self._gazetteer.name_counts.items())
        return {
            name: counts
            for name, counts in names
            if max(counts) >= _MIN_DOCUMENT_COUNT and name[:1].isalnum()
        }

    def save(self, directory: Path) -> str:
        if not (table := self.table):
            raise InsufficientDataError(
                f"no name occurs in {_MIN_DOCUMENT_COUNT} documents; give more text"
            )
        write_table(
            make_language_directory(directory, self._language) / GAZETTEER_FILE, NAME_TYPES, table
        )
        return f"{len(table):,} names from text"
