"""Paragraph and sentence splitting, and headline detection."""

import re
from collections.abc import Sequence

from samref.document import Document, Sentence, Token
from samref.errors import SamrefError
from samref.languages.abbreviations import (
    ABBREVIATED_FIRST_NAMES,
    SENTENCE_STARTERS,
    SUBJECT_PRONOUNS,
)
from samref.languages.labels import CREDIT_LABELS
from samref.languages.normalization import QUOTATION_MARKS, normalize_token
from samref.languages.sv import SWEDISH
from samref.segmentation.line_breaks import find_paragraph_starts
from samref.segmentation.markup import StrippedText
from samref.segmentation.tokenizer import is_abbreviation, is_nonfinal_abbreviation, tokenize
from samref.segmentation.turns import find_turns

_TERMINAL = re.compile(r"[!?…]|\.+")
_CLOSERS = frozenset("\"')]!?.")
_OPENERS = frozenset("\"'-([•*")
_MAX_HEADLINE_TOKENS = 25
_MAX_CITATION_LENGTH = 8
_MAX_BRACKET_DISTANCE = 30
# These can introduce a title that begins with a pronoun.
_EXAMPLE_ABBREVIATIONS = ("bl.a", "dvs", "f.eks", "jf", "jfr", "m.a", "t.d", "t.ex")


def segment_document(document: Document) -> None:
    """Fill in the tokens and sentences of a document that has only text."""
    text = StrippedText(document.text)
    tokens = document.tokens = tokenize(text.text)
    starts = find_paragraph_starts(text.text, tokens)
    # A colon ends a sentence in the Norwegian treebanks, but not in most Swedish corpora.
    colon_ends = ":" in text.text and _get_language_code(document) != SWEDISH.code
    for start, stop in zip(starts, [*starts[1:], len(tokens)], strict=False):
        first = start
        for end in _find_sentence_ends(tokens, range(start, stop), colon_ends):
            document.sentences.append(Sentence(range(first, end), opens_paragraph=first == start))
            first = end
    _split_after_labels(document)
    text.restore_offsets(tokens)
    document.markup_spans = text.markup_spans


def make_pretokenized_document(sentences: Sequence[Sequence[str]]) -> Document:
    """Build a document from tokenized sentences. Its text is the tokens joined by spaces."""
    document, offset = Document(""), 0
    words: list[str] = []
    for number, sentence in enumerate(sentences, 1):
        if isinstance(sentence, str) or not isinstance(sentence, Sequence) or not sentence:
            raise SamrefError(
                f"sentence {number} is not a list of tokens; give a text, or a list of sentences "
                "that are each a list of strings (for many texts, use pipe)"
            )
        first = len(words)
        for word in sentence:
            if not isinstance(word, str) or not word.strip():
                raise SamrefError(f"sentence {number} has the token {word!r}; give visible text")
            document.tokens.append(Token(word, offset, offset + len(word)))
            words.append(word)
            offset += len(word) + 1
        document.sentences.append(Sentence(range(first, len(words)), opens_paragraph=not first))
    document.text = " ".join(words)
    return document


def annotate_headline(document: Document) -> None:
    """The headline is a short first paragraph without a full stop, with more text after it."""
    body = next((s.words.start for s in document.sentences[1:] if s.opens_paragraph), 0)
    if 0 < body <= _MAX_HEADLINE_TOKENS:
        headline = document.span(range(body))
        if not headline.text.rstrip(QUOTATION_MARKS).endswith((".", ",")):
            document.headline = headline


def _get_language_code(document: Document) -> str:
    from samref.languages.identification import identify_language  # imports numpy

    return document.language or identify_language(document.text)


def _split_after_labels(document: Document) -> None:
    """Make each speaker label a sentence, if capitalized speech follows it."""
    starts = {
        turn.words.start
        for turn in find_turns(document)
        if not document.tokens[turn.words.start].text[0].islower()
    }
    if not starts:
        return
    sentences = []
    for sentence in document.sentences:
        words = sentence.words
        if (boundary := next((index for index in words[1:] if index in starts), None)) is None:
            sentences.append(sentence)
        else:
            label = Sentence(range(words.start, boundary), opens_paragraph=sentence.opens_paragraph)
            sentences += [label, Sentence(range(boundary, words.stop))]
    document.sentences = sentences


