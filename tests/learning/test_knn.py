import math
import tracemalloc
from itertools import islice

import numba
import numpy as np
import pytest

from benchmarks.learners.timbl import (
    SYNTHETIC_NUMERIC_COLUMNS,
    count_disagreements,
    generate_parameter_grid,
    generate_synthetic_rows,
    read_rows,
    run_timbl,
    split_features_and_labels,
)
from samref.errors import SamrefError
from samref.learning import MemoryBasedClassifier
from samref.learning.knn.compilation import jit_cached


def fit_classifier(rows, **parameters):
    return MemoryBasedClassifier(**parameters).fit(
        *split_features_and_labels([row.split() for row in rows])
    )


@pytest.fixture(scope="module")
def dimin(data_directory):
    return [read_rows(data_directory / "timbl" / f"dimin.{part}") for part in ("train", "test")]


def test_demo_accuracy_matches_timbl(dimin):
    learner = MemoryBasedClassifier().fit(*split_features_and_labels(dimin[0]))
    assert learner.score(*split_features_and_labels(dimin[1])) == 919 / 950


@pytest.mark.usefixtures("timbl_path")
def test_demo_predictions_match_timbl(dimin):
    for parameters in islice(generate_parameter_grid(12, (), (1, 3, 11)), 0, None, 17):
        assert count_disagreements(*dimin, **parameters)[1] == 0, parameters


@pytest.mark.usefixtures("timbl_path")
def test_numbers_ties_and_unseen_values_match_timbl():
    training, test = generate_synthetic_rows(3, 700), generate_synthetic_rows(4, 150)
    for parameters in islice(
        generate_parameter_grid(7, SYNTHETIC_NUMERIC_COLUMNS, (1, 2, 7)), 0, None, 7
    ):
        assert count_disagreements(training, test, **parameters)[1] == 0, parameters


@pytest.mark.usefixtures("timbl_path")
def test_leave_one_out_matches_timbl():
    rows = generate_synthetic_rows(5, 400)
    learner = MemoryBasedClassifier(k=3).fit(*split_features_and_labels(rows))
    assert learner.leave_one_out().tolist() == run_timbl(rows, None, "--sloppy=true", k=3)[0]


@pytest.mark.slow
@pytest.mark.parametrize(("metric", "threshold"), [("overlap", 1), ("mvdm", 1), ("jeffrey", 2)])
def test_leave_one_out_equals_training_without_the_row(metric, threshold):
    rows, classes = split_features_and_labels(generate_synthetic_rows(6, 120))
    learner = MemoryBasedClassifier(3, metric, "none", "inverse_distance", threshold=threshold)
    expected = [
        learner.fit(
            rows[:index] + rows[index + 1 :], classes[:index] + classes[index + 1 :]
        ).predict([row])[0]
        for index, row in enumerate(rows)
    ]
    assert learner.fit(rows, classes).leave_one_out().tolist() == expected


@pytest.mark.parametrize(
    ("weighting", "expected"),
    [
        ("none", [1, 1, 1]),
        ("information_gain", [1, 1, 0]),
        ("gain_ratio", [1, 0.5, 0]),
        ("chi_squared", [4, 4, 0]),
        ("shared_variance", [1, 1, 0]),
    ],
)
def test_weights_rank_informative_unique_and_noise_features(weighting, expected):
    learner = fit_classifier(["a 1 x A", "a 2 y A", "b 3 x B", "b 4 y B"], weighting=weighting)
    assert learner.feature_weights_.tolist() == expected


@pytest.mark.parametrize(
    ("parameters", "value", "expected"),
    [
        ({"metric": "overlap"}, "a", 1),
        ({"metric": "mvdm"}, "a", 0.5),
        ({"metric": "jeffrey"}, "a", 0.5),
        ({"metric": "mvdm", "threshold": 2}, "a", 1),
        ({"metric": "mvdm"}, "unseen", 1),
    ],
)
def test_value_distance_follows_metric(parameters, value, expected):
    learner = fit_classifier(["a A", "a B", "b A"], k=5, weighting="none", **parameters)
    assert {neighbour.row[0]: neighbour.distance for neighbour in learner.neighbours([value])}[
        "b"
    ] == expected


