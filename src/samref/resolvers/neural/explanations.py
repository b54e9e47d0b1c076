"""Explanations of the neural resolver's links, with each feature value in words."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

import numpy as np

from samref.document import CandidateExplanation
from samref.resolvers.neural import linguistic_features as linguistic
from samref.resolvers.neural import pair_features as pair
from samref.resolvers.neural.candidates import ANTECEDENT_FEATURES, build_candidate_block
from samref.resolvers.neural.decoder import (
    MIN_PROBABILITY,
    AntecedentScores,
    EntityDecoder,
)
from samref.resolvers.neural.entity_tracker import LinkDecision
from samref.resolvers.neural.linguistic_features import LinguisticFeature
from samref.resolvers.neural.markable_table import ANIMACIES, FUNCTIONS, MarkableTable

_NEARBY_MENTION_COUNT = 10


def _describe_pairs(anaphors: Sequence[str], candidates: Sequence[str]) -> list[str]:
    """Return the words for each code of a crossed feature. An empty string is not shown."""
    return [""] + [
        f"{anaphor or 'unknown'}; candidate {candidate or 'unknown'}"
        if anaphor or candidate
        else ""
        for anaphor in anaphors
        for candidate in candidates
    ]


_GENDERS = ("", "masculine", "feminine", "common", "neuter")
_SEXES = ("", "male", "female")
_NUMBERS = ("", "singular", "plural")
_FORMS = ("indefinite", "pronoun", "name", "definite")
_HEAD_MATCHES = (
    "none",
    "common prefix",
    "begins the candidate's head",
    "begins with the candidate's head",
    "common suffix",
    "ends the candidate's head",
    "ends with the candidate's head",
    "same stem",
    "same word",
    "same phrase",
)
_NAME_MATCHES = ("none", "same first word", "same last word", "same first and last word")
_TREE_RELATIONS = (
    "",
    "the candidate is the subject of the same verb",
    "the candidate is the subject of the clause",
    "modifies the candidate",
    "the candidate modifies it",
    "same clause",
    "the candidate is the subject of the outer clause",
    "the candidate is in the outer clause",
)
_NOUN_MATCHES = (
    "",
    "same noun",
    "head of the candidate's compound",
    "compound with the candidate as head",
    "compounds with the same head",
    "same base form",
)
_SPEAKER_RELATIONS = (
    "",
    "the candidate is the speaker",
    "speaker of the candidate's first person",
    "speaker of the candidate's quotation",
    "same speaker and grammatical person",
    "same speaker",
    "different speakers",
)
_QUOTATION_STATES = (
    "",
    "only this mention is quoted",
    "only the candidate is quoted",
    "same quotation",
    "previous quotation",
    "2 quotations back",
    "3 quotations back",
    "4 or more quotations back",
)


def _describe_distances(unit: str, zero: str) -> list[str]:
    starts = pair.BUCKET_STARTS
    ranges = [
        str(start) if stop == start + 1 else f"{start} to {stop - 1}"
        for start, stop in pairwise(starts[1:])
    ]
    return [zero, f"1 {unit}", *(f"{text} {unit}s" for text in (*ranges, f"{starts[-1]} or more"))]


#: Each feature's label, and the words for each of its codes.
FEATURE_DESCRIPTIONS: dict[LinguisticFeature, tuple[str, Sequence[str]]] = {
    pair.encode_mention_distance: ("mention distance", _describe_distances("mention", "")),
    pair.encode_sentence_distance: (
        "sentence distance",
        _describe_distances("sentence", "same sentence"),
    ),
    pair.encode_word_gap: ("token distance", _describe_distances("token", "inside the candidate")),
    pair.encode_head_match: ("head match", _HEAD_MATCHES * 2),
    pair.encode_name_match: ("name match", ("", *_NAME_MATCHES * 4, "initials")),
    pair.encode_word_overlap: ("shared content words", ("", "one", "two", "three or more") * 4),
    pair.encode_quotation_state: ("quotation", _QUOTATION_STATES),
    pair.encode_later_repeats: (
        "candidate's head repeated",
        ("", "once", "twice", "three times or more"),
    ),
    linguistic.encode_gender_agreement: ("gender", _describe_pairs(_GENDERS, _GENDERS)),
    linguistic.encode_number_agreement: ("number", _describe_pairs(_NUMBERS * 2, _NUMBERS)),
    linguistic.encode_animacy_agreement: (
        "animacy",
        _describe_pairs(("", *ANIMACIES), ("", *ANIMACIES)),
    ),
    linguistic.encode_type_agreement: ("entity type", ("", *("different", "", "same") * 4)),
    linguistic.encode_natural_gender: ("natural gender", _describe_pairs(_SEXES * 2, _SEXES)),
    linguistic.encode_binding: ("syntax", ("", *_TREE_RELATIONS * 3)),
    linguistic.encode_accessibility: ("form", _describe_pairs(_FORMS, _FORMS)),
    linguistic.encode_parallel_function: (
        "function",
        _describe_pairs(("other", *FUNCTIONS), ("other", *FUNCTIONS)),
    ),
    linguistic.encode_acronym: ("acronym", ("", "", "of the candidate", "expands the candidate")),
    linguistic.encode_compound_head: ("noun match", ("", *_NOUN_MATCHES * 4)),
    linguistic.encode_speaker: ("speaker", ("", *_SPEAKER_RELATIONS * 4)),
}


def explain_link(
    decision: LinkDecision,
    scores: AntecedentScores,
    decoder: EntityDecoder,
    table: MarkableTable,
    ablated_groups: Collection[str],
) -> Iterator[CandidateExplanation]:
    """Yield the decoded candidates with their features, and the nearby ones that were pruned."""
    anaphor = decision.anaphor
    nearby = range(max(anaphor - _NEARBY_MENTION_COUNT, 0), anaphor)
    candidates = sorted({decision.antecedent, *scores, *nearby})
    block = build_candidate_block(
        table, np.array([anaphor]), np.array([*candidates, anaphor]), ablated_groups
    )
    for candidate, codes in zip(candidates, block.features[0].tolist(), strict=False):
        mention, probability = table.rows[candidate].mention, scores.get(candidate)
        if candidate == decision.antecedent:
            verdict = f"chosen: {decision.constraint}" if decision.constraint else "chosen"
        elif probability is None:
            yield CandidateExplanation(mention, f"dropped: less likely than {MIN_PROBABILITY}")
            continue
        elif decoder.tracker.get_entity(candidate) is decoder.tracker.get_entity(anaphor):
            verdict = "same entity"
        elif violation := decoder.violations[anaphor].get(candidate):
            verdict = f"outscored: {violation}"
        else:
            verdict = "outscored"
        features = {}
        for feature, code in zip(ANTECEDENT_FEATURES, codes, strict=True):
            label, descriptions = FEATURE_DESCRIPTIONS[feature]
            if descriptions[code]:
                features[label] = descriptions[code]
        yield CandidateExplanation(mention, verdict, probability, features)
