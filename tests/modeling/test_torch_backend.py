"""The backend that a GPU uses, run on the CPU."""

import numpy as np
import pytest
from conftest import REPOSITORY_ROOT
from helpers import get_chain_texts

from samref.document import Document
from samref.errors import SamrefError
from samref.inference.onnx_backend import load_onnx_model
from samref.inference.registry import get_model_directory

pytestmark = pytest.mark.usefixtures("torch")


def test_torch_backend_agrees_with_onnx_runtime():
    from samref.modeling.torch_backend import load_torch_model
    from samref.training.evaluation import predict_documents

    directory = get_model_directory("small")
    paths = sorted(REPOSITORY_ROOT.glob("tests/data/golden/input/*.txt"))  # without near ties
    expected_documents, actual_documents = (
        list(predict_documents(model, [Document(p.read_text("utf-8")) for p in paths], 1))
        for model in (load_onnx_model(directory), load_torch_model(directory, "cpu"))
    )
    for expected, actual in zip(expected_documents, actual_documents, strict=True):
        assert any(len(chain) > 1 for chain in get_chain_texts(expected))
        assert get_chain_texts(actual) == get_chain_texts(expected)
        assert actual.tokens == expected.tokens
        assert np.abs(actual.word_vectors - expected.word_vectors).mean() < 0.05  # int8 rounding


def test_cuda_without_a_gpu_is_reported(torch, monkeypatch):
    from samref.pipeline.components import load_model

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SamrefError, match=r"device is 'cuda', but torch .*; use the device 'cpu'"):
        load_model(get_model_directory("small"), "cuda")
