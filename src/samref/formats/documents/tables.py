"""CSV and Excel input: one document per row."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from samref.document import Document
from samref.errors import SamrefError, SamrefWarning, require_extra
from samref.formats.documents.office import check_office_container, make_encryption_error
from samref.formats.jsonl import FieldNames, parse_record

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x00"  # decoded text holds none
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)  # Excel's hint
_MAX_HEADER_ROW = 20

_NumberedRow = tuple[int, Sequence[Any] | csv.Error]


def read_csv(text: str, source: str, field_names: FieldNames) -> Iterator[Document | SamrefError]:
    """Yield a document or an error per row. The delimiter is the one that splits the header."""
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text) + 1, 2**31 - 1)))
    hint = _SEPARATOR_LINE.match(text)
    head = text[:1_000_000]
    headers = {
        delimiter: _find_header(_parse_csv_rows(head, delimiter), field_names.text)
        for delimiter in (hint[1] if hint else _DELIMITERS)
    }
    delimiter = max(headers, key=lambda delimiter: len(headers[delimiter]))
    if not headers[delimiter]:
        first_line = head[hint.end() if hint else 0 :].lstrip().partition("\n")[0]
        raise _make_missing_column_error(source, field_names.text, [first_line])
    # Excel does not quote the commas of a single column if its list separator is a semicolon.
    rows = _parse_csv_rows(text, delimiter if len(headers[delimiter]) > 1 else _NO_DELIMITER)
    header = _find_header(rows, field_names.text)
    return _read_rows(rows, header, field_names, source, f"{source}, line")


def _parse_csv_rows(text: str, delimiter: str) -> Iterator[_NumberedRow]:
    """Yield every row, or its syntax error, with the number of its first line."""
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line_number = reader.line_num + 1
        try:
            yield line_number, next(reader)
        except csv.Error as error:
            yield line_number, csv.Error(f"{error} (not read up to line {reader.line_num})")
        except StopIteration:
            return


def read_excel(
    data: bytes, source: str, field_names: FieldNames
) -> Iterator[Document | SamrefError]:
    """Yield a document or an error per row of every sheet that has the text column."""
    sheets = _load_sheets(data, source)
    skipped_names = []
    for name, sheet in sheets.items():
        rows = ((number, list(map(_convert_cell, row))) for number, row in enumerate(sheet, 1))
        if header := _find_header(rows, field_names.text):
            id_prefix = source if len(sheets) == 1 else f"{source}:{name}"
            yield from _read_rows(rows, header, field_names, id_prefix, f"{id_prefix}, row")
        else:
            skipped_names.append(name)
    if len(skipped_names) == len(sheets):
        first_row = next((row for sheet in sheets.values() for row in sheet if any(row)), [])
        raise _make_missing_column_error(source, field_names.text, first_row)
    if skipped_names:
        message = f'{source}: sheets without a column "{field_names.text}" are not read'
        warnings.warn(f"{message}: {', '.join(skipped_names)}", SamrefWarning, stacklevel=2)


def _load_sheets(data: bytes, source: str) -> dict[str, list[list[Any]]]:
    """Return the rows of every sheet that is not empty."""
    with require_extra("documents", f"{source}: reading Excel files"):
        from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        check_office_container(data, source)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            sheets = (
                workbook.get_sheet_by_name(name, load_merged_cells=False)
                for name in workbook.sheet_names
            )
            return {
                sheet.name: sheet.to_python(skip_empty_area=False)
                for sheet in sheets
                if sheet.height
            }
    except PasswordError as error:
        raise make_encryption_error(source) from error
    except (CalamineError, zipfile.BadZipFile) as error:
        raise SamrefError(f"{source}: not a valid Excel file; save it again as .xlsx") from error


def _convert_cell(value: Any) -> Any:
    """Return a JSON value. Excel stores integers as floats."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value if isinstance(value, str | int | float) else str(value)


def _normalize_column_name(name: Any) -> str:
    return " ".join(str(name).split()).casefold()


def _find_header(rows: Iterator[_NumberedRow], text_field: str) -> Sequence[Any]:
    """Consume title rows and the header, which is the first row that names the text column."""
    for _, row in islice(rows, _MAX_HEADER_ROW):
        if not isinstance(row, csv.Error) and _normalize_column_name(text_field) in map(
            _normalize_column_name, row
        ):
            return row
    return []


def _make_missing_column_error(source: str, text_field: str, row: Sequence[Any]) -> SamrefError:
    first_row = ", ".join(map(str, row)).strip()[:100]
    return SamrefError(
        f'{source}: no column is named "{text_field}", and the first row is {first_row!r}; '
        "select the column with --text-field"
    )


def _name_columns(header: Sequence[Any], field_names: FieldNames, source: str) -> list[str]:
    """Return unique names, with the text, id and language columns spelled as they are looked up."""
    fields = ("language", field_names.id, field_names.text)
    fields_by_key = {_normalize_column_name(field): field for field in fields}
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = fields_by_key.get(_normalize_column_name(cell), str(cell).strip())
        if name in names and name in (field_names.text, field_names.id):
            raise SamrefError(f'{source}: two columns are named "{name}"; rename one')
        while not name or name in names:
            name = f"{name or 'column'} {number}"
        names[name] = None
    if field_names.id not in names and field_names.id != FieldNames().id:
        raise SamrefError(f'{source}: no column is named "{field_names.id}"; check --id-field')
    return list(names)


def _read_rows(
    rows: Iterable[_NumberedRow],
    header: Sequence[Any],
    field_names: FieldNames,
    id_prefix: str,
    location_prefix: str,
) -> Iterator[Document | SamrefError]:
    names = _name_columns(header, field_names, id_prefix)
    unnamed = {name for name, cell in zip(names, header, strict=True) if not str(cell).strip()}
    for row_number, row in rows:
        location = f"{location_prefix} {row_number}"
        try:
            if isinstance(row, csv.Error):
                raise SamrefError(f'{location}: {row}; quote the cell, and write " in it as ""')
            if row == header or not any(str(cell).strip() for cell in row):
                continue
            if len(row) < len(names) - len(unnamed) or any(map(str.strip, row[len(names) :])):
                raise SamrefError(
                    f"{location}: found {len(row)} cells, expected {len(names)}; "
                    "quote every cell that holds a delimiter or a line break"
                )
            record = {
                name: cell
                for name, cell in zip(names, row, strict=False)
                if cell != "" or name not in (*unnamed, field_names.id)
            }
            record[field_names.text] = str(record.get(field_names.text, ""))
            if isinstance(document_id := record.get(field_names.id), str):
                record[field_names.id] = document_id.strip()
            yield parse_record(record, field_names, f"{id_prefix}:{row_number}", location)
        except SamrefError as error:
            yield error
