"""Settings that the theses' methods share: presets, and the parameters of the learners."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from samref.errors import SamrefError, check_choice
from samref.learning.training import NO_TUNING, TuningOptions, resolve_parameters
from samref.resolvers.settings import ResolverSettings

_OPTIONAL_PARAMETERS = (
    "metric",
    "weighting",
    "decay",
    "threshold",
    "alpha",
    "C",
    "iterations",
    "kernel",
    "degree",
    "gamma",
)


@dataclass(frozen=True)
class ClassicSettings(ResolverSettings):
    #: The overrides that each value of the setting `preset` stands for.
    PRESETS: ClassVar[dict[str, dict[str, Any]]] = {}

    def expand_preset(self, overrides: Mapping[str, Any]) -> dict[str, Any]:
        explicit = dict(overrides)
        if not self.PRESETS or "preset" not in explicit:
            return explicit
        check_choice("preset", explicit["preset"], self.PRESETS)
        return self.PRESETS[explicit.pop("preset")] | explicit

    def with_overrides(self, overrides: Mapping[str, Any]) -> Self:
        return super().with_overrides(self.expand_preset(overrides))

    def check_training_overrides(self, overrides: Mapping[str, Any], tuning: TuningOptions) -> None:
        """Raise `SamrefError` if an override, which these settings include, has no effect."""
        if tuning.search or tuning.folds:
            raise SamrefError(
                "--search and --folds have no effect on a resolver without classifiers"
            )

    def check_prediction_overrides(self, overrides: Mapping[str, Any]) -> None:
        """Raise `SamrefError` if an override has no effect on a model with these settings."""


@dataclass(frozen=True)
class LearnerSettings(ClassicSettings):
    TRAINING_FIELDS: ClassVar[tuple[str, ...]] = ("learner", "k", *_OPTIONAL_PARAMETERS)

    learner: Literal["memory", "maxent", "svm"] = "memory"
    k: int = 1
    # The learner parses and validates these. An empty string selects its default.
    metric: str = ""
    weighting: str = ""
    decay: str = ""
    threshold: str = ""
    alpha: str = ""
    C: str = ""
    iterations: str = ""
    kernel: str = ""
    degree: str = ""
    gamma: str = ""

    def get_learner_parameters(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in _OPTIONAL_PARAMETERS if getattr(self, name)}
        defaults = {"k": self.k} if self.learner == "memory" else {}
        return resolve_parameters(self.learner, defaults, values, NO_TUNING)

    def check_training_overrides(self, overrides: Mapping[str, Any], tuning: TuningOptions) -> None:
        values = {
            name: overrides[name] for name in ("k", *_OPTIONAL_PARAMETERS) if name in overrides
        }
        resolve_parameters(self.learner, {}, values, tuning)
