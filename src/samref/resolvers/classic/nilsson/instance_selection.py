"""Which candidates an anaphor is paired with (Nilsson 5.4): by accessibility, or by a window."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator

from samref.languages.pronouns import (
    ANIMATE,
    BOUND,
    DEICTIC,
    DEMONSTRATIVE,
    MIXED,
    POSSESSIVE,
    SUBJECT,
)
from samref.linguistics.noun_phrases import DEFINITE_DESCRIPTION, NESTED, PROPER_NAME, SINGLE_WORD
from samref.resolvers.agreement import (
    get_preceding_markables,
    is_det_pronoun,
    is_nested,
    is_reflexive,
)
from samref.resolvers.markables import Markable

ACCESSIBILITY = "accessibility"
#: These keep the cost linear in a text without paragraphs, or with one name on every line.
MAX_CANDIDATES = 200
MAX_REPETITIONS = 5


def _is_valid_lexical_candidate(
    anaphor: Markable, candidate: Markable, paragraph_distance: int
) -> bool:
    """Apply 5.4.1 and 5.4.2: the greater the distance, the lower the accessibility must be."""
    phrase = candidate.phrase
    if phrase.type == PROPER_NAME:
        return True
    if paragraph_distance:
        return phrase.complexity == NESTED or (
            paragraph_distance == 1 and phrase.complexity != SINGLE_WORD
        )
    if anaphor.phrase.type == PROPER_NAME:
        return phrase.type == DEFINITE_DESCRIPTION
    return anaphor.phrase.complexity != NESTED or phrase.complexity != SINGLE_WORD


def _get_search_scope(anaphor: Markable) -> tuple[str, int]:
    """Return the unit and the maximum distance of the search (5.4.3 for pronouns)."""
    pronoun, is_subject = anaphor.pronoun, anaphor.function == "subject"
    if pronoun is None:
        return "paragraph", 2
    if pronoun.group in (DEICTIC, ANIMATE):
        return "paragraph", int(pronoun.group == DEICTIC or pronoun.form == SUBJECT)
    if pronoun.group == DEMONSTRATIVE:
        return "paragraph" if is_subject else "sentence", 1
    if pronoun.group == MIXED:
        return "sentence", 2 if pronoun.form == SUBJECT else 1
    if pronoun.group == BOUND or pronoun.form == POSSESSIVE:
        return "sentence", 0
    return "sentence", is_subject + (not is_det_pronoun(anaphor))


def _get_repetition_keys(markable: Markable) -> set[str]:
    forms = markable.forms
    keys = {forms.base, forms.acronym_expansion or forms.base, *forms.name_tokens}
    return set() if markable.pronoun else keys


def select_instances(
    markables: list[Markable],
    get_selection: Callable[[Markable], str | None],
    record_drop: Callable[[Markable, Markable, str], None],
) -> Iterator[tuple[Markable, list[Markable]]]:
    """Yield each anaphor with its candidates, closest first.

    `get_selection` returns "accessibility", a number of sentences, or None for a non-anaphor.
    """
    markables_by_key: dict[str, deque[Markable]] = defaultdict(
        lambda: deque(maxlen=MAX_REPETITIONS)
    )
    for anaphor in markables:
        keys = _get_repetition_keys(anaphor)
        if selection := get_selection(anaphor):
            repetitions = {
                markable
                for key in keys
                for markable in markables_by_key[key]
                if selection == ACCESSIBILITY
            }
            repetitions = set(
                sorted(repetitions, key=lambda markable: -markable.index)[:MAX_REPETITIONS]
            )
            yield (
                anaphor,
                _select_candidates(markables, anaphor, selection, repetitions, record_drop),
            )
        for key in keys:
            markables_by_key[key].append(anaphor)


def _select_candidates(
    markables: list[Markable],
    anaphor: Markable,
    selection: str,
    repetitions: set[Markable],
    record_drop: Callable[[Markable, Markable, str], None],
) -> list[Markable]:
    uses_accessibility = selection == ACCESSIBILITY
    unit, max_distance = (
        _get_search_scope(anaphor) if uses_accessibility else ("sentence", int(selection))
    )
    anaphor_position, candidates = getattr(anaphor.position, unit), []
    for candidate in get_preceding_markables(markables, anaphor, MAX_CANDIDATES):
        distance = anaphor_position - getattr(candidate.position, unit)
        if distance > max_distance:
            break
        if is_nested(anaphor, candidate):
            record_drop(anaphor, candidate, "dropped: nested")
        elif uses_accessibility and is_reflexive(candidate):
            record_drop(anaphor, candidate, "dropped: a bound pronoun")
        elif (
            not uses_accessibility
            or anaphor.pronoun
            or candidate in repetitions
            or _is_valid_lexical_candidate(anaphor, candidate, distance)
        ):
            candidates.append(candidate)
        else:
            record_drop(anaphor, candidate, "dropped: too accessible")
    distant = (
        markable
        for markable in repetitions.difference(candidates)
        if not is_nested(anaphor, markable)
    )
    return candidates + sorted(distant, key=lambda markable: -markable.index)
