"""JSON Lines input, and the conversion of any record (object or table row) to a document."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from samref.document import Document
from samref.errors import SamrefError
from samref.limits import MAX_METADATA_DEPTH, check_document_length
from samref.utils.text_encoding import check_decoded_line

# ISO 639 codes and names. "no" is absent: it leaves Bokmål or Nynorsk to be identified.
_LANGUAGE_CODES = {
    **dict.fromkeys(("nb", "nob", "bokmål"), "nb"),
    **dict.fromkeys(("nn", "nno", "nynorsk"), "nn"),
    **dict.fromkeys(("sv", "swe", "svenska", "swedish"), "sv"),
}


@dataclass(frozen=True)
class FieldNames:
    """The names of the fields or columns that hold a record's text and id."""

    text: str = "text"
    id: str = "id"


def read_jsonl(
    lines: Iterable[str], source: str, field_names: FieldNames
) -> Iterator[Document | SamrefError]:
    """Yield a document for every valid line and an error for every invalid line."""
    for line_number, line in enumerate(lines, 1):
        if line.strip():
            location = f"{source}, line {line_number}"
            try:
                check_decoded_line(line, location)
                record = parse_json_line(line, location)
                yield parse_record(record, field_names, f"{source}:{line_number}", location)
            except SamrefError as error:
                yield error


def parse_json_line(line: str | bytes, location: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        column = f" at column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise SamrefError(
            f"{location}: not valid JSON{column}; expected one complete object per line"
        ) from error
    if not isinstance(record, dict):
        raise SamrefError(f"{location}: not a JSON object; expected one complete object per line")
    return record


def parse_record(
    record: dict[str, Any], field_names: FieldNames, default_id: str, location: str
) -> Document:
    """Build a document whose `meta` holds every field except the text and the id."""
    text = get_text_field(record, field_names.text, location)
    check_metadata_depth(record, location)
    document_id = record.get(field_names.id)
    meta = {
        name: value
        for name, value in record.items()
        if name not in (field_names.text, field_names.id)
    }
    return Document(
        text,
        id=default_id if document_id is None else document_id,
        language=get_record_language(record),
        meta=meta,
    )


def get_text_field(record: dict[str, Any], field: str, location: str) -> str:
    if not isinstance(text := record.get(field), str):
        raise SamrefError(
            f'{location}: no string in "{field}"; select another field with --text-field'
        )
    check_document_length(text, location)
    return text


def get_record_language(record: dict[str, Any]) -> str | None:
    """Return nb, nn or sv for a `language` such as "nn", "sv-SE" or "nob", and otherwise None."""
    primary_subtag = re.split("[-_]", str(record.get("language")).strip().lower())[0]
    return _LANGUAGE_CODES.get(primary_subtag)


def check_metadata_depth(record: dict[str, Any], location: str) -> None:
    """Reject nesting that would exceed the recursion limit when the record is written."""
    containers: list[Any] = [record]
    for _ in range(MAX_METADATA_DEPTH):
        containers = [
            child
            for container in containers
            for child in (container.values() if isinstance(container, dict) else container)
            if isinstance(child, dict | list)
        ]
        if not containers:
            return
    raise SamrefError(f"{location}: JSON is nested more than {MAX_METADATA_DEPTH} levels deep")
