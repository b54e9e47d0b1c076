"""The centering algorithm of Nøklestad 8.9.1, with the sentence as its utterance."""

from collections.abc import Iterator
from itertools import groupby

from samref.document import Link
from samref.languages.pronouns import ANIMATE
from samref.resolvers.agreement import (
    animacies_agree,
    find_binder,
    find_filter_violation,
    get_cf_rank,
    is_det_pronoun,
    is_reflexive,
    is_third_person,
)
from samref.resolvers.classic.base import ClassicMethod
from samref.resolvers.classic.settings import ClassicSettings
from samref.resolvers.markables import Markable

# Text without punctuation has unbounded sentences, so an utterance ends after this many markables.
_MAX_UTTERANCE_MARKABLES = 60


class CenteringMethod(ClassicMethod[ClassicSettings]):
    name, default_settings = "centering", ClassicSettings()

    def predict_links(self, markables: list[Markable]) -> Iterator[Link]:
        previous: list[Markable] = []
        for utterance in _split_into_utterances(markables):
            ranked, assigned = sorted(utterance, key=get_cf_rank), set[Markable]()
            for anaphor in utterance:
                anaphor.chain_agreement = anaphor.agreement
                if is_reflexive(anaphor) and (subject := find_binder(anaphor)):
                    self.record_explanation(anaphor, subject, "chosen: its binder")
                    yield _make_link(anaphor, subject)
            for anaphor in ranked:
                if (
                    is_third_person(anaphor)
                    and not is_reflexive(anaphor)
                    and not is_det_pronoun(anaphor)
                ):
                    centres = [
                        markable for markable in ranked if markable.index < anaphor.index
                    ] + previous
                    if antecedent := self._select_centre(anaphor, centres, assigned):
                        assigned.add(antecedent)
                        yield _make_link(anaphor, antecedent)
            previous = ranked

    def _select_centre(
        self, anaphor: Markable, centres: list[Markable], assigned: set[Markable]
    ) -> Markable | None:
        """Return the highest-ranked agreeing centre, or else one that differs only in animacy."""
        fallback = None
        for rank, centre in enumerate(centres, 1):
            violation = (
                "taken by another pronoun"
                if centre in assigned
                else find_filter_violation(anaphor, centre)
            )
            if not violation and not _matches_animacy(anaphor, centre):
                violation, fallback = "animacy", fallback or centre
            verdict = f"dropped: {violation}" if violation else "chosen"
            self.record_explanation(
                anaphor, centre, verdict, features={"rank": rank, "function": centre.function}
            )
            if not violation:
                return centre
        if fallback:
            self.record_explanation(anaphor, fallback, "chosen: nothing agrees in animacy")
        return fallback


def _matches_animacy(anaphor: Markable, centre: Markable) -> bool:
    if anaphor.animacy == ANIMATE:
        return centre.chain_agreement.is_animate or centre.chain_agreement.is_person
    return animacies_agree(anaphor, centre) is not False


def _make_link(anaphor: Markable, antecedent: Markable) -> Link:
    if is_reflexive(anaphor):
        anaphor.chain_agreement = anaphor.agreement.inherit_from(antecedent.chain_agreement)
    return Link(anaphor.mention, antecedent.mention, 1.0)


def _split_into_utterances(markables: list[Markable]) -> Iterator[list[Markable]]:
    for _, group in groupby(markables, lambda markable: markable.position.sentence):
        sentence = list(group)
        for start in range(0, len(sentence), _MAX_UTTERANCE_MARKABLES):
            yield sentence[start : start + _MAX_UTTERANCE_MARKABLES]
