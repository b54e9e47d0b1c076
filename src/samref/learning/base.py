"""The base class of the three classifiers: input validation, encoding and serialization."""

from collections.abc import Collection
from inspect import signature
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from samref.errors import SamrefError
from samref.learning.encoding import (
    CodeArray,
    FloatArray,
    RowEncoder,
    check_row_lengths,
    convert_to_rows,
)
from samref.utils.npz import ArrayDict, make_corrupt_file_error, read_npz, write_npz


class RowClassifier:
    """A classifier over rows of strings and numbers.

    A subclass converts the encoded training rows to arrays (`_fit_arrays`), which are serialized,
    and builds its predictor from those arrays (`_build_predictor`).
    """

    #: The name in `make_learner` and in saved files.
    name: ClassVar[str]

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the rows `X` and their class labels `y`, and return the classifier.

        Raises:
            SamrefError: A parameter is invalid, or the rows are empty, ragged or mistyped.
        """
        rows = convert_to_rows(X)
        if not rows:
            raise SamrefError("the training set is empty; expected at least one row")
        if not len(rows[0]):
            raise SamrefError(
                f"found 0 feature(s) (shape=({len(rows)}, 0)) while a minimum of 1 is required."
            )
        classes, labels = _encode_labels(y, len(rows))
        self._check_parameters()
        encoder, codes, numbers = RowEncoder.fit_encode(
            rows, self._get_numeric_columns(len(rows[0]))
        )
        self._set_fitted_state(classes, encoder, self._fit_arrays(encoder, codes, numbers, labels))
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the predicted class label of each row of `X`."""
        class_indices, _ = self._predict_encoded(*self._encode_rows(X))
        return np.asarray(self.classes_[class_indices])

    def predict_proba(self, X: Any) -> FloatArray:
        """Return the probability distribution over `classes_` for each row of `X`."""
        return self._predict_encoded(*self._encode_rows(X))[1]

    def save(self, path: str | Path) -> None:
        """Write the fitted classifier to `path` as an npz file that `load_learner` reads."""
        self._check_fitted()
        header = {
            "learner": self.name,
            "parameters": self._fitted_parameters,
            "classes": self.classes_.tolist(),
            "values": self._encoder.categories,
            "numeric": self._encoder.numeric_columns,
        }
        write_npz(Path(path), header, self._arrays)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        header, arrays = read_npz(Path(path), "learner")
        if header.get("learner") != cls.name:
            raise SamrefError(f"{path}: not a {cls.name} learner; try load_learner")
        return cls.from_arrays(header, arrays, Path(path))

    @classmethod
    def from_arrays(cls, header: dict[str, Any], arrays: ArrayDict, path: Path) -> Self:
        try:
            classifier = cls(**header["parameters"])
            classifier._check_parameters()
            encoder = RowEncoder(header["values"], header["numeric"])
            classifier._set_fitted_state(np.array(header["classes"]), encoder, arrays)
        except (KeyError, TypeError, ValueError, IndexError) as error:
            raise make_corrupt_file_error(path, "learner") from error
        return classifier

    def _set_fitted_state(
        self, classes: NDArray[Any], encoder: RowEncoder, arrays: ArrayDict
    ) -> None:
        self.classes_, self.n_features_in_ = classes, len(encoder.categories)
        self._encoder, self._arrays = encoder, arrays
        names = sorted(signature(type(self)).parameters)
        self._fitted_parameters = {name: getattr(self, name) for name in names}
        self._build_predictor()

    def _check_fitted(self) -> None:
        if not hasattr(self, "classes_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def _encode_rows(self, X: Any) -> tuple[CodeArray, FloatArray]:
        self._check_fitted()
        rows, n_features = convert_to_rows(X), self.n_features_in_
        if rows and len(rows[0]) != n_features:
            raise SamrefError(
                f"X has {len(rows[0])} features, but {type(self).__name__} is expecting "
                f"{n_features} features as input"
            )
        check_row_lengths(rows, n_features, "the training rows had")
        return self._encoder.encode(rows)

    def _check_parameters(self) -> None:
        raise NotImplementedError

    def _get_numeric_columns(self, n_features: int) -> Collection[int]:
        raise NotImplementedError

    def _fit_arrays(
        self, encoder: RowEncoder, codes: CodeArray, numbers: FloatArray, labels: CodeArray
    ) -> ArrayDict:
        raise NotImplementedError

    def _build_predictor(self) -> None:
        raise NotImplementedError

    def _predict_encoded(
        self, codes: CodeArray, numbers: FloatArray
    ) -> tuple[NDArray[Any], FloatArray]:
        """Return each row's index into `classes_`, and its class probabilities."""
        raise NotImplementedError


def _encode_labels(y: Any, row_count: int) -> tuple[NDArray[Any], CodeArray]:
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import column_or_1d

    if y is None:
        raise SamrefError("fit requires y to be passed, but the target y is None")
    labels = column_or_1d(y, warn=True)
    if len(labels) != row_count:
        raise SamrefError(f"got {row_count} rows and {len(labels)} labels; expected one per row")
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    return classes, codes.astype(np.int32)


def check_positive(name: str, value: Any, integer: bool = False) -> None:
    number_types = (int, np.integer) if integer else (int, float, np.number)
    if not isinstance(value, number_types) or not 0 < value < np.inf:
        expected = "a positive integer" if integer else "a positive number"
        raise SamrefError(f"{name} must be {expected}, got {value!r}")
