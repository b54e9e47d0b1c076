"""Loading a saved classifier, importing only what it needs for prediction."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name

from samref.learning.base import RowClassifier
from samref.utils.npz import make_corrupt_file_error, read_npz

_CLASSES = {
    "memory": "samref.learning.knn.classifier:KnnModel",
    "maxent": "samref.learning.maxent:MaxentModel",
    "svm": "samref.learning.svm:SvmModel",
}


def load_classifier(
    path: Path,
    get_class: Callable[[str], type[RowClassifier]] = lambda name: resolve_name(_CLASSES[name]),
) -> RowClassifier:
    header, arrays = read_npz(path, "learner")
    if str(header.get("learner")) not in _CLASSES:
        raise make_corrupt_file_error(path, "learner")
    return get_class(header["learner"]).from_arrays(header, arrays, path)
