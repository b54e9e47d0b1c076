"""The training rows, laid out for the nearest-neighbour search.

Duplicate rows are stored once. Rows are sorted by their highest-weighted features and split into
blocks, so that most blocks are pruned after a few features. Values with the same class distribution
share a profile. Distances are computed from the query to each profile, never for all value pairs.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samref.learning.encoding import CodeArray, FloatArray
from samref.learning.knn.feature_weights import (
    compute_feature_weights,
    count_classes_by_value,
    discretize_ranks,
)

METRICS = ("overlap", "mvdm", "jeffrey", "numeric")
OVERLAP, MVDM, JEFFREY, NUMERIC = range(4)
BLOCK_SIZE = 256
#: The features that are scanned between two checks of a block.
FEATURE_GROUP_SIZE = 4
#: Overlap features are scanned by their code modulo this. The byte 255 marks an unseen value.
BYTE_VALUES = 255


class KnnIndex(NamedTuple):
    """F features, U distinct rows, V values and P profiles over all features, C classes."""

    metrics: CodeArray  # [F]
    weights: FloatArray  # [F]
    scan_order: CodeArray  # [F], by descending weight
    sum_order: CodeArray  # [F], the order in which TiMBL sums a distance
    rows: CodeArray  # [U, F]
    labels: CodeArray  # [U]
    row_counts: CodeArray  # [U]
    class_counts: CodeArray  # [C]
    byte_features: CodeArray  # the overlap features, in scan order
    byte_blocks: NDArray[np.uint8]  # [blocks, overlap features, BLOCK_SIZE]
    profile_blocks: NDArray[np.uint32]  # [blocks, other features padded to full groups, BLOCK_SIZE]
    value_offsets: CodeArray  # [F + 1]
    value_counts: CodeArray  # [V]
    value_profiles: CodeArray  # [V]
    profile_offsets: CodeArray  # [F + 1]
    profiles: FloatArray  # [C, P]; a numeric feature's profiles are its values, in the first row
    threshold: int


def build_knn_index(
    codes: CodeArray,
    numbers: FloatArray,
    labels: CodeArray,
    metrics: CodeArray,
    weighting: str,
    threshold: int,
) -> tuple[KnnIndex, CodeArray]:
    """Return the index, and the index row of each training row."""
    columns = np.array(codes.T)
    numeric = iter(numbers.T)
    class_count = int(labels.max()) + 1
    weights, gains, sizes, value_profiles = [], [], [], []
    profiles: list[FloatArray] = []
    for column, metric in zip(columns, metrics, strict=True):
        table, profile_indices = np.zeros((0, class_count)), np.zeros(0, dtype=np.intp)
        if metric == NUMERIC:
            distinct, column[:] = np.unique(next(numeric), return_inverse=True)
            table, profile_indices = (
                np.zeros((len(distinct), class_count)),
                np.arange(len(distinct)),
            )
            table[:, 0] = distinct
        counts = count_classes_by_value(
            discretize_ranks(column) if metric == NUMERIC else column, labels
        )
        if metric in (MVDM, JEFFREY):
            table, profile_indices = _compute_class_profiles(counts.toarray(), threshold)
        weight_by_scheme, frequencies = compute_feature_weights(counts), np.bincount(column)
        weights.append(weight_by_scheme[weighting])
        gains.append(weight_by_scheme["gain_ratio"] / len(frequencies))
        sizes.append(frequencies[: len(profile_indices)])
        value_profiles.append(profile_indices + sum(map(len, profiles)))
        profiles.append(table)

    scan_order = np.lexsort((-np.array(gains), -np.array(weights)))
    first_rows, unique_row_indices, row_counts = _deduplicate_rows(columns[scan_order], labels)
    columns = columns[:, first_rows]
    byte_features = scan_order[metrics[scan_order] == OVERLAP]
    profile_columns = [
        value_profiles[feature][columns[feature]]
        for feature in scan_order
        if metrics[feature] != OVERLAP
    ]
    # Pad the last feature group with a sentinel profile that has distance 0.
    profile_columns += [np.full(len(first_rows), sum(map(len, profiles)))] * (
        -len(profile_columns) % FEATURE_GROUP_SIZE
    )
    index = KnnIndex(
        metrics=metrics,
        weights=np.array(weights),
        scan_order=_as_int32(scan_order),
        sum_order=_as_int32(np.argsort(-np.array(gains), kind="stable")),
        rows=_as_int32(columns.T),
        labels=labels[first_rows],
        row_counts=_as_int32(row_counts),
        class_counts=_as_int32(np.bincount(labels)),
        byte_features=_as_int32(byte_features),
        byte_blocks=_split_into_blocks((columns[byte_features] % BYTE_VALUES).astype(np.uint8)),
        profile_blocks=_split_into_blocks(
            np.array(profile_columns, dtype=np.uint32).reshape(-1, len(first_rows))
        ),
        value_offsets=_as_int32(np.cumsum([0, *map(len, sizes)])),
        value_counts=_as_int32(np.concatenate(sizes)),
        value_profiles=_as_int32(np.concatenate(value_profiles)),
        profile_offsets=_as_int32(np.cumsum([0, *map(len, profiles)])),
        profiles=np.ascontiguousarray(np.concatenate(profiles).T),
        threshold=threshold,
    )
    return index, _as_int32(unique_row_indices)


def _as_int32(array: NDArray[np.integer]) -> CodeArray:
    return np.ascontiguousarray(array, dtype=np.int32)


def _make_row_keys(table: NDArray[np.generic]) -> NDArray[np.void]:
    """View each row as one byte string, which sorts much faster than separate columns."""
    table = np.ascontiguousarray(table)
    return table.view(np.dtype((np.void, table.shape[1] * table.itemsize)))[:, 0]


def _compute_class_profiles(
    counts: CodeArray, threshold: int
) -> tuple[FloatArray, NDArray[np.intp]]:
    """Return the distinct class distributions and each value's index. Rare values get 0."""
    sizes = counts.sum(axis=1, keepdims=True)
    distributions = np.vstack([np.zeros(counts.shape[1]), counts / sizes * (sizes >= threshold)])
    _, first, profile_indices = np.unique(
        _make_row_keys(distributions), return_index=True, return_inverse=True
    )
    return distributions[first], profile_indices[1:]


def _deduplicate_rows(columns: CodeArray, labels: CodeArray) -> tuple[NDArray[np.intp], ...]:
    keys = _make_row_keys(np.vstack([columns, labels]).T.astype(">u4", order="C"))
    return np.unique(keys, return_index=True, return_inverse=True, return_counts=True)[1:]


def _split_into_blocks(columns: NDArray[Any]) -> NDArray[Any]:
    """Reshape [features, rows] to [blocks, features, BLOCK_SIZE], padding with the last row."""
    count = -(-columns.shape[1] // BLOCK_SIZE)
    padded = columns[:, np.minimum(np.arange(count * BLOCK_SIZE), columns.shape[1] - 1)]
    return np.ascontiguousarray(padded.reshape(len(columns), count, BLOCK_SIZE).transpose(1, 0, 2))
