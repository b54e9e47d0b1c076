"""Behaviour shared by the three classifiers."""

import json
import subprocess
import sys

import numpy as np
import pytest
from conftest import STORED_DIRECTORY
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.learners.timbl import (
    SYNTHETIC_NUMERIC_COLUMNS,
    generate_synthetic_rows,
    split_features_and_labels,
)
from samref.errors import SamrefError
from samref.learning import MemoryBasedClassifier, load_learner, make_learner

CONFIGURATIONS = [
    ("memory", {"k": 7}),
    ("maxent", {}),
    ("svm", {}),
    ("svm", {"kernel": "polynomial"}),
    ("svm", {"kernel": "rbf"}),
]
IS_NUMERIC = [column in SYNTHETIC_NUMERIC_COLUMNS for column in range(7)]
ROWS, CLASSES = split_features_and_labels(generate_synthetic_rows(1, 400))
NEW_ROWS = split_features_and_labels(generate_synthetic_rows(2, 50))[0]

parametrize_learners = pytest.mark.parametrize(("name", "parameters"), CONFIGURATIONS)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["memory", "maxent", "svm"])
def test_estimator_passes_scikit_learn_checks(name):
    results = check_estimator(make_learner(name), on_fail=None)
    assert len(results) > 40
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


@parametrize_learners
def test_accuracy_exceeds_majority_baseline(name, parameters):
    majority = max(map(CLASSES.count, set(CLASSES))) / len(CLASSES)
    learner = make_learner(name, IS_NUMERIC, **parameters)
    assert cross_val_score(learner, ROWS, CLASSES, cv=3).mean() > majority + 0.05


@parametrize_learners
def test_saved_classifier_predicts_identically(name, parameters, tmp_path):
    learner = make_learner(name, IS_NUMERIC, **parameters).fit(ROWS, CLASSES)
    learner.save(tmp_path / "learner")
    loaded = load_learner(tmp_path / "learner")
    assert loaded.get_params() == learner.get_params()
    assert np.array_equal(loaded.predict_proba(NEW_ROWS), learner.predict_proba(NEW_ROWS))
    assert loaded.predict(NEW_ROWS).tolist() == [learner.predict([row])[0] for row in NEW_ROWS]


@pytest.mark.parametrize("name", ["memory", "maxent", "svm"])
def test_files_of_format_version_1_open(name):
    learner = load_learner(STORED_DIRECTORY / f"{name}-v1.npz")
    assert learner.predict([["hun", 1], ["den", 9]]).tolist() == ["person", "ting"]


@parametrize_learners
def test_single_class_empty_input_and_categorical_numbers_are_handled(name, parameters):
    learner = make_learner(name, **parameters)
    assert learner.fit([["a"], ["b"]], [True, True]).predict([["c"]]).tolist() == [True]
    learner.fit([[1, "x"], [2, "x"]] * 3, [10, 20] * 3).set_params(
        **{"k": 1} if name == "memory" else {}
    )
    assert learner.predict([["2", "x"], [1.0, "x"]]).tolist() == [20, 10]
    assert learner.predict([]).shape == (0,)


@pytest.mark.parametrize(("kernel", "sklearn_kernel"), [("polynomial", "poly"), ("rbf", "rbf")])
def test_kernel_margins_match_scikit_learn(kernel, sklearn_kernel):
    points = np.random.default_rng(0).random((80, 3))
    points[:2], classes = [[0] * 3, [1] * 3], points[:, 0] * points[:, 1] > 0.2
    classifier = make_learner("svm", [True] * 3, kernel=kernel, gamma=2.0).fit(points, classes)
    margins = (
        SVC(kernel=sklearn_kernel, degree=2, gamma=2.0, coef0=1)
        .fit(points, classes)
        .decision_function(points)
    )
    assert np.diff(np.log(classifier.predict_proba(points)))[:, 0] == pytest.approx(
        margins, abs=1e-6
    )


@parametrize_learners
def test_invalid_rows_raise_descriptive_errors(name, parameters):
    learner = make_learner(name, [False, True], **parameters)
    with pytest.raises(NotFittedError):
        learner.predict([["a", 1]])
    for rows, classes, message in [
        ([], [], "the training set is empty"),
        ([["a", 1], ["b"]], [0, 1], "row 1 has 1 values, but the first row has 2"),
        ([["a", 1], ["b", "to"]], [0, 1], "row 1, column 1 is numeric but holds 'to'"),
        ([["a", 1], ["b", float("nan")]], [0, 1], "row 1, column 1 is numeric but holds nan"),
        ([["a", 1]], [0, 1], "1 rows and 2 labels"),
        (["ab", "cd"], [0, 1], "row 0 is 'ab', not a list of values"),
    ]:
        with pytest.raises(SamrefError, match=message):
            learner.fit(rows, classes)
    learner.fit([["a", 1], ["b", 2]], [0, 1])
    with pytest.raises(SamrefError, match="row 1 has 3 values, but the training rows had 2"):
        learner.predict([["a", 1], ["a", 1, 1]])
    with pytest.raises(SamrefError, match="column 1 is numeric but holds 'to'"):
        learner.predict([["a", "to"]])


def test_unknown_names_are_rejected():
    with pytest.raises(SamrefError, match="must be one of memory, maxent, svm"):
        make_learner("tree")
    with pytest.raises(SamrefError, match="k has no effect with learner=maxent"):
        make_learner("maxent", k=3)


def test_corrupt_newer_and_pickled_files_are_rejected(tmp_path):
    path = tmp_path / "learner.npz"
    MemoryBasedClassifier().fit([["a"], ["b"]], [0, 1]).save(path)
    original, arrays = path.read_bytes(), dict(np.load(path))
    newer = json.dumps(json.loads(arrays["header"].tobytes()) | {"version": 2}).encode()
    for overrides, message in [
        ({"codes": arrays["codes"] + 5}, "corrupt"),
        ({"labels": np.array([{}, {}])}, "corrupt"),
        ({"header": np.frombuffer(newer, np.uint8)}, "format version 2"),
    ]:
        np.savez(path, **arrays | overrides)
        with pytest.raises(SamrefError, match=message):
            load_learner(path)
    for content in (original[:100], b"", b"text"):
        path.write_bytes(content)
        with pytest.raises(SamrefError, match="corrupt"):
            load_learner(path)


@pytest.mark.slow
def test_a_saved_learner_classifies_without_importing_scikit_learn():
    code = (
        "import sys, samref; document = samref.load('nilsson')('Kari Berg kom. Hun lo.');"
        "print(len(document.entities), 'sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1 False\n"


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("memory", {"alpha": 2}, "alpha has no effect with decay=None"),
        ("memory", {"threshold": 2}, "threshold has no effect with metric=overlap"),
        ("svm", {"kernel": "rbf", "degree": 3}, "degree has no effect with kernel=rbf"),
        ("svm", {"gamma": 0.5}, "gamma has no effect with kernel=linear"),
    ],
)
def test_parameter_without_effect_is_rejected(name, parameters, message):
    with pytest.raises(SamrefError, match=message):
        make_learner(name, **parameters)
