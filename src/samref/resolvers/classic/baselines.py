"""The baselines of Nilsson 7.3.2."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from samref.document import Link
from samref.linguistics.noun_phrases import ANAPHORIC_TYPES
from samref.resolvers.agreement import (
    genders_agree,
    get_preceding_markables,
    is_nested,
    numbers_agree,
)
from samref.resolvers.classic.base import ClassicMethod, SettingsT
from samref.resolvers.classic.settings import ClassicSettings
from samref.resolvers.markables import Markable

_MAX_CANDIDATES = 100


class _Baseline(ClassicMethod[SettingsT]):
    def _link_to_most_recent(self, markables: list[Markable], anaphor: Markable) -> Iterator[Link]:
        for candidate in get_preceding_markables(markables, anaphor, _MAX_CANDIDATES):
            mismatch = _find_mismatch(anaphor, candidate)
            self.record_explanation(
                anaphor, candidate, f"dropped: {mismatch}" if mismatch else "chosen"
            )
            if not mismatch:
                yield Link(anaphor.mention, candidate.mention, 1.0)
                return


def _find_mismatch(anaphor: Markable, candidate: Markable) -> str | None:
    if is_nested(anaphor, candidate):
        return "nested"
    if genders_agree(anaphor.agreement.gender, candidate.agreement.gender) is False:
        return "gender"
    return (
        "number"
        if numbers_agree(anaphor.agreement.number, candidate.agreement.number) is False
        else None
    )


class RecencyMethod(_Baseline[ClassicSettings]):
    """Links a pronoun to the closest phrase that agrees in gender and number."""

    name, default_settings = "recency", ClassicSettings()

    def predict_links(self, markables: list[Markable]) -> Iterator[Link]:
        for anaphor in markables:
            if anaphor.pronoun:
                yield from self._link_to_most_recent(markables, anaphor)


@dataclass(frozen=True)
class StringMatchSettings(ClassicSettings):
    pronouns: Literal["string-match", "recency"] = "string-match"


class StringMatchMethod(_Baseline[StringMatchSettings]):
    """Links a name, definite description or pronoun to the last phrase with the same text."""

    name, default_settings = "string-match", StringMatchSettings()

    def predict_links(self, markables: list[Markable]) -> Iterator[Link]:
        last_by_form: dict[str, Markable] = {}
        for anaphor in markables:
            match, last_by_form[anaphor.forms.maximal] = (
                last_by_form.get(anaphor.forms.maximal),
                anaphor,
            )
            if anaphor.pronoun and self.settings.pronouns == "recency":
                yield from self._link_to_most_recent(markables, anaphor)
            elif match and anaphor.phrase.type in ANAPHORIC_TYPES:
                self.record_explanation(
                    anaphor, match, "chosen", features={"string": match.forms.maximal}
                )
                yield Link(anaphor.mention, match.mention, 1.0)
