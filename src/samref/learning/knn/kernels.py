"""The Numba kernels of the memory-based learner: distances, the search, and the vote.

They share a file because Numba's cache does not notice a change in another one. The search
scans blocks of rows with 16-bit lower bounds, which vectorise, and computes the exact distance
only for the rows that the bounds do not prune.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from samref.learning.encoding import UNSEEN_CODE, CodeArray, FloatArray
from samref.learning.knn.compilation import jit_cached
from samref.learning.knn.index import (
    BLOCK_SIZE,
    BYTE_VALUES,
    FEATURE_GROUP_SIZE,
    MVDM,
    NUMERIC,
    OVERLAP,
    KnnIndex,
)

DECAYS = (None, "inverse_distance", "inverse_linear", "exponential")
_MAJORITY, _INVERSE_DISTANCE, _INVERSE_LINEAR, _EXPONENTIAL = range(4)
NO_ROW = -1

#: Distances and votes that differ by less than this are equal, as in TiMBL.
_EPSILON = float(np.finfo(np.float64).eps)
_MAX_BOUND = 65_000

jit_kernel = partial(jit_cached, nogil=True, error_model="numpy")
# For the hot loops, which allocate nothing: counting references would triple their time.
_NO_REFCOUNT_OPTIONS: dict[str, Any] = {"_nrt": False}
jit_inline = njit(None, forceinline=True, error_model="numpy", **_NO_REFCOUNT_OPTIONS)


class QueryBuffers(NamedTuple):
    """Preallocated working memory for one query."""

    distances: FloatArray  # [P], from the query to each profile, weighted
    profile_bounds: NDArray[np.uint16]  # [P + 1]
    feature_bounds: NDArray[np.uint16]  # [F]
    row_bounds: NDArray[np.uint16]  # [BLOCK_SIZE]
    distribution: FloatArray  # [C], the class distribution of the query's value
    match_rows: CodeArray  # [U]
    match_distances: FloatArray  # [U]


@jit_kernel
def _allocate_buffers(index: KnnIndex) -> QueryBuffers:
    classes, profiles = index.profiles.shape
    rows, features = index.rows.shape
    return QueryBuffers(
        np.empty(profiles),
        np.zeros(profiles + 1, np.uint16),
        np.empty(features, np.uint16),
        np.empty(BLOCK_SIZE, np.uint16),
        np.empty(classes),
        np.empty(rows, np.int32),
        np.empty(rows),
    )


@jit_kernel
def _compute_mvdm(
    distribution: FloatArray, profiles: FloatArray, start: int, distances: FloatArray
) -> None:
    distances[:] = 0.0
    for label, probability in enumerate(distribution):
        class_profiles = profiles[label][start:]
        for profile in range(len(distances)):
            distances[profile] += abs(probability - class_profiles[profile])


@jit_kernel
def _compute_jeffrey(
    distribution: FloatArray, profiles: FloatArray, start: int, distances: FloatArray
) -> None:
    """TiMBL's form: symmetric KL divergence, where a class missing on one side adds its mass."""
    for profile in range(len(distances)):
        forward = backward = 0.0
        for label in range(len(distribution)):
            query_probability, probability = distribution[label], profiles[label, start + profile]
            if query_probability and probability:
                forward += query_probability * math.log2(query_probability / probability)
                backward += probability * math.log2(probability / query_probability)
            else:
                forward += query_probability
                backward += probability
        distances[profile] = forward + backward


@jit_kernel
def _compute_value_distances(
    index: KnnIndex, feature: int, code: int, left_out: int, buffers: QueryBuffers
) -> None:
    """A value that is unseen or rarer than the threshold is at distance 1 from all others."""
    start, distribution = index.profile_offsets[feature], buffers.distribution
    distances = buffers.distances[start : index.profile_offsets[feature + 1]]
    value = index.value_offsets[feature] + code
    size = 0 if code == UNSEEN_CODE else index.value_counts[value]
    if size - (left_out != NO_ROW) < index.threshold:
        distances[:] = 1.0
        return
    for label in range(len(distribution)):
        distribution[label] = index.profiles[label, index.value_profiles[value]]
        if left_out != NO_ROW:
            distribution[label] = (
                round(distribution[label] * size) - (label == index.labels[left_out])
            ) / (size - 1)
    if index.metrics[feature] == MVDM:
        _compute_mvdm(distribution, index.profiles, start, distances)
    else:
        _compute_jeffrey(distribution, index.profiles, start, distances)
    for profile in range(len(distances)):
        distances[profile] *= 0.5
    distances[0] = 1.0


