"""Markables: mentions with the attributes and discourse context that the theses' resolvers use."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple

from samref.document import Document, Entity, Mention, Token, index_entities_by_mention
from samref.knowledge.store import Knowledge
from samref.languages import LANGUAGES, strip_genitive
from samref.languages.language import Language
from samref.languages.pronouns import ANIMATE, Pronoun
from samref.linguistics.noun_phrases import PROPER_NAME, NounPhrase
from samref.resolvers.attributes import MentionAttributes, build_mention_attributes, normalize_text

#: Nilsson's rules assume newspaper paragraphs, so a longer paragraph is split.
MAX_PARAGRAPH_SENTENCES = 3


class AgreementFeatures(NamedTuple):
    """The features that percolate along a chain. An unspecified gender or number is empty."""

    lemmas: frozenset[str]
    gender: str
    number: str
    is_animate: bool
    is_online_animate: bool
    is_person: bool

    def inherit_from(self, earlier: "AgreementFeatures") -> "AgreementFeatures":
        return AgreementFeatures(
            self.lemmas | earlier.lemmas,
            self.gender or earlier.gender,
            self.number or earlier.number,
            self.is_animate or earlier.is_animate,
            self.is_online_animate or earlier.is_online_animate,
            self.is_person or earlier.is_person,
        )


class TextPosition(NamedTuple):
    sentence: int
    paragraph: int
    index_in_paragraph: int
    is_sentence_initial: bool
    is_in_headline: bool
    #: The quotation's number from 1, or 0; and whether the sentence has one.
    quotation: int
    sentence_has_quotation: bool


class SurfaceForms(NamedTuple):
    """The whole phrase; its name or head word; the base form of that; and its apposition."""

    maximal: str
    minimal: str
    base: str
    apposition: str
    #: The name's words, and its expansion if it is an acronym.
    name_tokens: frozenset[str]
    acronym_expansion: str


@dataclass(slots=True, eq=False)
class Markable:
    index: int
    phrase: NounPhrase
    mention: Mention
    pronoun: Pronoun | None
    position: TextPosition
    forms: SurfaceForms
    language: Language
    relation: str
    function: str  # subject, object or other
    governor: Token | None
    #: The words of its sentence: two before and two after the head.
    context_tokens: list[Token | None]
    #: The closest subject to the left, in any sentence.
    last_subject: "Markable | None"
    #: What the prepositional phrase that it heads attaches to: noun, verb or nothing.
    attachment_site: str
    natural_gender: str
    animacy: str  # animate, inanimate or unknown
    #: The type of its name, or of the names that its noun describes.
    semantic_type: str
    agreement: AgreementFeatures
    #: `agreement`, merged with that of its antecedents once they have percolated.
    chain_agreement: AgreementFeatures
    #: The gold entity, in an annotated corpus.
    gold_entity: Entity | None


def build_markables(document: Document, knowledge: Knowledge) -> list[Markable]:
    """Return one markable for each mention, sorted by head."""
    tokens, rows = document.tokens, build_mention_attributes(document, knowledge)
    gold_entities = index_entities_by_mention(document)
    attachment_sites = {
        attachment.phrase.complement: attachment.site
        for attachment in knowledge.attach(document)
        if attachment.phrase.verb is not None and attachment.phrase.noun is not None
    }
    markables: list[Markable] = []
    last_subject = None
    for row, position in zip(rows, _compute_positions(document, rows), strict=True):
        head, head_index = row.phrase.head, row.mention.head
        sentence = document.sentences[position.sentence].words
        context_indices = (head_index - 2, head_index - 1, head_index + 1, head_index + 2)
        agreement = _build_agreement_features(row, knowledge)
        markable = Markable(
            index=len(markables),
            phrase=row.phrase,
            mention=row.mention,
            pronoun=row.pronoun,
            position=position,
            forms=_build_surface_forms(row),
            language=LANGUAGES[knowledge.language],
            relation=head.relation or "",
            function=row.function,
            governor=None if head.head is None or head.head < 0 else tokens[head.head],
            context_tokens=[tokens[i] if i in sentence else None for i in context_indices],
            last_subject=last_subject,
            attachment_site=attachment_sites.get(head_index, ""),
            natural_gender=row.natural_gender,
            animacy=row.animacy,
            semantic_type=row.semantic_type,
            agreement=agreement,
            chain_agreement=agreement,
            gold_entity=gold_entities.get(row.mention),
        )
        markables.append(markable)
        if row.function == "subject":
            last_subject = markable
    return markables


def _compute_positions(document: Document, rows: list[MentionAttributes]) -> list[TextPosition]:
    sentence_starts = [sentence.words.start for sentence in document.sentences]
    paragraph_starts: list[int] = []
    sentence_count = 0
    for sentence in document.sentences:
        if sentence.opens_paragraph or sentence_count in (0, MAX_PARAGRAPH_SENTENCES):
            paragraph_starts.append(sentence.words.start)
            sentence_count = 0
        sentence_count += 1
    quotations = {i: n for n, span in enumerate(document.quotations, 1) for i in span.words}
    has_quotation = [any(i in quotations for i in s.words) for s in document.sentences]
    headline = document.headline.words if document.headline else range(0)
    positions: list[TextPosition] = []
    previous = TextPosition(-1, -1, 0, False, False, 0, False)
    for head in (row.mention.head for row in rows):
        sentence_index = bisect_right(sentence_starts, head) - 1
        paragraph = bisect_right(paragraph_starts, head)
        preceding_count = previous.index_in_paragraph if paragraph == previous.paragraph else 0
        previous = TextPosition(
            sentence=sentence_index,
            paragraph=paragraph,
            index_in_paragraph=preceding_count + 1,
            is_sentence_initial=sentence_index != previous.sentence,
            is_in_headline=head in headline,
            quotation=quotations.get(head, 0),
            sentence_has_quotation=has_quotation[sentence_index],
        )
        positions.append(previous)
    return positions


def _build_surface_forms(row: MentionAttributes) -> SurfaceForms:
    phrase = row.phrase
    name_words = row.minimal_form.split() if phrase.type == PROPER_NAME else ()
    return SurfaceForms(
        maximal=normalize_text(row.mention.prose),
        minimal=row.minimal_form,
        base=row.base_form,
        apposition=normalize_text(phrase.apposition.text) if phrase.apposition else "",
        name_tokens=frozenset(map(strip_genitive, name_words)),
        acronym_expansion=row.acronym_expansion,
    )


def _build_agreement_features(row: MentionAttributes, knowledge: Knowledge) -> AgreementFeatures:
    known = row.mention.known
    is_person = known.type == "person" if known and known.type else row.is_person_name
    is_noun = row.phrase.head.pos == "NOUN" and row.phrase.type != PROPER_NAME
    return AgreementFeatures(
        lemmas=frozenset([row.base_form]),
        gender=row.gender,
        number=row.number,
        is_animate=row.animacy == ANIMATE and not is_person,
        is_online_animate=is_noun and bool(knowledge.animacy.is_animate(row.base_form, "online")),
        is_person=is_person,
    )
