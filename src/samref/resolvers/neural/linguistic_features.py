"""The theses' features for the network's antecedent scorer, in groups.

As in `pair_features`, each returns category codes. Code 0 is reserved for an ablated feature.
"""

from collections.abc import Callable

import numpy as np

from samref.resolvers.neural.markable_table import FIRST_PERSON_SINGULAR, NO_INDEX, MarkableTable
from samref.resolvers.neural.mention_table import EMPTY_ID
from samref.resolvers.neural.pair_features import Array

LinguisticFeature = Callable[[MarkableTable, Array, Array], Array]


def _cross_features(first: Array, second: Array, second_size: int) -> Array:
    """Return one code for each combination. `second` has `second_size` categories."""
    return np.asarray((1 + first * second_size).astype(np.uint8) + second)


def _find_first_true(*conditions: Array) -> Array:
    """Return the 1-based index of the first true condition, or 0."""
    result = np.zeros(conditions[0].shape, dtype=np.uint8)
    for index in range(len(conditions), 0, -1):  # arithmetic is faster than masked assignment
        result += (index - result) * conditions[index - 1].view(np.uint8)
    return result


def _is_equal_and_known(first: Array, second: Array, missing: int = EMPTY_ID) -> Array:
    return np.asarray(np.where(first == missing, -2, first) == second)


def encode_gender_agreement(table: MarkableTable, anaphor: Array, candidate: Array) -> Array:
    return _cross_features(table.gender[anaphor], table.gender[candidate], 5)


def encode_number_agreement(table: MarkableTable, anaphor: Array, candidate: Array) -> Array:
    anaphor_code = table.number[anaphor] + 3 * table.is_pronoun[anaphor]
    return _cross_features(anaphor_code, table.number[candidate], 3)


def encode_animacy_agreement(table: MarkableTable, anaphor: Array, candidate: Array) -> Array:
    return _cross_features(table.animacy[anaphor], table.animacy[candidate], 5)


def encode_type_agreement(table: MarkableTable, anaphor: Array, candidate: Array) -> Array:
    """Whether both are, or describe, names of one type: "bolaget" describes organizations."""
    anaphor_type, candidate_type = table.semantic_type[anaphor], table.semantic_type[candidate]
    match = _find_first_true(
        (anaphor_type == 0) | (candidate_type == 0), anaphor_type == candidate_type
    )
    return _cross_features(table.phrase_type[anaphor], match, 3)


def encode_natural_gender(table: MarkableTable, anaphor: Array, candidate: Array) -> Array:
    anaphor_code = table.natural_gender[anaphor] + 3 * table.is_pronoun[anaphor]
    return _cross_features(anaphor_code, table.natural_gender[candidate], 3)


def encode_binding(table: MarkableTable, anaphor: Array, candidate: Array) -> Array:
    """The tree relation between the two, for a reflexive, another pronoun or neither."""
    is_subject = table.function[candidate] == 1
    same_clause = _is_equal_and_known(table.clause[anaphor], table.clause[candidate], NO_INDEX)
    siblings = _is_equal_and_known(table.governor[anaphor], table.governor[candidate], NO_INDEX)
    in_outer_clause = _is_equal_and_known(
        table.outer_clause[anaphor], table.clause[candidate], NO_INDEX
    )
    relation = _find_first_true(
        siblings & is_subject,
        same_clause & is_subject,
        table.governor[anaphor] == table.head[candidate],
        table.head[anaphor] == table.governor[candidate],
        same_clause,
        in_outer_clause & is_subject,
        in_outer_clause,
    )
    return _cross_features(
        table.is_pronoun[anaphor] * (1 + table.is_reflexive[anaphor]), relation, 8
    )


def encode_accessibility(table: MarkableTable, anaphor: Array, candidate: Array) -> Array:
    """The two forms, from pronoun to indefinite description."""
    return _cross_features(table.phrase_type[anaphor], table.phrase_type[candidate], 4)


def encode_parallel_function(table: MarkableTable, anaphor: Array, candidate: Array) -> Array:
    return _cross_features(table.function[anaphor], table.function[candidate], 4)


def encode_acronym(table: MarkableTable, anaphor: Array, candidate: Array) -> Array:
    return 1 + _find_first_true(
        _is_equal_and_known(table.acronym_expansion[anaphor], table.base_form[candidate]),
        _is_equal_and_known(table.base_form[anaphor], table.acronym_expansion[candidate]),
    )


def encode_compound_head(table: MarkableTable, anaphor: Array, candidate: Array) -> Array:
    """The same noun, one as the other's head, or two compounds with one head."""
    anaphor_noun, candidate_noun = table.noun[anaphor], table.noun[candidate]
    anaphor_head, candidate_head = table.compound_head[anaphor], table.compound_head[candidate]
    match = _find_first_true(
        _is_equal_and_known(anaphor_noun, candidate_noun),
        _is_equal_and_known(anaphor_noun, candidate_head),
        _is_equal_and_known(anaphor_head, candidate_noun),
        _is_equal_and_known(anaphor_head, candidate_head),
        _is_equal_and_known(table.base_form[anaphor], table.base_form[candidate]),
    )
    return _cross_features(table.phrase_type[anaphor], match, 6)


def encode_speaker(table: MarkableTable, anaphor: Array, candidate: Array) -> Array:
    """Whether one speaks the other's quotation, or both are quoted from one speaker."""
    is_first_person = table.person[candidate] == FIRST_PERSON_SINGULAR
    speaks_candidate = table.head[anaphor] == table.speaker[candidate]
    anaphor_speaker, candidate_speaker = table.speaker_form[anaphor], table.speaker_form[candidate]
    relation = _find_first_true(
        table.speaker[anaphor] == table.head[candidate],
        speaks_candidate & is_first_person,
        speaks_candidate,
        _is_equal_and_known(anaphor_speaker, candidate_speaker)
        & (table.person[anaphor] == table.person[candidate]),
        _is_equal_and_known(anaphor_speaker, candidate_speaker),
        (anaphor_speaker != EMPTY_ID) & (candidate_speaker != EMPTY_ID),
    )
    return _cross_features(table.person[anaphor], relation, 7)


FEATURE_GROUPS: dict[str, list[LinguisticFeature]] = {
    "agreement": [encode_gender_agreement, encode_number_agreement],
    "animacy": [encode_animacy_agreement, encode_type_agreement],
    "natural-gender": [encode_natural_gender],
    "binding": [encode_binding],
    "accessibility": [encode_accessibility, encode_parallel_function],
    "acronyms": [encode_acronym],
    "compounds": [encode_compound_head],
    "speaker": [encode_speaker],
}
LINGUISTIC_FEATURES = [feature for group in FEATURE_GROUPS.values() for feature in group]
