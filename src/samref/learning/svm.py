"""Support vector machines (Nøklestad 2.4), one-vs-rest."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from samref.errors import check_choice
from samref.learning.base import check_positive
from samref.learning.encoding import CodeArray, FloatArray
from samref.learning.vectorizer import VectorClassifier, extract_linear_weights
from samref.utils.npz import ArrayDict

KERNELS = ("linear", "polynomial", "rbf")

_MAX_KERNEL_ENTRIES = 2_000_000  # in memory at a time


class SvmModel(VectorClassifier):
    """A support vector classifier. `predict_proba` is an uncalibrated softmax of the margins.

    Args:
        kernel: "linear", "polynomial" ((gamma x·y + 1) ** degree) or "rbf" (exp(-gamma |x - y|²)).
        C: The penalty for margin violations.
        degree: The degree of the polynomial kernel.
        gamma: The kernel coefficient; by default one over the number of features.
        numeric: The indices of the numeric columns.
    """

    name = "svm"

    def __init__(
        self,
        kernel: str = "linear",
        C: float = 1.0,
        degree: int = 2,
        gamma: float | None = None,
        numeric: Sequence[int] = (),
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.degree = degree
        self.gamma = gamma
        self.numeric = numeric

    def _check_parameters(self) -> None:
        check_choice("kernel", self.kernel, KERNELS)
        check_positive("C", self.C)
        check_positive("degree", self.degree, integer=True)
        if self.gamma is not None:
            check_positive("gamma", self.gamma)

    def _fit_vectors(self, vectors: csr_array, labels: CodeArray) -> ArrayDict:
        from sklearn.svm import SVC, LinearSVC

        if self.kernel == "linear":
            return extract_linear_weights(
                LinearSVC(C=self.C, max_iter=5000, random_state=0).fit(vectors, labels)
            )
        gamma = self.gamma or vectors.shape[0] / vectors.nnz
        kernel = "poly" if self.kernel == "polynomial" else "rbf"
        classes = range(labels.max() + 1) if labels.max() > 1 else [1]
        weights, intercepts = np.zeros((len(labels), len(classes))), np.zeros(len(classes))
        for column, label in enumerate(classes):
            machine = SVC(C=self.C, kernel=kernel, degree=self.degree, gamma=gamma, coef0=1)
            machine.fit(vectors, labels == label)
            weights[machine.support_, column] = machine.dual_coef_.toarray()[0]
            intercepts[column] = machine.intercept_[0]
        support_indices = np.flatnonzero(weights.any(axis=1))
        support = vectors[support_indices]
        return {
            "gamma": np.array(gamma),
            "weights": weights[support_indices],
            "intercepts": intercepts,
            "amounts": support.data,
            "dimensions": support.indices,
            "starts": support.indptr,
        }

    def _build_predictor(self) -> None:
        super()._build_predictor()
        if "gamma" in self._arrays:
            entries = tuple(self._arrays[name] for name in ("amounts", "dimensions", "starts"))
            support = csr_array(entries, shape=(len(entries[2]) - 1, self._vectorizer.n_dimensions))
            support.check_format(full_check=True)
            self._support, self._squared_norms = support.T.tocsr(), support.power(2).sum(axis=1)

    def _compute_scores(self, codes: CodeArray, numbers: FloatArray) -> FloatArray:
        if "gamma" not in self._arrays:
            return super()._compute_scores(codes, numbers)
        batch_size = max(1, _MAX_KERNEL_ENTRIES // len(self._squared_norms))
        batches = (slice(start, start + batch_size) for start in range(0, len(codes), batch_size))
        scores = [
            self._compute_kernel(codes[batch], numbers[batch]) @ self._arrays["weights"]
            for batch in batches
        ]
        return np.asarray(np.concatenate(scores) + self._arrays["intercepts"])

    def _compute_kernel(self, codes: CodeArray, numbers: FloatArray) -> FloatArray:
        vectors, gamma = self._vectorizer.transform(codes, numbers), self._arrays["gamma"]
        products = (vectors @ self._support).toarray()
        if self._fitted_parameters["kernel"] == "polynomial":
            return np.asarray((gamma * products + 1) ** self._fitted_parameters["degree"])
        squared_norms = np.square(vectors.data).reshape(codes.shape).sum(axis=1, keepdims=True)
        return np.asarray(np.exp(gamma * (2 * products - squared_norms - self._squared_norms)))
