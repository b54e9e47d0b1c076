"""Decoding bytes to text, and removing characters that no output may hold."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from samref.errors import SamrefError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_UTF16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Byte sequences that Windows-1252 decodes to mojibake.
_MOJIBAKE = re.compile(
    rb"""
    [\xc2\xc3][\x80-\xbf] | \xe2[\x80-\x84] | \xef\xbb\xbf | \xf0\x9f  # UTF-8
  | [a-z][\xc4-\xde][\x80-\xbf] | (?:[\xc4-\xde][\x80-\xbf]){3}        # other alphabets in UTF-8
  | [\xc2\xc3\xe2\xf0]\Z                                               # truncated UTF-8
  | [a-z][\x84\x86\x8a\x8c\x9b\xbe\xbf][a-z] | \b[pn]\x86 | [a-z]\x8c  # DOS and Mac Roman
    """,
    re.VERBOSE,
)
_UNDECODED_CHARACTER = re.compile("[\x00\udc80-\udcff]")
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff]")


def decode_text(data: bytes, source: str, encoding: str | None) -> str:
    """Decode a file and drop its byte order mark. Line ends and normalization are unchanged."""
    if encoding:
        text = _decode_strictly(data, source, encoding)
    else:
        from charset_normalizer import from_bytes

        matches = from_bytes(
            data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
        )
        # Most UTF-8 is also valid Windows-1252, so Windows-1252 has the lowest priority.
        match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
        has_utf16_bom = data.startswith(_UTF16_BOMS)
        if match and not (match.encoding == "cp1252" and (has_utf16_bom or _MOJIBAKE.search(data))):
            text = str(match)
        elif b"\x00" in data and not has_utf16_bom:
            raise _make_binary_file_error(source, data.index(0))
        else:  # raises, with the offset of the first invalid byte
            text = _decode_strictly(data, source, "UTF-16" if has_utf16_bom else "UTF-8")
    if "\x00" in text:
        raise _make_binary_file_error(source, text.index("\x00"))
    return text.removeprefix("\ufeff")


def _decode_strictly(data: bytes, source: str, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise SamrefError(
            f"{source}: byte 0x{data[error.start]:02x} at offset {error.start} is not valid "
            f"{encoding}; repair the file, or specify its --encoding"
        ) from error


def _make_binary_file_error(source: str, nul_offset: int) -> SamrefError:
    return SamrefError(
        f"{source}: this is a binary file, with NUL at offset {nul_offset}; extract its text "
        "first, or specify its --encoding or its format with --from"
    )


def decode_lines(
    stream: BinaryIO, source: str, encoding: str | None, allow_invalid: bool = False
) -> Iterator[str]:
    """Lazily decode the lines of a format that is UTF-8 by definition.

    With `allow_invalid`, invalid bytes become surrogates, which `check_decoded_line` reports.
    """
    reader = io.TextIOWrapper(stream, encoding or "utf-8", errors="surrogateescape")
    try:
        for line_number, line in enumerate(reader, 1):
            # A NUL at the start of the file indicates UTF-16, in which no line is readable.
            if not allow_invalid or (line_number == 1 and "\x00" in line[:4]):
                check_decoded_line(line, f"{source}, line {line_number}")
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise SamrefError(f"{source}: not valid {encoding}; check --encoding") from error
    finally:
        if not stream.closed:
            reader.detach()


def check_decoded_line(line: str, location: str) -> None:
    """Raise if `line` holds a NUL or a byte that `decode_lines` could not decode."""
    if match := _UNDECODED_CHARACTER.search(line):
        raise SamrefError(
            f"{location}: not UTF-8 text (byte 0x{ord(match[0]) & 0xFF:02x} at offset "
            f"{len(line[: match.start()].encode(errors='replace'))} of the line); "
            "save it as UTF-8, or specify its --encoding"
        )


def replace_control_characters(text: str) -> str:
    """Replace non-whitespace controls and lone surrogates with U+FFFD, preserving offsets."""
    return _CONTROL_CHARACTER.sub("\ufffd", text)
