"""Structured pruning of an encoder before further training: layers, heads and units."""

from functools import partial

import torch
from torch import Tensor, nn

from samref.errors import SamrefError
from samref.inference.config import ModelConfig
from samref.modeling.encoder import ATTENTION_INPUTS, ATTENTION_OUTPUT, get_encoder_layers
from samref.modeling.network import MultiTaskEncoder
from samref.training.config import TrainingConfig

_RIDGE = 0.02  # relative to the mean variance


def prune_encoder(
    analyser: MultiTaskEncoder,
    model_config: ModelConfig,
    config: TrainingConfig,
    batches: list[dict[str, Tensor]],
) -> None:
    """Apply the pruning settings of `config` to `analyser` and `model_config`.

    The heads and units that contribute most to each layer's output on `batches` are retained.
    """
    encoder = analyser.encoder
    if config.keep_layers:
        layers = get_encoder_layers(encoder)
        for number in config.keep_layers:
            _check_range("keep_layers", number, len(layers))
        retained = nn.ModuleList(layers[number - 1] for number in config.keep_layers)
        encoder.set_submodule("encoder.layer", retained)
        encoder.config.num_hidden_layers = model_config.encoder["num_hidden_layers"] = len(retained)
    if config.word_layers:
        _check_range("word_layers", config.word_layers, len(get_encoder_layers(encoder)) - 1)
        model_config.word_layers = analyser.word_layer_count = config.word_layers
    if config.keep_heads:
        head_count = encoder.config.num_attention_heads
        _check_range("keep_heads", config.keep_heads, model_config.attention_heads or head_count)
        head_size = encoder.config.hidden_size // head_count
        _prune_groups(
            analyser, ATTENTION_INPUTS, ATTENTION_OUTPUT, head_size, config.keep_heads, batches
        )
        model_config.attention_heads = config.keep_heads
    if config.keep_units:
        _check_range("keep_units", config.keep_units, encoder.config.intermediate_size)
        _prune_groups(
            analyser, ("intermediate.dense",), "output.dense", 1, config.keep_units, batches
        )
        encoder.config.intermediate_size = config.keep_units
        model_config.encoder["intermediate_size"] = config.keep_units


def _check_range(name: str, value: int, maximum: int) -> None:
    if not 1 <= value <= maximum:
        raise SamrefError(f"{name} must be from 1 to {maximum} for this encoder, got {value}")


@torch.no_grad()
def _prune_groups(
    analyser: MultiTaskEncoder,
    input_names: tuple[str, ...],
    output_name: str,
    group_size: int,
    group_count: int,
    batches: list[dict[str, Tensor]],
) -> None:
    """In each layer, retain `group_count` groups of the channels between two projections."""
    layers = get_encoder_layers(analyser.encoder)
    activations: list[list[Tensor]] = [[] for _ in layers]

    def record_input(rows: list[Tensor], _: nn.Module, inputs: tuple[Tensor]) -> None:
        rows.append(inputs[0].flatten(0, 1))

    hooks = [
        layer.get_submodule(output_name).register_forward_pre_hook(partial(record_input, rows))
        for layer, rows in zip(layers, activations, strict=True)
    ]
    for batch in batches:
        analyser.eval()(**batch)
    for layer, rows, hook in zip(layers, activations, hooks, strict=True):
        hook.remove()
        output = layer.get_submodule(output_name)
        assert isinstance(output, nn.Linear)
        channels = _prune_inputs(output, torch.cat(rows), group_size, group_count)
        for projection in map(layer.get_submodule, input_names):
            assert isinstance(projection, nn.Linear)
            projection.weight = nn.Parameter(projection.weight[channels])
            projection.bias = nn.Parameter(projection.bias[channels])
            projection.out_features = len(channels)


def _prune_inputs(layer: nn.Linear, inputs: Tensor, group_size: int, group_count: int) -> Tensor:
    """Return the retained channels. They absorb the others' contribution by ridge regression."""
    mean, covariance = inputs.mean(0), inputs.T.cov()
    groups = torch.arange(layer.in_features).view(-1, group_size)
    weights = layer.weight[:, groups].transpose(0, 1)  # [groups, outputs, group_size]
    variances = (weights @ covariance[groups[:, :, None], groups[:, None]] * weights).sum((1, 2))
    channels = groups[variances.topk(group_count).indices.sort().values].flatten()
    ridge = _RIDGE * covariance.diag().mean() * torch.eye(len(channels))
    pruned_weight = layer.weight.index_fill(1, channels, 0)
    correction = torch.linalg.solve(
        covariance[channels][:, channels] + ridge, covariance[channels] @ pruned_weight.T
    )
    weight = layer.weight[:, channels] + correction.T
    layer.bias = nn.Parameter(layer.bias + layer.weight @ mean - weight @ mean[channels])
    layer.weight, layer.in_features = nn.Parameter(weight.contiguous()), len(channels)
    return channels
