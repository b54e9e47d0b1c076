"""Input size limits. Below them, time and memory grow linearly with the text."""

from collections.abc import Collection
from heapq import heappop, heappush

from samref.errors import SamrefError

MAX_DOCUMENT_LENGTH = 10_000_000  # characters
MAX_NESTING_DEPTH = 300  # more than the network can predict within one sentence
MAX_TOTAL_SPAN_LENGTH = 10 * MAX_DOCUMENT_LENGTH  # every span holds a copy of its text
MAX_METADATA_DEPTH = 100
MAX_UNCOMPRESSED_BYTES = 500_000_000  # of a Word or Excel file


def check_document_length(text: str, location: object) -> None:
    if len(text) > MAX_DOCUMENT_LENGTH:
        raise make_length_error(location)


def make_length_error(location: object) -> SamrefError:
    return SamrefError(
        f"{location}: a document may have at most {MAX_DOCUMENT_LENGTH:,} characters; split it up"
    )


def make_nesting_error(location: object) -> SamrefError:
    return SamrefError(
        f"{location}: more than {MAX_NESTING_DEPTH} mentions are nested; check their end positions"
    )


def check_total_span_length(length: int, location: str) -> None:
    if length > MAX_TOTAL_SPAN_LENGTH:
        raise SamrefError(
            f"{location}: the annotated spans add up to more than {MAX_TOTAL_SPAN_LENGTH:,} "
            "characters; check their end positions"
        )


def check_span_limits(spans: Collection[tuple[int, int]], location: str) -> None:
    """Check the nesting depth and total length of (start, end) offsets, before text is copied."""
    open_ends: list[int] = []
    for start, end in sorted(spans):
        while open_ends and open_ends[0] <= start:
            heappop(open_ends)
        heappush(open_ends, end)
        if len(open_ends) > MAX_NESTING_DEPTH:
            raise make_nesting_error(location)
    check_total_span_length(sum(end - start for start, end in spans), location)
