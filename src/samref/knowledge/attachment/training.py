"""Training a PP attachment learner: without labels (Nøklestad 5.8), or from a treebank."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from sys import intern
from typing import Any, ClassVar

from samref.document import Document
from samref.knowledge.attachment.candidates import (
    AFTER_VERB,
    AMBIGUOUS,
    BEFORE_VERB,
    INITIAL,
    find_training_phrases,
    is_head_noun,
    split_into_clauses,
)
from samref.knowledge.attachment.classifier import (
    NOUN_SITE,
    VERB_SITE,
    AttachmentInstance,
    extract_attachment_features,
    get_attachment_model_filename,
    get_tree_site,
    make_instance,
)
from samref.knowledge.compounds import CompoundSplitter
from samref.knowledge.mining import (
    InsufficientDataError,
    get_lowercase_lemma,
    make_language_directory,
)
from samref.learning.base import RowClassifier
from samref.learning.training import NO_TUNING, TuningOptions, train_classifier

LABELLING_STRATEGIES = ("association", "seen")
ATTACHMENT_HYPERPARAMETERS: dict[str, dict[str, Any]] = {
    "memory": {"k": 5, "decay": "inverse_distance"},
    "maxent": {"C": 0.3},
    "svm": {"C": 0.03},
}

# The pseudo-count of the back-off estimate.
_SMOOTHING = 10

#: An instance, its site, and the index of its document.
_LabelledInstance = tuple[AttachmentInstance, str, int]


@dataclass
class _AttachmentTrainer:
    method: ClassVar[str]

    language: str
    load_compounds: Callable[[], CompoundSplitter]
    learner: str = "maxent"
    #: By default, the learner's entry in ATTACHMENT_HYPERPARAMETERS.
    parameters: dict[str, Any] | None = None
    tuning: TuningOptions = NO_TUNING
    document_count: int = 0

    def get_labelled_instances(self, compounds: CompoundSplitter) -> list[_LabelledInstance]:
        raise NotImplementedError

    def fit(self) -> tuple[RowClassifier, str]:
        """Return the classifier and a summary."""
        compounds = self.load_compounds()
        labelled = self.get_labelled_instances(compounds)
        if {site for _, site, _ in labelled} != {VERB_SITE, NOUN_SITE}:
            raise InsufficientDataError(
                "verb and noun attachment do not both occur; give more text"
            )
        instances, sites, document_ids = zip(*labelled, strict=True)
        rows = [extract_attachment_features(instance, compounds) for instance in instances]
        parameters = self.parameters or ATTACHMENT_HYPERPARAMETERS[self.learner]
        classifier, note = train_classifier(
            self.learner, parameters, rows, sites, document_ids, self.tuning
        )
        return (
            classifier,
            f"{self.learner} learned {self.method} attachment from {len(rows):,} cases{note}",
        )

    def save(self, directory: Path) -> str:
        classifier, summary = self.fit()
        filename = get_attachment_model_filename(self.method)
        classifier.save(make_language_directory(directory, self.language) / filename)
        return summary


@dataclass
class TreebankTrainer(_AttachmentTrainer):
    method = "treebank"

    _instances: list[_LabelledInstance] = field(default_factory=list)

    def add_document(self, document: Document) -> None:
        self.document_count += 1
        for phrase in find_training_phrases(document):
            if phrase.position == AMBIGUOUS and (site := get_tree_site(document, phrase)):
                self._instances.append((make_instance(document, phrase), site, self.document_count))

    def get_labelled_instances(self, compounds: CompoundSplitter) -> list[_LabelledInstance]:
        return self._instances


@dataclass
class LabelFreeTrainer(_AttachmentTrainer):
    """Stage 1 harvests unambiguous attachments, stage 2 labels the ambiguous cases by them.

    With labelling="seen", as in the thesis, a case gets each site that the same phrase modified.
    With "association", which needs less text, it gets the site with the higher P(preposition).
    """

    method = "label-free"

    labelling: str = "association"

    def __post_init__(self) -> None:
        self._ambiguous: list[tuple[AttachmentInstance, int]] = []
        self._attached: dict[str, Counter[tuple[str, str, str]]] = {
            VERB_SITE: Counter(),
            NOUN_SITE: Counter(),
        }
        # How often each word occurs where a following phrase would be unambiguous.
        self._opportunities: dict[str, Counter[str]] = {VERB_SITE: Counter(), NOUN_SITE: Counter()}

    def add_document(self, document: Document) -> None:
        for phrase in find_training_phrases(document):
            verb, noun, preposition, complement = map(intern, make_instance(document, phrase))
            if phrase.position == AMBIGUOUS:
                self._ambiguous.append(((verb, noun, preposition, complement), self.document_count))
            elif phrase.position in (INITIAL, AFTER_VERB):
                self._attached[VERB_SITE][verb, preposition, complement] += 1
            elif phrase.position == BEFORE_VERB:
                self._attached[NOUN_SITE][noun, preposition, complement] += 1
        self.document_count += 1
        tokens = document.tokens
        self._opportunities[VERB_SITE].update(
            get_lowercase_lemma(token) for token in tokens if token.pos == "VERB"
        )
        for clause in split_into_clauses(document):
            for token in tokens[clause.start : clause.stop]:
                if token.pos in ("VERB", "AUX"):
                    break
                if is_head_noun(token):
                    self._opportunities[NOUN_SITE][get_lowercase_lemma(token)] += 1

    def get_labelled_instances(self, compounds: CompoundSplitter) -> list[_LabelledInstance]:
        if not all(self._attached.values()):
            return []
        if self.labelling == "seen":
            return [
                (instance, site, document_id)
                for instance, document_id in self._ambiguous
                for site, word in ((VERB_SITE, instance[0]), (NOUN_SITE, instance[1]))
                if (word, *instance[2:]) in self._attached[site]
            ]
        verb, noun = (
            _LexicalAssociation(self._attached[site], self._opportunities[site], compounds.head)
            for site in (VERB_SITE, NOUN_SITE)
        )

        def predict_site(instance: AttachmentInstance) -> str:
            by_verb, by_noun = (
                verb.compute_probability(instance[0], instance[2]),
                noun.compute_probability(instance[1], instance[2]),
            )
            return NOUN_SITE if by_noun > by_verb else VERB_SITE

        return [(instance, predict_site(instance), index) for instance, index in self._ambiguous]


class _LexicalAssociation:
    """Estimates P(preposition | word), backing off to the compound head and then to all words."""

    def __init__(
        self,
        attached: Counter[tuple[str, str, str]],
        opportunities: Counter[str],
        get_head: Callable[[str], str],
    ) -> None:
        self._get_head = get_head
        self._opportunities: Counter[str] = Counter()
        self._attachment_counts: Counter[tuple[str, str]] = Counter()
        for word, count in opportunities.items():
            for key in self._get_backoff_keys(word):
                self._opportunities[key] += count
        for (word, preposition, _), count in attached.items():
            for key in self._get_backoff_keys(word):
                self._attachment_counts[key, preposition] += count

    def _get_backoff_keys(self, word: str) -> tuple[str, str, str]:
        return "", f"-{self._get_head(word)}", word

    def compute_probability(self, word: str, preposition: str) -> float:
        probability = 0.0
        for key in self._get_backoff_keys(word):
            probability = (self._attachment_counts[key, preposition] + _SMOOTHING * probability) / (
                self._opportunities[key] + _SMOOTHING
            )
        return probability
