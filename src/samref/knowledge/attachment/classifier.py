"""PP attachment (Nøklestad ch. 5): does a phrase modify the verb, or the noun before it?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from samref.document import Document
from samref.knowledge.attachment.candidates import (
    AFTER_AUXILIARY,
    CONSECUTIVE,
    PrepositionalPhrase,
    find_prepositional_phrases,
)
from samref.knowledge.compounds import CompoundSplitter
from samref.knowledge.mining import get_lowercase_lemma

if TYPE_CHECKING:
    from samref.learning.base import RowClassifier

VERB_SITE, NOUN_SITE = "verb", "noun"
ATTACHMENT_METHODS = ("parser", "label-free", "treebank")

#: The lemmas of the verb, the noun, the preposition and its complement.
AttachmentInstance = tuple[str, str, str, str]


@dataclass(slots=True)
class Attachment:
    phrase: PrepositionalPhrase
    site: str  # "verb" or "noun"

    @property
    def head(self) -> int:
        head = self.phrase.noun if self.site == NOUN_SITE else self.phrase.verb
        assert head is not None
        return head


def get_attachment_model_filename(method: str) -> str:
    return f"attachment-{method}.npz"


def make_instance(document: Document, phrase: PrepositionalPhrase) -> AttachmentInstance:
    words = phrase.verb, phrase.noun, phrase.preposition, phrase.complement
    verb, noun, preposition, complement = (
        "" if index is None else get_lowercase_lemma(document.tokens[index]) for index in words
    )
    return verb, noun, preposition, complement


def extract_attachment_features(
    instance: AttachmentInstance, compounds: CompoundSplitter
) -> list[str]:
    """The six features: the four lemmas, and the compound heads of the two nouns."""
    return [*instance, compounds.head(instance[1]), compounds.head(instance[3])]


def get_tree_site(document: Document, phrase: PrepositionalPhrase) -> str | None:
    """Return the site in the dependency tree, or None if it is neither candidate."""
    head = document.tokens[phrase.preposition].head
    if head is None or head <= phrase.preposition:
        return None
    # In a copula clause the predicate noun is the head of both; the relation tells them apart.
    is_oblique = (document.tokens[head].relation or "").startswith("obl")
    noun_site = VERB_SITE if is_oblique and phrase.position == AFTER_AUXILIARY else NOUN_SITE
    sites = {phrase.verb: VERB_SITE, phrase.noun: noun_site, None: None}
    return sites.get(document.tokens[head].head)


def attach_with_parser(document: Document) -> list[Attachment]:
    """Read ambiguous attachments from the tree. Any nominal governor counts as the noun site."""

    def predict_site(phrase: PrepositionalPhrase) -> str:
        is_nominal = (document.tokens[phrase.complement].relation or "").startswith("nmod")
        return get_tree_site(document, phrase) or (NOUN_SITE if is_nominal else VERB_SITE)

    return [
        Attachment(phrase, _get_unambiguous_site(phrase) or predict_site(phrase))
        for phrase in find_prepositional_phrases(document)
    ]


def attach_with_classifier(
    document: Document, classifier: "RowClassifier", compounds: CompoundSplitter
) -> list[Attachment]:
    """Classify the ambiguous phrases. A consecutive phrase attaches to the preceding noun."""
    attachments = [
        Attachment(phrase, _get_unambiguous_site(phrase) or NOUN_SITE)
        for phrase in find_prepositional_phrases(document)
    ]
    ambiguous = [
        attachment
        for attachment in attachments
        if not _get_unambiguous_site(attachment.phrase)
        and attachment.phrase.position != CONSECUTIVE
    ]
    rows = [
        extract_attachment_features(make_instance(document, attachment.phrase), compounds)
        for attachment in ambiguous
    ]
    for attachment, site in zip(ambiguous, classifier.predict(rows).tolist(), strict=True):
        attachment.site = site
    return attachments


def _get_unambiguous_site(phrase: PrepositionalPhrase) -> str | None:
    return VERB_SITE if phrase.noun is None else NOUN_SITE if phrase.verb is None else None
