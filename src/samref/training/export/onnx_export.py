"""Exports the torch network as a model directory of ONNX graphs."""

import copy
import logging
import warnings
from dataclasses import replace
from pathlib import Path

import onnx
import torch
from tokenizers import Tokenizer
from torch import nn
from torch.export import Dim

from samref.inference.config import WORD_VECTOR_SIZE, ModelConfig
from samref.inference.model import GRAPH_OUTPUTS, save_config_and_tokenizer
from samref.inference.windows import ORTHOGRAPHIC_FEATURE_COUNT
from samref.inference.zero_points import add_weight_zero_points
from samref.modeling.network import CoreferenceNetwork
from samref.resolvers.neural.candidates import ANTECEDENT_FEATURES
from samref.training.export.fused_attention import use_fused_attention
from samref.training.export.quantization import quantize_module
from samref.training.export.smoothquant import compute_smoothing_factors

# Example sizes for tracing. An axis of one of these sizes is exported as dynamic.
_BATCH, _SUBWORDS, _WORDS, _ANAPHORS, _CANDIDATES = _DYNAMIC_SIZES = (2, 23, 17, 29, 31)
_GRAPH_INPUTS: dict[str, dict[str, tuple[tuple[int, ...], torch.dtype]]] = {
    "analyser": {
        "input_ids": ((_BATCH, _SUBWORDS), torch.int64),
        "attention_mask": ((_BATCH, _SUBWORDS), torch.int64),
        "first_subword_indices": ((_BATCH, _WORDS), torch.int64),
        "last_subword_indices": ((_BATCH, _WORDS), torch.int64),
        "segment_ids": ((_BATCH, _WORDS), torch.int64),
        "orthographic_features": ((_BATCH, _WORDS, ORTHOGRAPHIC_FEATURE_COUNT), torch.int64),
    },
    "labeller": {
        "dependents": ((_WORDS, WORD_VECTOR_SIZE), torch.float32),
        "heads": ((_WORDS, WORD_VECTOR_SIZE), torch.float32),
    },
    "antecedents": {
        "word_vectors": ((_CANDIDATES, 3, WORD_VECTOR_SIZE), torch.float32),
        "span_length_buckets": ((_CANDIDATES,), torch.int64),
        "pair_features": ((_ANAPHORS, _CANDIDATES, len(ANTECEDENT_FEATURES)), torch.uint8),
    },
}


def export_model(
    network: CoreferenceNetwork,
    config: ModelConfig,
    tokenizer: Tokenizer,
    directory: Path,
    int8: bool = True,
) -> None:
    network = copy.deepcopy(network).eval()
    network.antecedents.top_k = config.antecedent_top_k
    encoder = network.analyser.encoder
    if int8:
        quantize_module(network, compute_smoothing_factors(encoder, config.special_token_ids))
    use_fused_attention(encoder)
    graphs = {name: _export_graph(name, network.get_submodule(name)) for name in GRAPH_OUTPUTS}
    directory.mkdir(parents=True, exist_ok=True)
    for name, graph in graphs.items():
        # Added after tracing, because torch's exporter would merge the equal zero points into one.
        (directory / f"{name}.onnx").write_bytes(add_weight_zero_points(graph.SerializeToString()))
    save_config_and_tokenizer(directory, replace(config, weights_bounded_in_pairs=True), tokenizer)


def _export_graph(name: str, module: nn.Module) -> onnx.ModelProto:
    inputs = _GRAPH_INPUTS[name]
    dynamic_shapes = {
        key: {axis: Dim.DYNAMIC for axis, size in enumerate(shape) if size in _DYNAMIC_SIZES}
        for key, (shape, _) in inputs.items()
    }
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
            kwargs={key: torch.ones(shape, dtype=dtype) for key, (shape, dtype) in inputs.items()},
            dynamic_shapes=dynamic_shapes,
            output_names=GRAPH_OUTPUTS[name],
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    _add_missing_initializers(model.graph, module)
    _strip_metadata(model.graph)
    return model


def _add_missing_initializers(graph: onnx.GraphProto, module: nn.Module) -> None:
    """The exporter folds and merges small weights, but `import_model` needs each by its name."""
    present = {tensor.name for tensor in graph.initializer}
    for name, tensor in module.state_dict().items():
        if name not in present:
            graph.initializer.append(onnx.numpy_helper.from_array(tensor.numpy(), name))


def _strip_metadata(graph: onnx.GraphProto) -> None:
    """The exporter's metadata holds stack traces, with the paths of the exporting machine."""
    values = (*graph.input, *graph.output, *graph.initializer, *graph.value_info)
    for message in (graph, *graph.node, *values):
        message.ClearField("metadata_props")
        message.ClearField("doc_string")
