"""Nilsson's hybrid resolver (ch. 5–7): select pairs, classify them, and merge all that corefer."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, ClassVar, Literal

from samref.document import Link
from samref.errors import SamrefError
from samref.knowledge.mining import InsufficientDataError
from samref.languages.pronouns import DEMONSTRATIVE, INANIMATE, MIXED
from samref.linguistics.noun_phrases import DEFINITE_DESCRIPTION, DEFINITE_PRONOUN, PROPER_NAME
from samref.resolvers.classic.base import (
    ClassicMethod,
    MarkableCorpus,
    are_coreferent,
    encode_boolean,
)
from samref.resolvers.classic.nilsson.feature_sets import (
    BASIC_FEATURE_SET,
    COMPLETE_FEATURE_SET,
    SELECTED_FEATURE_SETS,
    FeatureExtractor,
)
from samref.resolvers.classic.nilsson.instance_selection import ACCESSIBILITY, select_instances
from samref.resolvers.classic.nilsson.relatedness import RelatednessExtractor
from samref.resolvers.classic.settings import LearnerSettings
from samref.resolvers.markables import Markable

TASKS = {PROPER_NAME: "names", DEFINITE_DESCRIPTION: "descriptions", DEFINITE_PRONOUN: "pronouns"}

MarkablePair = tuple[Markable, Markable]

_PAIR_BATCH_SIZE = 4000


@dataclass(frozen=True)
class NilssonSettings(LearnerSettings):
    TRAINING_FIELDS = (
        *LearnerSettings.TRAINING_FIELDS,
        "features",
        "pronoun_classifiers",
        "most_rows",
        *(f"train_{task}" for task in TASKS.values()),
    )

    #: The two combinations of table 7.10. Settings that are not listed are the defaults.
    PRESETS: ClassVar = {
        "best-muc": {"pronoun_classifiers": "one", "train_names": 10, "pronouns": 5},
        "best-per-anaphor": {
            "pronoun_classifiers": "one",
            "train_names": 20,
            "train_descriptions": 10,
            "pronouns": ACCESSIBILITY,
        },
    }
    k: int = 5
    features: Literal["selected", "basic", "complete"] = "selected"
    pronoun_classifiers: Literal["one", "five"] = "five"
    #: A classifier with more pairs than this learns from a random sample of them.
    most_rows: int = 30_000
    #: Instance selection, for training and for resolving: accessibility, or a number of sentences.
    train_names: str = ACCESSIBILITY
    train_descriptions: str = ACCESSIBILITY
    train_pronouns: str = "3"
    names: str = ACCESSIBILITY
    descriptions: str = ACCESSIBILITY
    pronouns: str = "3"
    synlex: str = ""
    linking: Literal["aggressive-merge", "closest-first", "best-first"] = "aggressive-merge"

    def check_prediction_overrides(self, overrides: Mapping[str, Any]) -> None:
        if bool(overrides.get("synlex", self.synlex)) != bool(self.synlex):
            raise SamrefError(
                "synlex must be set in both training and resolving, or in neither; "
                "train a model with --set synlex=FILE"
            )

    def __post_init__(self) -> None:
        for name in (prefix + task for prefix in ("train_", "") for task in TASKS.values()):
            value = getattr(self, name)
            if value != ACCESSIBILITY and not (value.isdecimal() and len(value) < 10):
                raise SamrefError(
                    f"{name} must be accessibility or a number of sentences, got {value!r}"
                )


class NilssonMethod(ClassicMethod[NilssonSettings]):
    name, default_settings, is_trainable = "nilsson", NilssonSettings(), True

    @cached_property
    def _extractors(self) -> dict[str, FeatureExtractor]:
        relatedness = RelatednessExtractor(self.knowledge, self.settings.synlex)
        shared = {"basic": BASIC_FEATURE_SET, "complete": COMPLETE_FEATURE_SET}.get(
            self.settings.features
        )
        return {
            task: FeatureExtractor(shared or numbers, relatedness)
            for task, numbers in SELECTED_FEATURE_SETS.items()
        }

    def _get_extractor(self, classifier: str) -> FeatureExtractor:
        return self._extractors[classifier.partition("-")[0]]

    def _select_classifier(self, anaphor: Markable) -> str:
        if not anaphor.pronoun or self.settings.pronoun_classifiers == "one":
            return TASKS[anaphor.phrase.type]
        group = anaphor.pronoun.group
        if group == DEMONSTRATIVE:
            group = MIXED if anaphor.pronoun.number == "Plur" else INANIMATE
        return f"pronouns-{group}"

    def select_pairs(
        self, markables: list[Markable], training: bool
    ) -> Iterator[tuple[str, list[MarkablePair]]]:
        """Yield the selected pairs in batches, each with the name of its classifier."""
        prefix = "train_" if training else ""
        selections = {
            phrase_type: getattr(self.settings, prefix + task)
            for phrase_type, task in TASKS.items()
        }
        pending: dict[str, list[MarkablePair]] = defaultdict(list)
        for anaphor, candidates in select_instances(
            markables,
            lambda markable: selections.get(markable.phrase.type),
            self.record_explanation,
        ):
            classifier = self._select_classifier(anaphor)
            pending[classifier] += ((anaphor, candidate) for candidate in candidates)
            if len(pending[classifier]) > _PAIR_BATCH_SIZE:
                yield classifier, pending.pop(classifier)
        yield from ((classifier, pairs) for classifier, pairs in pending.items() if pairs)

    def predict_links(self, markables: list[Markable]) -> Iterator[Link]:
        for classifier, pairs in self.select_pairs(markables, training=False):
            extractor = self._get_extractor(classifier)
            rows, names = extractor.extract_features(pairs), extractor.feature_names
            scores = self.predict_probabilities(classifier, rows)
            linked = self._select_links(pairs, scores)
            for index, (anaphor, candidate) in enumerate(pairs):
                if index in linked:
                    yield Link(anaphor.mention, candidate.mention, scores[index])
                if self.explain:
                    verdict, nearest = "outranked" if scores[index] > 0.5 else "rejected", []
                    if index in linked:
                        verdict = "chosen"
                        nearest = self.explain_neighbours(classifier, rows[index], names)
                    features = dict(zip(names, rows[index], strict=True))
                    self.record_explanation(
                        anaphor,
                        candidate,
                        verdict,
                        score=scores[index],
                        features=features,
                        nearest=nearest,
                    )

    def _select_links(self, pairs: list[MarkablePair], scores: list[float]) -> set[int]:
        """Return the indices of the pairs to link (7.3.1). Each anaphor's are closest first."""
        accepted = [index for index, score in enumerate(scores) if score > 0.5]
        if self.settings.linking == "aggressive-merge":
            return set(accepted)
        if self.settings.linking == "best-first":
            accepted.sort(key=lambda index: -scores[index])
        return set({pairs[index][0]: index for index in reversed(accepted)}.values())

    def train(self, corpus: MarkableCorpus) -> str:
        selected: dict[str, list[MarkablePair]] = defaultdict(list)
        for markables in corpus:
            for classifier, pairs in self.select_pairs(markables, training=True):
                selected[classifier] += pairs
        if not any(are_coreferent(*pair) for pairs in selected.values() for pair in pairs):
            raise InsufficientDataError("no anaphor has an antecedent; give CorefUD files")
        document_ids = {
            markable: index for index, markables in enumerate(corpus) for markable in markables
        }
        parameters, summaries = self.settings.get_learner_parameters(), []
        for classifier, pairs in sorted(selected.items()):
            size = min(len(pairs), self.settings.most_rows)
            sample = [pairs[index] for index in sorted(Random(0).sample(range(len(pairs)), size))]
            rows = self._get_extractor(classifier).extract_features(sample)
            examples = [
                (row, encode_boolean(are_coreferent(*pair)), document_ids[pair[0]])
                for row, pair in zip(rows, sample, strict=True)
            ]
            note = self.fit_classifier(classifier, self.settings.learner, parameters, examples)
            summaries.append(f"{classifier} from {size:,} of {len(pairs):,} pairs{note}")
        return ", ".join(summaries)
