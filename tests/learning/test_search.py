import numpy as np
import pytest

from samref.errors import SamrefError
from samref.learning import make_learner, search_parameters
from samref.learning.search import select_top_candidates


def generate_noisy_rows(count):
    """Rows where a large k beats k=1. The first column is the document."""
    random = np.random.default_rng(0)
    numbers = random.random(count)
    classes = (numbers > 0.5) ^ (random.random(count) < 0.25)
    documents = [index // 20 for index in range(count)]
    return (
        [[str(name), number] for name, number in zip(documents, numbers, strict=True)],
        classes,
        documents,
    )


@pytest.mark.parametrize("count", [1000, 4000])
def test_no_split_divides_a_document_and_the_better_setting_wins(count):
    rows, classes, documents = generate_noisy_rows(count)
    splits = []

    def score_split(learner, test_rows, test_classes):
        trained_on = learner._encoder.categories[0]
        splits.append((set(trained_on), {row[0] for row in test_rows}, len(test_rows)))
        return learner.score(test_rows, test_classes)

    learner = make_learner("memory", [False, True])
    result = search_parameters(
        learner, rows, classes, documents, grid={"k": [1, 25]}, scoring=score_split
    )
    assert result.parameters == {"k": 25}
    assert result.learner.k == 25 and len(result.learner.leave_one_out()) == count
    assert all(not train & test and size == 20 * len(test) for train, test, size in splits)
    assert (len(splits) == 2 * 10) == (count == 1000)


def test_samples_grow_during_a_tie_and_initial_parameters_win():
    rows, classes, documents = generate_noisy_rows(1500)
    learner = make_learner("memory", [False, True]).set_params(alpha=2.0)
    result = search_parameters(learner, rows, classes, documents, grid={"alpha": [1.0, 2.0, 3.0]})
    sizes = [search_round.training_rows for search_round in result.rounds]
    assert sizes == sorted(set(sizes))
    assert (500 <= sizes[0] <= 520, sizes[-1]) == (True, 1200)
    assert result.parameters == {"alpha": 2.0}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["memory", "maxent", "svm"])
def test_every_learner_has_a_default_grid(name):
    rows, classes, _ = generate_noisy_rows(60)
    result = search_parameters(make_learner(name, [False, True]), rows, classes, "ab" * 30)
    scores = [score for _, score in result.rounds[0].scores]
    assert len(scores) > 5
    assert (result.parameters, max(scores)) in result.rounds[0].scores
    assert result.learner._encoder.numeric_columns == [1]


def test_selected_candidates_are_the_top_histogram_bins():
    scores = np.array([1.0, 0.85, 0.86, 0.75, 0.3, 0.3, 0.3, 0.0])
    assert select_top_candidates(scores).tolist() == [True] * 3 + [False] * 5
    assert select_top_candidates(np.ones(3)).all()


def test_one_document_cannot_be_split():
    with pytest.raises(SamrefError, match="at least two"):
        search_parameters(make_learner("maxent"), [["a"], ["b"]], [0, 1], ["d", "d"])
