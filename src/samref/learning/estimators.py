"""The classifiers as scikit-learn estimators, and a factory that creates them by name.

The models are defined in other modules, since importing scikit-learn takes longer than resolving an
article.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from samref.errors import SamrefError, check_choice
from samref.learning.base import RowClassifier
from samref.learning.knn.classifier import KnnModel
from samref.learning.maxent import MaxentModel
from samref.learning.serialization import load_classifier
from samref.learning.svm import SvmModel


class Estimator(RowClassifier, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = True
        tags.input_tags.allow_nan = True  # as a category
        return tags


class MemoryBasedClassifier(KnnModel, Estimator):
    __doc__ = KnnModel.__doc__


class MaximumEntropyClassifier(MaxentModel, Estimator):
    __doc__ = MaxentModel.__doc__


class SupportVectorClassifier(SvmModel, Estimator):
    __doc__ = SvmModel.__doc__


ESTIMATORS: dict[str, type[Estimator]] = {
    cls.name: cls
    for cls in (MemoryBasedClassifier, MaximumEntropyClassifier, SupportVectorClassifier)
}


#: For a parameter, another parameter and the values with which the first has an effect.
_PRECONDITIONS = {
    "alpha": ("decay", ("exponential",)),
    "threshold": ("metric", ("mvdm", "jeffrey")),
    "degree": ("kernel", ("polynomial",)),
    "gamma": ("kernel", ("polynomial", "rbf")),
}


def check_parameters_apply(estimator: Estimator, parameters: Mapping[str, Any]) -> None:
    """Raise `SamrefError` if setting one of `parameters` on `estimator` would have no effect."""
    current = estimator.get_params()
    for name in parameters:
        if name not in current:
            raise SamrefError(
                f"{name} has no effect with learner={estimator.name}, "
                f"whose parameters are {', '.join(current)}"
            )
        if name in _PRECONDITIONS and parameters[name] != current[name]:
            other, choices = _PRECONDITIONS[name]
            value = parameters.get(other, current[other])
            if set(choices).isdisjoint(np.atleast_1d(value).tolist()):
                raise SamrefError(
                    f"{name} has no effect with {other}={value}; "
                    f"set {other} to {' or '.join(choices)}"
                )


def make_learner(name: str, is_numeric: Sequence[bool] = (), **parameters: Any) -> Estimator:
    """Create an unfitted classifier.

    Args:
        name: "memory", "maxent" or "svm".
        is_numeric: For each column, whether it is numeric. By default all are categorical.
        **parameters: Parameters of the classifier's constructor.

    Returns:
        A scikit-learn estimator.

    Raises:
        SamrefError: The name or a parameter is unknown, or a parameter has no effect.
    """
    check_choice("learner", name, ESTIMATORS)
    estimator = ESTIMATORS[name]()
    check_parameters_apply(estimator, parameters)
    estimator.set_params(**parameters)
    if any(is_numeric) and isinstance(estimator, MemoryBasedClassifier):
        estimator.set_params(
            metric=["numeric" if flag else estimator.metric for flag in is_numeric]
        )
    elif any(is_numeric):
        estimator.set_params(numeric=[column for column, flag in enumerate(is_numeric) if flag])
    return estimator


def load_learner(path: str | Path) -> RowClassifier:
    """Load a classifier that was written by its `save` method.

    Args:
        path: The npz file.

    Returns:
        The fitted scikit-learn estimator.

    Raises:
        SamrefError: The file is corrupt, or has a newer format version.
    """
    return load_classifier(Path(path), ESTIMATORS.__getitem__)
