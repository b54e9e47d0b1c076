"""Paired significance tests for two systems on the same test data."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

from samref.errors import SamrefError
from samref.scoring.prf import PRFCounts
from samref.scoring.report import CONLL_METRICS, Report, compute_conll_f1


@dataclass(frozen=True)
class SignificanceResult:
    """The result of a paired test.

    Attributes:
        difference: The first system's score minus the second's.
        p_value: The two-sided p-value.
        interval: The 95% confidence interval of the difference; None for McNemar's test.
    """

    difference: float
    p_value: float
    interval: tuple[float, float] | None = None


def mcnemar(first: Sequence[bool], second: Sequence[bool]) -> SignificanceResult:
    """Run McNemar's exact test (Nøklestad 3.8).

    Args:
        first: For every case, whether the first system is correct.
        second: The same for the second system.

    Returns:
        The difference in accuracy, as a fraction, and its p-value.

    Raises:
        SamrefError: If the sequences are empty, differ in length or are not Boolean.
    """
    a, b = _validate_paired_samples(first, second, min_count=1)
    if not np.isin([a, b], (0, 1)).all():
        raise SamrefError("first and second must contain only True and False")
    only_first, only_second = int((a > b).sum()), int((a < b).sum())
    disagreements = only_first + only_second
    p_value = stats.binomtest(only_first, disagreements).pvalue if disagreements else 1.0
    return SignificanceResult((only_first - only_second) / len(a), float(p_value))


def paired_t_test(first: Sequence[float], second: Sequence[float]) -> SignificanceResult:
    """Run the paired t-test.

    Args:
        first: The first system's score on every fold or document.
        second: The second system's scores, in the same order.

    Returns:
        The mean difference, its p-value and its confidence interval.

    Raises:
        SamrefError: If the lengths differ or are below 2, or a score is not finite.
    """
    a, b = _validate_paired_samples(first, second, min_count=2)
    mean = float((a - b).mean())
    if np.allclose(a - b, mean, rtol=1e-12, atol=0):  # zero variance: t is undefined or infinite
        return SignificanceResult(mean, float(mean == 0), (mean, mean))
    test = stats.ttest_rel(a, b)
    low, high = test.confidence_interval()
    return SignificanceResult(mean, float(test.pvalue), (float(low), float(high)))


def paired_bootstrap(
    first: ArrayLike,
    second: ArrayLike,
    score: Callable[[NDArray[Any]], float] = float,
    *,
    resamples: int = 9999,
    seed: int = 0,
) -> SignificanceResult:
    """Run the paired bootstrap, which resamples the same documents for both systems.

    Args:
        first: The first system's score, or its row of counts, for every document.
        second: The same for the second system.
        score: Converts the mean of the rows to a score. Corpus-level F1 needs it, since
            that is not the mean of the documents' F1.
        resamples: The number of bootstrap samples.
        seed: The random seed.

    Returns:
        The difference, its p-value and its percentile interval.

    Raises:
        SamrefError: If the shapes differ, there are fewer than 2 documents or a value is
            not finite.
    """
    a, b = _validate_paired_samples(first, second, min_count=2)

    def compute_difference(sample: NDArray[np.intp]) -> float:
        return score(a[sample].mean(axis=0)) - score(b[sample].mean(axis=0))

    documents = np.arange(len(a))
    result = stats.bootstrap(
        (documents,),
        compute_difference,
        n_resamples=resamples,
        batch=100,
        vectorized=False,
        method="percentile",
        rng=np.random.default_rng(seed),
    )
    observed, (low, high) = compute_difference(documents), result.confidence_interval
    as_extreme = np.abs(result.bootstrap_distribution - observed) >= abs(observed)
    return SignificanceResult(
        observed, float(as_extreme.sum() + 1) / (resamples + 1), (float(low), float(high))
    )


def conll_bootstrap(
    first: Report, second: Report, *, resamples: int = 9999, seed: int = 0
) -> SignificanceResult:
    """Run the paired bootstrap on CoNLL F1.

    Args:
        first: The report of the first response.
        second: The report of the second response, against the same key.
        resamples: The number of bootstrap samples.
        seed: The random seed.

    Returns:
        The difference in CoNLL F1 points, its p-value and its percentile interval.

    Raises:
        SamrefError: If the reports differ in document count or have fewer than 2 documents.
    """
    a, b = (
        [[astuple(counts[name]) for name in CONLL_METRICS] for counts in report.document_counts]
        for report in (first, second)
    )

    def compute_score(counts: NDArray[Any]) -> float:
        return compute_conll_f1(PRFCounts(*row) for row in counts.tolist())

    return paired_bootstrap(a, b, compute_score, resamples=resamples, seed=seed)


def _validate_paired_samples(
    first: ArrayLike, second: ArrayLike, min_count: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    try:
        a, b = np.atleast_1d(np.asarray(first, dtype=float), np.asarray(second, dtype=float))
    except (TypeError, ValueError) as error:
        raise SamrefError(f"first and second must contain numbers: {error}") from error
    if a.shape != b.shape or len(a) < min_count:
        raise SamrefError(
            f"first has shape {a.shape} and second has shape {b.shape}; "
            f"expected equal shapes with at least {min_count} cases"
        )
    if not np.isfinite([a, b]).all():
        raise SamrefError("first or second contains NaN or infinity; remove that case from both")
    return a, b
