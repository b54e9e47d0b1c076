"""Assigns a kind, a speaker and an addressee to each quotation and turn of an analysed document."""

from itertools import pairwise

from samref.document import Document, Token
from samref.linguistics.dialogue import infer_speakers
from samref.linguistics.quotation_context import QuotationContext
from samref.linguistics.reporting_clauses import find_explicit_addressee, find_reporting_clause
from samref.linguistics.utterance import (
    LABEL_CONFIDENCE,
    REPORTING_CLAUSE_CONFIDENCE,
    SPEECH,
    Utterance,
)
from samref.segmentation.turns import find_turns


def find_utterances(document: Document) -> list[Utterance]:
    """Return the turns and quotations in text order. A turn precedes the quotations inside it."""
    turns = _find_turn_utterances(document)
    turn_spans = {turn.words for turn in turns}
    quotations = [Utterance(q.words) for q in document.quotations if q.words not in turn_spans]
    if quotations:
        _assign_quotation_speakers(document, quotations)
    return sorted([*turns, *quotations], key=lambda utterance: utterance.words.start)


def _assign_quotation_speakers(document: Document, quotations: list[Utterance]) -> None:
    context = QuotationContext(document)
    previous_stops = [0, *(quotation.words.stop for quotation in quotations)]
    next_starts = [*(quotation.words.start for quotation in quotations[1:]), len(document.tokens)]
    speech, tenses = [], []
    for quotation, start, stop in zip(quotations, previous_stops, next_starts, strict=False):
        words = quotation.words
        clause = find_reporting_clause(context, words, range(start, stop))
        if clause is None:
            quotation.kind = context.classify(words)
            if quotation.kind == SPEECH:
                speech.append(quotation)
            continue
        if clause.cue in words and not document.has_quotations:
            quotation.words = range(words.start, clause.cue - 1)
        if clause.subject is not None:
            quotation.set_speaker(clause.subject, REPORTING_CLAUSE_CONFIDENCE)
            quotation.addressee = find_explicit_addressee(context, clause)
            tenses.append(document.tokens[clause.cue].morph.get("Tense"))
            speech.append(quotation)
    # News mostly reports speech in the present tense, and fiction in the past.
    infer_speakers(context, speech, is_fiction=tenses.count("Past") > tenses.count("Pres"))


def _find_turn_utterances(document: Document) -> list[Utterance]:
    tokens, turns = document.tokens, find_turns(document)
    names = [tuple(tokens[index].text.casefold() for index in turn.label) for turn in turns]
    # A short label, "Berg" or "Kari", stands for the only longer label that contains it.
    full_names: dict[str, set[tuple[str, ...]]] = {}
    for name in set(names):
        for word in name if len(name) > 1 and len(name[-1]) > 1 and name[-1].isalpha() else ():
            full_names.setdefault(word, set()).add(name)
    utterances = []
    for turn, name in zip(turns, names, strict=True):
        matches = full_names.get(name[0], set()) if len(name) == 1 else set()
        key = " ".join(min(matches) if len(matches) == 1 else name)
        head = next((i for i in turn.label if tokens[i].head not in turn.label), turn.label.start)
        utterances.append(
            Utterance(
                turn.words,
                speaker=head,
                confidence=LABEL_CONFIDENCE,
                label=turn.label,
                speaker_key=key,
            )
        )
    _assign_turn_addressees(tokens, utterances)
    return utterances


def _assign_turn_addressees(tokens: list[Token], turns: list[Utterance]) -> None:
    """The addressee is a speaker named in a vocative, else the previous or else the next one."""
    by_first_name = {(turn.speaker_key or "").split()[0]: turn for turn in reversed(turns)}
    for turn in turns:
        for index in turn.words:
            other = by_first_name.get(tokens[index].text.casefold())
            if other and other.speaker_key != turn.speaker_key and _is_vocative(tokens, index):
                turn.addressee = other.speaker
    for order in (turns, turns[::-1]):
        addressee = None
        for neighbour, turn in pairwise(order):
            if neighbour.speaker_key != turn.speaker_key:
                addressee = neighbour.speaker
            if turn.addressee is None:
                turn.addressee = addressee


def _is_vocative(tokens: list[Token], index: int) -> bool:
    neighbours = [token.text for token in tokens[index - 1 : index + 2 : 2]]
    return "," in neighbours and all(text in ",.:!?" for text in neighbours)
