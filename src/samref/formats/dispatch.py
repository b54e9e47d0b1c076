"""Finding input files, and dispatching each to the reader of its format."""

import glob
import gzip
import io
import os
import re
import sys
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

from samref.document import Document
from samref.errors import SamrefError, SamrefWarning, check_choice, format_os_error
from samref.formats.brat.reader import read_brat
from samref.formats.jsonl import FieldNames
from samref.formats.stream_reader import StreamReader, decode_stream
from samref.limits import MAX_DOCUMENT_LENGTH, check_document_length, make_length_error
from samref.utils.text_encoding import decode_lines

STDIN_PATH = "-"

_UNANNOTATED_EXTENSIONS = {
    **dict.fromkeys((".txt", ".text", ".md", ".markdown"), "text"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "excel"),
    ".docx": "docx",
    ".pdf": "pdf",
    ".srt": "srt",
    ".vtt": "vtt",
}
_ANNOTATED_EXTENSIONS = {
    **dict.fromkeys((".conll", ".conll2012", ".gold_conll", ".v4_gold_conll"), "conll2012"),
    ".json": "json",
    ".ann": "brat",
    ".conllu": "conllu",
}
_FORMATS_BY_EXTENSION = _UNANNOTATED_EXTENSIONS | _ANNOTATED_EXTENSIONS
INPUT_FORMATS = tuple(dict.fromkeys(_FORMATS_BY_EXTENSION.values()))
ANNOTATED_FORMATS = tuple(dict.fromkeys(_ANNOTATED_EXTENSIONS.values()))

_UNSUPPORTED_EXTENSIONS = (".doc", ".odt", ".rtf", ".epub", ".pages", ".ppt", ".pptx")
_DOCUMENT_FORMATS = ("docx", "pdf", "html", "excel", "srt", "vtt")
_JSON_SIGNATURE = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
# The start of Samref's JSON, TSV and HTML output.
_OUTPUT_SIGNATURE = re.compile(
    rb'\W*"version":\s*\d+,\s*"id":|document\tentity\tentity_name\t|(?s:.*)<title>Samref</title>'
)

ErrorHandler = Callable[[SamrefError], None]


def raise_error(error: SamrefError) -> None:
    raise error


def expand_directories(
    paths: Iterable[str], format: str | None, annotated: bool, on_error: ErrorHandler
) -> list[str]:
    """Expand wildcards, and replace every directory with its visible files, sorted by path.

    If a directory has both texts and annotations, `annotated` selects which are read.
    """
    files = []
    for path in chain.from_iterable(map(_expand_wildcards, paths)):
        if path != STDIN_PATH and os.path.isdir(path):
            files += _list_directory(path, format, annotated, on_error)
        else:
            files.append(path)
    return files


def _expand_wildcards(path: str) -> list[str]:
    """Shells on Windows pass wildcards on unexpanded. An existing name is never a pattern."""
    return [path] if os.path.lexists(path) else sorted(glob.glob(path, recursive=True)) or [path]


def _list_directory(
    directory: str, format: str | None, annotated: bool, on_error: ErrorHandler
) -> list[str]:
    files = sorted(walk_files(directory, on_error))
    if format == "brat":
        selected = [file for file in files if _get_extension(file) == ".ann"]
    elif format:
        selected = files
    else:
        annotations = [file for file in files if _get_extension(file) in _ANNOTATED_EXTENSIONS]
        texts = list(filter(_is_text_input, files))
        selected = (annotations or texts) if annotated else (texts or annotations)
    opened = {source for file in selected for source in list_source_files(file, format)}
    if not selected:
        expected = ".ann" if format == "brat" else ", ".join(_FORMATS_BY_EXTENSION)
        on_error(SamrefError(f"{directory}: no {expected} files; for other files, use --from"))
    elif skipped := [file for file in files if file not in opened and not file.endswith(".conf")]:
        message = f"{directory}: skipped {len(skipped)} files of other types, such as {skipped[0]}"
        warnings.warn(f"{message}; list them by name, or use --from", SamrefWarning, stacklevel=2)
    return selected


def _is_text_input(path: str) -> bool:
    """Exclude Samref's output, which usually repeats the texts in its directory."""
    if (extension := _get_extension(path)) in (".json", ".tsv", ".html"):
        with suppress(OSError, EOFError, zlib.error), open_binary(path) as stream:
            return not _OUTPUT_SIGNATURE.match(stream.read(1024))
    return extension in _UNANNOTATED_EXTENSIONS or extension in (".conllu", ".json")


def walk_files(directory: str, on_error: ErrorHandler = raise_error) -> Iterator[str]:
    """Yield the visible files, following symbolic links and entering every directory once."""

    def report_os_error(error: OSError) -> None:
        on_error(SamrefError(format_os_error(error)))

    visited = set()
    for parent, subdirectories, names in os.walk(directory, True, report_os_error, True):
        if (real_path := os.path.realpath(parent)) in visited:
            subdirectories.clear()
            continue
        visited.add(real_path)
        # A browser saves the scripts and frames of NAME.html in NAME_files.
        asset_directories = {
            os.path.splitext(name)[0] + suffix
            for name in names
            if detect_format(name) == "html"
            for suffix in ("_files", "_filer", "-filer")
        }
        subdirectories[:] = sorted(
            name
            for name in subdirectories
            if not name.startswith(".") and name not in asset_directories
        )
        # Word and Excel create a lock file ~$NAME while a file is open.
        yield from (
            os.path.join(parent, name) for name in names if not name.startswith((".", "~$"))
        )