@jit_kernel
def _prepare_query(
    index: KnnIndex, query: CodeArray, numbers: FloatArray, left_out: int, buffers: QueryBuffers
) -> float:
    """Fill in the query's distances and their lower bounds, and return the bounds' scale."""
    max_distance, numeric = 0.0, 0
    for feature, metric in enumerate(index.metrics):
        weight, max_value_distance = index.weights[feature], 1.0
        if metric != OVERLAP:
            start, stop = index.profile_offsets[feature], index.profile_offsets[feature + 1]
            distances = buffers.distances[start:stop]
            if metric == NUMERIC:
                values, number = index.profiles[0][start:stop], numbers[numeric]
                span, numeric = values[-1] - values[0], numeric + 1
                for profile in range(len(values)):
                    gap = number - values[profile]
                    distances[profile] = abs(gap / span) if span else gap != 0
                max_value_distance = max(distances[0], distances[-1])
            else:
                _compute_value_distances(index, feature, query[feature], left_out, buffers)
                max_value_distance = 1.0 if metric == MVDM else distances.max()
            for profile in range(len(distances)):
                distances[profile] *= weight
        max_distance += weight * max_value_distance

    scale = _MAX_BOUND / max_distance if max_distance > 1e-300 else 0.0
    for profile in range(len(buffers.distances)):
        buffers.profile_bounds[profile] = np.int32(buffers.distances[profile] * scale)
    for feature, metric in enumerate(index.metrics):
        if metric == OVERLAP:
            buffers.feature_bounds[feature] = np.int32(index.weights[feature] * scale)
        elif query[feature] != UNSEEN_CODE:  # an identical value is at distance 0
            value = index.value_offsets[feature] + query[feature]
            buffers.profile_bounds[index.value_profiles[value]] = 0
    return scale


@jit_inline
def _compute_distance(index: KnnIndex, query: CodeArray, row: int, buffers: QueryBuffers) -> float:
    distance = 0.0
    for feature in index.sum_order:
        code = index.rows[row, feature]
        if index.metrics[feature] == OVERLAP:
            distance += index.weights[feature] * (code != query[feature])
        elif code != query[feature]:
            distance += buffers.distances[index.value_profiles[index.value_offsets[feature] + code]]
    return distance


@jit_inline
def _compute_block_bounds(
    index: KnnIndex, query: CodeArray, block: int, limit: int, buffers: QueryBuffers
) -> bool:
    """Sum lower bounds for a block's rows. Return False as soon as all exceed `limit`."""
    bounds, costs = buffers.row_bounds, buffers.profile_bounds
    for row in range(BLOCK_SIZE):
        bounds[row] = 0
    last = len(index.byte_features) - 1
    for column in range(last + 1):
        feature = index.byte_features[column]
        code, cost = query[feature], buffers.feature_bounds[feature]
        byte = np.uint8(BYTE_VALUES if code == UNSEEN_CODE else code % BYTE_VALUES)
        for row in range(BLOCK_SIZE):
            bounds[row] += cost * (index.byte_blocks[block, column, row] != byte)
        if (column % FEATURE_GROUP_SIZE == 1 or column == last) and _find_min_bound(bounds) > limit:
            return False
    for first in range(0, index.profile_blocks.shape[1], FEATURE_GROUP_SIZE):
        for row in range(BLOCK_SIZE):
            bound = 0
            for offset in range(FEATURE_GROUP_SIZE):
                bound += costs[index.profile_blocks[block, first + offset, row]]
            bounds[row] += bound
        if _find_min_bound(bounds) > limit:
            return False
    return True


