"""Infers the speaker of speech without a reporting clause from the text around it."""

from itertools import pairwise, zip_longest

from samref.document import ROOT
from samref.languages import REPLY_CUES, SPEECH_VERBS
from samref.linguistics.quotation_context import QuotationContext
from samref.linguistics.reporting_clauses import MAX_ATTRIBUTION_LENGTH
from samref.linguistics.utterance import (
    CONTEXT_CONFIDENCE,
    CONTINUATION_CONFIDENCE,
    SAME_PARAGRAPH_CONFIDENCE,
    Utterance,
)

_MAX_SENTENCE_DISTANCE = 3


def infer_speakers(context: QuotationContext, speech: list[Utterance], is_fiction: bool) -> None:
    """Fill in the missing speakers of `speech`, and the addressees of its questions."""
    # In news, an untagged dash question that is answered at once is the journalist's.
    attributable = [
        quotation
        for quotation, following in zip_longest(speech, speech[1:])
        if is_fiction
        or quotation.speaker is not None
        or following is None
        or not context.is_dash_quotation(quotation.words)
        or not _is_answer(context, quotation, following)
    ]
    for first, second in pairwise(attributable):
        if _is_same_turn(context, first.words, second.words):
            second.copy_speaker(first, SAME_PARAGRAPH_CONFIDENCE)
    history: list[Utterance] = []  # the last quotation of each turn
    for quotation in attributable:
        previous = history[-1] if history else None
        if previous and _is_same_turn(context, previous.words, quotation.words):
            quotation.copy_speaker(history.pop(), SAME_PARAGRAPH_CONFIDENCE)
        elif quotation.speaker is None:
            limit = previous.words.stop if previous else 0
            subject = _find_narrated_person(context, quotation.words, limit, is_fiction)
            quotation.set_speaker(subject, CONTEXT_CONFIDENCE)
            if previous and is_fiction:
                _continue_fiction(context, quotation, history[-2:])
            elif previous and _can_continue(context, previous.words, quotation.words):
                quotation.copy_speaker(previous, CONTINUATION_CONFIDENCE)
        history.append(quotation)
    for question, answer in pairwise(speech):
        if question.addressee is None and _is_answer(context, question, answer):
            question.addressee = answer.speaker


def _can_continue(context: QuotationContext, first: range, second: range) -> bool:
    """In news, a speaker continues in the same style of quotation, after little narration."""
    first_sentence = context.get_sentence_index(first.stop - 1)
    narration_length = context.get_sentence_index(second.start) - first_sentence - 1
    is_same_style = context.is_dash_quotation(first) == context.is_dash_quotation(second)
    return is_same_style and narration_length <= _MAX_SENTENCE_DISTANCE


def _continue_fiction(
    context: QuotationContext, quotation: Utterance, history: list[Utterance]
) -> None:
    """Two speakers alternate. A single one continues, unless the speech calls for a reply."""
    tokens = context.tokens
    earlier, previous = history[0], history[-1]
    distance = context.count_paragraph_breaks(previous.words, quotation.words)
    if distance > 1:
        return
    speakers = {
        None if turn.speaker is None else tokens[turn.speaker].text.lower() for turn in history
    }
    words = (tokens[index].text.lower() for index in (*previous.words, *quotation.words))
    if distance == 0 and not _is_reply(context, previous.words, quotation.words):
        quotation.copy_speaker(previous, CONTEXT_CONFIDENCE)
    elif len(speakers) == 2 and context.count_paragraph_breaks(earlier.words, previous.words) <= 2:
        quotation.copy_speaker(earlier, CONTEXT_CONFIDENCE)
    elif REPLY_CUES.isdisjoint(words):
        quotation.copy_speaker(previous, CONTEXT_CONFIDENCE)


def _find_narrated_person(
    context: QuotationContext, words: range, limit: int, is_fiction: bool
) -> int | None:
    """Return the last person that is a main-clause subject between `limit` and the quotation."""
    tokens = context.tokens
    index = context.get_sentence_index(words.start)
    paragraph = context.get_paragraph(max(context.sentences[index].words.start - 1, 0))
    for sentence in reversed(context.sentences[max(index - _MAX_SENTENCE_DISTANCE, 0) : index]):
        if sentence.words.start < max(limit, paragraph.start):
            break
        root = next((i for i in sentence.words if tokens[i].head == ROOT), None)
        subject = None if root is None else context.find_subject(root)
        if root is None or subject is None:
            continue
        is_reporting = tokens[root].text in SPEECH_VERBS
        if is_fiction and not is_reporting and words.start not in paragraph:
            break  # A new paragraph is as likely to be another person's reply.
        if context.is_person(subject) or (is_reporting and tokens[subject].pos == "NOUN"):
            return subject
    return None


def _is_same_turn(context: QuotationContext, first: range, second: range) -> bool:
    """Whether only a reporting clause separates two quotations of one paragraph."""
    if context.count_paragraph_breaks(first, second) or _is_reply(context, first, second):
        return False
    last_sentence = context.get_sentence_index(first.stop - 1)
    return context.get_sentence_index(second.start) - last_sentence <= 1


def _is_reply(context: QuotationContext, first: range, second: range) -> bool:
    """Whether only quotation marks or a dash separate two quotations."""
    gap = range(first.stop, second.start)
    return len(gap) <= 3 and all(context.tokens[index].pos == "PUNCT" for index in gap)


def _is_answer(context: QuotationContext, question: Utterance, answer: Utterance) -> bool:
    if context.tokens[question.words.stop - 1].text != "?":
        return False
    if question.speaker is None:
        return _is_reply(context, question.words, answer.words)
    distance = answer.words.start - question.words.stop
    has_break = context.count_paragraph_breaks(question.words, answer.words) == 1
    return has_break and question.speaker != answer.speaker and distance <= MAX_ATTRIBUTION_LENGTH
