import tracemalloc
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samref.scoring import assignment
from samref.scoring.assignment import solve_assignment

INDEX = st.integers(0, 6)


@given(st.dictionaries(st.tuples(INDEX, INDEX), st.sampled_from([1 / 3, 0.5, 2 / 3, 1, 2])))
def test_sparse_solver_finds_the_dense_optimum(weights):
    expected = sum(weights[pair] for pair in solve_assignment(weights))
    with patch.object(assignment, "_MAX_DENSE_CELLS", 0):
        pairs = solve_assignment(weights)
    assert sum(weights[pair] for pair in pairs) == pytest.approx(expected)
    assert len({row for row, _ in pairs}) == len({column for _, column in pairs}) == len(pairs)


def test_large_component_needs_no_dense_matrix():
    size = 5000  # a dense matrix would take 200 MB
    weights = {(row, row + shift): 1 + shift for row in range(size) for shift in (0, 1)}
    tracemalloc.start()
    pairs = solve_assignment(weights)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sorted(pairs) == [(row, row + 1) for row in range(size)]
    assert peak < 20_000_000
