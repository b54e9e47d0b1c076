"""An attention function for transformers that exports as ONNX Runtime's MultiHeadAttention."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel

from samref.modeling.layers import MASK_VALUE

_ATTENTION_NAME = "samref_fused"


def use_fused_attention(encoder: PreTrainedModel) -> None:
    """An encoder with a custom attention implementation ignores this, and exports unfused."""
    AttentionInterface.register(_ATTENTION_NAME, _compute_attention)
    AttentionMaskInterface.register(_ATTENTION_NAME, _build_attention_mask)
    encoder.set_attn_implementation(_ATTENTION_NAME)


def _build_attention_mask(
    attention_mask: Tensor, local_size: int | None = None, **_: Any
) -> Tensor:
    """Return a key padding mask [B, L] or, for sliding-window attention, a bias [B, 1, L, L]."""
    if local_size is None:
        return attention_mask.to(torch.int32)
    positions = torch.arange(attention_mask.shape[1])
    is_local = (positions[:, None] - positions).abs() <= local_size
    return torch.where(is_local & attention_mask[:, None, None, :].bool(), 0.0, MASK_VALUE)


def _compute_attention(
    _: nn.Module,
    query: Tensor,  # [B, heads, L, head size]
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor,
    scaling: float | None = None,
    **__: Any,
) -> tuple[Tensor, None]:
    batch_size, head_count, length, head_size = query.shape
    inputs = [
        tensor.transpose(1, 2).reshape(batch_size, length, head_count * head_size)
        for tensor in (query, key, value)
    ]
    masks = (attention_mask,) if attention_mask.ndim == 2 else (None, attention_mask)
    output = symbolic(
        "com.microsoft::MultiHeadAttention",
        (*inputs, None, *masks),
        {"num_heads": head_count, "scale": scaling or head_size**-0.5},
        dtype=torch.float32,
        shape=inputs[0].shape,
        version=1,
    )
    return output.reshape(batch_size, length, head_count, head_size), None
