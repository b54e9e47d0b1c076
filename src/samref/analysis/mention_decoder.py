"""Decodes mention spans from the head and boundary logits of one window."""

import numpy as np

from samref.analysis.tagger import Logits

_BOUNDARY_TOP_K = 4
_MAX_SPAN_COST = 5000  # only a masked boundary, in another segment, costs more

_TokenBounds = tuple[int, int]  # the first and the last word


def decode_mentions(
    head_margins: Logits, start_logits: Logits, end_logits: Logits
) -> list[tuple[int, int, int]]:
    """Return the head, first and last word of each mention whose head margin is positive.

    Spans are decoded greedily by descending margin; duplicate and crossing spans are rejected.
    """
    heads, slots = np.nonzero(head_margins > 0)
    order = np.argsort(-head_margins[heads, slots], kind="stable")
    heads, slots = heads[order], slots[order]
    starts, ends = start_logits[heads, slots], end_logits[heads, slots]
    best_spans = zip(starts.argmax(1).tolist(), ends.argmax(1).tolist(), strict=True)
    head_by_span: dict[_TokenBounds, int] = {}
    multiword_spans: list[_TokenBounds] = []  # a single word crosses nothing
    for row, (head, span) in enumerate(zip(heads.tolist(), best_spans, strict=True)):
        if head_by_span.get(span) == head:
            continue
        if span in head_by_span or _crosses_any(span, multiword_spans):
            valid_spans = (
                alternative
                for alternative in _rank_alternative_spans(head, starts[row], ends[row])
                if alternative not in head_by_span
                and not _crosses_any(alternative, multiword_spans)
            )
            span = next(valid_spans, (head, head))
        head_by_span.setdefault(span, head)
        if span[0] < span[1]:
            multiword_spans.append(span)
    return [(head, first, last) for (first, last), head in head_by_span.items()]


def _crosses_any(span: _TokenBounds, others: list[_TokenBounds]) -> bool:
    first, last = span
    return first < last and any(
        first < other_first <= last < other_last or other_first < first <= other_last < last
        for other_first, other_last in others
    )


def _rank_alternative_spans(head: int, start: Logits, end: Logits) -> list[_TokenBounds]:
    firsts = np.argsort(-start[: head + 1])[:_BOUNDARY_TOP_K].tolist()
    lasts = (head + np.argsort(-end[head:])[:_BOUNDARY_TOP_K]).tolist()
    costs = ((-start[first] - end[last], first, last) for first in firsts for last in lasts)
    return [(first, last) for cost, first, last in sorted(costs) if cost < _MAX_SPAN_COST]
