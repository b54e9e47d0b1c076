"""LoRA (Hu et al. 2022): a trained low-rank update to each frozen linear layer of an encoder."""

import re

import torch
from torch import Tensor, nn
from torch.nn.functional import linear
from transformers import PreTrainedModel

_LAYER_INDEX = re.compile(r"\.(\d+)\.")


class LoraLinear(nn.Module):
    def __init__(self, base_layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base_layer = base_layer
        self.lora_a = nn.Linear(base_layer.in_features, rank, bias=False).weight
        self.lora_b = nn.Parameter(torch.zeros(base_layer.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        if torch.is_autocast_enabled(rows.device.type):
            rows = rows.bfloat16()  # one cast for both products
        outputs: Tensor = self.base_layer(rows)
        outputs.addmm_(linear(rows, self.lora_a), self.lora_b.T.to(outputs.dtype))
        return outputs.view(*inputs.shape[:-1], -1)


def add_adapters(encoder: PreTrainedModel, rank: int, layer_count: int) -> None:
    """Freeze `encoder`, and adapt every linear layer in its top `layer_count` layers."""
    encoder.requires_grad_(False)
    first_index = encoder.config.num_hidden_layers - layer_count
    for name, module in list(encoder.named_modules()):
        match = _LAYER_INDEX.search(name)
        if type(module) is nn.Linear and match and int(match[1]) >= first_index:
            encoder.set_submodule(name, LoraLinear(module, rank))


def merge_adapters(encoder: PreTrainedModel) -> None:
    """Add each update to its base layer, which leaves an ordinary encoder."""
    for name, module in list(encoder.named_modules()):
        if isinstance(module, LoraLinear):
            module.base_layer.weight.data += (module.lora_b @ module.lora_a).detach()
            encoder.set_submodule(name, module.base_layer)
    encoder.requires_grad_(True)
