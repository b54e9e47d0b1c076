"""Rendering a text as HTML blocks with nested highlight elements."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from samref.document import Document


@dataclass(slots=True)
class Highlight:
    """A quotation, or one contiguous part of a mention."""

    start: int
    end: int
    attributes: str
    #: Displayed after the highlight through CSS, so that it is not copied with the text.
    label: str


def find_block_starts(document: Document, min_length: int) -> list[int]:
    """A block ends with its paragraph, or at the first sentence end after `min_length`."""
    starts = [0]
    for sentence in document.sentences[1:]:
        gap_start = document.tokens[sentence.words.start - 1].end
        start = document.tokens[sentence.words.start].start
        if sentence.opens_paragraph or start - starts[-1] > min_length:
            starts.append(document.text.rfind("\n", gap_start, start) + 1 or start)
    return starts


def render_blocks(text: str, starts: list[int], highlights: list[Highlight]) -> Iterator[str]:
    """Yield the HTML of every block. Highlights are split where they cross each other or blocks."""
    pending = sorted(highlights, key=lambda highlight: (highlight.start, -highlight.end))[::-1]
    boundaries = sorted({offset for h in highlights for offset in (h.start, h.end)})
    stack: list[Highlight] = []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        fragments, previous = [f"<span {highlight.attributes}>" for highlight in stack], start
        inner = boundaries[bisect_right(boundaries, start) : bisect_right(boundaries, end - 1)]
        for offset in (start, *inner, end):
            fragments.append(escape(text[previous:offset], quote=False))
            previous = offset
            fragments += _close_highlights(stack, offset)
            while pending and pending[-1].start == offset < end:
                stack.append(pending.pop())
                fragments.append(f"<span {stack[-1].attributes}>")
        yield "".join(fragments) + "</span>" * len(stack)


def _close_highlights(stack: list[Highlight], offset: int) -> Iterator[str]:
    """Close the highlights that end at `offset`, and reopen those that cross them."""
    depth = next((i for i, highlight in enumerate(stack) if highlight.end <= offset), len(stack))
    closed = stack[depth:]
    for highlight in reversed(closed):
        if highlight.end <= offset and highlight.label:
            yield f'<sub data-label="{escape(highlight.label)}"></sub>'
        yield "</span>"
    stack[depth:] = reopened = [highlight for highlight in closed if highlight.end > offset]
    yield from (f"<span {highlight.attributes}>" for highlight in reopened)
