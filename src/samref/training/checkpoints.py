"""Saves and restores the state of a training run, without pickle."""

from collections import defaultdict
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from samref.utils.atomic_write import write_atomically

CHECKPOINT_FILE = "state.safetensors"


def save_checkpoint(
    directory: Path, network: torch.nn.Module, optimizer: torch.optim.Optimizer, step: int
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
    with write_atomically(directory / CHECKPOINT_FILE) as temporary_path:
        save_file(tensors | {"step": torch.tensor(step)}, temporary_path)


def load_checkpoint(
    directory: Path, network: torch.nn.Module, optimizer: torch.optim.Optimizer
) -> int:
    """Restore the weights and the optimizer, and return the number of completed steps."""
    tensors = load_file(directory / CHECKPOINT_FILE)
    weights = {}
    states: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, tensor in tensors.items():
        match key.split("/"):
            case ["network", name]:
                weights[name] = tensor
            case ["optimizer", index, name]:
                states[int(index)][name] = tensor
    network.load_state_dict(weights)
    optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(states)})
    return int(tensors["step"])
