"""The training data and the optimiser of the bridging model."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import dropout

from recipes.relations.corpus import index_entities_by_head
from recipes.relations.written import resolve_written_texts
from samref.document import Document, Entity
from samref.entities.relations.bridging import BridgingModel, score_pairs
from samref.entities.relations.bridging_features import BridgingInstances, build_bridging_instances
from samref.entities.relations.context import RelationContext
from samref.pipeline.core import Pipeline

HIDDEN_SIZE, PRODUCT_SIZE = 48, 32
STEP_COUNT, LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 500, 1e-2, 1.5, 0.2
VARIANT_COUNT = 3
#: A batch's anaphors with and without a bridging antecedent.
POSITIVE_COUNT, NEGATIVE_COUNT = 32, 96


class BridgingExamples(NamedTuple):
    instances: BridgingInstances
    #: [anaphors, candidates]: whether the candidate is a bridging antecedent in the key.
    targets: NDArray[np.bool_]


def build_written_bridging_examples(pipeline: Pipeline) -> Iterator[BridgingExamples]:
    for text in resolve_written_texts(pipeline, "bridging.txt", VARIANT_COUNT):
        if instances := build_bridging_instances(text.context):
            mentions = text.context.mentions
            is_anaphor = np.array([text.is_anaphor(mentions[i]) for i in instances.anaphors])
            is_antecedent = np.array([text.find_antecedent_index(m) is not None for m in mentions])
            targets = is_antecedent[instances.candidates] & (instances.candidates >= 0)
            yield BridgingExamples(instances, targets & is_anaphor[:, None])


def build_corpus_bridging_examples(
    key: Document, context: RelationContext
) -> Iterator[BridgingExamples]:
    """A document without any bridging link is skipped, since it may not be annotated for them."""
    instances = build_bridging_instances(context)
    if instances is None or all(relation.kind != "bridge" for relation in key.relations):
        return
    key_entities = index_entities_by_head(key)
    antecedents: dict[int, set[Entity]] = defaultdict(set)
    for relation in key.relations:
        if relation.kind == "bridge":
            antecedents[relation.anaphor.head].add(relation.antecedent)
    heads = [mention.head for mention in context.mentions]
    targets = np.zeros(instances.candidates.shape, bool)
    for row, anaphor in enumerate(instances.anaphors):
        if expected := antecedents.get(heads[anaphor]):
            targets[row] = [
                index >= 0 and key_entities.get(heads[index]) in expected
                for index in instances.candidates[row]
            ]
    yield BridgingExamples(instances, targets)


def fit_bridging_model(examples: list[BridgingExamples]) -> BridgingModel:
    """Maximise the marginal likelihood of the key's antecedents, with subsampled negatives."""
    torch.manual_seed(0)
    parts = [example.instances for example in examples]
    offsets = np.cumsum([0, *(len(part.mention_vectors) for part in parts)])

    def concatenate(arrays: list[NDArray[np.generic]]) -> torch.Tensor:
        return torch.from_numpy(np.concatenate(arrays))

    vectors = concatenate([part.mention_vectors for part in parts])
    anaphors = concatenate([p.anaphors + o for p, o in zip(parts, offsets, strict=False)])
    candidates = concatenate([p.candidates + o for p, o in zip(parts, offsets, strict=False)])
    is_padding = concatenate([part.candidates < 0 for part in parts])
    pair_features = concatenate([part.pair_features for part in parts])
    targets = concatenate([example.targets for example in examples])
    has_antecedent = targets.any(dim=1)
    positives, negatives = has_antecedent.nonzero()[:, 0], (~has_antecedent).nonzero()[:, 0]

    shapes = {
        "anaphor": (vectors.shape[1], HIDDEN_SIZE + PRODUCT_SIZE),
        "candidate": (vectors.shape[1], HIDDEN_SIZE + PRODUCT_SIZE),
        "product": (PRODUCT_SIZE, HIDDEN_SIZE),
        "pair": (pair_features.shape[2], HIDDEN_SIZE),
        "hidden_bias": (HIDDEN_SIZE,),
        "output": (HIDDEN_SIZE,),
        "output_bias": (1,),
    }
    weights = {name: 0.5 * torch.randn(shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights["output_bias"].fill_(-4)
    parameters = [weight.requires_grad_() for weight in weights.values()]
    optimiser = torch.optim.AdamW(parameters, LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEP_COUNT)
    for _ in range(STEP_COUNT):
        rows = torch.cat(
            [
                positives[torch.randint(len(positives), (POSITIVE_COUNT,))],
                negatives[torch.randint(len(negatives), (NEGATIVE_COUNT,))],
            ]
        )
        # One dropout mask for all candidates of an anaphor is much faster to sample.
        masks = dropout(torch.ones(2, len(rows), vectors.shape[1]), DROPOUT)
        scores = score_pairs(
            weights,
            (vectors[anaphors[rows]] * masks[0]) @ weights["anaphor"],
            (vectors[candidates[rows]] * masks[1, :, None]) @ weights["candidate"],
            pair_features[rows],
        ).masked_fill(is_padding[rows], -1e4)
        totals = torch.nn.functional.softplus(scores.logsumexp(dim=1))
        correct = scores.masked_fill(~targets[rows], -1e4)[:POSITIVE_COUNT].logsumexp(dim=1)
        optimiser.zero_grad()
        ((totals.sum() - correct.sum()) / len(rows)).backward()
        optimiser.step()
        schedule.step()
    arrays = {name: weight.detach().numpy() for name, weight in weights.items()}
    # Undo the subsampling, so that the probabilities apply to whole documents.
    arrays["output_bias"] += np.log(
        len(positives) / len(negatives) * NEGATIVE_COUNT / POSITIVE_COUNT
    )
    return BridgingModel(arrays)
