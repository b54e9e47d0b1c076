"""Reading an open binary stream in a given format."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

from samref.document import Document
from samref.errors import SamrefError
from samref.formats.conll2012 import read_conll2012
from samref.formats.conllu.reader import parse_conllu_documents
from samref.formats.json.reader import read_json
from samref.formats.jsonl import FieldNames, read_jsonl
from samref.limits import MAX_DOCUMENT_LENGTH, make_length_error
from samref.utils.text_encoding import decode_lines, decode_text

_MARKUP_SIGNATURE = re.compile(
    r"\s*(?:%PDF-|\{\\rtf|<!doctype html|<html[\s>]|<\?xml\s)", re.IGNORECASE
)
_MAX_TEXT_BYTES = 4 * MAX_DOCUMENT_LENGTH


def decode_stream(stream: BinaryIO, source: str, encoding: str | None) -> str:
    """Decode one document, and read no further than the length limit allows."""
    data = stream.read(_MAX_TEXT_BYTES + 1)
    if len(data) > _MAX_TEXT_BYTES:
        raise make_length_error(source)
    return decode_text(data, source, encoding)


@dataclass
class StreamReader:
    source: str
    encoding: str | None
    coreference: bool
    field_names: FieldNames
    annotated: bool

    def read_stream(self, stream: BinaryIO, format: str) -> Iterable[Document | SamrefError]:
        lines = decode_lines(stream, self.source, self.encoding, allow_invalid=True)
        match format:
            case "jsonl":
                return read_jsonl(lines, self.source, self.field_names)
            case "json":
                return read_json(lines, self.source, None if self.annotated else self.field_names)
            case "conllu":
                return parse_conllu_documents(lines, self.source, self.coreference)
            case "conll2012":
                return self._read_conll(lines)
            case "csv":
                from samref.formats.documents.tables import read_csv

                text = decode_text(stream.read(), self.source, self.encoding)
                return read_csv(text, self.source, self.field_names)
            case "excel":
                from samref.formats.documents.tables import read_excel

                return read_excel(stream.read(), self.source, self.field_names)
        return [Document(self._extract_text(stream, format), id=self.source)]

    def _extract_text(self, stream: BinaryIO, format: str) -> str:
        match format:
            case "docx":
                from samref.formats.documents.word import extract_word_text

                return extract_word_text(stream.read(), self.source)
            case "pdf":
                from samref.formats.documents.pdf import extract_pdf_text

                return extract_pdf_text(stream.read(), self.source)
            case "html":
                from samref.formats.documents.html import extract_html_text

                html = decode_stream(stream, self.source, self.encoding)
                return extract_html_text(html, self.source)
            case "srt" | "vtt":
                from samref.formats.documents.subtitles import extract_subtitle_text

                text = decode_stream(stream, self.source, self.encoding)
                return extract_subtitle_text(text, format, self.source)
        text = decode_stream(stream, self.source, self.encoding)
        if _MARKUP_SIGNATURE.match(text):
            raise SamrefError(
                f"{self.source}: this is PDF, RTF, HTML or XML; add --from pdf or --from html, "
                "or extract its text first"
            )
        return text

    def _read_conll(self, lines: Iterator[str]) -> Iterator[Document | SamrefError]:
        """CoNLL-U is often saved as .conll too. The first word's line tells the two apart."""
        head, first_row = [], ""
        for line in lines:
            head.append(line)
            if line.strip() and not line.startswith("#"):
                first_row = line
                break
        is_conllu = first_row.count("\t") == 9 and first_row.startswith(("1\t", "1-"))
        if is_conllu and not any("begin document" in line for line in head[:-1]):
            return parse_conllu_documents(chain(head, lines), self.source, self.coreference)
        return read_conll2012(chain(head, lines), self.source)
