"""Shards of JSON Lines. A valid line is copied verbatim, with the new fields appended."""

import json
import re
import shutil
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from gzip import BadGzipFile
from pathlib import Path
from typing import Any

from samref.errors import SamrefError
from samref.formats.dispatch import open_binary
from samref.formats.json.writer import format_json_line
from samref.formats.jsonl import parse_json_line
from samref.integrations.batch.paths import InputFile
from samref.integrations.batch.shards import ColumnNames, RowResult
from samref.integrations.error_isolation import InputText
from samref.utils.text_encoding import decode_lines

# Python writes these constants, but they are not JSON. Group 1 matches a string, to skip it.
_STRING_OR_NON_FINITE = re.compile(r'("(?:[^"\\]++|\\.)*+")|NaN|-?Infinity')


@dataclass(frozen=True)
class JsonlShardFormat:
    columns: ColumnNames
    extension = ".jsonl"

    def split_into_shards(self, files: list[InputFile], shard_size: int) -> Iterator[list[str]]:
        lines, character_count = [], 0
        for file in files:
            self.columns.check_no_collision(file.partition, file.path)
            for line in self._read_lines(file.path):
                lines.append(_add_partition_fields(line, file) if file.partition else line)
                character_count += len(line)
                if character_count >= shard_size:
                    yield lines
                    lines, character_count = [], 0
        if lines:
            yield lines

    def _read_lines(self, path: Path) -> Iterator[str]:
        output_keys = [
            json.dumps(name, ensure_ascii=escape)
            for name in (self.columns.result, self.columns.error)
            for escape in (False, True)
        ]
        try:
            with open_binary(path) as stream:
                lines = decode_lines(stream, str(path), None, allow_invalid=True)
                for line_number, line in enumerate(map(str.strip, lines), 1):
                    if any(key in line for key in output_keys):  # avoids parsing every line
                        location = f"{path}, line {line_number}"
                        self.columns.check_no_collision(_try_parse_row(line) or (), location)
                    if line:
                        yield line
        except (EOFError, BadGzipFile, zlib.error) as error:
            raise SamrefError(f"{path}: corrupt or truncated gzip file; copy it again") from error

    def save_shard(self, shard: list[str], path: Path) -> None:
        path.write_bytes("\n".join(shard).encode(errors="surrogateescape"))

    def load_shard(self, path: Path) -> list[str]:
        return path.read_bytes().decode(errors="surrogateescape").split("\n")

    def extract_texts(self, shard: list[str]) -> Iterator[InputText | SamrefError]:
        for line in shard:
            try:
                yield self.columns.get_input_text(parse_json_line(line.encode(), "the line"))
            except UnicodeError:
                yield SamrefError("the line: invalid UTF-8; convert the file to UTF-8")
            except SamrefError as error:
                yield error

    def write_part(self, shard: list[str], results: list[RowResult], path: Path) -> None:
        with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            for line, (result, error) in zip(shard, results, strict=True):
                fields = {self.columns.result: result, self.columns.error: error}
                if result or _try_parse_row(line) is not None:
                    file.write(_append_fields(_replace_non_finite(line), fields) + "\n")
                else:
                    file.write(format_json_line({"line": line} | fields))

    def read_errors(self, part_path: Path) -> list[str | None]:
        with part_path.open("rb") as file:  # the error is the last field of a line
            return [
                None if line.endswith(b"null}\n") else json.loads(line)[self.columns.error]
                for line in file
            ]

    def merge_parts(self, part_paths: list[Path], path: Path) -> None:
        with path.open("wb") as merged_file:
            for part_path in part_paths:
                with part_path.open("rb") as part_file:
                    shutil.copyfileobj(part_file, merged_file)


def _try_parse_row(line: str) -> dict[str, Any] | None:
    try:
        return parse_json_line(line, "")
    except SamrefError:
        return None


def _replace_non_finite(line: str) -> str:
    return _STRING_OR_NON_FINITE.sub(lambda match: match[1] or "null", line)


def _append_fields(line: str, fields: dict[str, Any]) -> str:
    """Append `fields` to the JSON object in `line`, without reserializing it."""
    separator = ", " if fields and line[1:-1].strip() else ""
    return line[:-1] + separator + format_json_line(fields)[1:-1]


def _add_partition_fields(line: str, file: InputFile) -> str:
    row = _try_parse_row(line)
    if row is None:
        return line
    return _append_fields(
        line, {key: value for key, value in file.partition.items() if key not in row}
    )
