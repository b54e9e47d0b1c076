"""Finding prepositional phrases and their candidate sites from word order and POS tags."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from samref.document import Document, Token
from samref.languages.language import parse_word_set

_PREMODIFIERS = ("DET", "ADJ", "NUM", "ADV")
_NOUNS = ("NOUN", "PROPN")
_MAX_PHRASE_LENGTH = 8
_COPULAS = ("være", "vere", "vera", "vara", "bli", "verte")
# Adverbs that start a complex preposition, as in "tilbake til" (Nøklestad 5.7).
_DIRECTIONAL_ADVERBS = parse_word_set(
    "tilbake tillbaka attende hjem heim hem opp upp ned ner ut inn in fram frem bort"
)

#: The positions of a phrase that training uses (Nøklestad 5.8 and 5.14).
INITIAL, AFTER_VERB, BEFORE_VERB, CONSECUTIVE, AMBIGUOUS = (
    "initial",
    "after verb",
    "before verb",
    "consecutive",
    "ambiguous",
)
#: The remaining positions. They are ambiguous if the phrase has both a verb and a noun.
CLAUSE_INITIAL, AFTER_AUXILIARY, OTHER = "clause initial", "after auxiliary", "other"


@dataclass(slots=True)
class PrepositionalPhrase:
    """Token indices. `verb` is the clause's, and `noun` directly precedes the preposition."""

    position: str
    preposition: int
    complement: int
    verb: int | None
    noun: int | None
    #: The first word of a complex preposition, whose last word is `preposition`.
    start: int

    @property
    def words(self) -> range:
        """From the preposition to the head of its complement."""
        return range(self.start, self.complement + 1)


def is_head_noun(token: Token) -> bool:
    return token.pos in _NOUNS and token.morph.get("Case") != "Gen"


def _is_premodifier(token: Token) -> bool:
    is_genitive = token.pos in _NOUNS and not is_head_noun(token)
    return token.pos in _PREMODIFIERS or is_genitive or token.morph.get("Poss") == "Yes"


def find_head_noun(tokens: list[Token], start: int, stop: int) -> int | None:
    """Return the index of the head of the base noun phrase at `start`, if there is one."""
    for word in range(start, min(stop, start + _MAX_PHRASE_LENGTH)):
        if is_head_noun(tokens[word]):
            return word
        if not _is_premodifier(tokens[word]):
            break
    return None


def _find_complement(tokens: list[Token], preposition: int, stop: int) -> int | None:
    head = find_head_noun(tokens, preposition + 1, stop)
    if head is None and preposition + 1 < stop and tokens[preposition + 1].pos in ("PRON", "NUM"):
        return preposition + 1
    return head


def split_into_clauses(document: Document) -> Iterator[range]:
    """Yield the token ranges between punctuation, subordinators and relative pronouns."""
    tokens = document.tokens
    for sentence in document.sentences:
        start = sentence.words.start
        for word in sentence.words:
            token = tokens[word]
            is_break = token.pos == "PUNCT" and token.text in ",;:.!?–—-()"
            if is_break or token.pos == "SCONJ" or token.morph.get("PronType") == "Rel":
                yield range(start, word)
                start = word + 1
        yield range(start, sentence.words.stop)


