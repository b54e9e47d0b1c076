"""The training data and the optimiser of the split-antecedent model."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

from recipes.relations.corpus import index_entities_by_head
from recipes.relations.written import resolve_written_texts
from samref.document import Document, Entity
from samref.entities.relations.context import RelationContext
from samref.entities.relations.split import SplitModel
from samref.entities.relations.split_features import SplitInstance, build_split_instances
from samref.pipeline.core import Pipeline

VARIANT_COUNT = 4
WRITTEN_EXAMPLE_WEIGHT = 0.3
L2_PENALTY = 0.6


class SplitExample(NamedTuple):
    instance: SplitInstance
    #: The index of the correct set, which is 0 for the empty set.
    target: int
    weight: float = 1.0


def build_corpus_split_examples(key: Document, context: RelationContext) -> Iterator[SplitExample]:
    key_entities = index_entities_by_head(key)
    key_members: dict[Entity | None, set[Entity | None]] = {}
    for relation in key.relations:
        if relation.kind == "split":
            entity = key_entities[relation.anaphor.head]
            key_members.setdefault(entity, set()).add(relation.antecedent)
    for instance in build_split_instances(context):
        anaphor = instance.anaphor
        entity = key_entities.get(anaphor.head)
        is_linked = anaphor.antecedent and key_entities.get(anaphor.antecedent.head) is entity
        expected = set() if is_linked else key_members.get(entity, set())
        labels = [key_entities.get(candidate.mention.head) for candidate in instance.candidates]
        yield SplitExample(instance, _find_target(instance, labels, expected))


def _find_target(instance: SplitInstance, labels: Sequence[object], expected: Set[object]) -> int:
    """A set that is not among the candidates counts as the empty set."""
    for target, indices in enumerate(instance.sets):
        if len(indices) == len(expected) and {labels[index] for index in indices} == expected:
            return target
    return 0


def build_written_split_examples(pipeline: Pipeline) -> Iterator[SplitExample]:
    for text in resolve_written_texts(pipeline, "split.txt", VARIANT_COUNT):
        expected = set(range(len(text.antecedent_spans)))
        for instance in build_split_instances(text.context):
            labels = [text.find_antecedent_index(c.mention) for c in instance.candidates]
            target = _find_target(instance, labels, expected)
            if not expected or (target and text.is_anaphor(instance.anaphor)):
                yield SplitExample(instance, target, WRITTEN_EXAMPLE_WEIGHT)


def fit_split_model(examples: list[SplitExample]) -> SplitModel:
    """Maximise the weighted conditional log-likelihood, with an L2 penalty."""
    feature_ids: dict[str, int] = {}
    columns, row_starts = [], [0]
    for instance, _, _ in examples:
        for indices, set_features in zip(instance.sets, instance.set_features, strict=True):
            for features in (set_features, *(instance.candidate_features[i] for i in indices)):
                columns += [feature_ids.setdefault(name, len(feature_ids)) for name in features]
            row_starts.append(len(columns))
    matrix = csr_array((np.ones(len(columns)), columns, row_starts))
    sizes = np.array([len(example.instance.sets) for example in examples])
    starts = np.cumsum(sizes) - sizes
    targets = starts + [example.target for example in examples]
    example_weights = np.array([example.weight for example in examples])

    def compute_loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = matrix @ weights
        log_probabilities = scores - np.repeat(np.logaddexp.reduceat(scores, starts), sizes)
        errors = np.exp(log_probabilities)
        errors[targets] -= 1
        loss = L2_PENALTY / 2 * weights @ weights - example_weights @ log_probabilities[targets]
        return loss, L2_PENALTY * weights + matrix.T @ (errors * np.repeat(example_weights, sizes))

    result = minimize(compute_loss, np.zeros(len(feature_ids)), jac=True, method="L-BFGS-B")
    return SplitModel(dict(zip(feature_ids, result.x.round(3).tolist(), strict=True)))