def detect_format(path: str | Path, annotated: bool = False) -> str:
    """Return the extension's format. The default is text or, with `annotated`, CoNLL-U."""
    format = _FORMATS_BY_EXTENSION.get(_get_extension(str(path)), "text")
    if annotated and format not in ANNOTATED_FORMATS:
        return "json" if format == "jsonl" else "conllu"
    return format


def list_source_files(path: str, format: str | None) -> list[str]:
    """Return every file that is opened to read `path`."""
    stem = os.path.splitext(path)[0]
    return [f"{stem}.ann", f"{stem}.txt"] if (format or detect_format(path)) == "brat" else [path]


def _get_extension(path: str) -> str:
    return os.path.splitext(path.lower().removesuffix(".gz"))[1]


@contextmanager
def open_binary(path: str | Path) -> Iterator[BinaryIO]:
    """Open a file, a gzip file or standard input as a stream that supports `peek`."""
    if path == STDIN_PATH:
        stream = io.BufferedReader(cast(io.RawIOBase, sys.stdin.buffer))
        try:
            yield stream
        finally:
            stream.detach()  # leaves standard input open
    else:
        with gzip.open(path) if str(path).lower().endswith(".gz") else open(path, "rb") as file:
            yield cast(BinaryIO, file)


def read_documents(
    path: str | Path,
    format: str | None = None,
    *,
    encoding: str | None = None,
    coreference: bool = True,
    text_field: str = "text",
    id_field: str = "id",
    on_error: ErrorHandler = raise_error,
    annotated: bool = False,
) -> Iterator[Document]:
    """Read the documents of a file lazily.

    Args:
        path: A file, or "-" for standard input. A name that ends in .gz is decompressed.
        format: One of `INPUT_FORMATS`. By default it is inferred from the extension.
        encoding: The text encoding, if it is not UTF-8, UTF-16 or Windows-1252.
        coreference: If False, the file's mentions, entities and relations are dropped.
        text_field: The field or column that holds the text in JSON, CSV and Excel.
        id_field: The field or column that holds the id.
        on_error: Receives every error. If it returns, reading continues with the next document.
        annotated: Whether to accept only the formats that hold chains.

    Returns:
        An iterator over the documents, in file order.

    Raises:
        SamrefError: By default, if the file or one of its documents cannot be read.
    """
    source = "stdin" if path == STDIN_PATH else str(path)
    field_names = FieldNames(text_field, id_field)
    reader = StreamReader(source, encoding, coreference, field_names, annotated)
    result = None
    try:
        for result in _read_file(str(path), format, reader):
            if isinstance(result, SamrefError):
                on_error(result)
            elif len(result.text) > MAX_DOCUMENT_LENGTH:
                on_error(make_length_error(result.id))
            else:
                if not coreference:
                    result.mentions, result.entities, result.relations = None, [], []
                    result.has_mention_heads = True
                result.link_annotations()
                yield result
        if result is None:
            warnings.warn(f"{source}: holds no documents", SamrefWarning, stacklevel=2)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        on_error(
            SamrefError(f"{source}: truncated or corrupt gzip file; compress or copy it again")
        )
    except OSError as error:
        on_error(SamrefError(format_os_error(error)))
    except SamrefError as error:
        on_error(error)


def _read_file(
    path: str, format: str | None, reader: StreamReader
) -> Iterator[Document | SamrefError]:
    if not format and (extension := _get_extension(path)) in _UNSUPPORTED_EXTENSIONS:
        raise SamrefError(f"{path}: cannot read {extension} files; save it as .docx, .pdf or .txt")
    if not format and reader.annotated and detect_format(path) in _DOCUMENT_FORMATS:
        raise SamrefError(f"{path}: this format holds no chains; use samref resolve")
    selected_format = format or detect_format(path, reader.annotated)
    check_choice("format", selected_format, INPUT_FORMATS)
    if selected_format == "brat":
        yield _read_brat_files(path, reader.encoding)
        return
    with open_binary(path) as stream:
        is_default = not format and (reader.annotated or selected_format == "text")
        if is_default and _JSON_SIGNATURE.match(cast(io.BufferedReader, stream).peek(1024)):
            selected_format = "json"
        yield from reader.read_stream(stream, selected_format)


def _read_brat_files(path: str, encoding: str | None) -> Document:
    if path == STDIN_PATH:
        raise SamrefError("stdin: brat has two files per document; specify the .ann file")
    annotation_path, text_path = list_source_files(path, "brat")
    with open_binary(annotation_path) as annotation_stream, open_binary(text_path) as text_stream:
        text = decode_stream(text_stream, text_path, encoding)
        check_document_length(text, text_path)
        lines = decode_lines(annotation_stream, annotation_path, encoding)
        return read_brat(lines, text, annotation_path)
