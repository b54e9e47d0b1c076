"""Bridging: a small network on the frozen word vectors ranks candidates against "no antecedent"."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samref.analysis.analyser import Analyser
from samref.document import Document, Mention
from samref.entities.relations.bridging_features import build_bridging_instances
from samref.entities.relations.context import RelationContext
from samref.errors import SamrefError
from samref.inference.model import Model
from samref.utils.concurrency import create_executor
from samref.utils.npz import ArrayDict, read_npz, write_npz

MODEL_PATH = Path(__file__).parents[2] / "models" / "bridging.npz"
MIN_PROBABILITY = 0.1
PROBE_TEXT = "Hun kjøpte et gammelt hus i Bergen, men taket var lekk og vinduene måtte skiftes."
_MIN_PROBE_SIMILARITY = 0.7
_BLOCK_ANAPHOR_COUNT = 256


class BridgingPrediction(NamedTuple):
    anaphor: Mention
    antecedent: Mention
    probability: float


def score_pairs(
    weights: Mapping[str, Any], anaphors: Any, candidates: Any, pair_features: Any
) -> Any:
    """Return each candidate's log-odds against no antecedent, from numpy or torch arrays.

    `anaphors` and `candidates` are mention vectors that have been multiplied by
    `weights["anaphor"]` and `weights["candidate"]`.
    """
    size = weights["hidden_bias"].shape[0]
    anaphors = anaphors[:, None]
    hidden = (
        anaphors[..., :size]
        + candidates[..., :size]
        + (anaphors[..., size:] * candidates[..., size:]) @ weights["product"]
        + pair_features @ weights["pair"]
        + weights["hidden_bias"]
    )
    return hidden.clip(min=0) @ weights["output"] + weights["output_bias"]


def compute_probe_vectors(model: Model) -> NDArray[np.float32]:
    """Return the unit word vectors of a fixed sentence, which identify the vector space."""
    analyser = Analyser(model)
    with create_executor(1) as executor:
        probe = Document(PROBE_TEXT, language="nb")
        (analysis,) = analyser.submit_documents([probe], executor, lambda _: None)
        vectors = analyser.finish_document(analysis).word_vectors.astype(np.float32)
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6))


class BridgingModel:
    def __init__(self, weights: ArrayDict) -> None:
        self.weights = {name: array.astype(np.float32) for name, array in weights.items()}

    def save(self, path: Path) -> None:
        write_npz(
            path, {}, {name: array.astype(np.float16) for name, array in self.weights.items()}
        )

    def check_vector_space(self, model: Model) -> None:
        similarity = (compute_probe_vectors(model) * self.weights["probe"]).sum(axis=1).mean()
        if similarity < _MIN_PROBE_SIMILARITY:
            raise SamrefError(
                "relations='all' requires the word vectors of a bundled model, or of one "
                f"fine-tuned from it, but this model's cosine similarity is {similarity:.2f} "
                f"(minimum {_MIN_PROBE_SIMILARITY}); use relations='split'"
            )

    def predict_bridges(
        self, context: RelationContext, min_confidence: float = 0
    ) -> Iterator[BridgingPrediction]:
        instances = build_bridging_instances(context)
        if instances is None:
            return
        as_anaphor = instances.mention_vectors @ self.weights["anaphor"]
        as_candidate = instances.mention_vectors @ self.weights["candidate"]
        for start in range(0, len(instances.anaphors), _BLOCK_ANAPHOR_COUNT):
            block = slice(start, start + _BLOCK_ANAPHOR_COUNT)
            anaphors, candidates = instances.anaphors[block], instances.candidates[block]
            scores = score_pairs(
                self.weights,
                as_anaphor[anaphors],
                as_candidate[candidates],
                instances.pair_features[block],
            )
            scores[candidates < 0] = -np.inf
            totals = np.logaddexp.reduce(scores, axis=1, initial=0)
            probabilities = np.exp(scores.max(axis=1) - totals)
            for row in np.flatnonzero(probabilities >= max(min_confidence, MIN_PROBABILITY)):
                yield BridgingPrediction(
                    context.mentions[anaphors[row]],
                    context.mentions[candidates[row, scores[row].argmax()]],
                    float(probabilities[row]),
                )


@cache
def load_bridging_model(path: Path = MODEL_PATH) -> BridgingModel:
    return BridgingModel(read_npz(path, "bridging model")[1])
