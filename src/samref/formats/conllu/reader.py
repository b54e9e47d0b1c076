"""Reading CoNLL-U, with CorefUD coreference and named entities in MISC."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from samref.analysis.bio_tags import CORPUS_TAG_MAP, OUTSIDE_TAG, decode_bio_tags
from samref.document import ROOT, Document, Sentence, Token
from samref.errors import SamrefError
from samref.formats.conllu.corefud_reader import (
    COREFUD_ATTRIBUTES,
    DEFAULT_ENTITY_FIELDS,
    GLOBAL_ENTITY_PATTERN,
    CorefUDReader,
)
from samref.languages import LANGUAGE_CODES
from samref.limits import MAX_DOCUMENT_LENGTH, make_length_error
from samref.utils.text_encoding import check_decoded_line

NEWDOC_PATTERN = re.compile(r"#\s*newdoc(?:\s+id\s*=\s*(.*?))?\s*$")
_LANGUAGE = re.compile(rf"#\s*language\s*=\s*({'|'.join(LANGUAGE_CODES)})\s*$")
_NEWPAR = re.compile(r"#\s*newpar\b")
_MULTIWORD = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+")

_NumberedRow = tuple[int, list[str]]  # line number and columns


@dataclass
class _DocumentBlock:
    """The unparsed lines of one document."""

    first_line_number: int
    entity_fields: tuple[str, ...]
    newdoc: re.Match[str] | None = None
    lines: list[str] = field(default_factory=list)
    text_length: int = 0  # without the blank lines between paragraphs
    is_invalid: bool = False


def parse_conllu_documents(
    lines: Iterable[str], source: str, coreference: bool
) -> Iterator[Document | SamrefError]:
    """Yield a document or an error per `newdoc`. Without `coreference`, brackets are not parsed."""
    for block in _split_into_blocks(lines):
        try:
            if block.text_length > MAX_DOCUMENT_LENGTH:
                raise make_length_error(f"{source}, line {block.first_line_number}")
            document_id = (block.newdoc and block.newdoc[1]) or source
            corefud_reader = CorefUDReader(block.entity_fields) if coreference else None
            builder = _DocumentBuilder(document_id, source, corefud_reader)
            for comments, rows in _split_into_sentences(block, source):
                builder.add_sentence(comments, rows)
            yield builder.finish_document()
        except SamrefError as error:
            yield error


def _split_into_blocks(lines: Iterable[str]) -> Iterator[_DocumentBlock]:
    """Buffering stops when a block is too long or has a row without tabs."""
    block = _DocumentBlock(1, DEFAULT_ENTITY_FIELDS)
    entity_fields = block.entity_fields
    pending: list[str] = []  # comments and blank lines that belong to the next sentence
    multiword_count = 0  # remaining words of a multiword token, which add no text
    for line_number, line in enumerate(lines, 1):
        if line.startswith("#") or not line.strip():
            if newdoc := NEWDOC_PATTERN.match(line):
                if block.lines or block.newdoc:
                    yield block
                    if not block.lines:  # the comments are those of an empty document
                        pending = []
                    block = _DocumentBlock(line_number - len(pending), entity_fields)
                block.newdoc = newdoc
            elif declaration := GLOBAL_ENTITY_PATTERN.match(line):
                entity_fields = tuple(declaration[1].split("-"))
            pending.append(line)
            continue
        if not block.lines:
            block.entity_fields = entity_fields
        if not block.is_invalid:
            block.lines += pending
            block.lines.append(line)
            word_id, tab, rest = line.partition("\t")
            if word_id.isdecimal() and multiword_count:
                multiword_count -= 1
            elif "." not in word_id:
                block.text_length += rest.find("\t") + ("SpaceAfter=No" not in rest)
                if "-" in word_id and (multiword := _MULTIWORD.fullmatch(word_id)):
                    multiword_count = max(int(multiword[2]) - int(multiword[1]) + 1, 0)
            block.is_invalid = not tab or block.text_length > MAX_DOCUMENT_LENGTH
        pending.clear()
    if block.lines or block.newdoc:
        block.lines += pending
        yield block


def _split_into_sentences(
    block: _DocumentBlock, source: str
) -> Iterator[tuple[list[str], list[_NumberedRow]]]:
    comments: list[str] = []
    rows: list[_NumberedRow] = []
    for line_number, line in enumerate([*block.lines, ""], block.first_line_number):
        location = f"{source}, line {line_number}"
        check_decoded_line(line, location)
        line = line.rstrip("\r\n")
        if line.startswith("#"):
            comments.append(line)
        elif line.strip():
            columns = line.split("\t")
            if len(columns) != 10:
                raise SamrefError(
                    f"{location}: found {len(columns)} columns; expected 10, separated by tabs"
                )
            rows.append((line_number, columns))
        elif rows:
            yield comments, rows
            comments, rows = [], []


def _parse_optional(column: str) -> str | None:
    return None if column in ("_", "") else column


class _DocumentBuilder:
    """Builds a document and reconstructs its text, with a blank line between paragraphs."""

    def __init__(self, document_id: str, source: str, corefud_reader: CorefUDReader | None) -> None:
        self._document = Document("", id=document_id)
        self._source = source
        self._corefud_reader = corefud_reader
        self._text_parts: list[str] = []
        self._text_length = 0
        self._separator = ""
        self._ner_tags: dict[int, str] = {}

    def add_sentence(self, comments: list[str], rows: list[_NumberedRow]) -> None:
        tokens = self._document.tokens
        first_index = len(tokens)
        is_paragraph_start = not first_index or any(map(_NEWPAR.match, comments))
        if first_index:
            self._separator = "\n\n" if is_paragraph_start else self._separator
        elif language := next(filter(None, map(_LANGUAGE.match, comments)), None):
            self._document.language = language[1]
        extra_rows = []
        word_count = sum(columns[0].isdecimal() for _, columns in rows)
        multiword_end, offsets = 0, (0, 0)
        for line_number, columns in rows:
            location, position = f"{self._source}, line {line_number}", len(tokens) - first_index
            if columns[0] == str(position + 1):
                if position >= multiword_end:
                    offsets = self._append_form(columns, location)
                misc = self._read_misc(columns[9], len(tokens), location)
                head = _parse_head(columns[6], first_index, word_count, location)
                tokens.append(_parse_token(columns, offsets, head, misc))
            elif multiword := _MULTIWORD.fullmatch(columns[0]):
                multiword_end, offsets = int(multiword[2]), self._append_form(columns, location)
                extra_rows.append((position, columns))
            elif _EMPTY_NODE.fullmatch(columns[0]):
                misc = self._read_misc(columns[9], None, location)
                extra_rows.append((position, [*columns[:9], "|".join(misc) or "_"]))
            else:
                raise SamrefError(
                    f"{location}: the ID is {columns[0]!r} but {position + 1} is expected; "
                    "number the words from 1, with a blank line between sentences"
                )
        if not word_count:
            raise SamrefError(f"{self._source}, line {rows[0][0]}: the sentence has no words")
        sentence = Sentence(
            range(first_index, len(tokens)), is_paragraph_start, comments, extra_rows
        )
        self._document.sentences.append(sentence)

    def _append_form(self, columns: list[str], location: str) -> tuple[int, int]:
        if not columns[1]:
            raise SamrefError(f"{location}: the FORM column is empty")
        start = self._text_length + len(self._separator)
        self._text_parts += (self._separator, columns[1])
        self._text_length = start + len(columns[1])
        self._separator = "" if "SpaceAfter=No" in columns[9] else " "
        return start, self._text_length

    def _read_misc(self, column: str, token_index: int | None, location: str) -> tuple[str, ...]:
        """Consume the name and coreference attributes, and return the others."""
        rest, coreference = [], {}
        for attribute in column.split("|") if _parse_optional(column) else ():
            name, _, value = attribute.partition("=")
            if name in COREFUD_ATTRIBUTES:
                coreference[name] = value
            elif name == "name" and token_index is not None:
                if value not in CORPUS_TAG_MAP:
                    raise SamrefError(
                        f"{location}: name={value} is not a known tag; use O, NorNE's tags, or B- "
                        "and I- with person, organization, location, work, event or other"
                    )
                self._ner_tags[token_index] = CORPUS_TAG_MAP[value]
            else:
                rest.append(attribute)
        if self._corefud_reader:
            self._corefud_reader.add_node(token_index, coreference, location)
        return tuple(rest)

    def finish_document(self) -> Document:
        document = self._document
        document.text = "".join(self._text_parts)
        if self._ner_tags:
            tags = [
                self._ner_tags.get(token_index, OUTSIDE_TAG)
                for token_index in range(len(document.tokens))
            ]
            document.names = decode_bio_tags(document, tags)
        if self._corefud_reader:
            self._corefud_reader.annotate_document(document)
        return document


def _parse_head(column: str, first_index: int, word_count: int, location: str) -> int | None:
    if not _parse_optional(column):
        return None
    if not column.isdecimal() or len(column) > 9 or int(column) > word_count:
        raise SamrefError(
            f"{location}: HEAD is {column!r}, but must be _ or from 0 to {word_count}"
        )
    return first_index + int(column) - 1 if int(column) else ROOT


def _parse_token(
    columns: list[str], offsets: tuple[int, int], head: int | None, misc: tuple[str, ...]
) -> Token:
    lemma, pos, xpos, features, _, relation, enhanced = map(_parse_optional, columns[2:9])
    return Token(columns[1], *offsets, lemma, pos, features, head, relation, xpos, enhanced, misc)
