"""Split antecedents: a log-linear model over the empty set and small sets of recent entities."""

import math
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from samref.document import Mention
from samref.entities.relations.context import RelationContext
from samref.entities.relations.split_features import SplitInstance, build_split_instances
from samref.utils.npz import read_npz, write_npz

MODEL_PATH = Path(__file__).parents[2] / "models" / "split-antecedents.npz"
MIN_PROBABILITY = 0.6


class SplitPrediction(NamedTuple):
    anaphor: Mention
    #: The nearest mention of each member, in text order.
    antecedents: list[Mention]
    probability: float


class SplitModel:
    def __init__(self, weights: dict[str, float]) -> None:
        self.weights = weights

    def save(self, path: Path) -> None:
        write_npz(path, {"weights": self.weights}, {})

    def predict_splits(
        self, context: RelationContext, min_confidence: float = 0
    ) -> Iterator[SplitPrediction]:
        for instance in build_split_instances(context):
            probabilities = self.compute_probabilities(instance)
            probability = max(probabilities[1:])
            if probability >= max(min_confidence, MIN_PROBABILITY):
                indices = instance.sets[probabilities.index(probability, 1)]
                antecedents = [instance.candidates[index].mention for index in reversed(indices)]
                yield SplitPrediction(instance.anaphor, antecedents, probability)

    def compute_probabilities(self, instance: SplitInstance) -> list[float]:
        member_scores = [self._sum_weights(features) for features in instance.candidate_features]
        odds = [
            math.exp(self._sum_weights(features) + sum(member_scores[index] for index in indices))
            for indices, features in zip(instance.sets, instance.set_features, strict=True)
        ]
        total = sum(odds)
        return [value / total for value in odds]

    def _sum_weights(self, features: list[str]) -> float:
        return sum(filter(None, map(self.weights.get, features)))


@cache
def load_split_model(path: Path = MODEL_PATH) -> SplitModel:
    header, _ = read_npz(path, "split-antecedent model")
    return SplitModel(header["weights"])
