"""Language-independent classifiers over rows of strings and numbers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samref.learning.estimators import (
        ESTIMATORS,
        MaximumEntropyClassifier,
        MemoryBasedClassifier,
        SupportVectorClassifier,
        load_learner,
        make_learner,
    )
    from samref.learning.knn.classifier import Neighbour
    from samref.learning.search import SearchResult, search_parameters

__all__ = [
    "ESTIMATORS",
    "MaximumEntropyClassifier",
    "MemoryBasedClassifier",
    "Neighbour",
    "SearchResult",
    "SupportVectorClassifier",
    "load_learner",
    "make_learner",
    "search_parameters",
]
_MODULES = {"Neighbour": "knn.classifier", "SearchResult": "search", "search_parameters": "search"}


def __getattr__(name: str) -> Any:
    """Import scikit-learn on first use, so that a saved classifier predicts without it."""
    if name in __all__:
        return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'estimators')}"), name)
    raise AttributeError(f"module 'samref.learning' has no attribute {name!r}")
