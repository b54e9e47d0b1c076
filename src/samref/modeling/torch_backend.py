"""Runs the network with torch: on a GPU, or during training."""

from pathlib import Path

import torch

from samref.errors import SamrefError
from samref.inference.model import GRAPH_OUTPUTS, Model, Tensors, load_tokenizer
from samref.modeling.layers import convert_to_tensors
from samref.modeling.network import CoreferenceNetwork
from samref.modeling.weights import import_model
from samref.resolvers.neural.candidates import ANTECEDENT_FEATURES


def load_torch_model(directory: Path, device: str) -> Model:
    if device == "cuda" and not torch.cuda.is_available():
        reason = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise SamrefError(
            f"device is 'cuda', but torch {torch.__version__} {reason}; use the device 'cpu'"
        )
    network, config = import_model(directory)
    return Model(config, load_tokenizer(directory), TorchBackend(network.to(device).eval()))


class TorchBackend:
    """`network` must be in evaluation mode. A GPU computes in bfloat16 if it supports that."""

    max_batch_subwords = 16_384
    pad_to_multiple_of = 64
    pair_feature_count = len(ANTECEDENT_FEATURES)

    def __init__(self, network: CoreferenceNetwork) -> None:
        self._network = network
        self._device = next(network.parameters()).device
        self._use_bfloat16 = self._device.type == "cuda" and torch.cuda.is_bf16_supported(False)

    def run_graph(self, graph_name: str, inputs: Tensors) -> Tensors:
        module = self._network.get_submodule(graph_name)
        with torch.no_grad(), torch.autocast(self._device.type, torch.bfloat16, self._use_bfloat16):
            result = module(**convert_to_tensors(inputs, self._device))
        outputs = result if isinstance(result, tuple) else [result]
        return {
            name: (output.float() if output.is_floating_point() else output).cpu().numpy()
            for name, output in zip(GRAPH_OUTPUTS[graph_name], outputs, strict=True)
        }
