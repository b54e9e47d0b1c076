"""Reading and validating a user's list of known entities: Python objects, JSON or CSV."""

import csv
import io
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from samref.document import NAME_TYPES, KnownEntity
from samref.errors import SamrefError, SamrefWarning, check_choice
from samref.knowledge.names.gender import GENDERS
from samref.languages.normalization import normalize_token
from samref.segmentation.tokenizer import tokenize
from samref.utils.text_encoding import decode_text

KnownEntitySource = str | Path | Iterable[KnownEntity | Mapping[str, Any]]

_FIELDS = ("name", "aliases", "type", "gender", "id")
_FIELD_BY_HEADING = {field: field for field in _FIELDS} | {
    "navn": "name",
    "namn": "name",
    "alias": "aliases",
    "aliaser": "aliases",
    "typ": "type",
}
#: The source location for error messages, and the entry's fields.
_Record = tuple[str, Any]


def load_known_entities(source: KnownEntitySource) -> list[KnownEntity]:
    """Load the entries, merging those with the same id or, if they have none, the same name."""
    if isinstance(source, str | Path):
        records = _read_file(Path(source))
    else:
        records = ((f"known entity {number}", entry) for number, entry in enumerate(source, 1))
    entries = [(location, _parse_entity(fields, location)) for location, fields in records]
    ids_by_name: dict[str, set[str]] = defaultdict(set)
    for _, entity in entries:
        if entity.id is not None:
            ids_by_name[normalize_token(entity.name)].add(str(entity.id))
    merged: dict[tuple[str, ...], list[tuple[str, KnownEntity]]] = defaultdict(list)
    for location, entity in entries:
        name = normalize_token(entity.name)
        ids = ids_by_name[name] if entity.id is None else {str(entity.id)}
        if len(ids) > 1:
            raise SamrefError(f"{location}: {entity.name!r} has several ids; add this entry's id")
        merged[("id", *ids) if ids else ("name", name)].append((location, entity))
    return [_merge_entries(group) for group in merged.values()]


def _merge_entries(entries: list[tuple[str, KnownEntity]]) -> KnownEntity:
    first = entries[0][1]
    values: dict[str, Any] = {}
    for location, entity in entries:
        for field in ("type", "gender", "id"):
            value = getattr(entity, field)
            if value is not None and str(values.setdefault(field, value)) != str(value):
                raise SamrefError(
                    f"{location}: {field} is {value!r}, but an earlier entry for {first.name!r} "
                    f"has {values[field]!r}; correct it, or use different ids"
                )
    aliases = dict.fromkeys(
        form for _, entity in entries for form in (entity.name, *entity.aliases)
    )
    del aliases[first.name]
    return replace(first, aliases=tuple(aliases), **values)


def _read_file(path: Path) -> Iterator[_Record]:
    text = decode_text(path.read_bytes(), str(path), None)
    if path.suffix.lower() in (".csv", ".tsv"):
        yield from _read_csv(text, path)
    elif text.lstrip().startswith("["):
        for number, entry in enumerate(_parse_json(text, str(path)), 1):
            yield f"{path}, entity {number}", entry
    else:
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                yield f"{path}, line {number}", _parse_json(line, f"{path}, line {number}")


def _parse_json(text: str, location: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SamrefError(
            f"{location}: {error}; expected a JSON list, JSON Lines, or a .csv file with a header"
        ) from error


def _get_field(heading: str) -> str | None:
    """Map a column heading such as "Alias 2" to its field."""
    return _FIELD_BY_HEADING.get(heading.lower().strip().rstrip("0123456789 _."))


def _find_header(lines: list[str], path: Path) -> tuple[int, str]:
    """Return the header's line index and delimiter. Titles and Excel's sep= line precede it."""
    for index, line in enumerate(lines):
        if "name" in map(_get_field, re.split(r'[,;\t|"]', line)):
            with suppress(csv.Error):
                return index, csv.Sniffer().sniff(line.strip("\r\n"), ",;\t|").delimiter
            return index, "\t" if path.suffix.lower() == ".tsv" else ","  # a single column
    raise SamrefError(f"{path}, line 1: expected a header with the columns {', '.join(_FIELDS)}")


def _read_csv(text: str, path: Path) -> Iterator[_Record]:
    lines = io.StringIO(text, newline="").readlines()
    header_index, delimiter = _find_header(lines, path)
    reader = csv.reader(
        lines[header_index:], delimiter=delimiter, skipinitialspace=True, strict=True
    )
    header: list[str] = []
    while True:
        location = f"{path}, line {header_index + reader.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            break
        except csv.Error as error:
            raise SamrefError(f"{location}: {error}; check the quotation marks") from error
        header = header or cells
        if any(cells) and cells != header:
            yield location, _parse_csv_row(header, cells, location)
    if ignored := [heading for heading in header if heading and not _get_field(heading)]:
        message = f"{path}: ignored the columns {ignored}; the fields are {', '.join(_FIELDS)}"
        warnings.warn(message, SamrefWarning, stacklevel=2)


def _parse_csv_row(header: list[str], cells: list[str], location: str) -> dict[str, Any]:
    fields: dict[str, Any] = {"aliases": []}
    for index, cell in enumerate(cells):
        heading = header[index] if index < len(header) else ""
        if cell and not heading and any(header[:index]):
            raise SamrefError(
                f"{location}: {cell!r} is in a column without a heading; "
                "separate aliases with |, or add the heading"
            )
        field = _get_field(heading) if cell else None
        if field == "aliases":
            fields[field] += _split_aliases(cell)
        elif field and fields.setdefault(field, cell) != cell:
            raise SamrefError(f"{location}: {field} is both {fields[field]!r} and {cell!r}")
    return fields


def _split_aliases(text: str) -> list[str]:
    """With a | in `text`, commas and semicolons are part of the aliases."""
    aliases = re.split(r"[|\n]" if "|" in text else r"[,;\n]", text)
    return [alias.strip() for alias in aliases if alias.strip()]


def _parse_entity(entry: Any, location: str) -> KnownEntity:
    fields = asdict(entry) if isinstance(entry, KnownEntity) else entry
    if not isinstance(fields, Mapping) or not isinstance(fields.get("name"), str):
        raise SamrefError(f"{location}: name is required; the fields are {', '.join(_FIELDS)}")
    for field in fields:
        check_choice(f"{location}: field", field, _FIELDS)
    aliases = fields.get("aliases") or ()
    if isinstance(aliases, str):
        aliases = _split_aliases(aliases)
    if not isinstance(aliases, list | tuple) or not all(
        isinstance(form, str) and tokenize(form) for form in (fields["name"], *aliases)
    ):
        raise SamrefError(f"{location}: name and aliases must be strings with visible text")
    values = {}
    for field, choices in (("type", NAME_TYPES), ("gender", GENDERS)):
        if value := str(fields.get(field) or "").strip().lower():
            check_choice(f"{location}: {field}", value, choices)
            values[field] = value
    if not isinstance(entity_id := fields.get("id"), str | int | None):
        raise SamrefError(f"{location}: id must be a string or an integer, got {entity_id!r}")
    return KnownEntity(
        name=" ".join(fields["name"].split()),
        aliases=tuple(aliases),
        type=values.get("type", "person" if "gender" in values else None),
        gender=values.get("gender"),
        id=None if entity_id == "" else entity_id,
    )
