"""Feature weights: how informative a feature is of the class (Nøklestad 2.2.2).

Sums run value by value and class by class, in order of first appearance. TiMBL adds in that
order, and the last bit of a weight can decide whether two distances count as equal.
"""

import math

import numpy as np
from scipy.sparse import csr_array

from samref.learning.encoding import CodeArray
from samref.learning.knn.compilation import jit_cached

WEIGHTINGS = ("none", "gain_ratio", "information_gain", "chi_squared", "shared_variance")

_BINS = 20
_EPSILON = float(np.finfo(np.float64).eps)


def count_classes_by_value(codes: CodeArray, labels: CodeArray) -> csr_array:
    """Build the contingency table of feature values and classes."""
    return csr_array((np.ones(len(codes), dtype=np.int64), (codes, labels)))


def discretize_ranks(ranks: CodeArray) -> CodeArray:
    """Assign the distinct values of a numeric feature to 20 bins of equal size."""
    size, remainder = divmod(int(ranks.max()) + 1, _BINS)
    return np.repeat(np.arange(_BINS, dtype=np.int32), size + (np.arange(_BINS) < remainder))[ranks]


def compute_feature_weights(counts: csr_array) -> dict[str, float]:
    """Compute one feature's weight under every weighting scheme."""
    by_value, by_class = counts.sum(axis=1), counts.sum(axis=0)
    total = int(by_class.sum())
    cells = counts.indptr.astype(np.int64), counts.indices.astype(np.int64), counts.data
    split_info = _compute_entropy(by_value)
    gain = max(
        _compute_entropy(by_class) - _compute_conditional_entropy(cells[0], cells[2], total), 0.0
    )
    if split_info < _EPSILON:
        gain, split_info = 0.0, 1.0
    chi_squared = _compute_chi_squared(*cells, by_value, by_class)
    degrees_of_freedom = min(int(np.count_nonzero(by_value)), len(by_class)) - 1
    shared_variance = chi_squared / (total * degrees_of_freedom) if degrees_of_freedom else 0.0
    return dict(
        zip(WEIGHTINGS, (1.0, gain / split_info, gain, chi_squared, shared_variance), strict=True)
    )


@jit_cached
def _compute_entropy(counts: CodeArray) -> float:
    total, entropy = counts.sum(), 0.0
    for count in counts:
        if count:
            entropy -= count / total * math.log2(count / total)
    return entropy


@jit_cached
def _compute_conditional_entropy(starts: CodeArray, cells: CodeArray, total: int) -> float:
    entropy = 0.0
    for value in range(len(starts) - 1):
        counts = cells[starts[value] : starts[value + 1]]
        entropy += _compute_entropy(counts) * counts.sum() / total
    return entropy


@jit_cached
def _compute_chi_squared(
    starts: CodeArray, labels: CodeArray, cells: CodeArray, by_value: CodeArray, by_class: CodeArray
) -> float:
    total, chi_squared = by_class.sum(), 0.0
    for value in range(len(by_value)):
        cell = starts[value]
        for label in range(len(by_class)):
            expected = by_class[label] * by_value[value] / total
            if cell < starts[value + 1] and labels[cell] == label:
                chi_squared += (cells[cell] - expected) ** 2 / expected
                cell += 1
            else:
                chi_squared += expected
    return chi_squared
