"""Detects quotations: between quotation marks, or after a dialogue dash."""

from samref.document import Document, Quotation, Sentence, Token
from samref.languages import ATTRIBUTION_PREPOSITIONS, SPEECH_VERBS
from samref.languages.normalization import normalize_token

_ATTRIBUTION_CUES = SPEECH_VERBS | ATTRIBUTION_PREPOSITIONS
_CLOSING_PUNCTUATION = frozenset(",.;:!?)")


def annotate_quotations(document: Document) -> None:
    """Fill in the outermost quotations, without their marks and reporting clauses."""
    if document.has_quotations:
        return
    tokens = document.tokens
    spans: list[range] = []
    for paragraph in _group_by_paragraph(document.sentences):
        spans += _find_marked_quotations(
            tokens, range(paragraph[0].words.start, paragraph[-1].words.stop)
        )
        spans += _find_dash_quotations(tokens, paragraph)
    document.quotations = []
    end = 0
    for words in sorted(spans, key=lambda words: (words.start, -words.stop)):
        if words and words.start >= end:
            document.quotations.append(Quotation(*document.get_span_fields(words)))
            end = words.stop


def _group_by_paragraph(sentences: list[Sentence]) -> list[list[Sentence]]:
    paragraphs: list[list[Sentence]] = []
    for sentence in sentences:
        if sentence.opens_paragraph or not paragraphs:
            paragraphs.append([])
        paragraphs[-1].append(sentence)
    return paragraphs


def _find_marked_quotations(tokens: list[Token], paragraph: range) -> list[range]:
    """Spacing distinguishes opening from closing marks, since » and ” do both.

    A paragraph's end closes a double mark. An unclosed single mark is an apostrophe.
    """
    spans = []
    open_marks: dict[str, list[int]] = {'"': [], "'": []}
    for index in paragraph:
        token = tokens[index]
        if (stack := open_marks.get(normalize_token(token.text))) is None:
            continue
        is_adjacent_left = index > paragraph.start and tokens[index - 1].end == token.start
        is_adjacent_right = index + 1 < paragraph.stop and tokens[index + 1].start == token.end
        is_adjacent_right = is_adjacent_right and tokens[index + 1].text not in _CLOSING_PUNCTUATION
        if (
            stack is open_marks["'"]
            and is_adjacent_left
            and is_adjacent_right
            and tokens[index - 1].text.isalpha()
        ):
            continue  # an apostrophe in pretokenized text
        if is_adjacent_left != is_adjacent_right:
            opens = is_adjacent_right
        else:
            opens = not stack or (token.text == "«" and tokens[stack[-1]].text == "«")
        if opens:
            stack.append(index)
        elif stack:
            spans.append(range(stack.pop() + 1, index))
    return spans + [range(index + 1, paragraph.stop) for index in open_marks['"'][:1]]


def _find_dash_quotations(tokens: list[Token], paragraph: list[Sentence]) -> list[range]:
    """Speech runs from a sentence's opening dash to the speech verb, the next dash or the end."""
    spans = []
    start = None
    for sentence in paragraph:
        words = sentence.words
        if normalize_token(tokens[words.start].text) == "-":
            if start is not None:
                spans.append(range(start, words.start))
            start = words.start + 1
        if start is not None and (stop := _find_attribution_start(tokens, words)) is not None:
            spans.append(range(start, stop))
            start = None
    return spans if start is None else [*spans, range(start, paragraph[-1].words.stop)]


def _find_attribution_start(tokens: list[Token], sentence: range) -> int | None:
    """Return the end of the speech, if a reporting clause (', sier ...') follows it."""
    for index in reversed(sentence[:-1]):
        mark, word = tokens[index].text, tokens[index + 1].text
        if (mark in ("?", "!") and word.islower()) or (mark == "," and word in _ATTRIBUTION_CUES):
            return index + (mark != ",")
    return None