def _find_sentence_ends(tokens: list[Token], paragraph: range, colon_ends: bool) -> list[int]:
    ends: list[int] = []
    index, stop = paragraph.start, paragraph.stop
    while index < stop - 1:
        word = tokens[index].text
        index += 1
        if word[-1] not in ".!?…:":
            continue
        if word == ":":
            sentence = range(ends[-1] if ends else paragraph.start, index)
            if not _is_terminal_colon(tokens, sentence, colon_ends):
                continue
        elif _TERMINAL.fullmatch(word) or _is_terminal_abbreviation(word, tokens[index].text):
            index = _skip_trailing_marks(tokens, index, stop)
        else:
            continue
        if index < stop and _is_sentence_start(tokens, index, stop, terminal=word):
            ends.append(index)
    return [*ends, stop]


def _is_terminal_colon(tokens: list[Token], sentence: range, colon_ends: bool) -> bool:
    """A colon before a dash can always end a sentence; one in a credit or in brackets cannot."""
    if normalize_token(tokens[sentence.stop].text) == "-":
        return True
    if not colon_ends:
        return False
    words = [tokens[index].text for index in sentence[-_MAX_BRACKET_DISTANCE:-1]]
    if words and words[-1].lower() in CREDIT_LABELS:
        return False
    is_bracketed = words.count("(") > words.count(")")
    return not is_bracketed and not ("«" in words[1:][-5:] and "»" not in words[-5:])


def _is_terminal_abbreviation(word: str, following: str) -> bool:
    stem = word[:-1]
    if following.istitle() and following.lower() in SUBJECT_PRONOUNS:
        return is_abbreviation(stem) and stem.lower() not in _EXAMPLE_ABBREVIATIONS
    if stem in ABBREVIATED_FIRST_NAMES:
        return following.lower() in SENTENCE_STARTERS
    if is_nonfinal_abbreviation(stem) or not is_abbreviation(stem):
        return False
    # Initials such as "J.R.R." precede a name.
    return not stem.isupper() or following.lower() in SENTENCE_STARTERS


def _skip_trailing_marks(tokens: list[Token], index: int, stop: int) -> int:
    """Return the index after the closing marks and citation marks ("[1]") of a sentence."""
    while index < stop:
        word = tokens[index].text
        is_adjacent = tokens[index - 1].end == tokens[index].start
        if word == "[":
            ahead = [
                token.text for token in tokens[index : min(index + _MAX_CITATION_LENGTH, stop)]
            ]
            if "]" not in ahead or not (is_adjacent or ahead[1].isdigit()):
                break
            index += ahead.index("]") + 1
        elif (is_adjacent and word.isdigit() and not word.isascii()) or _is_closing_mark(
            tokens, index
        ):
            index += 1
        else:
            break
    return index


def _is_closing_mark(tokens: list[Token], index: int) -> bool:
    """Whether the token is a closing mark that belongs to the preceding sentence."""
    token = tokens[index]
    if normalize_token(token.text) not in _CLOSERS:
        return False
    is_adjacent_to_next = index + 1 < len(tokens) and tokens[index + 1].start == token.end
    return tokens[index - 1].end == token.start or (token.text in "»)" and not is_adjacent_to_next)


def _is_sentence_start(tokens: list[Token], index: int, stop: int, terminal: str) -> bool:
    if tokens[index - 1].end == tokens[index].start and not tokens[index].text[0].isupper():
        return False
    ahead = tokens[index : min(index + 4, stop)]
    first = next(
        (token.text[0] for token in ahead if normalize_token(token.text) not in _OPENERS), ""
    )
    if terminal == ":":
        return first.isupper()
    if terminal == "." and tokens[index].text[0].isalpha() and tokens[index - 1].text == ".":
        return True  # The full stops of abbreviations and ordinals are not separate tokens.
    return first.isupper() or (first.isalnum() and not first.islower() and len(terminal) == 1)