def find_prepositional_phrases(document: Document) -> Iterator[PrepositionalPhrase]:
    """Yield each phrase that has a nominal complement and at least one candidate site."""
    tokens = document.tokens
    sentence_starts = [sentence.words.start for sentence in document.sentences]
    verbs = [index for index, token in enumerate(tokens) if token.pos in ("VERB", "AUX")]
    for clause in split_into_clauses(document):
        last_verb = last_complement = None
        for index in clause:
            if tokens[index].pos in ("VERB", "AUX"):
                last_verb = index
            if tokens[index].pos != "ADP":
                continue
            noun_complement = _find_complement(tokens, index, clause.stop)
            complement = noun_complement or _find_elliptical_complement(tokens, index, clause.stop)
            if complement is None:
                continue
            sentence = document.sentences[bisect_right(sentence_starts, index) - 1].words
            start = index
            while start > clause.start and _is_particle(tokens[start - 1]):
                start -= 1
            noun = start - 1 if start > clause.start and is_head_noun(tokens[start - 1]) else None
            phrase = PrepositionalPhrase(OTHER, index, complement, last_verb, noun, start)
            _assign_position(tokens, phrase, clause, sentence, last_complement)
            if noun_complement is None:
                phrase.position = OTHER
            if phrase.verb is None and phrase.noun is None:
                phrase.verb = _find_nearest_verb(verbs, index, sentence)
            if phrase.verb is not None or phrase.noun is not None:
                yield phrase
            last_complement = noun_complement or last_complement


def find_training_phrases(document: Document) -> Iterator[PrepositionalPhrase]:
    """Yield the phrases with a one-word preposition, which the classifiers are trained on."""
    phrases = find_prepositional_phrases(document)
    return (phrase for phrase in phrases if phrase.start == phrase.preposition)


def _assign_position(
    tokens: list[Token],
    phrase: PrepositionalPhrase,
    clause: range,
    sentence: range,
    last_complement: int | None,
) -> None:
    """Set the position, and correct the sites. On entry, `verb` is the clause's last so far."""
    start, verb = phrase.start, phrase.verb
    if start == clause.start or tokens[start - 1].pos == "CCONJ":
        next_verb = _find_next_verb(tokens, phrase.complement, clause.stop)
        if next_verb is not None:
            phrase.position = INITIAL if start == sentence.start else CLAUSE_INITIAL
            phrase.verb = next_verb
    elif verb is not None and tokens[verb].pos == "AUX":
        phrase.position = AFTER_AUXILIARY
        if tokens[verb].lemma not in _COPULAS:
            phrase.verb = _find_next_verb(tokens, phrase.complement, clause.stop) or verb
    elif verb == start - 1:
        phrase.position = AFTER_VERB
    elif phrase.noun is not None and verb is None:
        phrase.position = BEFORE_VERB
    elif phrase.noun is not None and verb is not None:
        is_consecutive = (
            last_complement is not None
            and last_complement > verb
            and all(token.pos in _NOUNS for token in tokens[last_complement + 1 : start])
        )
        phrase.position = CONSECUTIVE if is_consecutive else AMBIGUOUS
    if start > clause.start and _is_quantifier(tokens[start - 1]):
        phrase.noun = start - 1


def _is_particle(token: Token) -> bool:
    return token.pos == "ADP" or (token.pos == "ADV" and token.text.lower() in _DIRECTIONAL_ADVERBS)


def _is_quantifier(token: Token) -> bool:
    """True for the first word of "to av dem" and "noen av dem"."""
    is_indefinite = token.pos == "PRON" and token.morph.get("PronType") in ("Ind", "Tot", "Neg")
    return token.pos in ("NUM", "DET") or is_indefinite


def _find_elliptical_complement(tokens: list[Token], preposition: int, stop: int) -> int | None:
    """Find the last word of a complement without a noun, as in "for de gamle"."""
    index, stop = preposition + 1, min(stop, preposition + _MAX_PHRASE_LENGTH)
    while index < stop and tokens[index].pos in ("DET", "ADJ", *_NOUNS):
        index += 1
    return index - 1 if index > preposition + 1 else None


def _find_nearest_verb(verbs: list[int], index: int, sentence: range) -> int | None:
    position = bisect_right(verbs, index)
    neighbours = [verb for verb in verbs[max(position - 1, 0) : position + 1] if verb in sentence]
    return min(neighbours, key=lambda verb: abs(verb - index), default=None)


def _find_next_verb(tokens: list[Token], start: int, stop: int) -> int | None:
    return next((word for word in range(start, stop) if tokens[word].pos == "VERB"), None)
