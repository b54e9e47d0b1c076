"""Recognizing the output of `resolve --to json` and `batch`, which needs no resolving."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from samref.document import Document
from samref.errors import SamrefError, require_extra
from samref.formats import from_json

_RESULT_FIELDS = {"version", "entities", "sentences"}
_BATCH_MANIFEST = "_MANIFEST"
_PARQUET_BATCH_SIZE = 64


def expand_batch_output(path: str) -> list[str]:
    """Return the part files of a `batch` output directory, or else the path itself."""
    parts = sorted(Path(path).glob("part-*")) if Path(path, _BATCH_MANIFEST).is_file() else []
    return [str(part) for part in parts] or [path]


def parse_resolved_row(row: Document, source: str) -> Document | None:
    """Return the resolved document that a row's other fields hold, or None if they hold none."""
    fields = {"id": row.id, "text": row.text, "language": row.language}
    location = f"{source}, document {row.id}"
    if _is_result(row.meta):
        return from_json(fields | row.meta, location)
    for column, value in row.meta.items():
        if _is_result(value):
            meta = {
                name: cell
                for name, cell in row.meta.items()
                if name != column and (name, cell) != ("error", None)
            }
            return from_json(fields | value | {"meta": meta}, location)
    return None


def _is_result(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() >= _RESULT_FIELDS


def read_parquet_rows(
    path: str, text_field: str, id_field: str
) -> Iterator[Document | SamrefError]:
    """Yield an unresolved document for each row, or an error for a row without text."""
    with require_extra("ray", "reading Parquet"):
        import pyarrow as pa
        import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(path)
        if text_field not in (columns := file.schema_arrow.names):
            yield SamrefError(
                f"{path}: no column is named {text_field!r}; "
                f"select one of {', '.join(columns)} with --text-field"
            )
            return
        batches = file.iter_batches(_PARQUET_BATCH_SIZE)
        for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
            text, row_id = row.pop(text_field, None), row.pop(id_field, None)
            if not isinstance(text, str):
                yield SamrefError(f"{path}, row {number}: no string in column {text_field!r}")
                continue
            meta = {name: _drop_nulls(v) if _is_result(v) else v for name, v in row.items()}
            yield Document(text, id=f"{path}:{number}" if row_id is None else row_id, meta=meta)
    except (pa.ArrowException, OSError) as error:
        yield SamrefError(f"{path}: cannot read the Parquet file: {error}")


def _drop_nulls(value: Any) -> Any:
    """Parquet stores an absent field as null. A speaker's `entity` is null in JSON too."""
    if isinstance(value, dict):
        return {k: _drop_nulls(v) for k, v in value.items() if v is not None or k == "entity"}
    return list(map(_drop_nulls, value)) if isinstance(value, list) else value
