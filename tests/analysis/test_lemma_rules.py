"""Lemmas as edit rules."""

import pytest

from samref.analysis.lemma_rules import LemmaRule


@pytest.mark.parametrize(
    ("word", "lemma", "other", "expected"),
    [
        ("Bøkene", "bok", "håndbøkene", "håndbok"),
        ("bilen", "bil", "huset", None),
        ("Karis", "Kari", "Olas", "Ola"),
        (",", "$,", "!", "$!"),
        (",", "$,", "bil", None),
        ("en", "e", "n", None),
    ],
)
def test_lemma_rules_carry_over_to_words_that_fit(word, lemma, other, expected):
    rule = LemmaRule.from_pair(word, lemma)
    assert rule.apply(word) == lemma
    assert rule.apply(other) == expected
