"""Descriptor nouns and their entity types: "flygbolag" is organization, "statsråd" person."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from samref.document import NAME_TYPES, Document
from samref.knowledge.compounds import CompoundSplitter
from samref.knowledge.mining import (
    InsufficientDataError,
    get_lowercase_lemma,
    is_lexicon_word,
    make_language_directory,
)
from samref.knowledge.tables import CountTable, write_table

DESCRIPTORS_FILE = "descriptions.tsv.gz"

_MIN_COUNT = 2
_MAJORITY_THRESHOLD = 0.6


class DescriptorLexicon:
    def __init__(self, counts: CountTable, compounds: CompoundSplitter) -> None:
        self._counts, self._compounds = counts, compounds

    def get_name_type(self, lemma: str) -> str | None:
        """Return the majority entity type of the noun, or else of its compound head."""
        counts = self._counts.get(lemma) or self._counts.get(self._compounds.head(lemma))
        if not counts or max(counts) <= _MAJORITY_THRESHOLD * sum(counts):
            return None
        return NAME_TYPES[counts.index(max(counts))]


def find_descriptors(document: Document) -> Iterator[tuple[int, str]]:
    """Yield (token index, entity type) for titles, and for nouns that corefer with names."""
    yield from _find_titles(document)
    yield from _find_chain_descriptors(document)


def _find_titles(document: Document) -> Iterator[tuple[int, str]]:
    """Yield each noun that directly precedes a name and has a dependency arc with it."""
    tokens = document.tokens
    for name in document.names or ():
        first = name.words.start
        title, first_token = tokens[first - 1], tokens[first]
        has_arc = first_token.head == first - 1 or title.head == first
        is_genitive = "Gen" in (title.morph.get("Case"), tokens[name.words[-1]].morph.get("Case"))
        if first and title.pos == "NOUN" and has_arc and not is_genitive:
            yield first - 1, name.type


def _find_chain_descriptors(document: Document) -> Iterator[tuple[int, str]]:
    types = {word: name.type for name in document.names or () for word in name.words}
    for entity in document.entities:
        heads = [mention.head for mention in entity.mentions]
        if len(chain_types := {types[head] for head in heads if head in types}) == 1:
            nouns = (head for head in heads if document.tokens[head].pos == "NOUN")
            yield from ((head, min(chain_types)) for head in nouns if head not in types)


class DescriptorMiner:
    """Counts titles, and the nouns in chains with names, once per document."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._counts: Counter[tuple[str, str]] = Counter()

    def add_document(self, document: Document) -> None:
        descriptors = find_descriptors(document)
        self._counts.update(
            {
                (get_lowercase_lemma(document.tokens[word]), name_type)
                for word, name_type in descriptors
            }
        )

    def save(self, directory: Path) -> str:
        nouns = {noun for (noun, _), count in self._counts.items() if count >= _MIN_COUNT}
        rows = {
            noun: [self._counts[noun, name_type] for name_type in NAME_TYPES]
            for noun in sorted(filter(is_lexicon_word, nouns))
        }
        if not rows:
            raise InsufficientDataError(
                f"no noun describes names in {_MIN_COUNT} texts; give more text"
            )
        write_table(
            make_language_directory(directory, self._language) / DESCRIPTORS_FILE, NAME_TYPES, rows
        )
        return f"{len(rows):,} descriptions of names"
