"""Nøklestad's pronoun resolver (ch. 8): filters, then a classifier for each pronoun type."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

from samref.document import Document, Link
from samref.errors import SamrefError
from samref.knowledge.mining import InsufficientDataError
from samref.languages.pronouns import ANIMATE, BOUND, MIXED
from samref.learning.training import TuningOptions
from samref.resolvers.agreement import (
    find_filter_violation,
    get_cf_rank,
    get_preceding_markables,
    is_det_pronoun,
    is_third_person,
)
from samref.resolvers.classic.base import (
    YES,
    ClassicMethod,
    MarkableCorpus,
    MarkablePairFeature,
    TrainingExample,
    are_coreferent,
    encode_boolean,
)
from samref.resolvers.classic.noklestad.features import (
    NOKLESTAD_FEATURES,
    encode_gender_agreement,
    extract_det_features,
)
from samref.resolvers.classic.settings import LearnerSettings
from samref.resolvers.markables import Markable

_REFERENTIAL_CLASSIFIER = "det-refers"


@dataclass(frozen=True)
class NoklestadSettings(LearnerSettings):
    TRAINING_FIELDS = (*LearnerSettings.TRAINING_FIELDS, "det_k", "classifiers", "features")
    PRESETS: ClassVar = {
        "thesis": {
            "animacy": "low-risk",
            "names": "memory",
            "attachment": "label-free",
            "det": False,
        }
    }

    #: The k of the referential "det" classifier. A lower value links too many expletives.
    det_k: int = 9
    classifiers: Literal["by-pronoun", "one"] = "by-pronoun"
    #: "all", or feature numbers, as in "1+2+9".
    features: str = "all"
    percolation: bool = True
    filters: bool = True
    search: int = 20
    selection: Literal["closest-first", "best-first", "cf-ranked"] = "closest-first"
    backup: bool = True
    det: bool = True
    #: The support modules behind features 10, 12 and 13.
    animacy: Literal["whole", "all-patterns", "low-risk"] = "whole"
    names: Literal["network", "memory", "maxent"] = "network"
    attachment: Literal["parser", "label-free", "treebank"] = "parser"

    def __post_init__(self) -> None:
        numbers = self.features.split("+")
        if numbers != ["all"] and not set(numbers) <= set(map(str, NOKLESTAD_FEATURES)):
            raise SamrefError(
                f"features must be all or numbers such as 1+2+13, got {self.features!r}"
            )

    def uses_feature(self, number: int) -> bool:
        return self.features == "all" or str(number) in self.features.split("+")

    def check_training_overrides(self, overrides: Mapping[str, Any], tuning: TuningOptions) -> None:
        super().check_training_overrides(overrides, tuning)
        if "det_k" in overrides and (tuning.search or not self.det or self.learner != "memory"):
            raise SamrefError(
                "det_k has no effect with --search, det=false or another learner than memory"
            )
        self.check_prediction_overrides(overrides)

    def check_prediction_overrides(self, overrides: Mapping[str, Any]) -> None:
        settings = self.with_overrides(overrides)
        if settings.det and not self.det:
            raise SamrefError("det=true has no effect on a model that was trained with det=false")
        if "attachment" in overrides and not self.uses_feature(13):
            raise SamrefError("attachment has no effect without feature 13")
        if "animacy" in overrides and not (self.uses_feature(10) or settings.backup):
            raise SamrefError("animacy has no effect without feature 10 and the backup")


def _get_classifier_name(anaphor: Markable) -> str:
    assert anaphor.pronoun
    name_by_group = {ANIMATE: "han-hun", BOUND: "han-hun", MIXED: "de"}
    return name_by_group.get(anaphor.pronoun.group, "det" if is_det_pronoun(anaphor) else "den")


class NoklestadMethod(ClassicMethod[NoklestadSettings]):
    name, default_settings, is_trainable = "noklestad", NoklestadSettings(), True

    @cached_property
    def _features(self) -> dict[str, MarkablePairFeature]:
        """The selected features, by display label."""
        return dict(
            feature
            for number, feature in NOKLESTAD_FEATURES.items()
            if self.settings.uses_feature(number)
        )

    def build_markables(self, document: Document) -> list[Markable]:
        """Take name types, animacy and attachment from the support modules in the settings."""
        settings, knowledge = self.settings, self.knowledge
        if settings.names != "network":
            document = replace(document, names=[replace(name) for name in document.names or ()])
            knowledge.classify_names(document, settings.names)
        markables = super().build_markables(document)
        if settings.animacy != "whole":
            for markable in markables:
                if markable.phrase.head.pos == "NOUN" and not (
                    markable.phrase.name or markable.mention.known
                ):
                    is_animate = bool(
                        knowledge.animacy.is_animate(markable.forms.base, settings.animacy)
                    )
                    markable.agreement = markable.agreement._replace(is_animate=is_animate)
                    markable.chain_agreement = markable.agreement
        if settings.attachment != "parser":
            attachments = knowledge.attach(document, settings.attachment)
            sites = {attachment.phrase.complement: attachment.site for attachment in attachments}
            for markable in markables:
                if markable.attachment_site:
                    markable.attachment_site = sites[markable.mention.head]
        return markables

    def _extract_features(self, anaphor: Markable, candidate: Markable) -> list[str]:
        return [feature(anaphor, candidate) for feature in self._features.values()]

    def _select_classifier(self, anaphor: Markable) -> str:
        return "all" if self.settings.classifiers == "one" else _get_classifier_name(anaphor)

    def _generate_anaphors(
        self, markables: list[Markable]
    ) -> Iterator[tuple[Markable, list[Markable]]]:
        """Yield each pronoun with the candidates that pass the filters, closest first."""
        for anaphor in markables:
            anaphor.chain_agreement = anaphor.agreement
            if is_third_person(anaphor) and (self.settings.det or not is_det_pronoun(anaphor)):
                candidates = []
                for candidate in get_preceding_markables(markables, anaphor, self.settings.search):
                    violation = find_filter_violation(anaphor, candidate)
                    if violation == "nested" or (violation and self.settings.filters):
                        self.record_explanation(anaphor, candidate, f"dropped: {violation}")
                    else:
                        candidates.append(candidate)
                yield anaphor, candidates

    def _percolate(self, anaphor: Markable, antecedent: Markable) -> None:
        if self.settings.percolation:
            anaphor.chain_agreement = anaphor.agreement.inherit_from(antecedent.chain_agreement)

    def predict_links(self, markables: list[Markable]) -> Iterator[Link]:
        for anaphor, candidates in self._generate_anaphors(markables):
            if is_det_pronoun(anaphor):
                (referential_probability,) = self.predict_probabilities(
                    _REFERENTIAL_CLASSIFIER, [extract_det_features(anaphor, candidates)]
                )
                if referential_probability <= 0.5:
                    continue
            rows = [self._extract_features(anaphor, candidate) for candidate in candidates]
            scores = dict(
                zip(
                    candidates,
                    self.predict_probabilities(self._select_classifier(anaphor), rows),
                    strict=True,
                )
            )
            antecedent = self._select_antecedent(scores) or self._find_backup_antecedent(
                anaphor, candidates
            )
            if self.explain:
                self._record_explanations(anaphor, antecedent, scores, rows)
            if antecedent:
                self._percolate(anaphor, antecedent)
                yield Link(anaphor.mention, antecedent.mention, scores[antecedent])

    def _select_antecedent(self, scores: dict[Markable, float]) -> Markable | None:
        accepted = [candidate for candidate, score in scores.items() if score > 0.5]
        if self.settings.selection == "best-first":
            accepted.sort(key=lambda candidate: -scores[candidate])
        elif self.settings.selection == "cf-ranked":
            accepted.sort(
                key=lambda candidate: (-candidate.position.sentence, get_cf_rank(candidate))
            )
        return next(iter(accepted), None)

    def _find_backup_antecedent(
        self, anaphor: Markable, candidates: list[Markable]
    ) -> Markable | None:
        """For "han", "hun" and reflexives, find the closest animate candidate of their gender."""
        if not self.settings.backup or _get_classifier_name(anaphor) != "han-hun":
            return None
        for candidate in candidates:
            chain = candidate.chain_agreement
            is_animate = chain.is_animate or chain.is_online_animate or chain.is_person
            if is_animate and encode_gender_agreement(anaphor, candidate) == YES:
                return candidate
        return None

    def _record_explanations(
        self,
        anaphor: Markable,
        antecedent: Markable | None,
        scores: dict[Markable, float],
        rows: list[list[str]],
    ) -> None:
        names = list(self._features)
        for (candidate, score), row in zip(scores.items(), rows, strict=True):
            verdict, nearest = "outranked" if score > 0.5 else "rejected", []
            if candidate is antecedent:
                verdict = "chosen" if score > 0.5 else "chosen: the backup"
                nearest = self.explain_neighbours(self._select_classifier(anaphor), row, names)
            features = dict(zip(names, row, strict=True))
            self.record_explanation(
                anaphor, candidate, verdict, score=score, features=features, nearest=nearest
            )

    def train(self, corpus: MarkableCorpus) -> str:
        """Label the closest antecedent positive, and each closer candidate negative (8.6)."""
        examples: dict[str, list[TrainingExample]] = defaultdict(list)
        for document_id, markables in enumerate(corpus):
            for anaphor, candidates in self._generate_anaphors(markables):
                is_gold = [are_coreferent(anaphor, candidate) for candidate in candidates]
                if is_det_pronoun(anaphor):
                    row, label = (
                        extract_det_features(anaphor, candidates),
                        encode_boolean(any(is_gold)),
                    )
                    examples[_REFERENTIAL_CLASSIFIER].append((row, label, document_id))
                if any(is_gold):
                    closest = is_gold.index(True)
                    for index, candidate in enumerate(candidates[: closest + 1]):
                        row, label = (
                            self._extract_features(anaphor, candidate),
                            encode_boolean(index == closest),
                        )
                        examples[self._select_classifier(anaphor)].append((row, label, document_id))
                    self._percolate(anaphor, candidates[closest])
        if not examples.keys() - {_REFERENTIAL_CLASSIFIER}:
            raise InsufficientDataError("no pronoun has an antecedent; give CorefUD files")
        summaries = []
        for name in sorted(examples):
            parameters = self.settings.get_learner_parameters()
            if name == _REFERENTIAL_CLASSIFIER and "k" in parameters:
                parameters["k"] = self.settings.det_k
            note = self.fit_classifier(name, self.settings.learner, parameters, examples[name])
            summaries.append(f"{name} from {len(examples[name]):,} rows{note}")
        return ", ".join(summaries)
