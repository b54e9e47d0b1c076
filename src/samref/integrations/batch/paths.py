"""Finds a batch job's input files and their partition columns, and validates its output path."""

import re
import warnings
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from samref.errors import SamrefError, SamrefWarning
from samref.formats.dispatch import walk_files

_FORMAT_BY_EXTENSION = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
}
_URI_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+:/", re.IGNORECASE)  # Path turns "s3://" into "s3:/"
# Spark, Delta Lake and Hadoop keep uncommitted copies and logs in these.
_METADATA_DIRECTORIES = frozenset({"_temporary", "_spark_metadata", "_delta_log", "_logs"})
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class InputFile(NamedTuple):
    path: Path
    #: The columns in the names of its directories below the input, as in year=2020/.
    partition: dict[str, str | None]


def detect_format(path: Path) -> str | None:
    """Return "jsonl" or "parquet" by the extension, or None."""
    return _FORMAT_BY_EXTENSION.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def check_local_path(path: Path) -> None:
    if scheme := _URI_SCHEME.match(path.as_posix()):
        raise SamrefError(
            f"{scheme[0]}/ URIs are not supported; use a local path or a mounted file system"
        )


def find_input_files(source: Path) -> tuple[list[InputFile], str]:
    """Return the data files in path order, and their format. Skipped files raise a warning."""
    source.stat()  # raises if it does not exist
    paths = sorted(map(Path, walk_files(str(source)))) if source.is_dir() else [source]
    data_paths = [
        path for path in paths if detect_format(path) and not _is_metadata(path.relative_to(source))
    ]
    # A file such as _manifest.json beside Parquet files does not determine the format.
    regular_paths = [path for path in data_paths if not path.name.startswith("_")]
    formats = {detect_format(path) for path in regular_paths or data_paths}
    if len(formats) != 1:
        raise SamrefError(f"{source}: expected either .jsonl or .parquet files")
    data_paths = [path for path in data_paths if detect_format(path) in formats]
    if skipped := sorted(path for path in {*paths} - {*data_paths} if not _is_marker(path)):
        message = f"{source}: skipped {len(skipped):,} of the files, such as {skipped[0]}"
        warnings.warn(message, SamrefWarning, stacklevel=3)
    files = [InputFile(path, _parse_partition(path.relative_to(source))) for path in data_paths]
    return files, str(formats.pop())


def _is_metadata(relative_path: Path) -> bool:
    return not _METADATA_DIRECTORIES.isdisjoint(relative_path.parts)


def _is_marker(path: Path) -> bool:
    """Whether it is a file such as _SUCCESS, which holds no rows."""
    return path.name.startswith("_") and not detect_format(path)


def _parse_partition(relative_path: Path) -> dict[str, str | None]:
    assignments = (name.split("=", 1) for name in relative_path.parent.parts if "=" in name)
    return {
        unquote(key): None if value == _NULL_PARTITION else unquote(value)
        for key, value in assignments
    }


def check_output_path(
    output: Path, source: Path, files: list[InputFile], input_format: str
) -> None:
    input_paths = {source, *(file.path for file in files)}
    if source.is_dir():  # a symbolic link can lead out of `source`
        input_paths |= {file.path.parent for file in files}
    real_output = output.resolve()
    if any(
        real_output.is_relative_to(path.resolve()) or (output.exists() and output.samefile(path))
        for path in input_paths
    ):
        raise SamrefError(f"{output}: the output is the input or is inside it; use another path")
    output_format = detect_format(output)
    if output_format not in (None, input_format) or output.suffix == ".gz":
        raise SamrefError(f"{output}: expected a directory, or a file that ends in .{input_format}")
    if output_format and output.is_dir():
        raise SamrefError(f"{output}: a directory with a file extension; use another path")
