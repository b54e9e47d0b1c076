"""Mined tables, which are gzipped TSV under a version line, and user word lists."""

import gzip
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from samref.errors import SamrefError, check_format_version
from samref.languages.normalization import normalize_token
from samref.utils.atomic_write import write_atomically
from samref.utils.text_encoding import decode_text

FORMAT_VERSION = 1

#: Maps a word to one integer per column.
CountTable = dict[str, tuple[int, ...]]

_VERSION_PREFIX = "# samref table "


def write_table(path: Path, columns: Sequence[str], rows: Mapping[str, Iterable[int]]) -> None:
    lines = [f"{_VERSION_PREFIX}{FORMAT_VERSION}", "\t".join(["word", *columns])]
    lines += ["\t".join([word, *map(str, counts)]) for word, counts in rows.items()]
    with write_atomically(path) as temporary_path:
        text = "".join(f"{line}\n" for line in lines)
        temporary_path.write_bytes(gzip.compress(text.encode(errors="replace"), mtime=0))


def read_table(path: Path, columns: Sequence[str]) -> CountTable:
    try:
        title, header, *lines = gzip.decompress(path.read_bytes()).decode().splitlines()
        version = int(title.removeprefix(_VERSION_PREFIX))
        rows = (line.partition("\t") for line in lines if version == FORMAT_VERSION)
        parse_counts = cache(
            lambda cells: tuple(map(int, cells.split("\t")))
        )  # most rows are duplicates
        table = {word: parse_counts(cells) for word, _, cells in rows}
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
        raise _make_corrupt_table_error(path) from error
    check_format_version(path, "table", version, FORMAT_VERSION)
    if header.split("\t")[1:] != list(columns) or {len(columns)} < set(map(len, table.values())):
        raise _make_corrupt_table_error(path)
    return table


def _make_corrupt_table_error(path: Path) -> SamrefError:
    return SamrefError(f"{path}: the table is corrupt; mine it again")


def read_word_list(path: Path) -> list[str]:
    """Read one entry per line, skipping blank lines and lines that start with #."""
    lines = decode_text(path.read_bytes(), str(path), None).splitlines()
    entries = (" ".join(normalize_token(line).split()) for line in lines)
    return [entry for entry in entries if entry and not entry.startswith("#")]
