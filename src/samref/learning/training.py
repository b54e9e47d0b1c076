"""Fitting a classifier, optionally with parameter search and cross-validation by document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from samref.errors import SamrefError

if TYPE_CHECKING:
    from samref.learning.base import RowClassifier


@dataclass(frozen=True)
class TuningOptions:
    """Options for model selection and evaluation during training.

    Attributes:
        search: Choose the learner's parameters with `search_parameters`.
        folds: Report cross-validated scores with this many folds. No fold divides a document.
        jobs: The number of processes for both.
    """

    search: bool = False
    folds: int | None = None
    jobs: int | None = None


NO_TUNING = TuningOptions()


def parse_parameter(text: str) -> Any:
    """Convert a parameter given as text to an integer or a float, if it is one."""
    for number_type in (int, float):
        try:
            return number_type(text)
        except ValueError:
            continue
    return text


def resolve_parameters(
    learner: str, defaults: Mapping[str, Any], overrides: Mapping[str, Any], tuning: TuningOptions
) -> dict[str, Any]:
    """Apply `overrides` to `defaults`, rejecting any that is invalid or would have no effect."""
    from samref.learning.estimators import ESTIMATORS, check_parameters_apply

    if tuning.search and overrides:
        raise SamrefError(f"{min(overrides)} has no effect with --search, which chooses it")
    values = {name: parse_parameter(str(value)) for name, value in overrides.items()}
    if values.get("decay") == "none":
        values["decay"] = None
    estimator = ESTIMATORS[learner](**defaults)
    check_parameters_apply(estimator, values)
    estimator.set_params(**values).fit([[0]], [0])  # validates the values before any work
    return {**defaults, **values}


def train_classifier(
    learner: str,
    parameters: Mapping[str, Any],
    rows: Sequence[Sequence[str]],
    labels: Sequence[str],
    document_ids: Sequence[int],
    tuning: TuningOptions,
    scoring: str = "accuracy",
) -> tuple["RowClassifier", str]:
    """Return the fitted classifier, and the results of `tuning` as a suffix for a summary."""
    from sklearn.model_selection import GroupKFold, cross_validate

    from samref.learning.estimators import ESTIMATORS
    from samref.learning.search import search_parameters

    estimator, notes = ESTIMATORS[learner](**parameters), []
    document_count = len(set(document_ids))
    if tuning.search and document_count < 2:
        notes.append("no search: its rows are from one document")
    elif tuning.search:
        best = search_parameters(
            estimator, rows, labels, document_ids, scoring=scoring, n_jobs=tuning.jobs
        ).parameters
        estimator.set_params(**best)
        notes.append("selected " + ",".join(f"{name}={value}" for name, value in best.items()))
    if tuning.folds and document_count < tuning.folds:
        notes.append(f"no cross-validation: {tuning.folds} folds need as many documents")
    elif tuning.folds:
        scores = cross_validate(
            estimator,
            rows,
            labels,
            groups=document_ids,
            cv=GroupKFold(tuning.folds),
            scoring=("accuracy", "f1_macro"),
            n_jobs=tuning.jobs,
            error_score="raise",
        )
        accuracy, f1 = scores["test_accuracy"].mean(), scores["test_f1_macro"].mean()
        notes.append(f"{tuning.folds}-fold accuracy {accuracy:.1%}, macro F1 {f1:.1%}")
    return estimator.fit(rows, labels), f" ({'; '.join(notes)})" if notes else ""
