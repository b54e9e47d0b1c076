"""Stores a LoRA network without its pretrained encoder, and restores it."""

import hashlib
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import nn

from samref.errors import SamrefError
from samref.inference.config import ADAPTERS_FILE, ModelConfig, make_corrupt_model_error
from samref.inference.model import save_config_and_tokenizer
from samref.modeling.network import CoreferenceNetwork
from samref.modeling.weights import dequantize_weights
from samref.training.compression.vocabulary import prune_embeddings
from samref.training.config import TrainingConfig
from samref.training.export.quantization import quantize_weights
from samref.training.initialization import load_pretrained_encoder, load_pretrained_tokenizer
from samref.training.lora import add_adapters, merge_adapters

#: The stored tensor with the pretrained encoder's id of each subword in the pruned vocabulary.
_ORIGINAL_IDS_KEY = "kept"


def save_adapters(
    network: CoreferenceNetwork,
    model_config: ModelConfig,
    tokenizer: Tokenizer,
    config: TrainingConfig,
    directory: Path,
) -> None:
    """Write the trained weights, and the name and checksum of the encoder."""
    original_vocabulary = load_pretrained_tokenizer(config.encoder, config.revision).get_vocab()
    subwords = map(tokenizer.id_to_token, range(tokenizer.get_vocab_size()))
    original_ids = torch.tensor([original_vocabulary[s] for s in subwords], dtype=torch.int32)
    trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    metadata = {
        "encoder": config.encoder,
        "revision": config.revision,
        "checksum": _compute_checksum(load_pretrained_encoder(config.encoder, config.revision)),
        "rank": str(config.adapter_rank),
        "layers": str(config.adapter_layers),
    }
    save_config_and_tokenizer(directory, model_config, tokenizer)
    tensors = quantize_weights(trained) | {_ORIGINAL_IDS_KEY: original_ids}
    save_file(tensors, directory / ADAPTERS_FILE, metadata)


def load_and_merge_adapters(
    directory: Path, encoder_directory: str = ""
) -> tuple[CoreferenceNetwork, ModelConfig]:
    """Return the whole network. Without `encoder_directory`, the encoder comes from the hub."""
    config = ModelConfig.load(directory)
    try:
        with safe_open(directory / ADAPTERS_FILE, "pt") as file:
            metadata = file.metadata()
        stored = load_file(directory / ADAPTERS_FILE)
    except SafetensorError as error:
        raise make_corrupt_model_error(directory, ADAPTERS_FILE) from error
    name, revision = metadata["encoder"], metadata["revision"]
    expected = f"{name} at revision {revision}"
    try:
        encoder = load_pretrained_encoder(encoder_directory or name, revision)
    except SamrefError as error:
        raise SamrefError(
            f"{error}; connect to huggingface.co, or copy config.json and model.safetensors of "
            f"{expected} to a directory and use the model large:DIRECTORY"
        ) from error
    if _compute_checksum(encoder) != metadata["checksum"]:
        raise SamrefError(
            f"{encoder_directory or directory}: the encoder's checksum differs; expected {expected}"
        )
    prune_embeddings(encoder, stored.pop(_ORIGINAL_IDS_KEY).tolist())
    network = CoreferenceNetwork(encoder, config)
    add_adapters(encoder, int(metadata["rank"]), int(metadata["layers"]))
    weights = dequantize_weights(stored)
    for key, parameter in network.named_parameters():
        if parameter.requires_grad:
            parameter.data = weights[key]
    merge_adapters(encoder)
    return network, config


def _compute_checksum(encoder: nn.Module) -> str:
    digest = hashlib.sha256()
    for _, weight in sorted(encoder.named_parameters()):
        digest.update(weight.detach().contiguous().numpy().data)
    return digest.hexdigest()
