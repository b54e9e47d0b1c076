"""Corpus statistics: the tables of Nilsson ch. 4 and Nøklestad's table 8.40."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from samref.document import NAME_TYPES, Document, Mention
from samref.languages import get_language
from samref.languages.pronouns import PRONOUN_CATEGORIES, get_pronoun_category
from samref.linguistics.noun_phrases import (
    ANAPHORIC_TYPES,
    DEFINITE_DESCRIPTION,
    NON_ANAPHORIC_TYPES,
    SINGLE_WORD,
    build_noun_phrases,
)
from samref.utils.tables import format_table

FORMAT_VERSION = 1

_SINGLE, _INITIAL, _SUBSEQUENT = _ROLES = ("single", "initial", "subsequent")
_DISTANCES = ("same sentence", "previous sentence", "two before", "further back")
#: The row and column labels of every table.
TABLES = {
    "Size": (("documents", "sentences", "tokens", "mentions", "chains"), ("count",)),
    "Mentions by relation": (
        ("coreferential", "bridging or split", "none"),
        ("first", "subsequent"),
    ),
    "Names by type": (NAME_TYPES, ("count",)),
    "Mentions by phrase type": ((*ANAPHORIC_TYPES, *NON_ANAPHORIC_TYPES), _ROLES),
    "Definite descriptions": (("simple", "complex"), _ROLES),
    "Uses of det": (("no mention", "has an antecedent", "has none"), ("count",)),
    "Distance from a pronoun to its antecedent": (_DISTANCES, (*PRONOUN_CATEGORIES, "all")),
}


class CorpusStatistics:
    """Counts over analysed documents with entities."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._counts: Counter[tuple[str, str, str]] = Counter()
        for document in documents:
            sizes = 1, len(document.sentences), len(document.tokens), len(document.mentions or ())
            chains = sum(len(entity.mentions) > 1 for entity in document.entities)
            for row, size in zip(TABLES["Size"][0], (*sizes, chains), strict=True):
                self._counts["Size", row, "count"] += size
            self._counts.update(_extract_observations(document))

    def as_json(self) -> dict[str, Any]:
        tables = {
            title: {
                row: {column: self._counts[title, row, column] for column in columns}
                for row in rows
            }
            for title, (rows, columns) in TABLES.items()
        }
        return {"version": FORMAT_VERSION, "tables": tables}

    def __str__(self) -> str:
        tables = []
        for title, (rows, columns) in TABLES.items():
            cells = ([f"  {r}", *(self._format_cell(title, r, c) for c in columns)] for r in rows)
            tables.append(format_table([title, *columns], cells))
        return "\n\n".join(tables)

    def _format_cell(self, title: str, row: str, column: str) -> str:
        """Format a count with its percentage of the column."""
        count = self._counts[title, row, column]
        total = sum(self._counts[title, label, column] for label in TABLES[title][0])
        return f"{count:,} {count / total:6.1%}" if total and title != "Size" else f"{count:,}"


def _extract_observations(document: Document) -> Iterator[tuple[str, str, str]]:
    sentence_starts = [sentence.words.start for sentence in document.sentences]
    chains = [entity.mentions for entity in document.entities if len(entity.mentions) > 1]
    antecedents: dict[Mention, Mention | None] = {
        mention: antecedent
        for chain in chains
        for mention, antecedent in zip(chain, [None, *chain], strict=False)
    }
    relation_anaphors = {relation.anaphor for relation in document.relations}
    relation_antecedents = {relation.antecedent.mentions[0] for relation in document.relations}
    has_antecedent = {}
    for phrase in build_noun_phrases(document):
        mention, antecedent = phrase.mention, antecedents.get(phrase.mention)
        role = _SUBSEQUENT if antecedent else _INITIAL if mention in antecedents else _SINGLE
        if mention in antecedents:
            yield "Mentions by relation", "coreferential", "subsequent" if antecedent else "first"
        else:
            relation = (
                "bridging or split"
                if mention in relation_anaphors or mention in relation_antecedents
                else "none"
            )
            yield (
                "Mentions by relation",
                relation,
                "subsequent" if mention in relation_anaphors else "first",
            )
        yield "Mentions by phrase type", phrase.type, role
        if phrase.type == DEFINITE_DESCRIPTION:
            is_simple = phrase.complexity == SINGLE_WORD and len(mention.words) == 1
            yield "Definite descriptions", "simple" if is_simple else "complex", role
        category = get_pronoun_category(phrase.pronoun)
        has_antecedent[mention.head] = antecedent is not None
        if category and antecedent:
            distance = bisect_right(sentence_starts, mention.head) - bisect_right(
                sentence_starts, antecedent.head
            )
            for column in (category, "all"):
                yield (
                    "Distance from a pronoun to its antecedent",
                    _DISTANCES[min(distance, 3)],
                    column,
                )
    yield from (("Names by type", name.type, "count") for name in document.names or ())
    pronouns = get_language(document.language).pronouns
    for word, token in enumerate(document.tokens):
        if token.pos == "PRON" and get_pronoun_category(pronouns.get(token.text.lower())) == "det":
            uses = {None: "no mention", True: "has an antecedent", False: "has none"}
            yield "Uses of det", uses[has_antecedent.get(word)], "count"