@pytest.mark.parametrize(
    ("decay", "votes"),
    [
        (None, [1, 2, 3]),
        ("inverse_distance", [1 / 0.25, 2 / 0.5, 3 / 1.25]),
        ("inverse_linear", [1, 2 * 0.75, 0]),
        ("exponential", [math.exp(-0.25), 2 * math.exp(-0.5), 3 * math.exp(-1.25)]),
    ],
)
def test_k_counts_distances_and_decay_weighs_them(decay, votes):
    rows = ["1 A", "2 B", "2 B", "5 C", "5 C", "5 C"]
    learner = fit_classifier(rows, k=3, metric="numeric", weighting="none", decay=decay)
    assert learner.predict_proba([[0]])[0] == pytest.approx(np.divide(votes, sum(votes)))


def test_tie_increases_k_once_then_prefers_larger_class():
    tied, far = ["1 A", "1 B"], ["9 B"] * 3
    assert fit_classifier([*tied, "2 A", *far], metric="numeric").predict([[0]]) == ["A"]
    assert fit_classifier([*tied, "2 A", "2 B", "3 A", *far], metric="numeric").predict([[0]]) == [
        "B"
    ]


def test_the_neighbours_are_the_rows_that_voted():
    learner = fit_classifier(
        ["a 0 A", "a 4 B", "a 0 A", "b 8 B"], k=2, metric=["overlap", "numeric"], weighting="none"
    )
    assert learner.neighbours(["a", 1]) == [
        (0.125, 0, ["a", 0], "A"),
        (0.125, 2, ["a", 0], "A"),
        (0.375, 1, ["a", 4], "B"),
    ]


@pytest.mark.parametrize("metric", ["overlap", "mvdm"])
def test_pruned_search_matches_exhaustive_search(metric):
    rows, classes = split_features_and_labels(generate_synthetic_rows(7, 3000))
    metrics = ["numeric" if column in SYNTHETIC_NUMERIC_COLUMNS else metric for column in range(7)]
    learner = MemoryBasedClassifier(metric=metrics, decay="inverse_distance").fit(rows, classes)
    for row in split_features_and_labels(generate_synthetic_rows(8, 10))[0]:
        all_neighbours = learner.set_params(k=len(rows)).neighbours(row)
        nearest = learner.set_params(k=4).neighbours(row)
        assert len(all_neighbours) == len(rows)
        assert nearest == all_neighbours[: len(nearest)]
        assert all_neighbours[len(nearest)].distance > nearest[-1].distance


def test_threaded_and_single_row_predictions_match():
    rows, classes = split_features_and_labels(generate_synthetic_rows(9, 1200))
    learner = MemoryBasedClassifier(k=3, metric="mvdm", n_jobs=2).fit(rows[:500], classes[:500])
    assert learner.predict(rows[500:]).tolist() == [learner.predict([row])[0] for row in rows[500:]]


def test_memory_does_not_grow_with_values_squared():
    rows = [[f"v{index}", f"w{index % 20_000}"] for index in range(40_000)]
    fit_classifier(["a A", "b B"], metric="mvdm").predict([["a"]])  # loads the kernels
    tracemalloc.start()
    MemoryBasedClassifier(metric="mvdm").fit(rows, np.arange(len(rows)) % 3).predict(rows[:5])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000_000


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"k": 0}, "k must be a positive integer, got 0"),
        ({"k": 1.5}, "k must be a positive integer, got 1.5"),
        ({"metric": "cosine"}, "metric must be one of overlap.*got 'cosine'"),
        ({"metric": ["mvdm"] * 3}, "3 metrics for 1 features"),
        ({"weighting": "gr"}, "weighting must be one of .*got 'gr'"),
        ({"decay": "fast"}, "decay must be one of .*got 'fast'"),
    ],
)
def test_invalid_parameters_are_rejected(parameters, message):
    with pytest.raises(SamrefError, match=message):
        fit_classifier(["a A"], **parameters)


def test_kernel_compiles_without_a_writable_cache(monkeypatch):
    def add_one(value):
        return value + 1

    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(cache=True)(add_one)
    assert jit_cached(add_one)(1) == 2
