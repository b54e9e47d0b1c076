"""The memory-based classifier: IB1, compatible with TiMBL (Nøklestad 2.2, Nilsson 6.2)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samref.errors import SamrefError, check_choice
from samref.learning.base import RowClassifier, check_positive
from samref.learning.encoding import UNSEEN_CODE, CodeArray, FloatArray, RowEncoder
from samref.learning.knn.feature_weights import WEIGHTINGS
from samref.learning.knn.index import METRICS, NUMERIC, build_knn_index
from samref.learning.knn.kernels import DECAYS, NO_ROW, classify_queries
from samref.utils.concurrency import create_executor, get_cpu_count
from samref.utils.npz import ArrayDict

_ROWS_PER_TASK = 256


class Neighbour(NamedTuple):
    distance: float
    position: int  # in the training rows
    row: list[str | float]
    label: Any


class KnnModel(RowClassifier):
    """Classifies a row by a vote of the training rows at the k nearest distances.

    Args:
        k: The number of nearest distances whose rows vote.
        metric: "overlap", "mvdm", "jeffrey" or "numeric"; one value, or one per feature.
        weighting: "none", "gain_ratio", "information_gain", "chi_squared" or "shared_variance".
        decay: None, "inverse_distance", "inverse_linear" or "exponential".
        n_jobs: The number of threads; -1 uses all cores.
        threshold: MVDM and Jeffrey fall back to overlap for values with a lower frequency.
        alpha: The rate of exponential decay.
    """

    name = "memory"

    def __init__(
        self,
        k: int = 1,
        metric: str | Sequence[str] = "overlap",
        weighting: str = "gain_ratio",
        decay: str | None = None,
        n_jobs: int | None = 1,
        *,
        threshold: int = 1,
        alpha: float = 1.0,
    ) -> None:
        self.k = k
        self.metric = metric
        self.weighting = weighting
        self.decay = decay
        self.n_jobs = n_jobs
        self.threshold = threshold
        self.alpha = alpha

    def neighbours(self, row: Sequence[Any]) -> list[Neighbour]:
        """Return the training rows that voted on the class of `row`, by ascending distance."""
        codes, numbers = self._encode_rows([row])
        *_, neighbour_rows, distances = self._run_kernel(
            codes, numbers, np.full(1, NO_ROW, dtype=np.int32)
        )
        distance_by_row = dict(zip(neighbour_rows.tolist(), distances.tolist(), strict=True))
        arrays, labels = self._arrays, self.classes_.tolist()
        return sorted(
            Neighbour(
                distance_by_row[self._unique_row_indices[position]],
                position,
                self._encoder.decode(arrays["codes"][position], arrays["numbers"][position]),
                labels[arrays["labels"][position]],
            )
            for position in np.flatnonzero(
                np.isin(self._unique_row_indices, neighbour_rows)
            ).tolist()
        )

    def leave_one_out(self) -> NDArray[Any]:
        """Predict the class of each training row from the other rows.

        The row is excluded from the neighbours and from the class counts of MVDM and Jeffrey.
        Feature weights and numeric ranges remain those of the full training set.
        """
        self._check_fitted()
        if len(self._unique_row_indices) < 2:
            raise SamrefError("leave-one-out needs at least two training rows")
        class_indices, _ = self._predict_encoded(
            self._arrays["codes"], self._arrays["numbers"], self._unique_row_indices
        )
        return np.asarray(self.classes_[class_indices])

    def _check_parameters(self) -> None:
        check_positive("k", self.k, integer=True)
        check_positive("threshold", self.threshold, integer=True)
        check_positive("alpha", self.alpha)
        check_choice("weighting", self.weighting, WEIGHTINGS)
        check_choice("decay", self.decay, DECAYS)
        if self.n_jobs not in (None, -1):
            check_positive("n_jobs", self.n_jobs, integer=True)

    def _encode_metrics(self, n_features: int) -> CodeArray:
        is_list = isinstance(self.metric, list | tuple | np.ndarray)
        metrics = list(self.metric) if is_list else [self.metric] * n_features
        if len(metrics) != n_features:
            raise SamrefError(
                f"got {len(metrics)} metrics for {n_features} features; expected one per feature"
            )
        for metric in metrics:
            check_choice("metric", metric, METRICS)
        return np.array([METRICS.index(metric) for metric in metrics], dtype=np.int32)

    def _get_numeric_columns(self, n_features: int) -> list[int]:
        return list(np.flatnonzero(self._encode_metrics(n_features) == NUMERIC).tolist())

    def _fit_arrays(
        self, encoder: RowEncoder, codes: CodeArray, numbers: FloatArray, labels: CodeArray
    ) -> ArrayDict:
        return {"codes": codes, "numbers": numbers, "labels": labels}

    def _build_predictor(self) -> None:
        codes, numbers, labels = (self._arrays[name] for name in ("codes", "numbers", "labels"))
        metrics = self._encode_metrics(self.n_features_in_)
        _check_stored_arrays(self._encoder, codes, numbers, metrics)
        # The kernels index classes by first occurrence in training, which is the last tie-breaker.
        _, first_rows = np.unique(labels, return_index=True)
        self._class_order = np.argsort(first_rows)
        self._class_ranks = np.argsort(self._class_order).astype(np.int32)
        index, self._unique_row_indices = build_knn_index(
            codes, numbers, self._class_ranks[labels], metrics, self.weighting, int(self.threshold)
        )
        self._index = tuple(index)
        self.feature_weights_ = index.weights.copy()

    def _run_kernel(
        self, codes: CodeArray, numbers: FloatArray, left_out: CodeArray
    ) -> tuple[NDArray[Any], ...]:
        check_positive("k", self.k, integer=True)
        k, decay = min(int(self.k), len(self._unique_row_indices)), DECAYS.index(self.decay)
        return tuple(
            classify_queries(self._index, codes, numbers, left_out, k, decay, float(self.alpha))
        )

    def _predict_encoded(
        self, codes: CodeArray, numbers: FloatArray, left_out: CodeArray | None = None
    ) -> tuple[NDArray[Any], FloatArray]:
        excluded = np.full(len(codes), NO_ROW, dtype=np.int32) if left_out is None else left_out
        if len(codes) <= _ROWS_PER_TASK:
            class_indices, votes, *_ = self._run_kernel(codes, numbers, excluded)
        else:
            batches = [
                slice(start, start + _ROWS_PER_TASK)
                for start in range(0, len(codes), _ROWS_PER_TASK)
            ]
            with create_executor(
                get_cpu_count() if self.n_jobs == -1 else self.n_jobs or 1
            ) as executor:
                results = executor.map(
                    lambda batch: self._run_kernel(codes[batch], numbers[batch], excluded[batch])[
                        :2
                    ],
                    batches,
                )
                class_indices, votes = map(np.concatenate, zip(*results, strict=True))
        return self._class_order[class_indices], votes[:, self._class_ranks]


def _check_stored_arrays(
    encoder: RowEncoder, codes: CodeArray, numbers: FloatArray, metrics: CodeArray
) -> None:
    """Validate arrays against their file header, since the kernels do no bounds checks."""
    is_numeric = metrics == NUMERIC
    if (
        encoder.numeric_columns != np.flatnonzero(is_numeric).tolist()
        or (codes.dtype.name, numbers.dtype.name) != ("int32", "float64")
        or numbers.shape != (len(codes), is_numeric.sum())
        or not np.array_equal(codes.max(axis=0) + 1, [len(values) for values in encoder.categories])
        or not np.array_equal(codes.min(axis=0), np.where(is_numeric, UNSEEN_CODE, 0))
    ):
        raise ValueError("the stored rows do not match their header")
