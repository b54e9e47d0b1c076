"""Rewritten text: alone, with its edits, or in chunks. The options are `Document.edits`'s."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from samref.document import Document
from samref.formats.json.writer import JSON_FORMAT_VERSION, format_json_line
from samref.utils.text_encoding import replace_control_characters

CHUNK_FORMAT_VERSION = 1


def write_text(
    documents: Iterable[Document], replace: str = "pronouns", **options: Any
) -> Iterator[str]:
    """Yield each document's rewritten text, with a blank line between documents."""
    separator = ""
    for document in documents:
        text = replace_control_characters(document.resolved(replace, **options))
        yield separator + text
        separator = "\n" if text.endswith("\n") else "\n\n"


def write_edits(
    documents: Iterable[Document], replace: str = "pronouns", **options: Any
) -> Iterator[str]:
    """Yield one JSON line per document, with its rewritten text and its edits."""
    return (format_json_line(edits_as_json(document, replace, **options)) for document in documents)


def edits_as_json(document: Document, replace: str = "pronouns", **options: Any) -> dict[str, Any]:
    from samref.rewriting import apply_edits

    edits = document.edits(replace, **options)
    return {
        "version": JSON_FORMAT_VERSION,
        "id": document.id,
        "language": document.language,
        "text": document.text,
        "meta": document.meta,
        "resolved": apply_edits(document.text, edits),
        "edits": list(map(asdict, edits)),
    }


def write_chunks(documents: Iterable[Document], max_words: int) -> Iterator[str]:
    """Yield one JSON line per chunk."""
    for document in documents:
        for chunk in document.chunks(max_words):
            record = {
                "version": CHUNK_FORMAT_VERSION,
                "id": document.id,
                "index": chunk.index,
                "start": chunk.start,
                "end": chunk.end,
                "text": chunk.text,
                "resolved": chunk.resolved,
                "entities": [
                    {"name": entity.name, "type": entity.type} for entity in chunk.entities
                ],
                "meta": document.meta,
            }
            yield format_json_line(record)
