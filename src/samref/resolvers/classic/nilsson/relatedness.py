"""Nilsson's features 89 to 111: how related two base forms are, by SynLex and the word spaces."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from samref.knowledge.store import Knowledge
from samref.knowledge.synonyms import SynLex
from samref.resolvers.classic.base import NO, YES
from samref.resolvers.markables import Markable

_MODELS = [
    f"{scope}-{measure}"
    for scope, measure in product(("document", "window"), ("plain", "svd", "mi"))
]
_WORD_SPACE_QUERIES: dict[int, tuple[str, str]] = {
    **dict(enumerate(product(("similarity", "best match", "top ten"), _MODELS), 91)),
    **dict(enumerate(product(["both top tens"], ("plain", "mi", "svd")), 109)),
}
RELATEDNESS_FEATURE_NAMES = {89: "synonyms", 90: "synonymy level"} | {
    number: f"{query} in {model}" for number, (query, model) in _WORD_SPACE_QUERIES.items()
}

_UNKNOWN = "n/a"
_TENTHS = [str(tenth / 10) for tenth in range(11)]


class RelatednessExtractor:
    """Extracts the relatedness features. Without a SynLex file, 89 and 90 are omitted."""

    def __init__(self, knowledge: Knowledge, synlex: str) -> None:
        self._knowledge = knowledge
        self._synlex = SynLex(synlex) if synlex else None
        self.feature_numbers = (
            RELATEDNESS_FEATURE_NAMES.keys() if synlex else _WORD_SPACE_QUERIES.keys()
        )

    def extract_features(
        self, pairs: Sequence[tuple[Markable, Markable]], numbers: Sequence[int]
    ) -> list[tuple[str, ...]]:
        if not numbers:
            return [()] * len(pairs)
        words = [(anaphor.forms.base, candidate.forms.base) for anaphor, candidate in pairs]
        return list(zip(*(self._extract_column(number, words) for number in numbers), strict=True))

    def _extract_column(self, number: int, words: list[tuple[str, str]]) -> list[str]:
        if self._synlex and number not in _WORD_SPACE_QUERIES:
            levels = (self._synlex.get_synonymy_level(*pair) for pair in words)
            return [NO if not level else YES if number == 89 else str(level) for level in levels]
        space, (query, model) = self._knowledge.word_space, _WORD_SPACE_QUERIES[number]
        if query == "similarity":
            tenths = np.nan_to_num(np.round(space.compute_similarities(words, model) * 10), nan=-1)
            return [
                _UNKNOWN if tenth < 0 else _TENTHS[tenth] for tenth in tenths.astype(int).tolist()
            ]
        if query == "best match":
            best = {
                anaphor: space.best_match(anaphor, model)
                for anaphor in {anaphor for anaphor, _ in words}
            }
            return [YES if best[anaphor] == candidate else NO for anaphor, candidate in words]
        neighbours = {
            candidate: dict(space.top_ten(candidate, model))
            if query == "top ten"
            else space.intersection(candidate, model)
            for candidate in {candidate for _, candidate in words}
        }
        return [YES if anaphor in neighbours[candidate] else NO for anaphor, candidate in words]
