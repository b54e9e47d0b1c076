"""`samref search`."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated, Any, Literal, TextIO

from typer import Argument, BadParameter, Option

from samref.cli import options
from samref.cli.console import print_messages
from samref.cli.output import check_output_is_not_input, open_output
from samref.formats.chains import sanitize_line
from samref.formats.json.writer import format_json_line
from samref.formats.tsv import escape_formula
from samref.utils.tables import format_table

if TYPE_CHECKING:
    from samref.index import Index, IndexedEntity, Passage

_DEFAULT_ENTITY_LIMIT = 20
_FORMAT_BY_EXTENSION = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".csv": "csv"}


def search(
    database: Annotated[Path, Argument(help="A file that samref index wrote.")],
    name: Annotated[
        str | None, Argument(help="A full or partial name. Without one, entities are listed.")
    ] = None,
    quotes: Annotated[
        bool, Option("--quotes", help="Show what the entity said, or list only speakers.")
    ] = False,
    to: Annotated[
        Literal["text", "json", "csv"] | None,
        Option(help="Output format; by default inferred from the extension of --output."),
    ] = None,
    limit: Annotated[
        int | None, Option(min=1, help="Maximum results; by default all passages, or 20 entities.")
    ] = None,
    entity_id: Annotated[
        int | None, Option("--id", help="Search for the entity with this id instead of a name.")
    ] = None,
    entity_type: Annotated[
        Literal["person", "organization", "location", "work", "event", "other"] | None,
        Option("--type", help="Without a name, list only entities of this type."),
    ] = None,
    output: options.OutputFile = None,
) -> None:
    """Show the passages about an entity in an index, or list the most mentioned entities."""
    from samref.index import Index, IndexedEntity, Passage

    query = entity_id if name is None else name
    if sum(value is not None for value in (name, entity_id, entity_type)) > 1:
        raise BadParameter("NAME, --id and --type are mutually exclusive")
    check_output_is_not_input(output, [str(database)])
    output_format = to or _FORMAT_BY_EXTENSION.get(output.suffix.lower() if output else "", "text")
    with Index(database, create=False) as index:
        results: Iterable[IndexedEntity | Passage]
        columns: Iterable[str]
        if query is None:
            results = entities = index.list_entities(
                entity_type=entity_type, quotes=quotes, limit=limit or _DEFAULT_ENTITY_LIMIT
            )
            columns, lines = IndexedEntity.__match_args__, _format_entities(entities)
        else:
            results = passages = islice(_find_passages(index, query, quotes), limit)
            columns, lines = Passage.__match_args__, _format_passages(passages)
        with open_output(output) as stream:
            if output_format == "text":
                stream.writelines(lines)
            elif output_format == "json":
                stream.writelines(format_json_line(_get_fields(result)) for result in results)
            else:
                if output and str(output) != "-":
                    stream.write("\ufeff")  # without it, Excel does not decode UTF-8
                _write_csv(stream, columns, map(_get_fields, results))


def _get_fields(result: Any) -> dict[str, Any]:
    """As `dataclasses.asdict`, whose deep copies take longer than the search."""
    fields = {name: getattr(result, name) for name in result.__match_args__}
    if "mentions" in fields:
        fields["mentions"] = list(map(_get_fields, result.mentions))
    return fields


def _find_passages(index: "Index", query: str | int, quotes: bool) -> Iterator["Passage"]:
    """Return the passages, and tell on standard error what did or did not match."""
    from samref.index.results import format_entities

    entities = index.select_entities(query)
    if not entities:
        suggestions = index.suggest_names(query) if isinstance(query, str) else []
        hint = f"; did you mean {', '.join(suggestions)}?" if suggestions else ""
        print_messages(f"no entity in {index.path} matches {query!r}{hint}")
    elif len(entities) > 1:
        print_messages(f"{query!r} matches {len(entities):,} unlinked entities, which may differ")
    elif isinstance(query, str) and len(matches := index.find_entities(query)) > 1:
        others = [entity for entity in matches if entity != entities[0]]
        print_messages(f"showing {entities[0].name}; other matches: {format_entities(others)}")
    passages = index.iter_passages(entities, quotes)
    first_passages = list(islice(passages, 1))
    if entities and not first_passages:
        print_messages(f"{entities[0].name} has no quotations in {index.path}")
    return chain(first_passages, passages)


def _format_entities(entities: list["IndexedEntity"]) -> Iterator[str]:
    rows = [
        (
            sanitize_line(e.name),
            e.type or "",
            f"{e.mention_count}",
            f"{e.document_count}",
            str(e.id),
        )
        for e in entities
    ]
    yield format_table(("entity", "type", "mentions", "documents", "id"), rows) + "\n"


def _format_passages(passages: Iterable["Passage"]) -> Iterator[str]:
    """Yield a heading for each document, and its passages with the mentions in brackets."""
    previous_heading = None
    for passage in passages:
        heading = passage.source, passage.document, passage.entity_id
        if heading != previous_heading:
            yield "\n" if previous_heading else ""
            label = str(passage.document)
            if PurePosixPath(passage.source).name not in label:  # a record with an id
                label = f"{passage.source}, {label}"
            yield sanitize_line(f"{label}: {passage.entity}") + "\n"
            previous_heading = heading
        yield f"  {passage.start}-{passage.end}  {sanitize_line(_mark_mentions(passage))}\n"


def _mark_mentions(passage: "Passage") -> str:
    segments, position = [], 0
    for mention in passage.mentions:
        start, end = mention.start - passage.start, mention.end - passage.start
        if position <= start and end <= len(passage.text):
            segments += [passage.text[position:start], f"[{mention.text}]"]
            position = end
    return "".join(segments) + passage.text[position:]


def _write_csv(stream: TextIO, columns: Iterable[str], rows: Iterable[dict[str, Any]]) -> None:
    writer = csv.writer(stream)
    writer.writerow(columns)
    writer.writerows(map(_format_cell, row.values()) for row in rows)


def _format_cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return escape_formula(sanitize_line(value)) if isinstance(value, str) else value
