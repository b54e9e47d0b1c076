"""Selects candidate antecedents for one block of anaphors at a time, so that cost is linear."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from samref.resolvers.neural.linguistic_features import FEATURE_GROUPS, LINGUISTIC_FEATURES
from samref.resolvers.neural.markable_table import MarkableTable
from samref.resolvers.neural.mention_table import EMPTY_ID, MentionTable
from samref.resolvers.neural.pair_features import PAIR_FEATURES, Array, bucketize_distance

ANTECEDENT_FEATURES = [*PAIR_FEATURES, *LINGUISTIC_FEATURES]

_BLOCK_SIZE = 128
#: The number of mentions before a block that are all candidates.
CANDIDATE_WINDOW = 192


@dataclass(slots=True)
class CandidateBlock:
    """Anaphors and their candidates. The anaphors are the last of the candidates."""

    anaphors: Array  # [anaphors], mention indices
    candidates: Array  # [candidates], mention indices in text order
    token_indices: Array  # [candidates, 3]: the head, the first and the last word
    span_length_buckets: Array  # [candidates]
    features: Array  # [anaphors, candidates, features]


def select_candidates(table: MentionTable) -> Iterator[tuple[Array, Array]]:
    """Anaphors, with the recent mentions and the last earlier ones that share a head or a name."""
    keys = np.stack([table.stem, table.phrase, table.name_first, table.name_last], axis=1)
    keys[table.is_pronoun] = EMPTY_ID
    last_with_key: dict[int, int] = {}
    indexed_count = 0
    for start in range(0, table.mention_count, _BLOCK_SIZE):
        stop = min(start + _BLOCK_SIZE, table.mention_count)
        window_start = max(start - CANDIDATE_WINDOW, 0)
        for index in range(indexed_count, window_start):
            last_with_key.update(dict.fromkeys(keys[index].tolist(), index))
        indexed_count = window_start
        block_keys = set(keys[start:stop].ravel().tolist()) - {EMPTY_ID}
        distant = sorted({last_with_key[key] for key in block_keys if key in last_with_key})
        yield np.arange(start, stop), np.array([*distant, *range(window_start, stop)])


def build_candidate_block(
    table: MarkableTable, anaphors: Array, candidates: Array, ablated_groups: Collection[str] = ()
) -> CandidateBlock:
    """The features of the `ablated_groups` groups are 0."""
    skipped = {feature for group in ablated_groups for feature in FEATURE_GROUPS[group]}
    features = np.zeros((len(anaphors), len(candidates), len(ANTECEDENT_FEATURES)), dtype=np.uint8)
    for column, feature in enumerate(ANTECEDENT_FEATURES):
        if feature not in skipped:
            features[:, :, column] = feature(table, anaphors[:, None], candidates[None, :])
    first, last = table.first_token[candidates], table.last_token[candidates]
    return CandidateBlock(
        anaphors,
        candidates,
        np.stack([table.head[candidates], first, last], 1).astype(np.int64),
        bucketize_distance(last - first).astype(np.int64),
        features,
    )
