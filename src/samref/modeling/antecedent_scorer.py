"""Coarse-to-fine antecedent scoring: a bilinear score for all candidates, an MLP for the top k.

Shapes: N blocks, A anaphors, C candidates, K top candidates, F pair features.
"""

from collections.abc import Iterator
from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from samref.inference.config import WORD_VECTOR_SIZE
from samref.modeling.layers import MASK_VALUE, gather_rows, make_hidden_layer, make_zero_embedding
from samref.resolvers.neural.linguistic_features import LINGUISTIC_FEATURES
from samref.resolvers.neural.pair_features import PAIR_FEATURES, VALUES_PER_FEATURE

_TRAINING_TOP_K = 24
_PAIR_SIZE = 192
_FEATURE_EMBEDDING_SCALE = 4


class AntecedentScorer(nn.Module):
    def __init__(self, top_k: int) -> None:
        super().__init__()
        size = WORD_VECTOR_SIZE
        pair_value_count = len(PAIR_FEATURES) * VALUES_PER_FEATURE
        linguistic_value_count = len(LINGUISTIC_FEATURES) * VALUES_PER_FEATURE
        self.top_k = top_k
        self.dropout = nn.Dropout(0.2)
        self.span_mlp = make_hidden_layer(3 * size, size)
        self.span_length_embedding = make_zero_embedding(VALUES_PER_FEATURE, size)
        self.norm = nn.LayerNorm(size)
        self.new_entity_scorer = nn.Sequential(make_hidden_layer(size, 128), nn.Linear(128, 1))
        self.query = nn.Linear(size, size)
        self.feature_weights = nn.Linear(size, pair_value_count)
        self.anaphor_projection = nn.Linear(size, 2 * _PAIR_SIZE)
        self.candidate_projection = nn.Linear(size, 2 * _PAIR_SIZE)
        self.product_projection = nn.Linear(_PAIR_SIZE, _PAIR_SIZE)
        self.pair_feature_embedding = make_zero_embedding(pair_value_count, _PAIR_SIZE)
        self.linguistic_feature_embedding = make_zero_embedding(linguistic_value_count, _PAIR_SIZE)
        self.fine_scorer = nn.Sequential(make_hidden_layer(_PAIR_SIZE, 96), nn.Linear(96, 1))

    def forward(
        self, word_vectors: Tensor, span_length_buckets: Tensor, pair_features: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Score one block, as `Model.score_antecedents` describes."""
        top_k_indices, fine_logits, _ = self.score_candidates(
            word_vectors[None], span_length_buckets[None], pair_features[None]
        )
        return top_k_indices[0], fine_logits[0].softmax(-1)

    def score_candidates(
        self,
        word_vectors: Tensor,  # [N, C, 3, size]: head, first and last word; anaphors come last
        span_length_buckets: Tensor,  # [N, C]
        pair_features: Tensor,  # [N, A, C, F]
        force_keep_mask: Tensor | None = None,  # [N, A, C]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return top-k indices, fine logits and coarse logits. Logit 0 is for a new entity."""
        word_vectors = self.dropout(word_vectors)
        spans = word_vectors[:, :, 0] + self.span_mlp(word_vectors.flatten(2))
        candidates = self.norm(spans + self.span_length_embedding(span_length_buckets))
        anaphors = candidates[:, -pair_features.shape[1] :]

        coarse = self._score_coarse(anaphors, candidates, pair_features)
        ranking = coarse if force_keep_mask is None else coarse - MASK_VALUE * force_keep_mask
        top_k = _TRAINING_TOP_K if self.training else self.top_k
        # With padding, a block may have fewer than top_k candidates.
        padding = torch.full_like(coarse[..., :1], 2 * MASK_VALUE).expand(-1, -1, top_k)
        top_scores, indices = torch.cat([ranking, padding], 2).topk(top_k)
        is_padding = top_scores < 1.5 * MASK_VALUE
        indices = indices.masked_fill(is_padding, 0)

        fine = self._score_fine(anaphors, candidates, pair_features, indices)
        fine = (coarse.gather(2, indices) + fine).masked_fill(is_padding, MASK_VALUE)
        new_entity = self.new_entity_scorer(anaphors).float()
        return indices, torch.cat([new_entity, fine], 2), torch.cat([new_entity, coarse], 2)

    def _score_coarse(self, anaphors: Tensor, candidates: Tensor, features: Tensor) -> Tensor:
        """Feature weights depend on the anaphor: distance matters more to "hun" than to a name."""
        value_ids = _to_embedding_indices(features[..., : len(PAIR_FEATURES)])
        weights = self.feature_weights(anaphors).float().gather(2, value_ids.flatten(2))
        similarity = (self.query(anaphors) @ candidates.transpose(1, 2)).float()
        logits: Tensor = (
            similarity * WORD_VECTOR_SIZE**-0.5 + weights.reshape(value_ids.shape).sum(-1) * 0.5
        )
        # A mention distance of 0 marks a candidate that does not precede the anaphor.
        return logits.masked_fill(value_ids[..., 0] == 0, MASK_VALUE)

    def _score_fine(
        self, anaphors: Tensor, candidates: Tensor, features: Tensor, indices: Tensor
    ) -> Tensor:
        anaphor_term, anaphor_factor = self.anaphor_projection(anaphors)[:, :, None].split(
            _PAIR_SIZE, -1
        )
        selected = gather_rows(self.candidate_projection(candidates), indices.flatten(1))
        candidate_term, candidate_factor = selected.unflatten(1, (-1, indices.shape[2])).split(
            _PAIR_SIZE, -1
        )
        features = features.gather(2, indices[..., None].expand(-1, -1, -1, features.shape[3]))
        split = len(PAIR_FEATURES)
        feature_term = _sum_embeddings(self.pair_feature_embedding, features[..., :split])
        feature_term += _sum_embeddings(self.linguistic_feature_embedding, features[..., split:])
        product_term = self.product_projection(anaphor_factor * candidate_factor)
        hidden = gelu(
            anaphor_term + candidate_term + product_term + _FEATURE_EMBEDDING_SCALE * feature_term
        )
        logits: Tensor = self.fine_scorer(hidden)[..., 0].float()
        return logits


def _to_embedding_indices(features: Tensor) -> Tensor:
    columns = torch.arange(features.shape[-1], device=features.device)
    return features.long() + columns * VALUES_PER_FEATURE


def _sum_embeddings(table: nn.Embedding, features: Tensor) -> Tensor:
    indices = _to_embedding_indices(features)
    if table.training:  # a multi-hot product has a much faster backward pass than many lookups
        shape = *indices.shape[:-1], table.num_embeddings
        return table.weight.new_zeros(shape).scatter_(-1, indices, 1) @ table.weight
    # One feature at a time, because all their vectors do not fit in the CPU cache.
    vectors: Iterator[Tensor] = map(table, indices.unbind(-1))
    return reduce(torch.add, vectors)
