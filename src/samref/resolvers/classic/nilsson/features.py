"""The 111 features of Nilsson 5.5, by her numbers.

A descriptive feature has two numbers: for the anaphor, and for the antecedent.
"""

from collections.abc import Callable

from rapidfuzz.distance import Levenshtein

from samref.languages.pronouns import BOUND, DEICTIC, DEMONSTRATIVE, POSSESSIVE
from samref.linguistics.noun_phrases import DEFINITE_PRONOUN, PROPER_NAME
from samref.resolvers.agreement import animacies_agree, genders_agree, numbers_agree
from samref.resolvers.classic.base import (
    NO,
    YES,
    MarkablePairFeature,
    encode_boolean,
    encode_optional_boolean,
    encode_syntactic_parallelism,
)
from samref.resolvers.markables import Markable

DescriptiveFeature = Callable[[Markable], object]

_NOT_APPLICABLE = "n/a"
# Counts above this are one value: under the overlap metric, rare values would match nothing.
_MAX_COUNT = 20
_COUNTS = [str(count) for count in range(_MAX_COUNT + 2)]


def _encode_count(number: int) -> str:
    return _COUNTS[min(number, _MAX_COUNT + 1)]


def _make_morphology_feature(name: str) -> DescriptiveFeature:
    return lambda m: m.phrase.head.morph.get(name, "")


_get_definiteness = _make_morphology_feature("Definite")


def _get_pronoun_type(markable: Markable) -> str:
    pronoun = markable.pronoun
    if pronoun is None:
        return "distributive" if _make_morphology_feature("PronType")(markable) == "Tot" else ""
    if pronoun.group == DEMONSTRATIVE or (pronoun.group == BOUND and pronoun.number):
        return "reciprocal" if pronoun.group == BOUND else DEMONSTRATIVE
    is_genitive = pronoun.form == POSSESSIVE and pronoun.group not in (DEICTIC, BOUND)
    return "genitive" if is_genitive else pronoun.form


DESCRIPTIVE_FEATURES: dict[int, tuple[str, DescriptiveFeature]] = {
    1: ("paragraph", lambda m: _encode_count(m.position.paragraph)),
    3: ("index in paragraph", lambda m: _encode_count(m.position.index_in_paragraph)),
    5: ("first in sentence", lambda m: m.position.is_sentence_initial),
    7: ("in title", lambda m: m.position.is_in_headline),
    9: ("by a quotation", lambda m: m.position.sentence_has_quotation),
    17: ("part of speech", lambda m: m.phrase.head.pos),
    19: ("grammatical gender", _make_morphology_feature("Gender")),
    21: ("number", lambda m: m.agreement.number),
    23: ("definiteness", _get_definiteness),
    25: ("case", _make_morphology_feature("Case")),
    27: ("pronoun type", _get_pronoun_type),
    29: ("phrase type", lambda m: m.phrase.type),
    35: ("relation", lambda m: m.relation),
    37: ("complexity", lambda m: m.phrase.complexity),
    39: ("has a preposition", lambda m: m.phrase.has_preposition),
    41: ("has a genitive", lambda m: m.phrase.has_genitive),
    45: ("pronoun", lambda m: m.pronoun and m.forms.minimal),
    47: ("apposition", lambda m: m.forms.apposition),
    49: ("governor", lambda m: m.governor and m.governor.text.lower()),
    51: ("governor's part of speech", lambda m: m.governor and m.governor.pos),
    74: ("natural gender", lambda m: m.natural_gender),
    76: ("animacy", lambda m: m.animacy),
    78: ("name type", lambda m: m.phrase.name and m.phrase.name.type),
    80: ("month", lambda m: m.forms.base in m.language.months),
    82: ("weekday", lambda m: m.forms.base in m.language.weekdays),
    84: ("period", lambda m: m.forms.base in m.language.time_nouns),
}


def compute_descriptive_feature(feature: DescriptiveFeature, markable: Markable) -> str:
    value = feature(markable)
    return encode_boolean(value) if isinstance(value, bool) else str(value or _NOT_APPLICABLE)


def _check_gender_agreement(anaphor: Markable, candidate: Markable) -> bool | None:
    if anaphor.natural_gender and candidate.natural_gender:
        return anaphor.natural_gender == candidate.natural_gender
    return genders_agree(anaphor.agreement.gender, candidate.agreement.gender)


def _compare_if_known(first: object, second: object) -> str:
    return _NOT_APPLICABLE if not first or not second else YES if first == second else NO


def _encode_edit_distance(first: str, second: str) -> str:
    return _COUNTS[Levenshtein.distance(first, second, score_cutoff=_MAX_COUNT)]


def _encode_containment(outer: Markable, inner: Markable) -> str:
    """Encode whether a phrase equal to `inner` is nested in `outer`."""
    for child in outer.phrase.children:
        lemma = child.pronoun.lemma if child.pronoun else (child.head.lemma or "").lower()
        if lemma == inner.forms.base or child.mention.prose.lower() == inner.forms.maximal:
            return YES
    return NO


