"""Layers that export with int8 weights. They are only traced; ONNX Runtime does the arithmetic.

Weights have one scale for each output, and activations one for each token. That is more accurate
than one scale for each tensor, and makes a token's result independent of its batch.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

_INT8_MAX = 127
_UINT8_ZERO_POINT = 128
# Smaller matrices stay in float32.
_MIN_QUANTIZED_SIZE = 20_000
_MIN_QUANTIZED_EMBEDDING_SIZE = 200_000


def _quantize_matrix(weight: Tensor, bound_pairs: bool = False) -> tuple[Tensor, Tensor]:
    """x86 without VNNI adds adjacent products in 16 bits; `bound_pairs` prevents an overflow."""
    weight = weight.detach()
    bounded = torch.cat([weight, weight[:, :-1:2] + weight[:, 1::2]], 1) if bound_pairs else weight
    scale = bounded.abs().amax(1).clamp(min=1e-12) / _INT8_MAX
    return (weight / scale[:, None]).round().to(torch.int8), scale


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, smoothing_factors: Tensor | None) -> None:
        super().__init__()
        weight = linear.weight * (1 if smoothing_factors is None else smoothing_factors)
        levels, scale = _quantize_matrix(weight, bound_pairs=True)
        self.input_scale = None if smoothing_factors is None else nn.Buffer(1 / smoothing_factors)
        self.columns = nn.Buffer(levels.T.contiguous())
        self.scale = nn.Buffer(scale)
        self.bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        if self.input_scale is not None:
            rows = rows * self.input_scale
        row_scales = torch.maximum(rows.amax(1), -rows.amin(1)).clamp(min=1e-12) / _INT8_MAX
        zero_point = torch.tensor(_UINT8_ZERO_POINT, dtype=torch.uint8)
        levels = symbolic(
            "QuantizeLinear",
            (rows, row_scales, zero_point.expand(rows.shape[0])),
            {"axis": 0},
            dtype=torch.uint8,
            shape=rows.shape,
        )
        product = symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (levels, self.columns, torch.tensor(1.0), self.scale, zero_point),
            dtype=torch.float32,
            shape=(rows.shape[0], self.columns.shape[1]),
            version=1,
        )
        outputs = (product * row_scales[:, None]).reshape(*inputs.shape[:-1], self.columns.shape[1])
        return outputs if self.bias is None else outputs + self.bias


class Int8Embedding(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        levels, scale = _quantize_matrix(embedding.weight)
        self.rows = nn.Buffer(levels)
        self.scale = nn.Buffer(scale)

    def forward(self, ids: Tensor) -> Tensor:
        scales = self.scale.index_select(0, ids.flatten()).reshape(*ids.shape, 1)
        return nn.functional.embedding(ids, self.rows).float() * scales


def quantize_module(module: nn.Module, smoothing_factors: Mapping[nn.Module, Tensor]) -> None:
    """Replace the large layers of `module` with int8 ones."""
    for name, child in module.named_children():
        if type(child) is nn.Linear and child.weight.numel() >= _MIN_QUANTIZED_SIZE:
            setattr(module, name, Int8Linear(child, smoothing_factors.get(child)))
        elif type(child) is nn.Embedding and child.weight.numel() >= _MIN_QUANTIZED_EMBEDDING_SIZE:
            setattr(module, name, Int8Embedding(child))
        else:
            quantize_module(child, smoothing_factors)


def quantize_weights(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return each large matrix as int8 levels and scales, which `dequantize_weights` restores."""
    stored = {}
    for name, weight in weights.items():
        if weight.ndim == 2 and weight.numel() >= _MIN_QUANTIZED_SIZE:
            stored[f"{name}.levels"], stored[f"{name}.scale"] = _quantize_matrix(weight)
        else:
            stored[name] = weight.detach()
    return stored
