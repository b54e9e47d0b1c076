"""The factor method ARN (Holen 2006), with the changes of Nøklestad 8.10.2."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

import numpy as np

from samref.document import Document, Link
from samref.knowledge.mining import InsufficientDataError
from samref.linguistics.noun_phrases import INDEFINITE_DESCRIPTION, INDEFINITE_PRONOUN
from samref.resolvers.agreement import (
    find_binder,
    genders_agree,
    get_preceding_markables,
    is_det_pronoun,
    is_nested,
    is_reflexive,
    is_third_person,
    numbers_agree,
)
from samref.resolvers.classic.base import (
    ClassicMethod,
    MarkableCorpus,
    are_coreferent,
    encode_optional_boolean,
)
from samref.resolvers.classic.settings import ClassicSettings
from samref.resolvers.markables import Markable

FACTORS: dict[str, Callable[[Markable, Markable], int]] = {
    "reference proximity": lambda a, c: max(
        100 - 50 * (a.position.sentence - c.position.sentence), 0
    ),
    "boost pronoun": lambda a, c: 75 * (c.pronoun is not None),
    "direct object": lambda a, c: 50 * (c.relation == "obj"),
    "adverbial phrase": lambda a, c: -50 * c.relation.startswith("obl"),
    "syntactic parallelism": lambda a, c: 50 * (a.relation == c.relation),
    "section heading": lambda a, c: 50 * c.position.is_in_headline,
    "indefiniteness": lambda a, c: (
        -25 * (c.phrase.type in (INDEFINITE_DESCRIPTION, INDEFINITE_PRONOUN))
    ),
}
AGREEMENT_FACTOR = "number, gender and animacy"

_MAX_CANDIDATES = 100
_MAX_HEADING_TOKENS = 12


@dataclass(frozen=True)
class SalienceSettings(ClassicSettings):
    #: How many sentences before the pronoun's are searched.
    sentences: int = 2


def get_agreement_key(anaphor: Markable, candidate: Markable) -> str:
    """Return the key into the table of agreement weights."""
    assert anaphor.pronoun
    number = encode_optional_boolean(
        numbers_agree(anaphor.agreement.number, candidate.agreement.number)
    )
    gender = encode_optional_boolean(
        genders_agree(anaphor.agreement.gender, candidate.agreement.gender)
    )
    return f"{anaphor.pronoun.group} pronoun, number {number}, gender {gender}, {candidate.animacy}"


class SalienceMethod(ClassicMethod[SalienceSettings]):
    name, default_settings, is_trainable = "salience", SalienceSettings(), True

    def build_markables(self, document: Document) -> list[Markable]:
        """Mark the markables in section headings like those in the headline."""
        markables, headings = super().build_markables(document), _find_headings(document)
        for markable in markables:
            if markable.position.sentence in headings:
                markable.position = markable.position._replace(is_in_headline=True)
        return markables

    def predict_links(self, markables: list[Markable]) -> Iterator[Link]:
        for anaphor, heading in _generate_anaphors(markables):
            if is_reflexive(anaphor):
                if subject := find_binder(anaphor):
                    self.record_explanation(anaphor, subject, "chosen: its binder")
                    yield Link(anaphor.mention, subject.mention, 1.0)
                continue
            scored = {
                candidate: self._compute_factor_scores(anaphor, candidate)
                for candidate in self._generate_candidates(markables, anaphor, heading)
            }
            best = max(scored, key=lambda candidate: sum(scored[candidate].values()), default=None)
            for candidate, factor_scores in scored.items() if self.explain else ():
                verdict = "chosen" if candidate is best else "outscored"
                self.record_explanation(
                    anaphor,
                    candidate,
                    verdict,
                    score=sum(factor_scores.values()),
                    features=factor_scores,
                )
            if best:
                yield Link(anaphor.mention, best.mention, 1.0)

    def _generate_candidates(
        self, markables: list[Markable], anaphor: Markable, heading: list[Markable]
    ) -> Iterator[Markable]:
        """Yield the candidates in the sentence window and in the section heading, closest first."""
        first_sentence = anaphor.position.sentence - self.settings.sentences
        preceding = get_preceding_markables(markables, anaphor, _MAX_CANDIDATES)
        window = takewhile(lambda markable: markable.position.sentence >= first_sentence, preceding)
        for candidate in dict.fromkeys([*window, *reversed(heading)]):
            if is_nested(anaphor, candidate):
                self.record_explanation(anaphor, candidate, "dropped: nested")
            elif _is_incompatible_pronoun(anaphor, candidate):
                self.record_explanation(anaphor, candidate, "dropped: another pronoun")
            else:
                yield candidate

    def _compute_factor_scores(self, anaphor: Markable, candidate: Markable) -> dict[str, int]:
        factor_scores = {name: factor(anaphor, candidate) for name, factor in FACTORS.items()}
        return {
            AGREEMENT_FACTOR: self.factor_weights.get(get_agreement_key(anaphor, candidate), 0),
            **factor_scores,
        }

    def train(self, corpus: MarkableCorpus) -> str:
        """Fit the agreement weights by maximum likelihood, given the fixed factors."""
        from scipy.optimize import minimize

        cells: dict[str, int] = {}
        rows, anaphor_count = [], 0
        for markables in corpus:
            for anaphor, heading in _generate_anaphors(markables):
                if is_reflexive(anaphor):
                    continue
                candidates = list(self._generate_candidates(markables, anaphor, heading))
                if antecedent := next(
                    (candidate for candidate in candidates if are_coreferent(anaphor, candidate)),
                    None,
                ):
                    for candidate in candidates:
                        cell = cells.setdefault(get_agreement_key(anaphor, candidate), len(cells))
                        fixed = sum(factor(anaphor, candidate) for factor in FACTORS.values())
                        rows.append((anaphor_count, cell, fixed, candidate is antecedent))
                    anaphor_count += 1
        if not rows:
            raise InsufficientDataError("no pronoun has an antecedent; give CorefUD files")
        anaphor_indices, cell_indices, fixed_scores, is_gold = np.array(rows).T

        def compute_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            scale, table = weights[0], weights[1:]
            scores = table[cell_indices] + scale * fixed_scores / 100
            probabilities = (
                np.exp(scores) / np.bincount(anaphor_indices, np.exp(scores))[anaphor_indices]
            )
            errors = probabilities - is_gold
            gradient = [errors @ fixed_scores / 100, *np.bincount(cell_indices, errors) + table]
            return table @ table / 2 - np.log(probabilities) @ is_gold, np.array(gradient)

        bounds = [(0.1, 10), *[(-20, 20)] * len(cells)]
        scale, *table = minimize(compute_loss, np.ones(len(bounds)), jac=True, bounds=bounds).x
        self.factor_weights = {
            cell: round(100 * table[cells[cell]] / scale) for cell in sorted(cells)
        }
        return f"{len(cells)} agreement points from {anaphor_count:,} pronouns"


def _generate_anaphors(markables: list[Markable]) -> Iterator[tuple[Markable, list[Markable]]]:
    """Yield each pronoun that ARN resolves, with the markables of its section's heading."""
    heading: list[Markable] = []
    for markable in markables:
        if is_third_person(markable) and not is_det_pronoun(markable):
            yield markable, heading
        if markable.position.is_in_headline:
            is_same = heading and heading[-1].position.sentence == markable.position.sentence
            heading = [*heading, markable] if is_same else [markable]


def _find_headings(document: Document) -> set[int]:
    """Return the indices of short sentences that form a paragraph and end in no punctuation."""
    return {
        index
        for index, (sentence, following) in enumerate(pairwise(document.sentences))
        if sentence.opens_paragraph
        and following.opens_paragraph
        and len(sentence.words) <= _MAX_HEADING_TOKENS
        and document.tokens[sentence.words[-1]].pos != "PUNCT"
    }


def _is_incompatible_pronoun(anaphor: Markable, candidate: Markable) -> bool:
    """A singular pronoun may link only to the same pronoun, or to a reflexive (8.10.2)."""
    if not candidate.pronoun or is_reflexive(candidate) or anaphor.agreement.number != "Sing":
        return False
    return candidate.forms.base != anaphor.forms.base
