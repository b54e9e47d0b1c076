"""Builds a transformers encoder, and runs its top layers on words instead of subwords."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, PreTrainedModel
from transformers.masking_utils import create_bidirectional_mask

from samref.errors import SamrefError
from samref.inference.config import ModelConfig

#: The projections before and after the attention heads of a BERT layer.
ATTENTION_INPUTS = ("attention.self.query", "attention.self.key", "attention.self.value")
ATTENTION_OUTPUT = "attention.output.dense"


def create_encoder(config: ModelConfig) -> PreTrainedModel:
    """Return an encoder with the shapes of `config` and random weights."""
    encoder = remove_pooler(AutoModel.from_config(AutoConfig.for_model(**config.encoder)))
    if config.attention_heads:
        hidden_size = encoder.config.hidden_size
        attention_size = hidden_size // encoder.config.num_attention_heads * config.attention_heads
        for layer in get_encoder_layers(encoder):
            for name in ATTENTION_INPUTS:
                layer.set_submodule(name, nn.Linear(hidden_size, attention_size))
            layer.set_submodule(ATTENTION_OUTPUT, nn.Linear(attention_size, hidden_size))
    return encoder


def remove_pooler(encoder: PreTrainedModel) -> PreTrainedModel:
    if hasattr(encoder, "pooler"):
        encoder.pooler = None  # type: ignore[assignment]
    return encoder


def get_encoder_layers(encoder: PreTrainedModel) -> nn.ModuleList:
    try:
        layers = encoder.get_submodule("encoder.layer")
    except AttributeError as error:
        raise SamrefError(
            "keep_layers, keep_heads, keep_units and word_layers need an encoder with BERT's "
            f"architecture, got {encoder.config.model_type}"
        ) from error
    assert isinstance(layers, nn.ModuleList)
    return layers


def encode_with_word_pooling(
    encoder: PreTrainedModel,
    word_layer_count: int,
    input_ids: Tensor,
    attention_mask: Tensor,
    first_subword_indices: Tensor,
    last_subword_indices: Tensor,
    word_mask: Tensor,
) -> tuple[Tensor, Tensor]:
    """Mean-pool each word's subwords below the top `word_layer_count` layers.

    Returns:
        The word states from the top layer, and the subword states from just before pooling.
    """
    layers = list(get_encoder_layers(encoder))
    embeddings = encoder.get_submodule("embeddings")(input_ids=input_ids)
    subword_states = _run_layers(encoder, layers[:-word_layer_count], embeddings, attention_mask)
    positions = torch.arange(subword_states.shape[1], device=subword_states.device)
    first, last = first_subword_indices[:, :, None], last_subword_indices[:, :, None]
    pooling = ((positions >= first) & (positions <= last)).float() / (last - first + 1).float()
    pooled = (pooling @ subword_states).to(subword_states.dtype)
    # The start token is retained, because pretrained attention uses it as a sink.
    states = torch.cat([subword_states[:, :1], pooled], 1)
    mask = torch.cat([attention_mask[:, :1], word_mask.long()], 1)
    return _run_layers(encoder, layers[-word_layer_count:], states, mask)[:, 1:], subword_states


def _run_layers(
    encoder: PreTrainedModel, layers: Iterable[nn.Module], states: Tensor, attention_mask: Tensor
) -> Tensor:
    mask = create_bidirectional_mask(
        config=encoder.config, inputs_embeds=states, attention_mask=attention_mask
    )
    for layer in layers:
        states = layer(states, mask)
    return states
