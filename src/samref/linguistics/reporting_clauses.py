"""Finds the clause that reports a quotation: "sier hun" in "– Ja, sier hun"."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from samref.document import ROOT, Token
from samref.languages import ATTRIBUTION_PREPOSITIONS, DESCRIPTION_VERB_LEMMAS, SPEECH_VERBS
from samref.linguistics.quotation_context import MAX_TREE_DISTANCE, QuotationContext

MAX_ATTRIBUTION_LENGTH = 25  # tokens
_NOMINAL_TAGS = ("NOUN", "PROPN", "PRON")
_COMPLEMENT_RELATIONS = ("ccomp", "parataxis")
_NEUTER_PRONOUNS = ("det", "dette", "detta")
_RECIPIENT_PREPOSITIONS = ("til", "till", "åt")
# Their object is a title more often than speech.
_WRITING_LEMMAS = ("skrive", "skriva")


class ReportingClause(NamedTuple):
    #: None if the clause is impersonal: "heter det i rapporten".
    subject: int | None
    #: The speech verb, a preposition such as "ifølge", or a colon.
    cue: int


def find_reporting_clause(
    context: QuotationContext, words: range, limits: range
) -> ReportingClause | None:
    """Return the clause that reports `words`. `limits` extends to the adjacent quotations."""
    following = _find_following(context, words, limits.stop)
    if following and context.tokens[following.cue].text not in ATTRIBUTION_PREPOSITIONS:
        return following
    if clause := _find_preceding(context, words, limits.start) or following:
        return clause
    if context.is_dash_quotation(words):
        return _find_embedded(context, words) or _find_delayed(context, words, limits.stop)
    return _find_governing(context, words, limits)


def find_explicit_addressee(context: QuotationContext, clause: ReportingClause) -> int | None:
    """Return "Ola" in "sa hun til Ola" and "spurte hun Ola"."""
    tokens = context.tokens
    for index in range(clause.cue + 1, len(tokens))[:MAX_ATTRIBUTION_LENGTH]:
        token = tokens[index]
        if token.head == clause.cue and index != clause.subject and context.is_person(index):
            has_preposition = tokens[index - 1].text in _RECIPIENT_PREPOSITIONS
            if has_preposition or token.relation in ("obj", "iobj"):
                return index
    return None


def _find_following(context: QuotationContext, words: range, limit: int) -> ReportingClause | None:
    """Find an inverted clause right after the quotation: ", sier hun"."""
    tokens = context.tokens
    if not context.starts_clause(words) and not context.ends_with(words, ",.!?"):
        return None
    stop = min(limit, context.get_paragraph(words.stop - 1).stop)
    cue = next((i for i in range(words.stop, stop) if tokens[i].pos != "PUNCT"), None)
    if cue is None or not tokens[cue].text.islower():
        return None
    if not _is_listed_cue(tokens[cue]):
        # "«Sult» vant prisen" has the word order of a reporting clause.
        is_sentence = context.has_finite_verb(words) or context.is_dash_quotation(words)
        if not context.ends_with(words, ",.!?" if is_sentence else "!?"):
            return None
    return _parse_inverted_clause(context, cue, stop)


def _parse_inverted_clause(
    context: QuotationContext, cue: int, limit: int
) -> ReportingClause | None:
    tokens = context.tokens
    clause = range(cue + 1, min(limit, context.get_sentence(cue).stop))[:MAX_ATTRIBUTION_LENGTH]
    if not clause or not (_is_listed_cue(tokens[cue]) or tokens[cue].pos in ("VERB", "AUX")):
        return None
    if tokens[clause.start].text in _NEUTER_PRONOUNS:
        return ReportingClause(None, cue)
    is_auxiliary = tokens[cue].pos == "AUX" and tokens[cue].head in clause
    subject = context.subjects.get(tokens[cue].head if is_auxiliary else cue)
    if subject not in clause and _is_listed_cue(tokens[cue]):
        subject = next((i for i in clause if tokens[i].pos in _NOMINAL_TAGS), None)
    return ReportingClause(subject, cue) if subject in clause else None


def _find_embedded(context: QuotationContext, words: range) -> ReportingClause | None:
    """Find an unlisted reporting verb, which segmentation leaves inside a dash quotation."""
    tokens = context.tokens
    # The relation of the last dependent that precedes its head verb.
    fronted = {
        head: tokens[index].relation
        for index in words
        if (head := tokens[index].head) is not None
        and head > index
        and tokens[index].pos != "PUNCT"
    }
    for cue in words[2:]:
        if tokens[cue - 1].text != "," or not (
            clause := _parse_inverted_clause(context, cue, words.stop)
        ):
            continue
        if clause.subject is None or tokens[cue].pos != "VERB":
            continue
        is_person = context.is_person(clause.subject)
        if fronted.get(cue) in _COMPLEMENT_RELATIONS:
            if is_person or tokens[clause.subject].pos == "NOUN":
                return clause
        # The parser often misses the complement. Without a fronted adverbial or object, nothing
        # else explains the inversion.
        elif is_person and clause.subject == cue + 1 and cue not in fronted:
            return clause
    return None


def _find_delayed(context: QuotationContext, words: range, limit: int) -> ReportingClause | None:
    """Find the clause in the next paragraph: "Det sier X", or more speech and then ", sier X"."""
    tokens = context.tokens
    if words.stop >= limit - 1:
        return None
    sentence = context.get_sentence(words.stop)
    for cue in range(words.stop + 1, min(sentence.stop, limit)):
        refers_back = cue == sentence.start + 1 and tokens[cue - 1].text.lower() in _NEUTER_PRONOUNS
        if tokens[cue].text in SPEECH_VERBS and (refers_back or tokens[cue - 1].text == ","):
            return _parse_inverted_clause(context, cue, limit)
    return None


def _find_preceding(context: QuotationContext, words: range, limit: int) -> ReportingClause | None:
    """Find a clause or a name that ends in a colon before the quotation: "Hun sa:"."""
    tokens = context.tokens
    colon = next((i for i in range(limit, words.start)[-2:] if tokens[i].text == ":"), None)
    if colon is None:
        return None
    clause = range(max(context.get_sentence(colon).start, limit), colon)
    verbs = [i for i in clause[::-1][: 2 * MAX_ATTRIBUTION_LENGTH] if tokens[i].pos == "VERB"]
    speech_verbs = (i for i in verbs if tokens[i].text in SPEECH_VERBS)
    if reporting_clause := _select_clause(context, speech_verbs, words):
        return reporting_clause
    if clause and not verbs and context.is_person(colon - 1):
        head = tokens[colon - 1].head
        is_flat = (tokens[colon - 1].relation or "").startswith("flat")
        return ReportingClause(head if is_flat else colon - 1, colon)
    for verb in verbs:
        subject = context.find_subject(verb) if tokens[verb].relation in ("root", "conj") else None
        if subject is not None and (context.is_person(subject) or tokens[subject].pos != "PRON"):
            return ReportingClause(subject, verb)
    return None


def _find_governing(
    context: QuotationContext, words: range, limits: range
) -> ReportingClause | None:
    """Find a verb that the quotation depends on: "Hun sa at det var «helt feil»"."""
    tokens = context.tokens
    verbs = (
        verb
        for verb in _iterate_governing_verbs(tokens, words)
        if verb in limits or tokens[verb].text in SPEECH_VERBS or _is_description_verb(tokens[verb])
    )
    clause = _select_clause(context, verbs, words)
    is_single_noun = len(words) == 1 and tokens[words.start].pos in ("NOUN", "PROPN")
    if clause and is_single_noun and _is_description_verb(tokens[clause.cue]):
        return None  # a nickname or a term
    if clause is None or context.has_finite_verb(words) or tokens[words.start].text.islower():
        return clause
    is_object = tokens[clause.cue].text in SPEECH_VERBS and clause.cue == words.start - 2
    return clause if is_object else None  # or else a title


def _iterate_governing_verbs(tokens: list[Token], words: range) -> Iterator[int]:
    for start in words[:MAX_ATTRIBUTION_LENGTH]:
        if tokens[start].head in words or tokens[start].pos == "PUNCT":
            continue
        index = start
        for _ in range(MAX_TREE_DISTANCE):
            head, relation = tokens[index].head, tokens[index].relation
            if head is None or head == ROOT:
                break
            is_speech_verb, is_direct = tokens[head].text in SPEECH_VERBS, index == start
            is_complement = relation in _COMPLEMENT_RELATIONS and (is_speech_verb or is_direct)
            is_object = relation == "obj" and is_speech_verb and is_direct
            if is_complement or _is_description_verb(tokens[head]):
                yield head
            if is_object and tokens[head].lemma not in _WRITING_LEMMAS:
                yield head
            index = head


def _select_clause(
    context: QuotationContext, verbs: Iterable[int], words: range
) -> ReportingClause | None:
    """Return the first verb whose subject is neither an expletive nor a relative pronoun."""
    for verb in verbs:
        subject = context.find_subject(verb)
        if subject is None or subject in words:
            continue
        if context.tokens[subject].text.lower() not in (*_NEUTER_PRONOUNS, "som"):
            return ReportingClause(subject, verb)
    return None


def _is_listed_cue(token: Token) -> bool:
    return token.text in SPEECH_VERBS or token.text in ATTRIBUTION_PREPOSITIONS


def _is_description_verb(token: Token) -> bool:
    """The passive ("kalles", "ble kalt") has no speaker."""
    if token.lemma not in DESCRIPTION_VERB_LEMMAS:
        return False
    return token.morph.get("VerbForm") == "Fin" and not token.text.endswith("s")
