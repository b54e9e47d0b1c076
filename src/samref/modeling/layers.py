"""Building blocks that the network's modules share."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

#: The logit of a masked choice.
MASK_VALUE = -1e4
# cuDNN's attention recompiles for every input shape.
torch.backends.cuda.enable_cudnn_sdp(False)


def convert_to_tensors(
    arrays: dict[str, NDArray[Any]], device: torch.device | str
) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def gather_rows(states: Tensor, indices: Tensor) -> Tensor:
    """From `states` [batch, length, size] and `indices` [batch, n], return [batch, n, size]."""
    offsets = torch.arange(states.shape[0], device=states.device)[:, None] * states.shape[1]
    return nn.functional.embedding(offsets + indices, states.flatten(0, 1))


def make_hidden_layer(input_size: int, output_size: int) -> nn.Module:
    return nn.Sequential(nn.Linear(input_size, output_size), nn.GELU())


def make_zero_embedding(count: int, size: int) -> nn.Embedding:
    """Initialised to zero, so that a value that training never sees has no effect."""
    embedding = nn.Embedding(count, size)
    nn.init.zeros_(embedding.weight)
    return embedding
