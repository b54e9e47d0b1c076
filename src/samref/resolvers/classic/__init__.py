"""The theses' methods as resolvers: each language's model is loaded when it is first needed."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from functools import cache
from pathlib import Path
from typing import Any

from samref.document import Document, Link
from samref.errors import SamrefError, check_choice
from samref.inference.config import BUNDLED_MODELS_DIRECTORY
from samref.knowledge.mining import MiningResult, make_language_directory, run_miners
from samref.knowledge.store import Knowledge, KnowledgeRegistry
from samref.learning.training import NO_TUNING, TuningOptions
from samref.resolvers.classic.base import ClassicMethod
from samref.resolvers.classic.baselines import RecencyMethod, StringMatchMethod
from samref.resolvers.classic.centering import CenteringMethod
from samref.resolvers.classic.nilsson.resolver import NilssonMethod
from samref.resolvers.classic.noklestad.resolver import NoklestadMethod
from samref.resolvers.classic.salience import SalienceMethod
from samref.resolvers.markables import Markable

BUNDLED_RESOLVERS_DIRECTORY = BUNDLED_MODELS_DIRECTORY / "resolvers"
CLASSIC_METHODS: dict[str, type[ClassicMethod[Any]]] = {
    method.name: method
    for method in (
        NoklestadMethod,
        NilssonMethod,
        CenteringMethod,
        SalienceMethod,
        StringMatchMethod,
        RecencyMethod,
    )
}


class ClassicResolver:
    """Runs a classic method. A language without a model in `directory` uses the bundled one."""

    def __init__(
        self,
        name: str,
        overrides: Mapping[str, Any],
        knowledge_registry: KnowledgeRegistry,
        directory: Path | None,
        explain: bool,
    ) -> None:
        self._method_class, self._overrides, self._knowledge_registry = (
            CLASSIC_METHODS[name],
            overrides,
            knowledge_registry,
        )
        self._roots, self._explain = (
            [root for root in (directory, BUNDLED_RESOLVERS_DIRECTORY) if root],
            explain,
        )
        self._settings = self._method_class.default_settings.with_overrides(overrides)
        if fixed := self._settings.expand_preset(overrides).keys() & set(
            self._settings.TRAINING_FIELDS
        ):
            raise SamrefError(
                f"{min(fixed)} is fixed in training; give it to samref train {name} with --set, "
                "and use that directory as the model"
            )
        self._get_method = cache(self._load)

    def _load(self, knowledge: Knowledge) -> ClassicMethod[Any]:
        if self._method_class.is_trainable:
            directories = [root / knowledge.language for root in self._roots]
            trained = (
                path for path in directories if (path / f"{self._method_class.name}.json").exists()
            )
            method = self._method_class.load(
                next(trained, directories[-1]), knowledge, self._overrides
            )
        else:
            method = self._method_class(self._settings, knowledge)
        method.explain = self._explain
        return method

    def predict_links(self, document: Document, executor: Executor) -> list[Link]:
        if not document.mentions:
            return []
        knowledge = self._knowledge_registry.get_knowledge(document)
        method = self._get_method(knowledge)
        return list(method.predict_links(method.build_markables(document)))


class _MethodTrainer:
    def __init__(self, method: ClassicMethod[Any]) -> None:
        self._method = method
        self._corpus: list[list[Markable]] = []

    def add_document(self, document: Document) -> None:
        self._corpus.append(self._method.build_markables(document))

    def save(self, directory: Path) -> str:
        summary = self._method.train(self._corpus)
        self._method.save(make_language_directory(directory, self._method.knowledge.language))
        return f"{self._method.name} learned {summary}"


def train_resolver(
    name: str,
    documents: Iterable[Document],
    output: str | Path,
    settings: Mapping[str, Any] | None = None,
    knowledge: str | Path | None = None,
    tuning: TuningOptions = NO_TUNING,
) -> list[MiningResult]:
    """Train a resolver for each language in `documents`.

    Args:
        name: "noklestad", "nilsson" or "salience".
        documents: Analysed documents with gold coreference.
        output: The directory to write to, for use as `model`.
        settings: Overrides of the resolver's default settings.
        knowledge: A knowledge directory.
        tuning: Parameter search and cross-validation of the classifiers.

    Returns:
        A summary for each language.

    Raises:
        SamrefError: A setting is invalid or has no effect, or no anaphor has an antecedent.
    """
    check_choice(
        "resolver", name, [key for key, cls in CLASSIC_METHODS.items() if cls.is_trainable]
    )
    method_class = CLASSIC_METHODS[name]
    training_settings = method_class.default_settings.with_overrides(settings or {})
    training_settings.check_training_overrides(settings or {}, tuning)

    def create_trainer(language: str) -> _MethodTrainer:
        return _MethodTrainer(
            method_class(training_settings, Knowledge(language, knowledge), tuning=tuning)
        )

    return run_miners(documents, [create_trainer], output)
