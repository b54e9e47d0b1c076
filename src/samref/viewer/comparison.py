"""The page that shows a key and a response side by side."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from typing import TYPE_CHECKING

from samref.document import Document
from samref.errors import check_choice
from samref.viewer.article import Mark, Pane, render_article
from samref.viewer.page import render_page

if TYPE_CHECKING:
    from samref.scoring.alignment import AlignedDocument


def write_comparison(
    keys: Iterable[Document],
    responses: Iterable[Document],
    singletons: bool = False,
    match: str = "head",
) -> Iterator[str]:
    """Render keys and responses side by side as one HTML page, with their differences marked.

    Args:
        keys: The documents with the gold annotation.
        responses: The same texts with a system's annotation, in any order.
        singletons: Whether to include entities with one mention.
        match: When two mentions are equal: "head", "partial" or "exact".

    Returns:
        An iterator of strings that concatenate to the page.

    Raises:
        SamrefError: If `match` is unknown or the texts differ.
    """
    # samref.scoring imports SciPy, which write_html does not need.
    from samref.scoring.alignment import align_documents
    from samref.scoring.differences import DIFFERENCE_KINDS
    from samref.scoring.matching import MATCH_MODES

    check_choice("match", match, MATCH_MODES)
    entries = "".join(
        f"<div><dt>{kind}</dt><dd>{meaning}</dd></div>"
        for kind, meaning in DIFFERENCE_KINDS.items()
    )
    settings = f"{match} match, {'with' if singletons else 'without'} singletons"
    summary = f"<summary>Legend ({settings})</summary>"
    legend = f'<details class="legend">{summary}<dl>{entries}</dl></details>'
    pairs = align_documents(keys, responses)
    return render_page((_render_pair(*pair, match, singletons) for pair in pairs), legend)


def _render_pair(
    key: "AlignedDocument", response: "AlignedDocument", match: str, singletons: bool
) -> str:
    from samref.scoring.differences import DIFFERENCE_KINDS, find_differences, pair_near_misses
    from samref.scoring.matching import match_documents, select_entities
    from samref.scoring.metrics import score_coreference
    from samref.scoring.report import Report

    if response.document is key.document:  # the panes must not share mention objects
        response.document = deepcopy(response.document)
    left = Pane(key.document, select_entities(key, singletons), "Key")
    right = Pane(response.document, select_entities(response, singletons), "Response")
    right.project = _make_projection(key, response)
    matching = match_documents(key, response, match, singletons)
    for key_mention, response_mention in (*matching.pairs, *pair_near_misses(matching)):
        left.counterparts |= {m: response_mention.entity for m, _ in key_mention.occurrences}
        right.counterparts |= {m: key_mention.entity for m, _ in response_mention.occurrences}
    for entity in right.entities:
        votes = Counter(right.counterparts[m] for m in entity.mentions if m in right.counterparts)
        right.colour_sources[entity] = max(votes, key=votes.__getitem__, default=entity)
    marks = []
    for difference in find_differences(matching):
        sides = {"split": [difference.key], "merged": [difference.response]}.get(
            difference.kind, [difference.key, difference.response]
        )
        mentions = [mention for mention, _ in filter(None, sides)]
        marks.append(Mark(difference.kind, DIFFERENCE_KINDS[difference.kind], mentions))
    summary = f"{len(marks)} {'difference' if len(marks) == 1 else 'differences'}"
    if left.entities:
        summary += (
            f" · CoNLL F1 {Report(match, singletons, [score_coreference(matching)]).conll:.1f}"
        )
    return render_article([left, right], marks, summary)


def _make_projection(
    key: "AlignedDocument", response: "AlignedDocument"
) -> Callable[[range], range]:
    """Return a function from a range of response tokens to the key tokens that it overlaps."""
    ends = [end for _, end in key.token_spans]

    def find_token(offset: int) -> int:
        return min(bisect_right(ends, offset), len(ends) - 1)

    def project(words: range) -> range:
        start, end = response.get_span(words)
        return range(find_token(start), find_token(max(end - 1, start)) + 1)

    return project
