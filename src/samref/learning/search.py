"""Parameter search by wrapped progressive sampling (Nøklestad 3.7), split by document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from samref.errors import SamrefError
from samref.learning.base import RowClassifier
from samref.learning.encoding import FloatArray, convert_to_rows
from samref.learning.estimators import Estimator
from samref.learning.knn.classifier import KnnModel
from samref.learning.knn.feature_weights import WEIGHTINGS
from samref.learning.knn.kernels import DECAYS
from samref.learning.svm import SvmModel

Grid = list[dict[str, list[Any]]]
RowIndices = NDArray[np.intp]
Split = tuple[RowIndices, RowIndices]
Parameters = dict[str, Any]

MAX_CROSS_VALIDATION_ROWS = 1000
_FOLDS = 10
_TEST_FRACTION = 0.2
_INITIAL_SAMPLE_SIZE = 500
_MAX_ROUNDS = 20
_SCORE_BINS = 10


@dataclass
class SearchRound:
    training_rows: int
    scores: list[tuple[Parameters, float]]


@dataclass
class SearchResult:
    #: The best parameters, and a classifier fitted with them on all rows.
    parameters: Parameters
    learner: Estimator
    rounds: list[SearchRound]


def search_parameters(
    learner: Estimator,
    X: Any,
    y: Any,
    documents: Sequence[Any],
    *,
    grid: Grid | dict[str, list[Any]] | None = None,
    scoring: Any = "accuracy",
    n_jobs: int | None = 1,
    seed: int = 0,
) -> SearchResult:
    """Search a parameter grid by wrapped progressive sampling.

    All candidates are scored on a small sample, and the best on ever larger ones, until one remains
    or all rows are used. With at most 1,000 rows, all get ten-fold cross-validation.

    Args:
        learner: The estimator. Its current parameters win a tie.
        X: The training rows.
        y: The class label of each row.
        documents: The document id of each row. No split divides a document.
        grid: A scikit-learn parameter grid; by default one that suits the estimator.
        scoring: A scikit-learn scorer or its name.
        n_jobs: The number of processes.
        seed: The seed for sampling and tie-breaking.

    Returns:
        The best parameters, a classifier fitted with them, and the scores of each round.

    Raises:
        SamrefError: The inputs differ in length, or come from fewer than two documents.
    """
    from sklearn.model_selection import GridSearchCV, ParameterGrid

    rows = convert_to_rows(X)
    clone(learner).fit(rows[:1], y[:1])  # fail early on empty input or an invalid parameter
    if not len(rows) == len(y) == len(documents):
        raise SamrefError(
            f"got {len(rows)} rows, {len(y)} labels and {len(documents)} document ids; "
            "expected equal counts"
        )
    group_by_document: dict[Any, int] = {}
    groups = np.array(
        [group_by_document.setdefault(name, len(group_by_document)) for name in documents]
    )
    if len(group_by_document) < 2:
        raise SamrefError("all the rows are from one document; a search needs at least two")

    candidates = list(ParameterGrid(get_default_grid(learner) if grid is None else grid))
    rounds = []
    for splits in _generate_splits(groups, seed):
        grids = [{name: [value] for name, value in candidate.items()} for candidate in candidates]
        search = GridSearchCV(
            learner,
            grids,
            scoring=scoring,
            n_jobs=n_jobs,
            cv=splits,
            refit=False,
            error_score="raise",
        )
        scores = search.fit(rows, y).cv_results_["mean_test_score"]
        if np.isnan(scores).any():
            raise SamrefError(
                f"{scoring} is undefined on a sample of these rows; use another scoring"
            )
        rounds.append(
            SearchRound(len(splits[0][0]), list(zip(candidates, scores.tolist(), strict=True)))
        )
        winners = [candidate for candidate, score in rounds[-1].scores if score == scores.max()]
        candidates = [
            candidate
            for candidate, is_selected in zip(
                candidates, select_top_candidates(scores), strict=True
            )
            if is_selected
        ]
        if len(candidates) == 1:
            break

    initial_parameters = learner.get_params()
    unchanged = [
        candidate
        for candidate in winners
        if all(initial_parameters[name] == value for name, value in candidate.items())
    ]
    best = (
        unchanged[0] if unchanged else winners[np.random.default_rng(seed).integers(len(winners))]
    )
    return SearchResult(best, clone(learner).set_params(**best).fit(rows, y), rounds)


def select_top_candidates(scores: FloatArray) -> NDArray[np.bool_]:
    """Select the top of ten score bins, and each next bin while the bin sizes do not fall."""
    span = np.ptp(scores) or 1.0
    bins = np.minimum(((scores.max() - scores) / span * _SCORE_BINS).astype(int), _SCORE_BINS - 1)
    sizes = np.bincount(bins, minlength=_SCORE_BINS + 1)
    return np.asarray(bins <= np.argmax(sizes[1:] < sizes[:-1]))


def _generate_splits(groups: RowIndices, seed: int) -> Iterator[list[Split]]:
    """Yield the train/test splits of each round."""
    from sklearn.model_selection import GroupKFold, GroupShuffleSplit

    document_count = int(groups.max()) + 1
    if len(groups) <= MAX_CROSS_VALIDATION_ROWS:
        yield list(GroupKFold(min(_FOLDS, document_count)).split(groups, groups=groups))
        return
    splitter = GroupShuffleSplit(1, test_size=_TEST_FRACTION, random_state=seed)
    training, test = next(splitter.split(groups, groups=groups))
    document_ranks = np.random.default_rng(seed).permutation(document_count)[groups]
    last_size = 0
    for fraction in np.geomspace(min(_INITIAL_SAMPLE_SIZE / len(training), 1), 1, _MAX_ROUNDS):
        sample = _sample_documents(training, document_ranks, fraction)
        if len(sample) > last_size:
            last_size = len(sample)
            yield [
                (
                    sample,
                    _sample_documents(
                        test, document_ranks, fraction if last_size < len(training) else 1
                    ),
                )
            ]


def _sample_documents(rows: RowIndices, document_ranks: RowIndices, fraction: float) -> RowIndices:
    """Return the rows of the first documents by rank that cover `fraction` of `rows`."""
    return rows[
        document_ranks[rows] <= np.quantile(document_ranks[rows], fraction, method="higher")
    ]


def get_default_grid(learner: RowClassifier) -> Grid:
    if isinstance(learner, KnnModel):
        return _get_knn_grid(learner)
    if isinstance(learner, SvmModel):
        return [
            {"kernel": ["linear"], "C": [0.01, 0.1, 1.0, 10.0]},
            {
                "kernel": ["polynomial"],
                "C": [0.1, 1.0, 10.0],
                "degree": [2, 3],
                "gamma": [None, 1.0],
            },
            {"kernel": ["rbf"], "C": [1.0, 10.0, 100.0], "gamma": [None, 0.01, 0.1, 0.5]},
        ]
    return [{"C": [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0]}]


def _get_knn_grid(learner: KnnModel) -> Grid:
    """Numeric features stay numeric, and decay is tried only for k above 1."""

    def replace_categorical_metric(metric: str) -> Any:
        if isinstance(learner.metric, str):
            return learner.metric if learner.metric == "numeric" else metric
        return [current if current == "numeric" else metric for current in learner.metric]

    metrics: Grid = [{"metric": [replace_categorical_metric("overlap")]}]
    if replace_categorical_metric("mvdm") != replace_categorical_metric("overlap"):
        value_metrics = [replace_categorical_metric("mvdm"), replace_categorical_metric("jeffrey")]
        metrics.append({"metric": value_metrics, "threshold": [1, 2]})
    votes: Grid = [{"k": [1]}, {"k": [3, 5, 7, 9, 11, 15, 19, 25, 35], "decay": list(DECAYS)}]
    return [
        {"weighting": list(WEIGHTINGS), **metric, **vote} for metric in metrics for vote in votes
    ]
