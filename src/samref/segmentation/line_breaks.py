"""Paragraph detection: distinguishes paragraph and heading breaks from hard wraps."""

import re
from dataclasses import dataclass
from itertools import pairwise

from samref.document import Token
from samref.languages.normalization import DASHES, QUOTATION_MARKS

_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_BULLETS = DASHES + "•*"
_MAX_WRAP_WIDTH = 140
_LABEL = re.compile(r"(?:[\[(]?\d[\d:.]*[\])]? )?\w[\w.-]*(?: [A-ZÆØÅÄÖ\d(][\w.)-]*){0,4}:(?: |$)")
# Wrapped lines vary in length, since letters vary in width.
_FULL_LINE_RATIO = 0.85


@dataclass(slots=True)
class _Line:
    first_token: int
    first_word: str
    after_blank: bool
    text: str = ""

    @property
    def ends_sentence(self) -> bool:
        return self.text.rstrip(QUOTATION_MARKS + ")'’‘>").endswith((".", "!", "?", ":", "…"))


def find_paragraph_starts(text: str, tokens: list[Token]) -> list[int]:
    """Return the index of each paragraph's first token."""
    lines = _split_lines(text, tokens)
    pairs = list(pairwise(lines))
    width = _estimate_wrap_width(pairs)
    return [line.first_token for line in lines[:1]] + [
        line.first_token
        for previous, line in pairs
        if not _continues_paragraph(previous, line, width)
    ]


def _split_lines(text: str, tokens: list[Token]) -> list[_Line]:
    lines: list[_Line] = []
    end = 0
    for index, token in enumerate(tokens):
        gap = text[end : token.start]
        if not lines or (gap not in ("", " ") and _BREAK.search(gap)):
            lines.append(_Line(index, token.text, after_blank=len(_BREAK.findall(gap)) > 1))
        end = token.end
    stops = [*(line.first_token for line in lines[1:]), len(tokens)]
    for line, stop in zip(lines, stops, strict=False):
        line.text = text[tokens[line.first_token].start : tokens[stop - 1].end]
    return lines


def _starts_with_label(previous: _Line, line: _Line) -> bool:
    """Whether `line` starts with a label such as "KARI:", which is never a wrapped line."""
    if not _LABEL.match(line.text):
        return False
    is_capitalized = not line.first_word.islower()
    return (previous.ends_sentence and is_capitalized) or _LABEL.match(previous.text) is not None


def _is_mid_sentence_break(previous: _Line, line: _Line) -> bool:
    if line.after_blank or _starts_with_label(previous, line):
        return False
    return previous.text.endswith(",") or (line.first_word.islower() and not previous.ends_sentence)


def _estimate_wrap_width(pairs: list[tuple[_Line, _Line]]) -> int | None:
    """Return the hard-wrap width, or None if the text is not wrapped."""
    widths = sorted(
        len(previous.text) for previous, line in pairs if _is_mid_sentence_break(previous, line)
    )
    long_line_count = sum(len(previous.text) > _MAX_WRAP_WIDTH for previous, _ in pairs)
    return widths[len(widths) * 9 // 10] if len(widths) > long_line_count else None


def _continues_paragraph(previous: _Line, line: _Line, width: int | None) -> bool:
    if _is_mid_sentence_break(previous, line):
        return True
    if line.after_blank or width is None or _starts_with_label(previous, line):
        return False
    if line.first_word in _BULLETS and previous.ends_sentence:
        return False
    next_word = line.text.split(maxsplit=1)[0]
    return len(previous.text) + 1 + len(next_word) > width * _FULL_LINE_RATIO
