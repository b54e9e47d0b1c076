"""The losses of one batch: for each task, a sum over the words that have a target."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, embedding

from samref.modeling.layers import MASK_VALUE, gather_rows
from samref.modeling.network import CoreferenceNetwork
from samref.training.data.examples import IGNORE_INDEX

LOSS_WEIGHTS = {
    "pos": 0.4,
    "morphology": 0.4,
    "lemma": 0.6,
    "arc": 0.8,
    "relation": 0.6,
    "ner": 1.0,
    "mention": 1.5,
    "start": 0.7,
    "end": 0.7,
    "antecedent": 3.0,
    "coarse": 0.6,
    "vectors": 4.0,
}

TensorDict = dict[str, Tensor]


def compute_losses(
    network: CoreferenceNetwork, inputs: TensorDict, targets: TensorDict, blocks: TensorDict
) -> TensorDict:
    padded = network.analyser(**inputs)
    outputs = {name: output.flatten(0, 1).float() for name, output in padded._asdict().items()}
    losses = {
        task: compute_loss(outputs[task], targets[task])
        for task, compute_loss in _WORD_LOSSES.items()
        if task in targets
    }
    if "arc" in targets and "relation" in targets:
        head_indices = targets["arc"].clamp(min=0).view_as(inputs["segment_ids"])
        head_vectors = gather_rows(padded.vectors, head_indices).flatten(0, 1)
        logits = network.labeller(outputs["vectors"], head_vectors).float()
        labels = targets["relation"].masked_fill(targets["arc"] == IGNORE_INDEX, IGNORE_INDEX)
        losses["relation"] = _compute_classification_loss(logits, labels)
    if blocks:
        losses |= _compute_antecedent_losses(network, outputs["vectors"], blocks)
    return losses


def _compute_classification_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return cross_entropy(logits, targets, reduction="sum", ignore_index=IGNORE_INDEX)


def _compute_marginal_loss(logits: Tensor, gold_mask: Tensor) -> Tensor:
    """The negative log of the total probability of all correct choices."""
    return (logits.logsumexp(-1) - logits.masked_fill(~gold_mask, MASK_VALUE).logsumexp(-1)).sum()


def _compute_pointer_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """A target in another segment of a split sentence is masked, and so is ignored."""
    logits, targets = logits.flatten(0, -2), targets.flatten()
    is_masked = logits.detach().gather(1, targets.clamp(min=0)[:, None])[:, 0] < MASK_VALUE / 2
    return _compute_classification_loss(logits, targets.masked_fill(is_masked, IGNORE_INDEX))


def _compute_mention_loss(logits: Tensor, targets: Tensor) -> Tensor:
    weights = (targets != IGNORE_INDEX).float()
    return binary_cross_entropy_with_logits(logits, targets * weights, weights, reduction="sum")


def _compute_distillation_loss(vectors: Tensor, teacher_vectors: Tensor) -> Tensor:
    has_target = (teacher_vectors != 0).any(1)
    return ((vectors - teacher_vectors).square().mean(1) * has_target).sum()


_WORD_LOSSES = {
    **dict.fromkeys(("pos", "morphology", "lemma"), _compute_classification_loss),
    **dict.fromkeys(("arc", "start", "end"), _compute_pointer_loss),
    "ner": _compute_marginal_loss,
    "mention": _compute_mention_loss,
    "vectors": _compute_distillation_loss,
}


def _compute_antecedent_losses(
    network: CoreferenceNetwork, vectors: Tensor, blocks: TensorDict
) -> TensorDict:
    gold_mask = blocks["gold_antecedent_mask"]
    is_nearest_gold = gold_mask & (gold_mask.cumsum(2) == gold_mask.sum(2, keepdim=True))
    top_k_indices, fine_logits, coarse_logits = network.antecedents.score_candidates(
        embedding(blocks["token_indices"], vectors),
        blocks["span_length_buckets"],
        blocks["pair_features"],
        force_keep_mask=is_nearest_gold,
    )
    is_new_entity = ~gold_mask.any(2, keepdim=True)
    top_k_gold_mask = gold_mask.gather(2, top_k_indices)
    return {
        "antecedent": _compute_marginal_loss(
            fine_logits, torch.cat([is_new_entity, top_k_gold_mask], 2)
        ),
        "coarse": _compute_marginal_loss(coarse_logits, torch.cat([is_new_entity, gold_mask], 2)),
    }
