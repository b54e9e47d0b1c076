"""Reading Samref's JSON output, and JSON files of articles."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from samref.document import Document
from samref.errors import SamrefError
from samref.formats.json.parser import from_json, is_samref_json
from samref.formats.jsonl import FieldNames, parse_record
from samref.utils.text_encoding import check_decoded_line

_SEPARATOR = re.compile(r"[\s,\[\]]*")


def read_json(
    lines: Iterable[str], source: str, field_names: FieldNames | None = None
) -> Iterator[Document | SamrefError]:
    """Yield a document or an error per object. With `field_names`, articles are accepted too."""
    article_numbers = count(1)
    for location, value in _parse_values(iter(lines), source):
        if isinstance(value, SamrefError):
            yield value
            continue
        for record in _unwrap_articles(value, field_names.text) if field_names else [value]:
            try:
                if field_names and isinstance(record, dict) and not is_samref_json(record):
                    number = next(article_numbers)
                    yield parse_record(
                        record, field_names, f"{source}:{number}", f"{location}, object {number}"
                    )
                else:
                    yield from_json(record, location)
            except SamrefError as error:
                yield error


def _unwrap_articles(value: Any, text_field: str) -> list[Any]:
    """Return the articles of a wrapper such as {"articles": [...]}, or else the value itself."""
    if not isinstance(value, dict) or text_field in value:
        return [value]
    arrays = [
        array
        for array in value.values()
        if isinstance(array, list)
        and any(isinstance(item, dict) and text_field in item for item in array)
    ]
    return arrays[0] if len(arrays) == 1 else [value]


def _parse_values(lines: Iterator[str], source: str) -> Iterator[tuple[str, Any]]:
    """Stream one object per line. Any other layout loads the rest of the file."""
    for line_number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        location = f"{source}, line {line_number}"
        try:
            check_decoded_line(line, location)
            value = json.loads(line) if line.lstrip().startswith("{") else None
        except (ValueError, RecursionError):
            value = None
        if value is None:
            yield from _parse_multiline_values(line + "".join(lines), source, line_number)
        else:
            yield location, value


def _parse_multiline_values(text: str, source: str, line_number: int) -> Iterator[tuple[str, Any]]:
    """After a syntax error, resume at the next object with the same indentation."""
    decoder, start, end = json.JSONDecoder(), 0, 0
    while (separator := _SEPARATOR.match(text, end)) and separator.end() < len(text):
        line_number += text.count("\n", start, separator.end())
        start = separator.end()
        location = f"{source}, line {line_number}"
        try:
            value, end = decoder.raw_decode(text, start)
            check_decoded_line(text[start:end], location)
        except SamrefError as error:
            value = error
        except (ValueError, RecursionError) as error:
            indentation = start - text.rfind("\n", 0, start) - 1
            following = re.compile(rf"\n[ \t]{{{indentation}}}\{{").search(text, start)
            end = following.start() if following else len(text)
            error_offset = error.pos if isinstance(error, json.JSONDecodeError) else start
            error_line = line_number + text.count("\n", start, min(error_offset, end))
            skipped = "object" if following else "rest of the file"
            value = SamrefError(
                f"{source}, line {error_line}: not valid JSON; the {skipped} is not read"
            )
        yield location, value
