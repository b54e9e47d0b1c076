"""Attributes each quotation and turn of a resolved document to its speaker's entity."""

from samref.document import Document, Entity, Mention, Quotation, Token, index_entities_by_mention
from samref.entities.canonical_names import assign_canonical_names
from samref.languages import FIRST_PERSON_SINGULAR_PRONOUNS
from samref.linguistics.reporting_clauses import MAX_ATTRIBUTION_LENGTH
from samref.linguistics.speakers import find_utterances
from samref.linguistics.utterance import CONTEXT_CONFIDENCE, SPEECH, Utterance


def attribute_quotations(document: Document) -> None:
    """Add the turns to `document.quotations`, and set each one's kind, speaker and confidence."""
    utterances = _select_outermost(document, find_utterances(document))
    if not utterances:
        return
    entities = index_entities_by_mention(document)
    mentions = _index_mentions_by_head(document)
    singletons: dict[Mention | str, Entity] = {}
    document.quotations = []
    for utterance in utterances:
        quotation = Quotation(*document.get_span_fields(utterance.words), kind=utterance.kind)
        document.quotations.append(quotation)
        speaker = None if utterance.speaker is None else mentions.get(utterance.speaker)
        confidence = utterance.confidence
        if utterance.label and utterance.speaker is not None:
            if speaker is None or speaker.words.stop > utterance.words.start:
                speaker = Mention(*document.get_span_fields(utterance.label), utterance.speaker)
        elif speaker is None and utterance.kind == SPEECH:
            speaker = _find_identified_first_person(document, utterance.words, mentions, entities)
            confidence = CONTEXT_CONFIDENCE
        if speaker is not None:
            quotation.speaker_mention, quotation.confidence = speaker, confidence
            quotation.speaker = entities.get(speaker) or singletons.setdefault(
                utterance.speaker_key or speaker, Entity(0, [speaker])
            )
    assign_canonical_names(document, singletons.values())


def _select_outermost(document: Document, utterances: list[Utterance]) -> list[Utterance]:
    """Drop the quotations inside a turn. Quotations that were given as input are all retained."""
    if document.has_quotations:
        given = {quotation.words for quotation in document.quotations}
        return [utterance for utterance in utterances if utterance.words in given]
    outermost: list[Utterance] = []
    for utterance in utterances:
        if not outermost or utterance.words.start >= outermost[-1].words.stop:
            outermost.append(utterance)
    return outermost


def _index_mentions_by_head(document: Document) -> dict[int, Mention]:
    """Map each head to its longest mention, also where the tree selects another word as head."""
    mentions = document.mentions or []
    by_head = {mention.head: mention for mention in sorted(mentions, key=lambda m: len(m.words))}
    for mention in mentions:
        if mention.kind != "pronoun":
            for index in mention.words[:MAX_ATTRIBUTION_LENGTH]:
                if _is_apposed(document.tokens, index, mention.head):
                    by_head.setdefault(index, mention)
    return by_head


def _is_apposed(tokens: list[Token], index: int, head: int) -> bool:
    """The tree and the mention may differ on which word heads "ordfører Kari Berg"."""
    is_flat = (tokens[index].relation or "").startswith("flat")
    return tokens[head].head == index or (tokens[index].head == head and is_flat)


def _find_identified_first_person(
    document: Document, words: range, mentions: dict[int, Mention], entities: dict[Mention, Entity]
) -> Mention | None:
    """Return a "jeg" in `words` whose entity also has a mention in another person."""

    def is_first_person(index: int) -> bool:
        return document.tokens[index].text.lower() in FIRST_PERSON_SINGULAR_PRONOUNS

    for index in filter(is_first_person, words):
        mention = mentions.get(index)
        if mention is not None and mention in entities:
            coreferent = entities[mention].mentions[:MAX_ATTRIBUTION_LENGTH]
            if not all(is_first_person(other.head) for other in coreferent):
                return mention
    return None
