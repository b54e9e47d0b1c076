"""The multi-task network: one encoder pass, and a small head for each task.

Shapes: B windows, L subwords, W words.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from samref.analysis.bio_tags import NER_TAGS
from samref.inference.config import WORD_VECTOR_SIZE, ModelConfig
from samref.inference.windows import ORTHOGRAPHIC_VOCABULARY_SIZE
from samref.modeling.antecedent_scorer import AntecedentScorer
from samref.modeling.encoder import encode_with_word_pooling
from samref.modeling.layers import MASK_VALUE, gather_rows, make_hidden_layer, make_zero_embedding

#: A word can head two mentions: "Kari", and "Kari og Ola".
MAX_MENTIONS_PER_HEAD = 2
_ORTHOGRAPHIC_EMBEDDING_SIZE = 64
_MLP_SIZE = 256
_MAX_RELATIVE_DISTANCE = 16
_DROPOUT = 0.15


class MultiTaskOutput(NamedTuple):
    vectors: Tensor  # [B, W, WORD_VECTOR_SIZE]
    pos: Tensor  # [B, W, labels], as are the next three
    morphology: Tensor
    lemma: Tensor
    ner: Tensor
    mention: Tensor  # [B, W, MAX_MENTIONS_PER_HEAD]
    arc: Tensor  # [B, W, W]: each word's head; the root points at itself
    start: Tensor  # [B, W, MAX_MENTIONS_PER_HEAD, W]: the first word of each mention
    end: Tensor


class PointerHead(nn.Module):
    """Scores every word of the window as a target of each word, by content and by distance."""

    def __init__(self, pointer_count: int, size: int) -> None:
        super().__init__()
        self.pointer_count, self.size = pointer_count, size
        self.source = make_hidden_layer(WORD_VECTOR_SIZE, _MLP_SIZE)
        self.target = make_hidden_layer(WORD_VECTOR_SIZE, size)
        self.query = nn.Linear(_MLP_SIZE, pointer_count * size)
        self.distance = nn.Linear(_MLP_SIZE, pointer_count * (2 * _MAX_RELATIVE_DISTANCE + 1))

    def forward(self, vectors: Tensor, offsets: Tensor) -> Tensor:
        """Return logits [B, W, pointer_count, W]."""
        batch_size, length = vectors.shape[0], vectors.shape[1]
        source = self.source(vectors)
        queries = self.query(source).reshape(batch_size, -1, self.size) * self.size**-0.5
        content = queries @ self.target(vectors).transpose(1, 2)
        content = content.reshape(batch_size, length, -1, length)
        by_distance = self.distance(source).reshape(batch_size, length, self.pointer_count, -1)
        limit = _MAX_RELATIVE_DISTANCE
        indices = (offsets.clamp(-limit, limit) + limit)[None, :, None, :].expand_as(content)
        logits: Tensor = content.float() + by_distance.float().gather(3, indices)
        return logits


class MultiTaskEncoder(nn.Module):
    def __init__(self, encoder: PreTrainedModel, config: ModelConfig) -> None:
        super().__init__()
        size, orthographic_size = WORD_VECTOR_SIZE, _ORTHOGRAPHIC_EMBEDDING_SIZE
        self.encoder = encoder
        self.word_layer_count = config.word_layers
        self.orthographic_embedding = make_zero_embedding(
            ORTHOGRAPHIC_VOCABULARY_SIZE, orthographic_size
        )
        self.word_projection = nn.Linear(2 * encoder.config.hidden_size + orthographic_size, size)
        self.norm = nn.LayerNorm(size)
        self.dropout = nn.Dropout(_DROPOUT)
        self.tagger_mlp = make_hidden_layer(size + orthographic_size, size)
        self.mention_mlp = make_hidden_layer(size, _MLP_SIZE)
        self.pos_classifier = nn.Linear(size, len(config.pos_labels))
        self.morphology_classifier = nn.Linear(size, len(config.morphology_labels))
        self.lemma_classifier = nn.Linear(size, len(config.lemma_rules))
        self.ner_classifier = nn.Linear(_MLP_SIZE, len(NER_TAGS))
        self.mention_classifier = nn.Linear(_MLP_SIZE, MAX_MENTIONS_PER_HEAD)
        self.arc_pointer = PointerHead(pointer_count=1, size=192)
        self.start_pointer = PointerHead(MAX_MENTIONS_PER_HEAD, size=64)
        self.end_pointer = PointerHead(MAX_MENTIONS_PER_HEAD, size=128)

    def forward(
        self,
        input_ids: Tensor,  # [B, L]
        attention_mask: Tensor,  # [B, L]
        first_subword_indices: Tensor,  # [B, W]
        last_subword_indices: Tensor,  # [B, W]
        segment_ids: Tensor,  # [B, W], with -1 for padding
        orthographic_features: Tensor,  # [B, W, features]
    ) -> MultiTaskOutput:
        if self.word_layer_count:
            word_states, subword_states = encode_with_word_pooling(
                self.encoder,
                self.word_layer_count,
                input_ids,
                attention_mask,
                first_subword_indices,
                last_subword_indices,
                word_mask=segment_ids >= 0,
            )
        else:
            output = self.encoder(input_ids=input_ids, attention_mask=attention_mask)
            subword_states = output.last_hidden_state
            word_states = gather_rows(subword_states, first_subword_indices)
        last_states = gather_rows(subword_states, last_subword_indices)
        orthography = self.orthographic_embedding(orthographic_features).sum(2)
        combined = torch.cat([word_states, last_states, orthography], -1)
        vectors = self.norm(self.word_projection(combined))
        hidden = self.dropout(vectors)
        tagger_hidden = self.tagger_mlp(torch.cat([hidden, orthography], -1))
        mention_hidden = self.mention_mlp(hidden)

        positions = torch.arange(segment_ids.shape[1], device=segment_ids.device)
        offsets = positions[None, :] - positions[:, None]
        is_outside = (segment_ids[:, :, None] != segment_ids[:, None, :])[:, :, None, :]
        is_after, is_before = (offsets > 0)[:, None, :], (offsets < 0)[:, None, :]
        arc, start, end = (
            pointer(hidden, offsets).masked_fill(mask, MASK_VALUE)
            for pointer, mask in (
                (self.arc_pointer, is_outside),
                (self.start_pointer, is_outside | is_after),
                (self.end_pointer, is_outside | is_before),
            )
        )
        return MultiTaskOutput(
            vectors=vectors,
            pos=self.pos_classifier(tagger_hidden),
            morphology=self.morphology_classifier(tagger_hidden),
            lemma=self.lemma_classifier(tagger_hidden),
            ner=self.ner_classifier(mention_hidden),
            mention=self.mention_classifier(mention_hidden),
            arc=arc[:, :, 0],
            start=start,
            end=end,
        )


class RelationClassifier(nn.Module):
    """Labels the arcs of a decoded dependency tree."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.dropout = nn.Dropout(_DROPOUT)
        self.pair_mlp = make_hidden_layer(2 * WORD_VECTOR_SIZE, _MLP_SIZE)
        self.relation_classifier = nn.Linear(_MLP_SIZE, len(config.relation_labels))

    def forward(self, dependents: Tensor, heads: Tensor) -> Tensor:
        pairs = self.dropout(torch.cat([dependents, heads], -1))
        logits: Tensor = self.relation_classifier(self.pair_mlp(pairs))
        return logits


class CoreferenceNetwork(nn.Module):
    """Each of the three submodules is exported as the ONNX graph of the same name."""

    def __init__(self, encoder: PreTrainedModel, config: ModelConfig) -> None:
        super().__init__()
        self.analyser = MultiTaskEncoder(encoder, config)
        self.labeller = RelationClassifier(config)
        self.antecedents = AntecedentScorer(config.antecedent_top_k)
