"""Measures of similarity between the rows of a matrix, from 0 to 1."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

Matrix = NDArray[Any]


class SimilarityMeasure:
    """A function of two rows' dot product and of each row's product with itself."""

    def __init__(self, rows: Matrix | csr_array) -> None:
        self._rows = rows.astype(np.float32)
        self._squared_norms = np.asarray((self._rows * self._rows).sum(axis=1))

    @cached_property
    def _columns(self) -> Any:
        return csr_array(self._rows.T) if issparse(self._rows) else self._rows.T

    def _score(self, products: Matrix, first: Matrix, second: Matrix) -> Matrix:
        raise NotImplementedError

    def score_pairs(self, first: Matrix, second: Matrix) -> Matrix:
        products = (self._rows[first] * self._rows[second]).sum(axis=1)
        return self._score(products, self._squared_norms[first], self._squared_norms[second])

    def score_against_all(self, row_indices: Matrix) -> Matrix:
        products: Any = self._rows[row_indices] @ self._columns
        dense = products.toarray() if issparse(products) else products
        return self._score(dense, self._squared_norms[row_indices, None], self._squared_norms)


class CosineSimilarity(SimilarityMeasure):
    def _score(self, products: Matrix, first: Matrix, second: Matrix) -> Matrix:
        return np.asarray(np.clip(products / np.sqrt(np.maximum(first * second, 1e-12)), 0, 1))


class MutualInformation(SimilarityMeasure):
    """The mutual information of two words' presence in contexts, divided by their mean entropy.

    Negatively correlated words score 0.
    """

    def __init__(self, rows: csr_array) -> None:
        super().__init__(rows > 0)
        self._total = rows.shape[1]
        probabilities = np.arange(self._total + 1) / self._total
        self._terms = -probabilities * np.log(np.maximum(probabilities, 1e-300))

    def _score(self, products: Matrix, first: Matrix, second: Matrix) -> Matrix:
        both, a, b = (counts.astype(np.intp) for counts in (products, first, second))
        terms, total = self._terms, self._total
        marginal = terms[a] + terms[total - a] + (terms[b] + terms[total - b])
        joint = terms[both] + terms[a - both] + terms[b - both] + terms[total - a - b + both]
        information = 2 * (marginal - joint) / np.maximum(marginal, 1e-12)
        return np.asarray(np.clip(information, 0, 1) * (both * total > a * b))
