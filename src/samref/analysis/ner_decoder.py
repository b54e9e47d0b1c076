"""Decodes well-formed BIO tags and name types from the NER logits."""

import numpy as np

from samref.analysis.bio_tags import NER_TAGS
from samref.analysis.tagger import MASK_VALUE, Logits

#: Transition scores [previous, next]: I- may only follow a tag of the same type.
_TRANSITIONS = np.array(
    [
        [MASK_VALUE if tag[0] == "I" and previous[2:] != tag[2:] else 0 for tag in NER_TAGS]
        for previous in NER_TAGS
    ]
)


def decode_ner_tags(logits: Logits, segments: list[slice]) -> list[str]:
    """Return a tag for each word. Viterbi runs only where the greedy tags are ill-formed."""
    path = logits.argmax(1)
    previous = np.roll(path, 1)
    previous[[segment.start for segment in segments]] = 0
    is_invalid = _TRANSITIONS[previous, path] < 0
    for segment in segments if is_invalid.any() else ():
        if is_invalid[segment].any():
            path[segment] = _run_viterbi(logits[segment])
    return [NER_TAGS[index] for index in path.tolist()]


def _run_viterbi(logits: Logits) -> list[int]:
    scores, backpointers = logits[0] + _TRANSITIONS[0], []
    for row in logits[1:]:
        candidates = scores[:, None] + _TRANSITIONS
        backpointers.append(candidates.argmax(0))
        scores = candidates.max(0) + row
    path = [scores.argmax()]
    for pointers in reversed(backpointers):
        path.append(pointers[path[-1]])
    return path[::-1]


def compute_name_type_probabilities(logits: Logits) -> list[float]:
    """Return the probability of each name type, from the NER logits of a name's words."""
    type_logits = np.logaddexp(logits[:, 1::2], logits[:, 2::2]).mean(0)
    weights = np.exp(type_logits - type_logits.max())
    return list((weights / weights.sum()).tolist())
