"""Loads the model, the knowledge and the resolvers that a pipeline consists of."""

from functools import cached_property
from pathlib import Path

from samref.errors import SamrefError, check_choice, require_extra
from samref.inference.config import CONFIG_FILE, TOKENIZER_FILE
from samref.inference.model import Model
from samref.inference.onnx_backend import load_onnx_model
from samref.inference.registry import get_model_directory
from samref.knowledge.store import KnowledgeRegistry, is_knowledge_directory
from samref.resolvers import RESOLVER_NAMES, Resolver
from samref.resolvers.neural.resolver import NeuralResolver, NeuralSettings
from samref.resolvers.settings import parse_settings

DEVICES = ("cpu", "cuda")


def load_model(directory: Path, device: str) -> Model:
    """ONNX Runtime runs the network on the device "cpu", and torch on "cuda"."""
    if device == "cpu":
        return load_onnx_model(directory)
    with require_extra("cuda", f"the device {device!r}"):
        from samref.modeling.torch_backend import load_torch_model
    return load_torch_model(directory, device)


class PipelineComponents:
    """Components that the model directory contains replace their bundled counterparts."""

    def __init__(
        self, model: str | Path | Model, knowledge: str | Path | None = None, device: str = "cpu"
    ) -> None:
        check_choice("device", device, DEVICES)
        self._device = device
        self._source = model if isinstance(model, Model) else get_model_directory(model)
        self._custom_directory = None
        if isinstance(self._source, Path) and is_knowledge_directory(self._source):
            self._custom_directory = self._source
        self.knowledge_registry = KnowledgeRegistry(
            self._custom_directory if knowledge is None else knowledge
        )

    @cached_property
    def model(self) -> Model:
        source = self._source
        if isinstance(source, Model):
            return source
        has_network = any((source / name).exists() for name in (CONFIG_FILE, TOKENIZER_FILE))
        if self._custom_directory and not has_network:
            source = get_model_directory("small")
        return load_model(source, self._device)

    def create_resolver(self, description: str, explain: bool = False) -> Resolver:
        """`description` is a name with optional settings: "noklestad:backup=false,model=DIR"."""
        name, _, settings_text = str(description).partition(":")
        check_choice("resolver", name, RESOLVER_NAMES)
        overrides = parse_settings([settings_text])
        if name == "neural":
            settings = NeuralSettings().with_overrides(overrides)
            return NeuralResolver(self.model, self.knowledge_registry, settings, explain)
        from samref.resolvers.classic import ClassicResolver

        directory = self._custom_directory
        if "model" in overrides:
            directory = get_model_directory(overrides.pop("model"))
            if not any(directory.glob(f"*/{name}.json")):
                raise SamrefError(f"{directory} has no {name} model; create one with samref train")
        return ClassicResolver(name, overrides, self.knowledge_registry, directory, explain)
