"""Nilsson's feature sets, and feature extraction for pairs of markables."""

from collections.abc import Iterable, Sequence
from functools import cache
from operator import itemgetter

from samref.resolvers.classic.nilsson.features import (
    COMPARATIVE_FEATURES,
    DESCRIPTIVE_FEATURES,
    compute_descriptive_feature,
)
from samref.resolvers.classic.nilsson.relatedness import (
    RELATEDNESS_FEATURE_NAMES,
    RelatednessExtractor,
)
from samref.resolvers.markables import Markable


def _parse_ranges(listing: str) -> tuple[int, ...]:
    spans = ([int(end) for end in span.split("-")] for span in listing.split())
    return tuple(number for span in spans for number in range(span[0], span[-1] + 1))


COMPLETE_FEATURE_SET = _parse_ranges("1-111")
BASIC_FEATURE_SET = _parse_ranges("16 23-24 27-28 31-32 53-54 73 86-90")
# Rebuilt from 6.5.1, 6.6.1, 6.7.1 and the number of marks in each row of appendix B.
_FOR_ALL = "1-16 28-30 35-42 44 49-55 65-66 74-88"
_FOR_NOUNS = f"{_FOR_ALL} 47-48 56-64 67-72 91-93 98 101 104 107 111"
SELECTED_FEATURE_SETS = {
    "names": _parse_ranges(f"{_FOR_NOUNS} 43 73"),
    "descriptions": _parse_ranges(f"{_FOR_NOUNS} 89-90"),
    "pronouns": _parse_ranges(f"{_FOR_ALL} 17-27 31-34 43 45"),
}
FEATURE_NAMES = {
    **{
        number + side: f"{role} {name}"
        for number, (name, _) in DESCRIPTIVE_FEATURES.items()
        for side, role in enumerate(("anaphor's", "antecedent's"))
    },
    **{number: name for number, (name, _) in COMPARATIVE_FEATURES.items()},
    **RELATEDNESS_FEATURE_NAMES,
}


class FeatureExtractor:
    """A row holds the anaphor's features, then the antecedent's, then those of the pair."""

    def __init__(self, numbers: Iterable[int], relatedness: RelatednessExtractor) -> None:
        requested = sorted(numbers)
        anaphor_numbers = [number for number in requested if number in DESCRIPTIVE_FEATURES]
        antecedent_numbers = [number for number in requested if number - 1 in DESCRIPTIVE_FEATURES]
        compared = [number for number in requested if number in COMPARATIVE_FEATURES]
        related = [number for number in requested if number in relatedness.feature_numbers]
        self.feature_names = [
            f"{number} {FEATURE_NAMES[number]}"
            for number in (*anaphor_numbers, *antecedent_numbers, *compared, *related)
        ]
        self._descriptive_features = (
            [DESCRIPTIVE_FEATURES[number][1] for number in anaphor_numbers],
            [DESCRIPTIVE_FEATURES[number - 1][1] for number in antecedent_numbers],
        )
        self._comparative_features = [COMPARATIVE_FEATURES[number][1] for number in compared]
        self._relatedness_numbers, self._relatedness = related, relatedness

    def extract_features(self, pairs: Sequence[tuple[Markable, Markable]]) -> list[tuple[str, ...]]:
        @cache
        def describe_markable(side: int, markable: Markable) -> tuple[str, ...]:
            return tuple(
                compute_descriptive_feature(feature, markable)
                for feature in self._descriptive_features[side]
            )

        anaphors, candidates = (list(map(itemgetter(side), pairs)) for side in (0, 1))
        columns = [map(feature, anaphors, candidates) for feature in self._comparative_features]
        related = self._relatedness.extract_features(pairs, self._relatedness_numbers)
        return [
            describe_markable(0, anaphor)
            + describe_markable(1, candidate)
            + compared
            + relatedness_values
            for (anaphor, candidate), compared, relatedness_values in zip(
                pairs, zip(*columns, strict=True), related, strict=True
            )
        ]
