"""Loads an exported model's weights back into torch."""

from pathlib import Path

import onnx
import torch
from torch import Tensor

from samref.inference.config import ModelConfig
from samref.inference.migration import migrate_weight_name
from samref.inference.model import GRAPH_OUTPUTS
from samref.modeling.encoder import create_encoder
from samref.modeling.network import CoreferenceNetwork


def import_model(directory: Path) -> tuple[CoreferenceNetwork, ModelConfig]:
    """Return the float32 network with the weights of the ONNX graphs in `directory`."""
    config = ModelConfig.load(directory)
    stored = {
        f"{graph_name}.{tensor.name}": torch.tensor(onnx.numpy_helper.to_array(tensor))
        for graph_name in GRAPH_OUTPUTS
        for tensor in onnx.load(directory / f"{graph_name}.onnx").graph.initializer
    }
    network, weights = (
        CoreferenceNetwork(create_encoder(config), config),
        dequantize_weights(stored),
    )
    # Format 1 has no linguistic features, which is equivalent to their initial weights of 0.
    weights.setdefault(
        "antecedents.linguistic_feature_embedding.weight",
        network.antecedents.linguistic_feature_embedding.weight,
    )
    network.load_state_dict({name: weights[name] for name in network.state_dict()})
    return network, config


def dequantize_weights(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    """Return the stored tensors, and each int8 matrix in float32, by their state dict keys."""
    weights = {migrate_weight_name(name): tensor for name, tensor in stored.items()}
    for name, levels in list(weights.items()):
        prefix, _, suffix = name.rpartition(".")
        if suffix in ("columns", "rows", "levels"):
            rows = levels.T if suffix == "columns" else levels
            scales = weights[f"{prefix}.scale"][:, None] * weights.get(f"{prefix}.input_scale", 1)
            weights[prefix if suffix == "levels" else f"{prefix}.weight"] = rows.float() * scales
    return weights
