"""Runs an exported model on the CPU with ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnxruntime

from samref.inference.config import WORD_VECTOR_SIZE, ModelConfig, make_corrupt_model_error
from samref.inference.migration import migrate_tensor_name
from samref.inference.model import GRAPH_OUTPUTS, Model, Tensors, load_tokenizer
from samref.inference.zero_points import add_weight_zero_points


def load_onnx_model(directory: Path) -> Model:
    config = ModelConfig.load(directory)
    tokenizer = load_tokenizer(directory)
    use_wide_sums = not config.weights_bounded_in_pairs and _overflows_16_bit_sums(directory)
    return Model(config, tokenizer, OnnxBackend(directory, use_wide_sums))


class OnnxBackend:
    """Each call uses one core."""

    max_batch_subwords = 320  # larger batches do not fit in the CPU cache
    pad_to_multiple_of = 4

    def __init__(self, directory: Path, use_wide_sums: bool) -> None:
        self._graphs = {name: _OnnxGraph(directory, name, use_wide_sums) for name in GRAPH_OUTPUTS}
        self.pair_feature_count = int(self._graphs["antecedents"].inputs["pair_features"].shape[-1])

    def run_graph(self, graph_name: str, inputs: Tensors) -> Tensors:
        return self._graphs[graph_name].run(inputs)


class _OnnxGraph:
    def __init__(self, directory: Path, name: str, use_wide_sums: bool) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # it caches a plan for every input shape
        options.add_session_config_entry("session.x64quantprecision", str(int(use_wide_sums)))
        options.add_session_config_entry("optimization.enable_gelu_approximation", "1")
        path = directory / f"{name}.onnx"
        try:
            self._session = onnxruntime.InferenceSession(
                add_weight_zero_points(path.read_bytes()) if use_wide_sums else path,
                options,
                providers=["CPUExecutionProvider"],
                disabled_optimizers=["SkipLayerNormFusion"],  # slower than the unfused operators
            )
            self.inputs, outputs = (
                {migrate_tensor_name(name, argument.name): argument for argument in arguments}
                for arguments in (self._session.get_inputs(), self._session.get_outputs())
            )
            self._stored_output_names = {key: outputs[key].name for key in GRAPH_OUTPUTS[name]}
        except Exception as error:  # ONNX Runtime's exceptions share no narrower base class
            raise make_corrupt_model_error(directory, path.name) from error

    def run(self, inputs: Tensors) -> Tensors:
        feed = {self.inputs[name].name: array for name, array in inputs.items()}
        outputs = self._session.run(list(self._stored_output_names.values()), feed)
        return dict(zip(self._stored_output_names, outputs, strict=True))


def _overflows_16_bit_sums(directory: Path) -> bool:
    """Weights that are not bounded in pairs overflow on x86 without VNNI. Wide sums are slower."""
    vectors = np.ones((1, WORD_VECTOR_SIZE), dtype=np.float32)  # quantized to the maximum level
    narrow, wide = (
        _OnnxGraph(directory, "labeller", use_wide_sums).run(
            {"dependents": vectors, "heads": vectors}
        )
        for use_wide_sums in (False, True)
    )
    return not np.array_equal(narrow["relation"], wide["relation"])