def _encode_acronym_match(anaphor: Markable, candidate: Markable) -> str:
    return encode_boolean(
        anaphor.forms.acronym_expansion == candidate.forms.base
        or candidate.forms.acronym_expansion == anaphor.forms.base
    )


def _compare_name_types(anaphor: Markable, candidate: Markable) -> str:
    """A noun counts as the type of name that it describes, when the other is a name."""
    has_name = anaphor.phrase.name or candidate.phrase.name
    return (
        _compare_if_known(anaphor.semantic_type, candidate.semantic_type)
        if has_name
        else _NOT_APPLICABLE
    )


def _get_category(markable: Markable) -> str:
    return (
        markable.phrase.type
        if markable.phrase.type in (PROPER_NAME, DEFINITE_PRONOUN)
        else "lexical"
    )


COMPARATIVE_FEATURES: dict[int, tuple[str, MarkablePairFeature]] = {
    11: ("same sentence", lambda a, c: encode_boolean(a.position.sentence == c.position.sentence)),
    12: (
        "adjacent sentences",
        lambda a, c: encode_boolean(a.position.sentence == c.position.sentence + 1),
    ),
    13: (
        "same paragraph",
        lambda a, c: encode_boolean(a.position.paragraph == c.position.paragraph),
    ),
    14: (
        "same quotation",
        lambda a, c: encode_boolean(0 < a.position.quotation == c.position.quotation),
    ),
    15: ("distance in phrases", lambda a, c: _encode_count(a.index - c.index)),
    16: (
        "distance in sentences",
        lambda a, c: _encode_count(a.position.sentence - c.position.sentence),
    ),
    31: ("gender agreement", lambda a, c: encode_optional_boolean(_check_gender_agreement(a, c))),
    32: (
        "number agreement",
        lambda a, c: encode_optional_boolean(numbers_agree(a.agreement.number, c.agreement.number)),
    ),
    33: (
        "definiteness agreement",
        lambda a, c: _compare_if_known(_get_definiteness(a), _get_definiteness(c)),
    ),
    34: (
        "full agreement",
        lambda a, c: encode_boolean(a.agreement.number and a.agreement[1:3] == c.agreement[1:3]),
    ),
    43: ("syntactic parallelism", encode_syntactic_parallelism),
    44: ("same governor", lambda a, c: encode_boolean(a.governor and a.governor is c.governor)),
    53: ("repetition", lambda a, c: encode_boolean(a.forms.maximal == c.forms.maximal)),
    54: ("same minimal string", lambda a, c: encode_boolean(a.forms.minimal == c.forms.minimal)),
    55: ("same base form", lambda a, c: encode_boolean(a.forms.base == c.forms.base)),
    56: ("minimal in antecedent", lambda a, c: encode_boolean(a.forms.minimal in c.forms.maximal)),
    57: ("minimal in anaphor", lambda a, c: encode_boolean(c.forms.minimal in a.forms.maximal)),
    58: ("maximal in antecedent", lambda a, c: encode_boolean(a.forms.maximal in c.forms.maximal)),
    59: ("maximal in anaphor", lambda a, c: encode_boolean(c.forms.maximal in a.forms.maximal)),
    60: ("base form in antecedent", lambda a, c: encode_boolean(a.forms.base in c.forms.maximal)),
    61: ("base form in anaphor", lambda a, c: encode_boolean(c.forms.base in a.forms.maximal)),
    62: ("maximal edits", lambda a, c: _encode_edit_distance(a.forms.maximal, c.forms.maximal)),
    63: ("minimal edits", lambda a, c: _encode_edit_distance(a.forms.minimal, c.forms.minimal)),
    64: ("base form edits", lambda a, c: _encode_edit_distance(a.forms.base, c.forms.base)),
    65: ("nested in antecedent", lambda a, c: _encode_containment(c, a)),
    66: ("nested in anaphor", _encode_containment),
    67: (
        "anaphor's apposition is maximal",
        lambda a, c: _compare_if_known(a.forms.apposition, c.forms.maximal),
    ),
    68: (
        "antecedent's apposition is maximal",
        lambda a, c: _compare_if_known(c.forms.apposition, a.forms.maximal),
    ),
    69: (
        "anaphor's apposition is minimal",
        lambda a, c: _compare_if_known(a.forms.apposition, c.forms.minimal),
    ),
    70: (
        "antecedent's apposition is minimal",
        lambda a, c: _compare_if_known(c.forms.apposition, a.forms.minimal),
    ),
    71: (
        "anaphor's apposition is base form",
        lambda a, c: _compare_if_known(a.forms.apposition, c.forms.base),
    ),
    72: (
        "antecedent's apposition is base form",
        lambda a, c: _compare_if_known(c.forms.apposition, a.forms.base),
    ),
    73: ("acronym", _encode_acronym_match),
    86: ("animacy agreement", lambda a, c: encode_optional_boolean(animacies_agree(a, c))),
    87: ("same name type", _compare_name_types),
    88: ("same category", lambda a, c: encode_boolean(_get_category(a) == _get_category(c))),
}
