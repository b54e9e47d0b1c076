"""The base class of the theses' methods: link prediction, training and serialization."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from samref.document import CandidateExplanation, Document, Link
from samref.errors import SamrefError, check_format_version
from samref.knowledge.store import Knowledge
from samref.learning.training import NO_TUNING, TuningOptions, train_classifier
from samref.resolvers.classic.settings import ClassicSettings
from samref.resolvers.markables import Markable, build_markables
from samref.utils.atomic_write import write_atomically

if TYPE_CHECKING:
    from samref.learning.base import RowClassifier


FORMAT_VERSION = 1
YES, NO = "yes", "no"

MarkablePairFeature = Callable[[Markable, Markable], str]
MarkableCorpus = Sequence[list[Markable]]
#: A feature row, its label, and the index of its document.
TrainingExample = tuple[Sequence[str], str, int]
SettingsT = TypeVar("SettingsT", bound=ClassicSettings)

_MAX_EXPLAINED_NEIGHBOURS = 3


@dataclass
class ClassicMethod(Generic[SettingsT]):
    """One language's resolver. With `explain`, it records each anaphor's candidates."""

    name: ClassVar[str]
    default_settings: ClassVar[ClassicSettings]
    is_trainable: ClassVar[bool] = False

    settings: SettingsT
    knowledge: Knowledge
    explain: bool = False
    classifiers: dict[str, "RowClassifier"] = field(default_factory=dict)
    factor_weights: dict[str, int] = field(default_factory=dict)
    tuning: TuningOptions = NO_TUNING

    def build_markables(self, document: Document) -> list[Markable]:
        return build_markables(document, self.knowledge)

    def predict_links(self, markables: list[Markable]) -> Iterable[Link]:
        raise NotImplementedError

    def train(self, corpus: MarkableCorpus) -> str:
        """Train on markables that have gold entities, and return a summary."""
        raise NotImplementedError

    def record_explanation(
        self, anaphor: Markable, candidate: Markable, verdict: str, **details: Any
    ) -> None:
        if self.explain:
            anaphor.mention.explanation.append(
                CandidateExplanation(candidate.mention, verdict, **details)
            )

    def explain_neighbours(
        self, classifier: str, row: Sequence[str], names: Sequence[str]
    ) -> list[Any]:
        """Describe the nearest training rows by the values in which they differ from `row`."""
        from samref.learning.knn.classifier import KnnModel

        learner = self.classifiers[classifier]
        if not isinstance(learner, KnnModel):
            return []
        return [
            {
                "distance": round(neighbour.distance, 4),
                "corefers": neighbour.label == YES,
                "differs": {
                    name: value
                    for name, value, query_value in zip(names, neighbour.row, row, strict=True)
                    if value != query_value
                },
            }
            for neighbour in learner.neighbours(row)[:_MAX_EXPLAINED_NEIGHBOURS]
        ]

    def fit_classifier(
        self,
        name: str,
        learner: str,
        parameters: Mapping[str, Any],
        examples: Sequence[TrainingExample],
    ) -> str:
        """Train the classifier `name`, and return the tuning results as a suffix for a summary."""
        rows, labels, document_ids = zip(*examples, strict=True)
        self.classifiers[name], note = train_classifier(
            learner, parameters, rows, labels, document_ids, self.tuning, scoring="f1_macro"
        )
        return note

    def predict_probabilities(self, classifier: str, rows: Sequence[Sequence[str]]) -> list[float]:
        """Return P(yes) for each row, or 0 if the classifier had no positive examples."""
        learner = self.classifiers.get(classifier)
        if not rows or learner is None or learner.classes_[-1] != YES:
            return [0.0] * len(rows)
        return list(learner.predict_proba(rows)[:, -1].tolist())

    def save(self, directory: Path) -> None:
        for name, classifier in self.classifiers.items():
            classifier.save(directory / f"{self.name}-{name}.npz")
        content = {
            "version": FORMAT_VERSION,
            "settings": asdict(self.settings),
            "classifiers": list(self.classifiers),
            "points": self.factor_weights,
        }
        with write_atomically(directory / f"{self.name}.json") as temporary_path:
            temporary_path.write_text(json.dumps(content, indent=1) + "\n", "utf-8")
        for file in directory.glob(f"{self.name}-*.npz"):
            if file.stem.removeprefix(f"{self.name}-") not in self.classifiers:
                file.unlink()  # of the model that this one replaces

    @classmethod
    def load(cls, directory: Path, knowledge: Knowledge, overrides: Mapping[str, Any]) -> Self:
        path = directory / f"{cls.name}.json"
        try:
            content = json.loads(path.read_bytes())
            if (version := content["version"]) == FORMAT_VERSION:
                settings: Any = cls.default_settings.with_overrides(content["settings"])
                weights = {cell: int(value) for cell, value in content["points"].items()}
                files = {
                    name: directory / f"{cls.name}-{name}.npz" for name in content["classifiers"]
                }
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise SamrefError(f"{path}: the file is corrupt; copy or train it again") from error
        check_format_version(path, "resolver", version, FORMAT_VERSION)
        settings.check_prediction_overrides(overrides)
        method = cls(settings.with_overrides(overrides), knowledge, factor_weights=weights)
        if files:
            from samref.learning.serialization import load_classifier

            method.classifiers = {name: load_classifier(file) for name, file in files.items()}
        return method


def encode_boolean(value: object) -> str:
    return YES if value else NO


def encode_optional_boolean(value: bool | None) -> str:
    return "n/a" if value is None else YES if value else NO


def are_coreferent(anaphor: Markable, candidate: Markable) -> bool:
    return anaphor.gold_entity is not None and anaphor.gold_entity is candidate.gold_entity


def encode_syntactic_parallelism(anaphor: Markable, candidate: Markable) -> str:
    return encode_boolean(anaphor.relation == candidate.relation)
