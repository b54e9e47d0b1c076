"""One-hot vectorization, and the base class of the maximum entropy and SVM classifiers."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax

from samref.errors import SamrefError
from samref.learning.base import RowClassifier
from samref.learning.encoding import UNSEEN_CODE, CodeArray, FloatArray, RowEncoder
from samref.utils.npz import ArrayDict


class OneHotVectorizer:
    """An unseen category has no dimension, and numbers are scaled by their range in training."""

    def __init__(self, encoder: RowEncoder, ranges: FloatArray) -> None:
        self._numeric, self._minimum, self._span = encoder.numeric_columns, ranges[0], ranges[1]
        self._starts = np.cumsum([0, *(len(values) or 1 for values in encoder.categories)])
        self.n_dimensions = int(self._starts[-1])

    def compute_entries(
        self, codes: CodeArray, numbers: FloatArray
    ) -> tuple[NDArray[np.intp], FloatArray]:
        """Return the dimension and the value of each feature of each row."""
        values = (codes != UNSEEN_CODE).astype(np.float64)
        if self._numeric:
            values[:, self._numeric] = (numbers - self._minimum) / self._span
        return self._starts[:-1] + np.maximum(codes, 0), values

    def transform(self, codes: CodeArray, numbers: FloatArray) -> csr_array:
        dimensions, values = self.compute_entries(codes, numbers)
        starts = np.arange(0, codes.size + 1, codes.shape[1], dtype=np.int32)
        entries = values.ravel(), dimensions.ravel().astype(np.int32), starts
        return csr_array(entries, shape=(len(codes), self.n_dimensions))


class VectorClassifier(RowClassifier):
    """Scores each class, by default with a linear model. Two classes share one score."""

    numeric: Sequence[int]

    def _fit_vectors(self, vectors: csr_array, labels: CodeArray) -> ArrayDict:
        raise NotImplementedError

    def _get_numeric_columns(self, n_features: int) -> Collection[int]:
        if not all(column in range(n_features) for column in self.numeric):
            raise SamrefError(
                f"numeric is {self.numeric!r}; expected indices 0 to {n_features - 1}"
            )
        return {int(column) for column in self.numeric}

    def _fit_arrays(
        self, encoder: RowEncoder, codes: CodeArray, numbers: FloatArray, labels: CodeArray
    ) -> ArrayDict:
        span = np.ptp(numbers, axis=0)
        ranges = np.array([numbers.min(axis=0), np.where(span > 0, span, 1)])
        if not labels.any():  # a single class needs no weights
            return {"ranges": ranges}
        vectors = OneHotVectorizer(encoder, ranges).transform(codes, numbers)
        return {"ranges": ranges} | self._fit_vectors(vectors, labels)

    def _build_predictor(self) -> None:
        self._vectorizer = OneHotVectorizer(self._encoder, self._arrays["ranges"])

    def _compute_scores(self, codes: CodeArray, numbers: FloatArray) -> FloatArray:
        weights, scores = self._arrays["weights"], self._arrays["intercepts"]
        if len(codes) == 1:  # building a sparse matrix would take longer than the sum
            dimensions, values = self._vectorizer.compute_entries(codes, numbers)
            return np.asarray(scores + values @ weights[dimensions[0]])
        return np.asarray(scores + self._vectorizer.transform(codes, numbers) @ weights)

    def _predict_encoded(
        self, codes: CodeArray, numbers: FloatArray
    ) -> tuple[NDArray[Any], FloatArray]:
        scores = np.zeros((len(codes), len(self.classes_)))
        if len(self.classes_) > 1 and len(codes):
            class_scores = self._compute_scores(codes, numbers)
            scores[:, -class_scores.shape[1] :] = class_scores
        return scores.argmax(axis=1), softmax(scores, axis=1)


def extract_linear_weights(model: Any) -> ArrayDict:
    """Return the weights and intercepts of a fitted scikit-learn linear model."""
    weights = np.ascontiguousarray(model.coef_.T, dtype=np.float32)
    return {"weights": weights, "intercepts": model.intercept_}
