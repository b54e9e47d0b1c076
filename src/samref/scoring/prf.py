"""The counts behind precision, recall and F1. They are summed over documents."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class PRFCounts:
    recall_numerator: float = 0
    recall_denominator: float = 0
    precision_numerator: float = 0
    precision_denominator: float = 0

    @classmethod
    def from_matches(cls, matches: float, key_total: float, response_total: float) -> "PRFCounts":
        return cls(matches, key_total, matches, response_total)

    @classmethod
    def from_items(cls, key: Iterable[Hashable], response: Iterable[Hashable]) -> "PRFCounts":
        """Compare two multisets."""
        expected, actual = Counter(key), Counter(response)
        return cls.from_matches((expected & actual).total(), expected.total(), actual.total())

    def __add__(self, other: "PRFCounts") -> "PRFCounts":
        return PRFCounts(
            self.recall_numerator + other.recall_numerator,
            self.recall_denominator + other.recall_denominator,
            self.precision_numerator + other.precision_numerator,
            self.precision_denominator + other.precision_denominator,
        )

    @property
    def recall(self) -> float:
        return _divide(self.recall_numerator, self.recall_denominator)

    @property
    def precision(self) -> float:
        return _divide(self.precision_numerator, self.precision_denominator)

    @property
    def f1(self) -> float:
        return _divide(2 * self.recall * self.precision, self.recall + self.precision)


def _divide(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else 0.0
