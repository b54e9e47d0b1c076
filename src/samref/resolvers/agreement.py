"""Agreement and binding: the filters of Nøklestad 8.5.1, and what features and rules share."""

from collections.abc import Iterator, Sequence

from samref.languages.pronouns import ANIMATE, BOUND, INANIMATE, MIXED, POSSESSIVE
from samref.resolvers.markables import Markable


def is_third_person(markable: Markable) -> bool:
    """Personal, possessive or reflexive: what Nøklestad's methods resolve."""
    pronoun = markable.pronoun
    return pronoun is not None and pronoun.group in (ANIMATE, INANIMATE, MIXED, BOUND)


def is_reflexive(markable: Markable) -> bool:
    return markable.pronoun is not None and markable.pronoun.group == BOUND


def is_possessive(markable: Markable) -> bool:
    return markable.pronoun is not None and markable.pronoun.form == POSSESSIVE


def is_det_pronoun(markable: Markable) -> bool:
    return is_third_person(markable) and markable.agreement.gender == "Neut"


def get_preceding_markables(
    markables: Sequence[Markable], anaphor: Markable, max_count: int
) -> Iterator[Markable]:
    """Up to `max_count` markables before the anaphor, the closest first."""
    return reversed(markables[max(anaphor.index - max_count, 0) : anaphor.index])


def is_nested(anaphor: Markable, candidate: Markable) -> bool:
    """The candidate lies inside the anaphor, or is its parent phrase."""
    is_parent = candidate.phrase is anaphor.phrase.parent
    return is_parent or anaphor.mention.words.start <= candidate.mention.words.start


def genders_agree(first: str, second: str) -> bool | None:
    """None if either is unspecified. The common gender covers the masculine and the feminine."""
    if not first or not second:
        return None
    return first == second or ("Com" in (first, second) and "Neut" not in (first, second))


def numbers_agree(first: str, second: str) -> bool | None:
    return first == second if first and second else None


def passes_gender_filter(anaphor: Markable, candidate: Markable) -> bool:
    gender, candidate_gender = anaphor.agreement.gender, candidate.chain_agreement.gender
    if not gender or not candidate_gender:
        return True
    if candidate.pronoun or candidate.natural_gender:
        return gender == candidate_gender
    # A woman may be named by a masculine noun, but a thing in Nynorsk keeps its noun's gender.
    may_be_woman = not anaphor.language.has_gendered_inanimates or candidate.animacy != INANIMATE
    return bool(genders_agree(gender, candidate_gender)) or (
        (gender, candidate_gender) == ("Fem", "Masc") and may_be_woman
    )


def passes_number_filter(anaphor: Markable, candidate: Markable) -> bool:
    """A plural anaphor may have several singular antecedents, so only the reverse is ruled out."""
    is_plural = candidate.chain_agreement.number == "Plur" and not is_possessive(candidate)
    return anaphor.agreement.number != "Sing" or not is_plural


def find_filter_violation(anaphor: Markable, candidate: Markable) -> str | None:
    """Return the name of the filter that rejects the candidate, or None."""
    if is_nested(anaphor, candidate):
        return "nested"
    if not passes_gender_filter(anaphor, candidate):
        return "gender filter"
    return None if passes_number_filter(anaphor, candidate) else "number filter"


def animacies_agree(anaphor: Markable, candidate: Markable) -> bool | None:
    """None if either is unknown, as Nynorsk "han" and "ho" are."""
    may_be_inanimate = anaphor.language.has_gendered_inanimates and is_third_person(anaphor)
    if "unknown" in (anaphor.animacy, candidate.animacy):
        return None
    if may_be_inanimate and (anaphor.animacy, candidate.animacy) == (ANIMATE, INANIMATE):
        return None
    return anaphor.animacy == candidate.animacy


def find_binder(anaphor: Markable) -> Markable | None:
    """A reflexive's binder: the closest subject to the left in its sentence."""
    subject = anaphor.last_subject
    if subject and subject.position.sentence == anaphor.position.sentence:
        return None if is_nested(anaphor, subject) else subject
    return None


def get_cf_rank(markable: Markable) -> tuple[int, int]:
    """Sort key (8.9.1): subjects, reflexives and possessives from the right, objects, the rest."""
    if markable.function == "subject" or is_reflexive(markable) or is_possessive(markable):
        return 0, -markable.index
    return 1 if markable.function == "object" else 2, markable.index
