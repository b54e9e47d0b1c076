from itertools import product

import numpy as np
import pytest
from helpers import is_tree

from samref.analysis.bio_tags import NER_TAGS
from samref.analysis.mention_decoder import decode_mentions
from samref.analysis.mst import decode_dependency_tree
from samref.analysis.ner_decoder import decode_ner_tags


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_decoded_tree_has_the_maximum_score(size):
    trees = np.array([heads for heads in product(range(size), repeat=size) if is_tree(heads)])
    for logits in np.random.default_rng(size).normal(size=(60, size, size)):
        best = trees[logits[np.arange(size), trees].sum(axis=1).argmax()]
        assert decode_dependency_tree(logits) == best.tolist()


def test_long_sentences_and_equal_logits_give_trees():
    assert is_tree(
        decode_dependency_tree(np.random.default_rng(0).normal(size=(200, 200)).astype(np.float32))
    )
    assert is_tree(decode_dependency_tree(np.zeros((30, 30))))


def test_ner_tags_are_well_formed():
    logits = np.zeros((3, len(NER_TAGS)))
    for word, tag, score in [(0, "B-person", 3), (0, "B-work", 2), (1, "I-work", 5), (2, "O", 1)]:
        logits[word, NER_TAGS.index(tag)] = score
    assert decode_ner_tags(logits, [slice(0, 3)]) == ["B-work", "I-work", "O"]


def test_mentions_nest_and_contain_their_heads():
    random, size = np.random.default_rng(0), 12
    positions = np.arange(size)
    for _ in range(50):
        start, end = random.normal(size=(2, size, 2, size))
        start = np.where(positions > positions[:, None, None], -1e4, start)
        end = np.where(positions < positions[:, None, None], -1e4, end)
        mentions = decode_mentions(random.normal(size=(size, 2)), start, end)
        assert len({(first, last) for _, first, last in mentions}) == len(mentions) > 0
        assert all(first <= head <= last for head, first, last in mentions)
        assert not any(a < c <= b < d for _, a, b in mentions for _, c, d in mentions)