@jit_inline
def _find_min_bound(bounds: NDArray[np.uint16]) -> int:
    lowest = bounds[0]
    for row in range(BLOCK_SIZE):
        lowest = min(lowest, bounds[row])
    return int(lowest)


@jit_kernel
def _find_start_block(index: KnnIndex, query: CodeArray) -> int:
    """Find the block that the query sorts into, which is likely to contain near rows."""
    low, high = 0, len(index.rows) - 1
    while low < high:
        middle, difference = (low + high) // 2, 0
        for feature in index.scan_order:
            if query[feature] != UNSEEN_CODE and not difference:
                difference = query[feature] - index.rows[middle, feature]
        low, high = (middle + 1, high) if difference > 0 else (low, middle)
    return low // BLOCK_SIZE


@jit_kernel
def _search_index(
    index: KnnIndex, query: CodeArray, scale: float, left_out: int, k: int, buffers: QueryBuffers
) -> tuple[FloatArray, int]:
    """Return the k nearest distances, and the number of candidate rows written to `buffers`."""
    nearest = np.full(min(k, len(index.rows)), np.inf)
    limit, match_count = 65_535, 0
    blocks, start_block = len(index.byte_blocks), _find_start_block(index, query)
    for step in range(blocks):
        block = (start_block + (step // 2 if step % 2 == 0 else blocks - 1 - step // 2)) % blocks
        if not _compute_block_bounds(index, query, block, limit, buffers):
            continue
        for offset in range(min(BLOCK_SIZE, len(index.rows) - block * BLOCK_SIZE)):
            row = block * BLOCK_SIZE + offset
            if buffers.row_bounds[offset] > limit or (
                row == left_out and index.row_counts[row] == 1
            ):
                continue
            distance = _compute_distance(index, query, row, buffers)
            rank = _find_rank(nearest, distance)
            if rank == len(nearest):
                continue
            buffers.match_rows[match_count], buffers.match_distances[match_count] = row, distance
            match_count += 1
            if nearest[rank] - distance >= _EPSILON:
                for later in range(len(nearest) - 1, rank, -1):
                    nearest[later] = nearest[later - 1]
                nearest[rank] = distance
                if nearest[-1] < np.inf:
                    limit = int(min(nearest[-1] * scale + 1, limit))
    return nearest[: np.searchsorted(nearest, np.inf)], match_count


@jit_inline
def _find_rank(nearest: FloatArray, distance: float) -> int:
    rank = 0
    while rank < len(nearest) and distance - nearest[rank] >= _EPSILON:
        rank += 1
    return rank


@jit_kernel
def _find_neighbours(
    index: KnnIndex,
    query: CodeArray,
    scale: float,
    left_out: int,
    k: int,
    exact: bool,
    buffers: QueryBuffers,
) -> tuple[FloatArray, CodeArray, CodeArray]:
    """The k nearest distances, the rows at them, and each row's rank among the distances.

    With `exact`, rows that equal the query are the only rows of the first rank, if there are any.
    """
    nearest, match_count = _search_index(index, query, scale, left_out, k, buffers)
    rows, ranks = buffers.match_rows[:match_count], np.empty(match_count, np.int32)
    equal = np.zeros(match_count, np.bool_)
    for position, row in enumerate(rows):
        ranks[position] = _find_rank(nearest, buffers.match_distances[position])
        equal[position] = (
            exact
            and buffers.match_distances[position] == 0
            and _is_exact_match(index, query, row, buffers)
        )
    mask = (ranks < len(nearest)) & ((ranks > 0) | equal | (not equal.any()))
    return nearest, rows[mask], ranks[mask]


@jit_kernel
def _is_exact_match(index: KnnIndex, query: CodeArray, row: int, buffers: QueryBuffers) -> bool:
    for feature, code in enumerate(index.rows[row]):
        if index.metrics[feature] == NUMERIC:
            if buffers.distances[index.profile_offsets[feature] + code]:
                return False
        elif code != query[feature]:
            return False
    return True


@jit_kernel
def _compute_vote_weight(nearest: FloatArray, rank: int, decay: int, alpha: float) -> float:
    if decay == _INVERSE_DISTANCE:
        return float(1 / (nearest[rank] + _EPSILON))
    if decay == _INVERSE_LINEAR and rank:
        return float((nearest[-1] - nearest[rank]) / (nearest[-1] - nearest[0]))
    if decay == _EXPONENTIAL:
        return math.exp(-alpha * nearest[rank]) or _EPSILON  # as TiMBL does on underflow
    return 1.0


@jit_kernel
def _count_votes(
    index: KnnIndex,
    nearest: FloatArray,
    rows: CodeArray,
    ranks: CodeArray,
    left_out: int,
    decay: int,
    alpha: float,
) -> tuple[int, bool, FloatArray]:
    """Return the winning class, whether it tied, and the votes. The larger class wins ties."""
    sizes = index.class_counts.copy()
    if left_out != NO_ROW:
        sizes[index.labels[left_out]] -= 1
    counts = np.zeros((len(nearest), len(sizes)))
    for position, row in enumerate(rows):
        counts[ranks[position], index.labels[row]] += index.row_counts[row] - (row == left_out)
    votes = np.zeros(len(sizes))
    winner, max_votes, tied = 0, -1.0, False
    for label in range(len(sizes)):
        voters = 0.0
        for rank in range(len(nearest)):
            votes[label] += counts[rank, label] * _compute_vote_weight(nearest, rank, decay, alpha)
            voters += counts[rank, label]
        if not voters:
            continue
        if votes[label] > max_votes:
            winner, max_votes, tied = label, votes[label], False
        elif max_votes - votes[label] < _EPSILON:
            winner, tied = (label if sizes[label] > sizes[winner] else winner), True
    return winner, tied, votes


@jit_kernel
def _classify_query(
    index: KnnIndex,
    query: CodeArray,
    numbers: FloatArray,
    left_out: int,
    k: int,
    decay: int,
    alpha: float,
    buffers: QueryBuffers,
) -> tuple[int, FloatArray, FloatArray, CodeArray, CodeArray]:
    """Return the winning class, the votes, and the neighbours' distances, rows and ranks.

    After a tie the vote is repeated with k + 1, and that result is used only if it breaks the tie.
    """
    scale = _prepare_query(index, query, numbers, left_out, buffers)
    exact = k == 1 and left_out == NO_ROW
    nearest, rows, ranks = _find_neighbours(index, query, scale, left_out, k, exact, buffers)
    winner, tied, votes = _count_votes(index, nearest, rows, ranks, left_out, decay, alpha)
    if tied:
        extended = _find_neighbours(index, query, scale, left_out, k + 1, exact, buffers)
        new_winner, tied, new_votes = _count_votes(index, *extended, left_out, decay, alpha)
        if not tied:
            return new_winner, new_votes, extended[0], extended[1], extended[2]
    return winner, votes, nearest, rows, ranks


@jit_kernel
def classify_queries(
    fields: Any,
    queries: CodeArray,
    numbers: FloatArray,
    left_out: CodeArray,
    k: int,
    decay: int,
    alpha: float,
) -> tuple[CodeArray, FloatArray, CodeArray, FloatArray]:
    """Each query's class and votes, and the last query's neighbours with their distances.

    `fields` is a KnnIndex as a plain tuple, whose type Numba infers much faster.
    """
    index = KnnIndex(*fields)
    buffers = _allocate_buffers(index)
    winners = np.empty(len(queries), np.int32)
    votes = np.empty((len(queries), len(index.class_counts)))
    nearest, rows, ranks = np.empty(0), np.empty(0, np.int32), np.empty(0, np.int32)
    for query_index, query in enumerate(queries):
        decision = _classify_query(
            index, query, numbers[query_index], left_out[query_index], k, decay, alpha, buffers
        )
        winners[query_index], class_votes, nearest, rows, ranks = decision
        total = class_votes.sum()
        for label, vote in enumerate(class_votes):
            votes[query_index, label] = vote / total if total else label == winners[query_index]
    return winners, votes, rows, nearest[ranks]
