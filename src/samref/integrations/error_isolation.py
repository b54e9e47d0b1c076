"""Resolves a batch of texts so that a failing text does not affect the others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import samref
from samref.document import Document


class InputText(NamedTuple):
    text: str
    language: str | None = None


def resolve_with_error_isolation(
    pipeline: "samref.Pipeline", inputs: Sequence[InputText]
) -> Iterator[Document | Exception]:
    """Yield, for each input in order, its document or the exception that it raised."""
    resolved_count = 0
    try:
        for document in pipeline.pipe(Document(text, language=code) for text, code in inputs):
            yield document
            resolved_count += 1
    except Exception as error:
        if len(inputs) == 1:
            yield error
            return
        # The network batches several texts, so the exception does not identify the failing one.
        for remaining_input in inputs[resolved_count:]:
            yield from resolve_with_error_isolation(pipeline, [remaining_input])
