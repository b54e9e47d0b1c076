"""Strips Markdown and ANSI colour codes before tokenization."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from samref.document import Token

_STANDALONE_MARKUP = re.compile(
    r"""
    \A---\r?\n(?=\w+:)(?>(?:\w[\w-]*:|[ \t]|-[ ]).*\n){1,100}---[ \t]*(?=\r?$)  # front matter
  | ^[ ]{0,3}(?:={3,}+|-{3,}+|\*{3,}+|_{3,}+|```\w*+|~~~\w*+)[ \t]*+(?=\r?$)  # rule or fence
  | ^(?:>[ ]?(?=>|\r?$)){0,9}+>(?:[ ]|(?=\r?$))(?<!>>[ ])                  # block quotation
  | ^\[[^\]\n]{1,100}\]:[ ]+(?:https?:|/)\S*+                              # a link's definition
  | !\[[^\]\[]{0,300}+\]\([^()\n]{0,1000}+\)                               # image
  | \\(?=[*_\#\[\]().!`-])                                                 # escape
  | \x1b\[[0-9;]{0,20}m                                                    # colour
    """,
    re.VERBOSE | re.MULTILINE,
)
# In these patterns, the group "inside" is retained as text.
_INNER_TEXT = r"(?P<inside>[^\s*_](?:(?!\r?\n\r?\n)[^{0}]){{0,1000}}?(?<=[^\s*_]))"
_ENCLOSING_MARKUP = [
    re.compile(r"^\#{1,6}[ \t]+(?P<inside>\S.{0,1000}?)(?:[ \t]\#+)?(?=[ \t]?\r?$)", re.MULTILINE),
    re.compile(
        r"\[(?P<inside>[^\]\[]{1,300})\]\((?=[^\s./#]{0,1000}+[./#])(?:[^()\n]|\(\w*\)){1,1000}+\)"
    ),
    re.compile(rf"(?<![\w*\\])(\*{{1,3}}){_INNER_TEXT.format('*')}\1(?!\*)"),
    re.compile(r"(?<![\w*\\])\*\*(?P<inside>[^\s*](?:[^*\n]|\*(?!\*)){0,1000}+)\*\*"),
    re.compile(rf"(?<![\w\\/])(_{{1,3}}){_INNER_TEXT.format('_')}\1(?!\w)"),
    re.compile(r"(?<![\w`])`(?P<inside>[^`\n]{1,200})`(?![\w`])"),
]
_HEADING = _ENCLOSING_MARKUP[0]
_MARKUP_HINT = re.compile(r"[*_`#>\[\\\x1b]|===|---|~~~")


class StrippedText:
    """Text without markup, with a mapping to the original offsets."""

    def __init__(self, original: str) -> None:
        self._original = original
        segments: list[str] = []
        self._starts, self._shifts = [0], [0]
        self.markup_spans: list[tuple[int, int]] = []
        consumed = length = 0
        for start, end, replacement in (
            sorted(_find_markup(original)) if _MARKUP_HINT.search(original) else ()
        ):
            if end >= consumed:
                segments += [original[consumed:start], replacement]
                length += max(start - consumed, 0) + len(replacement)
                self.markup_spans.append((max(start, consumed), end))
                consumed = end
                self._starts.append(length)
                self._shifts.append(consumed - length)
        self.text = "".join([*segments, original[consumed:]])

    def restore_offsets(self, tokens: list[Token]) -> None:
        """Convert the offsets of `tokens` from the stripped text to the original."""
        if len(self._starts) > 1:
            for token in tokens:
                token.start, token.end = (
                    self._map_offset(token.start),
                    self._map_offset(token.end - 1) + 1,
                )
                token.text = self._original[token.start : token.end]

    def _map_offset(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._starts, offset) - 1]


def _find_markup(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _STANDALONE_MARKUP.finditer(text):
        yield match.start(), match.end(), ""
    for pattern in _ENCLOSING_MARKUP:
        replacement = "\n\n" if pattern is _HEADING else ""  # a heading is a separate paragraph
        for match in pattern.finditer(text):
            yield match.start(), match.start("inside"), replacement
            yield match.end("inside"), match.end(), replacement
