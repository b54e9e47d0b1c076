"""Tokens and mentions for a text whose annotations are given as character offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

from samref.document import Document, Mention, Sentence, Token
from samref.errors import SamrefError
from samref.segmentation.sentences import segment_document

Offsets = tuple[int, int]


class OffsetAligner:
    """Segments a document so that token boundaries coincide with annotation boundaries.

    Every span in `words` becomes one token. If `sentences` is None, the segmenter's sentences are
    used, and merged where an annotation crosses their boundary.
    """

    def __init__(
        self,
        document: Document,
        spans: Sequence[Offsets],
        words: Sequence[Offsets] = (),
        sentences: Sequence[Offsets] | None = None,
    ) -> None:
        self._document = document
        segment_document(document)
        is_paragraph_start = {
            document.tokens[sentence.words.start].start: sentence.opens_paragraph
            for sentence in document.sentences
        }
        annotations = [*spans, *words, *(sentences or ())]
        _tokenize_annotated_markup(document, annotations)
        boundaries = sorted({offset for span in annotations for offset in span})
        document.tokens = _merge_tokens(document.text, _split_tokens(document, boundaries), words)
        self._starts = [token.start for token in document.tokens]
        self._ends = [token.end for token in document.tokens]
        if sentences is None:
            sentence_starts = _filter_uncovered_offsets(sorted(is_paragraph_start), spans)
        else:
            sentence_starts = [start for start, _ in sentences]
        start_indices = {bisect_left(self._starts, offset) for offset in sentence_starts}
        document.sentences = [
            Sentence(
                range(start, stop), start == 0 or is_paragraph_start.get(self._starts[start], False)
            )
            for start, stop in pairwise(sorted({0, len(self._starts), *start_indices}))
        ]

    def get_token_range(self, offsets: Offsets, location: str) -> range:
        words = range(bisect_left(self._starts, offsets[0]), bisect_right(self._ends, offsets[1]))
        if not words:
            raise SamrefError(
                f"{location}: no token lies between offsets {offsets[0]} and {offsets[1]}"
            )
        return words

    def make_mention(self, fragments: Iterable[Offsets], location: str) -> Mention:
        """Build a mention headed by its first token. Adjacent fragments become one part."""
        parts: list[range] = []
        for words in (self.get_token_range(fragment, location) for fragment in sorted(fragments)):
            if parts and words.start <= parts[-1].stop:
                parts[-1] = range(parts[-1].start, max(words.stop, parts[-1].stop))
            else:
                parts.append(words)
        span = self._document.get_span_fields(range(parts[0].start, parts[-1].stop))
        return Mention(*span, parts[0].start, parts=tuple(parts) if len(parts) > 1 else ())


def _tokenize_annotated_markup(document: Document, spans: list[Offsets]) -> None:
    """Turn a markup character into a token if an annotation starts or ends on it."""
    edges = {offset for start, end in spans for offset in (start, end - 1)}
    offsets = edges.intersection(
        offset for markup in document.markup_spans for offset in range(*markup)
    )
    if offsets:
        offsets.difference_update(*(range(token.start, token.end) for token in document.tokens))
        document.tokens += [Token(document.text[offset], offset, offset + 1) for offset in offsets]
        document.tokens.sort(key=lambda token: token.start)
        document.markup_spans = [
            markup for markup in document.markup_spans if offsets.isdisjoint(range(*markup))
        ]


def _split_tokens(document: Document, boundaries: list[int]) -> list[Token]:
    tokens = []
    for token in document.tokens:
        first, stop = bisect_right(boundaries, token.start), bisect_left(boundaries, token.end)
        segments = pairwise([token.start, *boundaries[first:stop], token.end])
        tokens += [Token(document.text[start:end], start, end) for start, end in segments]
    return [token for token in tokens if token.text.strip()]


def _merge_tokens(text: str, tokens: list[Token], words: Sequence[Offsets]) -> list[Token]:
    ends = dict(words)
    merged: list[Token] = []
    for token in tokens:
        if merged and token.end <= ends.get(merged[-1].start, 0):
            merged[-1].end = token.end
        else:
            merged.append(token)
    for token in merged:
        token.text = text[token.start : token.end]
    return merged


def _filter_uncovered_offsets(offsets: list[int], spans: Sequence[Offsets]) -> list[int]:
    """Return the sorted `offsets` that lie strictly inside no span."""
    pending, max_end, uncovered = sorted(spans, reverse=True), 0, []
    for offset in offsets:
        while pending and pending[-1][0] < offset:
            max_end = max(max_end, pending.pop()[1])
        if max_end <= offset:
            uncovered.append(offset)
    return uncovered
