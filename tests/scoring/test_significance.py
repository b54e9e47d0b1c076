import numpy as np
import pytest
from helpers import make_conllu, parse_conllu

from samref.errors import SamrefError
from samref.scoring import score_documents
from samref.scoring.significance import conll_bootstrap, mcnemar, paired_bootstrap, paired_t_test


def test_mcnemar_counts_only_discordant_pairs():
    first, second = (
        [True] * 9 + [False] + [True, False] * 20,
        [False] * 9 + [True] + [True, False] * 20,
    )
    result = mcnemar(first, second)
    assert result.p_value == pytest.approx(2 * (1 + 10) / 2**10)
    assert result.difference == 8 / 50
    assert mcnemar(first, first).p_value == 1


def test_paired_t_test_matches_the_closed_form():
    result = paired_t_test([2, 4, 6], [1, 2, 3])  # t = 2√3 with 2 degrees of freedom
    assert result.difference == 2
    assert result.p_value == pytest.approx(1 - (12 / 14) ** 0.5)
    assert paired_t_test([1, 2], [1, 2]).p_value == 1


def test_bootstrap_is_paired_and_seeded():
    random = np.random.default_rng(0)
    base, noise = random.normal(70, 15, 40), random.normal(0, 1, 40)
    better = paired_bootstrap(base + 1 + noise, base, resamples=999)
    assert better.p_value < 0.01
    assert 0 < better.interval[0] < better.difference < better.interval[1]
    assert better == paired_bootstrap(base + 1 + noise, base, resamples=999)
    assert paired_bootstrap(base + noise - noise.mean(), base, resamples=999).p_value > 0.9
    assert paired_bootstrap(base, base, resamples=99).p_value == 1


def test_conll_bootstrap_detects_a_difference():
    def make_corpus(error_count):
        rows = "# newdoc\n1 Kari{0} Entity=(e1--1)\n2 hun Entity=(e{1}--1)"
        return parse_conllu(
            "".join(make_conllu(rows.format(n, 1 + (n < error_count))) for n in range(20))
        )

    good, bad = (
        score_documents(make_corpus(0), make_corpus(error_count)) for error_count in (1, 12)
    )
    result = conll_bootstrap(good, bad, resamples=499)
    assert result.difference == pytest.approx(good.conll - bad.conll)
    assert result.p_value < 0.01


@pytest.mark.parametrize("test", [mcnemar, paired_t_test, paired_bootstrap])
@pytest.mark.parametrize(
    "pair", [([1, 0], [1]), ([], []), ([1, None], [1, 0]), (["a", "b"], [1, 0])]
)
def test_invalid_samples_are_rejected(test, pair):
    with pytest.raises(SamrefError):
        test(*pair)
