"""SmoothQuant (Xiao et al. 2023), applied to an encoder before int8 quantization.

A few activation channels of XLM-R are so large that the others would get few quantization levels.
Those channels are divided by a factor, and the weights that read them are multiplied by it.
"""

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from samref.inference.config import SpecialTokenIds

_OUTLIER_RATIO = 20  # to the median channel; below it, smoothing is not worth its run time
_CALIBRATION_LENGTH = 128


def compute_smoothing_factors(
    encoder: PreTrainedModel, special_ids: SpecialTokenIds
) -> dict[nn.Module, Tensor]:
    """Return per-channel factors for the layers that need them. Layers share an input's factors."""
    factors: dict[nn.Module, Tensor] = {}
    for inputs, layers in _capture_linear_inputs(encoder, special_ids):
        norms = _compute_relative_norms(inputs.flatten(0, -2))
        # Feed-forward units are large only for some tokens, so no fixed factor suits them.
        if len(norms) == encoder.config.hidden_size and norms.max() > _OUTLIER_RATIO:
            weights = torch.cat([layer.weight.detach() for layer in layers])
            ratios = norms / _compute_relative_norms(weights)
            factors |= dict.fromkeys(layers, ratios.sqrt().clamp(0.25, 64))
    return factors


def _compute_relative_norms(rows: Tensor) -> Tensor:
    norms: Tensor = rows.norm(dim=0).clamp(min=1e-12)
    return norms / norms.median()


def _capture_linear_inputs(
    encoder: PreTrainedModel, special_ids: SpecialTokenIds
) -> list[tuple[Tensor, list[nn.Linear]]]:
    """Return each input with the layers that read it. Outlier channels are the same in any text."""
    captured: dict[int, tuple[Tensor, list[nn.Linear]]] = {}

    def record_input(layer: nn.Linear, inputs: tuple[Tensor, ...]) -> None:
        captured.setdefault(id(inputs[0]), (inputs[0], []))[1].append(layer)

    layers = [module for module in encoder.modules() if type(module) is nn.Linear]
    hooks = [layer.register_forward_pre_hook(record_input) for layer in layers]
    input_ids = (torch.arange(_CALIBRATION_LENGTH) * 7 + 5) % encoder.config.vocab_size
    input_ids[0], input_ids[-1] = special_ids.start, special_ids.end
    with torch.no_grad():
        encoder(input_ids=input_ids[None], attention_mask=torch.ones_like(input_ids)[None])
    for hook in hooks:
        hook.remove()
    return list(captured.values())
