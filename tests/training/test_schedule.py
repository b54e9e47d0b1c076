import pytest

pytestmark = pytest.mark.usefixtures("torch")


def plan_passage_ids(corpus_sizes, corpus_settings, token_counts=(100, 100), **settings):
    """Return each step's passages, as pairs of corpus index and passage index."""
    from samref.training.config import CorpusConfig, TrainingConfig
    from samref.training.data.schedule import plan_steps
    from samref.training.data.tensorize import EncodedPassage

    corpora = [
        [EncodedPassage(token_counts[corpus], (corpus, index)) for index in range(size)]
        for corpus, size in enumerate(corpus_sizes)
    ]
    configs = [CorpusConfig(path="", **overrides) for overrides in corpus_settings]
    steps = plan_steps(corpora, TrainingConfig(corpus=configs, **settings))
    return [[passage.source for passage in step] for step in steps]


@pytest.mark.parametrize(
    ("ratios", "counts"),
    [
        ({}, [8, 8]),
        ({"share": 0.25}, [2, 2]),
        ({"share": 2}, [16, 16]),
        ({"share": 0.001}, [1, 1]),
        ({"share": 0}, [0, 0]),
        ({"final_share": 0}, [8, 0]),
        ({"share": 0, "final_share": 0.5}, [0, 4]),
    ],
)
def test_epoch_samples_a_corpus_by_its_ratio(ratios, counts):
    steps = plan_passage_ids([8, 3], [ratios, {}], epochs=2, words_per_step=1)
    sampled = [corpus for ((corpus, _),) in steps]
    epochs = sampled[: counts[0] + 3], sampled[counts[0] + 3 :]
    assert [(epoch.count(0), epoch.count(1)) for epoch in epochs] == [(n, 3) for n in counts]


def test_fractional_ratio_cycles_through_the_corpus():
    steps = plan_passage_ids([8], [{"share": 0.5}], epochs=2, words_per_step=250)
    assert [len(step) for step in steps] == [3, 1, 3, 1]
    assert sorted(index for step in steps for _, index in step) == list(range(8))


def test_short_passages_get_separate_steps():
    steps = plan_passage_ids([10, 40], [{}, {}], (500, 20), epochs=1, words_per_step=1000)
    compositions = sorted([corpus for corpus, _ in step] for step in steps)
    assert compositions == [[0, 0]] * 5 + [[1] * 10] * 4


@pytest.mark.parametrize(
    ("size", "epochs", "step_count"), [(2, 3, 3), (2, None, 60), (700, None, 300)]
)
def test_default_epochs_give_a_small_corpus_enough_steps(size, epochs, step_count):
    assert len(plan_passage_ids([size], [{}], epochs=epochs)) == step_count
