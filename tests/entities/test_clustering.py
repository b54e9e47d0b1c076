"""Clustering links into entities."""

import pytest

import samref


def test_min_confidence_drops_only_links_below_threshold(resolver, example_texts):
    def get_links(document):
        return {(m.start, m.end): m.confidence for m in document.mentions if m.antecedent}

    all_links = get_links(resolver(example_texts["sv"]))
    median = sorted(all_links.values())[len(all_links) // 2]
    confident = get_links(samref.load(min_confidence=median)(example_texts["sv"]))
    assert (
        confident
        == {span: value for span, value in all_links.items() if value >= median}
        != all_links
    )
    with pytest.raises(samref.SamrefError, match="from 0 to 1"):
        samref.load(min_confidence=90)
