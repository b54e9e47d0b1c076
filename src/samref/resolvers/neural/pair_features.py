"""Features of anaphor and candidate pairs that the encoder cannot see across windows.

Each maps a column of anaphors and a row of candidates to a matrix of category codes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Postfix, Prefix
from rapidfuzz.process import cpdist

from samref.resolvers.neural.mention_table import AFFIX_LENGTH, EMPTY_ID, MentionTable

Array = NDArray[Any]
PairFeature = Callable[[MentionTable, Array, Array], Array]

VALUES_PER_FEATURE = 32
BUCKET_STARTS = [1, 2, 3, 4, 5, 6, 8, 11, 16, 23, 32, 48, 64, 96, 128, 192]
_BUCKETS = np.searchsorted(BUCKET_STARTS, np.arange(BUCKET_STARTS[-1] + 1), "right").astype(
    np.uint8
)


def bucketize_distance(distance: Array) -> Array:
    """Bucket 0 holds distances up to 0. Buckets are exact up to 5, then logarithmic."""
    return _BUCKETS.take(distance, mode="clip")


def encode_mention_distance(_: MentionTable, anaphor: Array, candidate: Array) -> Array:
    """0 marks a candidate that does not come before the anaphor."""
    return bucketize_distance(anaphor - candidate)


def encode_sentence_distance(table: MentionTable, anaphor: Array, candidate: Array) -> Array:
    return bucketize_distance(table.sentence[anaphor] - table.sentence[candidate])


def encode_word_gap(table: MentionTable, anaphor: Array, candidate: Array) -> Array:
    """0 when the anaphor lies inside the candidate."""
    return bucketize_distance(table.first_token[anaphor] - table.last_token[candidate])


def encode_head_match(table: MentionTable, anaphor: Array, candidate: Array) -> Array:
    """The same form, the same stem, or one stem as the end or start of a compound."""
    same_stem = table.stem[anaphor] == table.stem[candidate]
    match = same_stem * np.uint8(7)
    for base, affix, scorer in ((1, table.stem_prefix, Prefix), (4, table.stem_suffix, Postfix)):
        pairs = np.flatnonzero((affix[anaphor] == affix[candidate]) & ~same_stem)
        if not pairs.size:
            continue
        rows = anaphor.take(pairs // candidate.size)
        columns = candidate.take(pairs % candidate.size)
        lengths = cpdist(table.stem_text[rows], table.stem_text[columns], scorer=scorer.similarity)
        match.put(pairs[lengths > AFFIX_LENGTH], base)
        match.put(pairs[lengths == table.stem_length[rows]], base + 1)
        match.put(pairs[lengths == table.stem_length[columns]], base + 2)
    match[table.form[anaphor] == table.form[candidate]] = 8
    match[table.phrase[anaphor] == table.phrase[candidate]] = 9
    return np.asarray(match + np.uint8(10) * table.is_pronoun[anaphor])


def encode_name_match(table: MentionTable, anaphor: Array, candidate: Array) -> Array:
    """Which ends of two names agree, and which of them has several words."""
    match = np.zeros((anaphor.size, candidate.size), dtype=np.uint8)
    rows, columns = table.name_length[anaphor[:, 0]] > 0, table.name_length[candidate[0]] > 0
    anaphor, candidate = anaphor[rows], candidate[:, columns]
    same_first = table.name_first[anaphor] == table.name_first[candidate]
    same_last = table.name_last[anaphor] == table.name_last[candidate]
    codes = 1 + same_first + 2 * same_last
    codes += 4 * (table.name_length[anaphor] > 1) + 8 * (table.name_length[candidate] > 1)
    codes[table.initials[anaphor] == table.name_first[candidate]] = 17
    codes[table.name_first[anaphor] == table.initials[candidate]] = 17
    match[rows.nonzero()[0][:, None], columns] = codes
    return match


def encode_word_overlap(table: MentionTable, anaphor: Array, candidate: Array) -> Array:
    """How many content words are shared, and whether they are all that either mention has."""
    anaphor_words = table.content_words[anaphor[:, 0]]
    candidate_words = table.content_words[candidate[0]]
    is_word = candidate_words != EMPTY_ID
    # Row 0 of the incidence matrix collects the words that no anaphor has.
    rows = np.zeros(table.string_count, dtype=np.intp)
    rows[anaphor_words.ravel()] = np.arange(1, anaphor_words.size + 1)
    incidence = np.zeros((anaphor_words.size + 1, candidate.size), dtype=np.uint8)
    incidence[rows[candidate_words], np.arange(candidate.size)[:, None]] = is_word
    overlap = incidence[rows[anaphor_words.T]].sum(axis=0, dtype=np.uint8)
    covers_anaphor = overlap == (anaphor_words != EMPTY_ID).sum(axis=1, dtype=np.uint8)[:, None]
    covers_candidate = overlap == is_word.sum(axis=1, dtype=np.uint8)
    codes = np.minimum(overlap, 3) + np.uint8(4) * covers_anaphor + np.uint8(8) * covers_candidate
    return np.asarray(codes * (overlap > 0))


def encode_quotation_state(table: MentionTable, anaphor: Array, candidate: Array) -> Array:
    """Which of the two is quoted and, if both, how many quotations apart."""
    rows, columns = table.quotation[anaphor], table.quotation[candidate]
    codes = (rows > 0) + np.uint8(2) * (columns > 0)
    distance = np.minimum(np.maximum(rows - columns, 0), 4).astype(np.uint8)
    return np.asarray(codes + distance * (codes == 3))


def encode_later_repeats(table: MentionTable, anaphor: Array, candidate: Array) -> Array:
    """How often the candidate's head recurs before the anaphor, up to 3 times."""
    stems = table.stem[candidate[0]]
    order = np.argsort(stems, kind="stable")
    sorted_stems, sorted_candidates = stems[order], candidate[0, order]
    repeats = np.zeros((anaphor.size, candidate.size), dtype=np.uint8)
    for offset in (1, 2, 3):
        recurrence = np.full(candidate.size, table.mention_count, dtype=candidate.dtype)
        same_stem = sorted_stems[offset:] == sorted_stems[:-offset]
        recurrence[order[:-offset][same_stem]] = sorted_candidates[offset:][same_stem]
        repeats += recurrence < anaphor
    return repeats


PAIR_FEATURES: list[PairFeature] = [
    encode_mention_distance,
    encode_sentence_distance,
    encode_word_gap,
    encode_head_match,
    encode_name_match,
    encode_word_overlap,
    encode_quotation_state,
    encode_later_repeats,
]
