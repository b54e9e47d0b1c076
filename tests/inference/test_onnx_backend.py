"""Loading networks of each format version. CI also runs these on the lowest onnxruntime."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from conftest import STORED_DIRECTORY, require_extra_or_skip
from helpers import get_chain_texts

import samref
from samref.inference import onnx_backend
from samref.inference.config import ModelConfig
from samref.inference.model import GRAPH_OUTPUTS
from samref.inference.onnx_backend import OnnxBackend, load_onnx_model
from samref.inference.zero_points import add_weight_zero_points


@pytest.mark.parametrize("force_wide_sums", [False, True])
@pytest.mark.parametrize("name", ["network-v1", "network-v2", "network-v3"])
def test_stored_networks_resolve(monkeypatch, name, force_wide_sums):
    if force_wide_sums:
        monkeypatch.setattr(onnx_backend, "_overflows_16_bit_sums", lambda _: True)
    document = samref.load(model=STORED_DIRECTORY / name)([["Kari", "ser", "Ola"], ["Hun", "ler"]])
    assert get_chain_texts(document) == [["Kari", "Hun"]]


def test_weights_that_are_not_bounded_in_pairs_do_not_overflow():
    model = load_onnx_model(STORED_DIRECTORY / "network-v1")
    ones = np.ones((1, 384), np.float32)
    expected = [-0.264, 0.485, -0.327]  # with 16-bit overflow: -0.214, 0.419, -0.120
    np.testing.assert_allclose(model.score_relations(ones, ones)[0, :3], expected, atol=1e-3)


@pytest.mark.parametrize(("is_bounded", "probe_count"), [(False, 1), (True, 0)])
def test_only_models_without_the_flag_are_probed(tmp_path, monkeypatch, is_bounded, probe_count):
    shutil.copytree(STORED_DIRECTORY / "network-v2", tmp_path, dirs_exist_ok=True)
    replace(ModelConfig.load(tmp_path), weights_bounded_in_pairs=is_bounded).save(tmp_path)
    probed = []
    monkeypatch.setattr(
        onnx_backend, "_overflows_16_bit_sums", lambda path: bool(probed.append(path))
    )
    load_onnx_model(tmp_path)
    assert len(probed) == probe_count


@pytest.mark.parametrize("name", GRAPH_OUTPUTS)
def test_adding_zero_points_matches_the_same_edit_with_onnx(name):
    require_extra_or_skip("train", "onnx")
    import onnx

    original = (STORED_DIRECTORY / "network-v1" / f"{name}.onnx").read_bytes()
    expected = onnx.load_from_string(original)
    nodes = [node for node in expected.graph.node if node.op_type == "MatMulIntegerToFloat"]
    for index, node in enumerate(nodes):
        node.input.append(f"weight_zero_point_{index}")
        zero = onnx.numpy_helper.from_array(np.array(0, np.int8), node.input[5])
        expected.graph.initializer.append(zero)
    patched = add_weight_zero_points(original)
    assert patched != original
    assert onnx.load_from_string(patched) == expected
    assert add_weight_zero_points(patched) == patched


@pytest.mark.parametrize("content", [b"", b"\x08\xff", b"\x3a\x05ab", b"\x3a\x01\x0f", b"text"])
def test_corrupt_graph_is_reported_with_wide_sums(tmp_path, content):
    (tmp_path / "analyser.onnx").write_bytes(content)
    with pytest.raises(samref.SamrefError, match=r"analyser\.onnx is missing or corrupt"):
        OnnxBackend(tmp_path, use_wide_sums=True)
