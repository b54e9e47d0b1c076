"""Maximum-weight bipartite matching on a sparse graph."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array, eye_array, hstack
from scipy.sparse.csgraph import connected_components, min_weight_full_bipartite_matching

IndexPair = tuple[int, int]

# Small components use the official scorer's dense solver, and so break ties as it does.
_MAX_DENSE_CELLS = 1_000_000
# The sparse solver gets integer weights, since rounding errors can keep it from terminating.
_WEIGHT_SCALE = 2**20


def solve_assignment(weights: Mapping[IndexPair, float]) -> list[IndexPair]:
    """Select the one-to-one pairs with the largest total weight. Weights are positive."""
    if not weights:
        return []
    rows, columns = np.array(list(weights)).T
    size = rows.max() + columns.max() + 2
    graph = coo_array((np.ones(len(rows)), (rows, size - 1 - columns)), shape=(size, size))
    _, labels = connected_components(graph, directed=False)
    components: dict[int, list[IndexPair]] = defaultdict(list)
    for pair, label in zip(weights, labels[rows].tolist(), strict=True):
        components[label].append(pair)
    return [pair for pairs in components.values() for pair in _solve_component(pairs, weights)]


def _solve_component(pairs: list[IndexPair], weights: Mapping[IndexPair, float]) -> list[IndexPair]:
    if len(pairs) == 1:
        return pairs
    rows, columns = (np.unique(side, return_inverse=True)[1] for side in np.array(pairs).T)
    values = np.array([weights[pair] for pair in pairs], dtype=float)
    row_count, column_count = rows.max() + 1, columns.max() + 1
    if row_count * column_count <= _MAX_DENSE_CELLS:
        matrix = np.zeros((row_count, column_count))
        matrix[rows, columns] = values
        solution = linear_sum_assignment(matrix, maximize=True)
    else:
        # The solver matches every row, so each gets a dummy column. Adding 1 to the real
        # weights makes the dummy's weight of 1 equivalent to leaving the row unmatched.
        graph = coo_array((np.rint(values * _WEIGHT_SCALE) + 1, (rows, columns)))
        padded = hstack([graph, eye_array(row_count)], format="csr")
        solution = min_weight_full_bipartite_matching(padded, maximize=True)
    assigned_columns = np.full(row_count, -1)
    assigned_columns[solution[0]] = solution[1]
    return [pairs[index] for index in np.flatnonzero(assigned_columns[rows] == columns)]
