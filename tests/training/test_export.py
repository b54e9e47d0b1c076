"""ONNX export, quantization, and the import of exported weights."""

import numpy as np
import pytest
from conftest import STORED_DIRECTORY
from helpers import get_chain_texts
from toy_models import compute_torch_and_onnx_vectors, create_toy_network

import samref
from samref.inference.config import ADAPTERS_FILE, BUNDLED_MODELS_DIRECTORY, ModelConfig
from samref.inference.model import GRAPH_OUTPUTS, load_tokenizer
from samref.inference.registry import get_model_directory

pytestmark = pytest.mark.usefixtures("torch")


def compute_correlation(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


def compute_max_pair_sum(columns):
    """The largest sum of two adjacent products, which x86 without VNNI holds in 16 bits."""
    levels = np.asarray(columns, dtype=np.int64)
    return 255 * np.abs(np.add.reduceat(levels, range(0, len(levels), 2))).max()


@pytest.mark.parametrize(
    ("model_type", "overrides"),
    [("xlm-roberta", {}), ("modernbert", {"local_attention": 8, "initializer_range": 0.5})],
)
def test_float32_export_matches_torch(tmp_path, model_type, overrides):
    from samref.training.export.onnx_export import export_model

    network, config, tokenizer = create_toy_network(tmp_path / "encoder", model_type, **overrides)
    export_model(network, config, tokenizer, tmp_path / "model", int8=False)
    vectors = compute_torch_and_onnx_vectors(network, tmp_path / "model")
    np.testing.assert_allclose(*vectors, atol=1e-3)


def test_smoothquant_preserves_the_channels_beside_an_outlier(torch, tmp_path):
    from samref.modeling.weights import import_model
    from samref.training.export.onnx_export import export_model

    torch.manual_seed(0)
    network, config, tokenizer = create_toy_network(
        tmp_path / "encoder", hidden_size=160, initializer_range=0.1
    )
    network.analyser.encoder.embeddings.LayerNorm.bias.data[0] = 300
    attention = network.analyser.encoder.encoder.layer[0].attention
    for layer in (attention.self.query, attention.self.key, attention.self.value):
        layer.weight.data[:, 0] /= 300
    attention.output.LayerNorm.weight.data[1:] = 20
    attention.output.LayerNorm.weight.data[0] = 0
    export_model(network, config, tokenizer, tmp_path / "model")
    for source in (network, import_model(tmp_path / "model")[0]):
        expected, actual = compute_torch_and_onnx_vectors(source, tmp_path / "model")
        assert np.abs(expected - actual).mean() < 0.05


@pytest.mark.parametrize("input_size", [64, 65])
def test_int8_weights_fill_but_do_not_overflow_16_bit_sums(torch, input_size):
    from samref.training.export.quantization import Int8Linear

    torch.manual_seed(0)
    linear = torch.nn.Linear(input_size, 300)
    layer = Int8Linear(linear, None)
    assert 32_000 < compute_max_pair_sum(layer.columns) < 2**15
    assert (layer.columns.T * layer.scale[:, None] - linear.weight).abs().max() < 0.001


@pytest.mark.parametrize("graph_name", GRAPH_OUTPUTS)
def test_bundled_weights_do_not_overflow_16_bit_sums(graph_name):
    import onnx

    weights = onnx.load(get_model_directory("small") / f"{graph_name}.onnx").graph.initializer
    matrices = [onnx.numpy_helper.to_array(w) for w in weights if w.name.endswith(".columns")]
    assert max(map(compute_max_pair_sum, matrices)) < 2**15


def test_bundled_weights_round_trip_through_torch(resolver, example_texts, tmp_path):
    import onnx

    from samref.modeling.weights import import_model
    from samref.training.export.onnx_export import export_model

    directory = get_model_directory("small")
    network, config = import_model(directory)
    assert compute_correlation(*compute_torch_and_onnx_vectors(network, directory)) > 0.99
    export_model(network, config, load_tokenizer(directory), tmp_path)
    graph = onnx.load(tmp_path / "analyser.onnx").graph
    suffix = ".input_scale"
    smoothed = {
        f"analyser.{w.name.removesuffix(suffix)}"
        for w in graph.initializer
        if w.name.endswith(suffix)
    }
    restored = import_model(tmp_path)[0].state_dict()
    for name, weight in network.state_dict().items():
        # SmoothQuant's factors depend on the weights, so only its layers are rounded differently.
        tolerance = 0.03 if name.removesuffix(".weight") in smoothed else 0.004
        assert (restored[name] - weight).norm() <= tolerance * weight.norm(), name
    text = example_texts["sv"]
    assert get_chain_texts(samref.load(model=tmp_path)(text)) == get_chain_texts(resolver(text))
    assert ModelConfig.load(tmp_path).weights_bounded_in_pairs
    assert {len(node.input) for node in graph.node if node.op_type == "MatMulIntegerToFloat"} == {6}
    operators = [node.op_type for node in graph.node]
    assert operators.count("MultiHeadAttention") == config.encoder["num_hidden_layers"]
    assert b"site-packages" not in (tmp_path / "analyser.onnx").read_bytes()


@pytest.mark.parametrize(
    "directory", sorted(STORED_DIRECTORY.glob("network-*")), ids=lambda path: path.name
)
def test_stored_network_imports_for_fine_tuning(directory):
    from samref.modeling.weights import import_model

    network, _ = import_model(directory)
    assert compute_correlation(*compute_torch_and_onnx_vectors(network, directory)) > 0.99


def test_bundled_adapters_match_the_trainable_parameters(torch):
    """The file has format 2, so this also covers the migration of its weight names."""
    from safetensors import safe_open
    from safetensors.torch import load_file

    from samref.modeling.encoder import create_encoder
    from samref.modeling.network import CoreferenceNetwork
    from samref.modeling.weights import dequantize_weights
    from samref.training.lora import add_adapters

    path = BUNDLED_MODELS_DIRECTORY / "large" / ADAPTERS_FILE
    config = ModelConfig.load(path.parent)
    with torch.device("meta"), safe_open(path, "pt") as file:
        network = CoreferenceNetwork(create_encoder(config), config)
        add_adapters(
            network.analyser.encoder, *(int(file.metadata()[k]) for k in ("rank", "layers"))
        )
    weights = dequantize_weights(load_file(path))
    expected = {name: p.shape for name, p in network.named_parameters() if p.requires_grad}
    assert {name: weights[name].shape for name in expected} == expected
