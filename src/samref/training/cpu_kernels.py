"""Faster implementations of the two operations that dominate bfloat16 training on a CPU."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.masking_utils import eager_mask

from samref.modeling.layers import MASK_VALUE
from samref.training.device import HAS_BFLOAT16, HAS_CUDA

_ATTENTION_NAME = "samref_eager"
_MAX_QUANTIZED_VALUE = 125  # below 127, to allow for bfloat16 rounding

_Int8Rows = tuple[Tensor, Tensor]  # integers, and a scale for each row


def use_eager_attention(encoder: PreTrainedModel) -> None:
    """Two bfloat16 matrix products take half the time of torch's fused attention."""
    AttentionInterface.register(_ATTENTION_NAME, _compute_attention)
    AttentionMaskInterface.register(_ATTENTION_NAME, eager_mask)
    encoder.set_attn_implementation(_ATTENTION_NAME)


def _compute_attention(
    _: nn.Module,
    query: Tensor,  # [batch, heads, length, head size]
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    **__: Any,
) -> tuple[Tensor, None]:
    logits = (query * (scaling or query.shape[-1] ** -0.5)) @ key.transpose(2, 3)
    if attention_mask is not None:
        logits += attention_mask.clamp(min=MASK_VALUE).to(logits.dtype)
    return (logits.softmax(-1) @ value).transpose(1, 2).contiguous(), None


def _quantize_rows(rows: Tensor) -> _Int8Rows:
    rows = rows.bfloat16()
    # Without the sign bit, floats have the order of their bit patterns, which compare faster.
    maxima = (rows.view(torch.int16) & 0x7FFF).amax(1, keepdim=True).view(torch.bfloat16)
    scales = maxima.clamp(min=1e-20) / _MAX_QUANTIZED_VALUE
    return (rows / scales).round_().to(torch.int8), scales


class _Int8Gradient(torch.autograd.Function):
    """A frozen linear layer with an int8 backward pass. Outliers rule out an int8 forward pass."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: nn.Linear, columns: _Int8Rows) -> Tensor:
        context.columns = columns
        return nn.functional.linear(inputs, layer.weight, layer.bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        columns, column_scales = context.columns
        rows, scales = _quantize_rows(gradient.flatten(0, -2))
        product = torch._int_mm(rows, columns.T).bfloat16().mul_(column_scales.T).mul_(scales)
        return product.unflatten(0, gradient.shape[:-1]), None, None


@contextmanager
def use_int8_gradients(encoder: PreTrainedModel) -> Iterator[None]:
    """Applies to the frozen linear layers, and only on a CPU with bfloat16."""
    layers = [
        module
        for module in encoder.modules()
        if HAS_BFLOAT16 and not HAS_CUDA
        if type(module) is nn.Linear and not module.weight.requires_grad
    ]
    for layer in layers:
        vars(layer)["forward"] = _make_forward(layer)
    try:
        yield
    finally:
        for layer in layers:
            del vars(layer)["forward"]


def _make_forward(layer: nn.Linear) -> Callable[[Tensor], Tensor]:
    columns = _quantize_rows(layer.weight.T.contiguous())
    return lambda inputs: _Int8Gradient.apply(inputs, layer, columns)  # type: ignore[no-untyped-call]
