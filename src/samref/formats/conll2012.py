"""CoNLL-2012, the format of OntoNotes: one word per line, with chains in the last column."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from samref.analysis.bio_tags import OUTSIDE_TAG, decode_bio_tags
from samref.document import Document, Mention, Token
from samref.errors import SamrefError, SamrefWarning
from samref.formats.conllu.corefud_reader import CorefUDReader
from samref.languages.language import parse_word_set
from samref.limits import MAX_DOCUMENT_LENGTH, make_length_error
from samref.segmentation.sentences import make_pretokenized_document
from samref.utils.text_encoding import check_decoded_line, replace_control_characters

_BEGIN = re.compile(r"#\s*begin document\s*(?:\((.*)\)|([^;]*))\s*;?\s*(?:part\s+(\d{1,9}))?")
_END = re.compile(r"#\s*end document")
_ID_WITH_PART = re.compile(r"(.+), part (\d{1,9})")
_NER_CELL = re.compile(r"(?:\((\w+))?\*?(\))?")
_WORD_COLUMN, _POS_COLUMN, _LEMMA_COLUMN, _SPEAKER_COLUMN, _NER_COLUMN = 3, 4, 6, 9, 10
# The key in `Document.meta` for a `#begin document` line that the id does not reproduce.
_HEADER_KEY = "conll2012_header"
_SPEAKER_PREFIX = "Speaker="
_UPOS_TAGS = parse_word_set(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
)
_LABELS_BY_NAME_TYPE = {
    "person": ("PERSON", "PER"),
    "organization": ("ORG",),
    "location": ("LOC", "GPE", "FAC"),
    "work": ("WORK_OF_ART", "PRODUCT", "LAW"),
    "event": ("EVENT",),
    "other": ("MISC",),
}
NAME_TYPES_BY_LABEL = {
    label: name_type for name_type, labels in _LABELS_BY_NAME_TYPE.items() for label in labels
}


def write_conll2012(documents: Iterable[Document]) -> Iterator[str]:
    """Serialize documents as CoNLL-2012.

    Args:
        documents: Documents with tokens. An id "NAME, part N" is written as that part of NAME.

    Returns:
        One string per document, from `#begin document` to `#end document`.
    """
    used_parts: dict[str, set[int]] = defaultdict(set)  # the scorer needs unique headers
    entity_count = 0  # udapi merges chains that have the same number in two parts
    for document in documents:
        name, part = _split_document_id(str(document.id))
        header = str(document.meta.get(_HEADER_KEY, ""))
        if part in used_parts[name]:
            header, part = "", max(used_parts[name]) + 1
        used_parts[name].add(part)
        is_valid_header = _BEGIN.match(header) and header.isprintable()
        lines = [header if is_valid_header else _format_header(name, part)]
        coreference_cells = _build_coreference_column(document, entity_count + 1)
        entity_count += len(document.entities)
        ner_cells = _build_ner_column(document)
        for sentence in document.sentences:
            for position, index in enumerate(sentence.words):
                columns = [name, str(part), str(position), *_format_token(document.tokens[index])]
                columns += [ner_cells.get(index, "*"), coreference_cells.get(index, "-")]
                lines.append("\t".join(columns))
            lines.append("")
        yield replace_control_characters("\n".join([*lines, "#end document\n"]))


def _split_document_id(document_id: str) -> tuple[str, int]:
    match = _ID_WITH_PART.fullmatch(document_id)
    name, part = (match[1], int(match[2])) if match else (document_id, 0)
    return _escape_field(name).lstrip("#") or "document", part


def _format_header(name: str, part: int) -> str:
    return f"#begin document ({name}); part {part:03}"


def _format_token(token: Token) -> list[str]:
    """Return the word, tag, parse bit, lemma, frameset, word sense and speaker columns."""
    speakers = (item for item in token.misc if item.startswith(_SPEAKER_PREFIX))
    speaker = next(speakers, "").removeprefix(_SPEAKER_PREFIX)
    columns = [token.text, token.pos, "*", token.lemma, None, None, speaker]
    return [_escape_field(column or "") or "-" for column in columns]


def _escape_field(text: str) -> str:
    return "_".join(text.split())


def _build_coreference_column(document: Document, first_number: int) -> dict[int, str]:
    opening: dict[int, list[str]] = defaultdict(list)
    closing: dict[int, list[str]] = defaultdict(list)
    spans = [
        (_get_continuous_span(document, mention), entity_number)
        for entity_number, entity in enumerate(document.entities, first_number)
        for mention in entity.mentions
    ]
    for span, entity_number in sorted(spans, key=lambda pair: -len(pair[0])):
        opening[span[0]].append(f"({entity_number})" if len(span) == 1 else f"({entity_number}")
        if len(span) > 1:
            closing[span[-1]].insert(0, f"{entity_number})")
    # Where a mention ends and another of its chain begins, the closing bracket must come first.
    return {
        index: "|".join(
            opening[index] + closing[index]
            if all(bracket.endswith(")") for bracket in opening[index])
            else closing[index] + opening[index]
        )
        for index in {*opening, *closing}
    }


def _get_continuous_span(document: Document, mention: Mention) -> range:
    if mention.parts:
        message = (
            f"{document.id}: CoNLL-2012 has no discontinuous mentions; "
            f"only the head's part of {mention.text!r} is written"
        )
        warnings.warn(message, SamrefWarning, stacklevel=2)
    return mention.head_part


def _build_ner_column(document: Document) -> dict[int, str]:
    column = {}
    for name in document.names or ():
        label = _LABELS_BY_NAME_TYPE[name.type][0]
        column[name.words[-1]] = "*)"
        column[name.words[0]] = f"({label})" if len(name.words) == 1 else f"({label}*"
    return column


@dataclass
class _DocumentBlock:
    """The unparsed lines after a `#begin document` line."""

    header: re.Match[str]
    header_line_number: int
    lines: list[str] = field(default_factory=list)
    text_length: int = -1


def read_conll2012(lines: Iterable[str], source: str) -> Iterator[Document | SamrefError]:
    """Yield a document or an error for every part, since chains do not cross parts."""
    for block in _split_into_blocks(lines, source):
        try:
            yield _parse_block(block, source)
        except SamrefError as error:
            yield error


def _split_into_blocks(lines: Iterable[str], source: str) -> Iterator[_DocumentBlock]:
    """Buffering stops when a block exceeds the length limit."""
    block = None
    for line_number, line in enumerate(lines, 1):
        if line.startswith("#") and ((header := _BEGIN.match(line)) or _END.match(line)):
            if block:
                yield block
            block = _DocumentBlock(header, line_number) if header else None
        elif block is None:
            if line.strip() and not line.startswith("#"):
                raise SamrefError(
                    f"{source}, line {line_number}: CoNLL-2012 has '#begin document' before its "
                    "words; if this is CoNLL-U, add --from conllu"
                )
        elif block.text_length <= MAX_DOCUMENT_LENGTH:
            block.lines.append(line)
            columns = line.split(None, _WORD_COLUMN + 1)
            if len(columns) > _WORD_COLUMN:
                block.text_length += len(columns[_WORD_COLUMN]) + 1
    if block:
        yield block


def _parse_block(block: _DocumentBlock, source: str) -> Document:
    header_line = block.header.string.rstrip()
    header_location = f"{source}, line {block.header_line_number}"
    check_decoded_line(header_line, header_location)
    if block.text_length > MAX_DOCUMENT_LENGTH:
        raise make_length_error(header_location)
    sentences: list[list[str]] = [[]]
    rows: list[list[str]] = []
    corefud_reader = CorefUDReader(("eid",))
    for line_number, line in enumerate(block.lines, block.header_line_number + 1):
        if not line.strip():
            sentences.append([])
        elif not line.startswith("#"):
            location = f"{source}, line {line_number}"
            check_decoded_line(line, location)
            row = [cell.strip() for cell in line.strip().split("\t" if "\t" in line else None)]
            if len(row) <= _WORD_COLUMN + 1 or not row[_WORD_COLUMN]:
                raise SamrefError(
                    f"{location}: expected the word in column 4 and the chains in the last column"
                )
            attributes = {} if row[-1] in ("-", "_") else {"Entity": row[-1]}
            corefud_reader.add_node(len(rows), attributes, location)
            sentences[-1].append(row[_WORD_COLUMN])
            rows.append(row)

    document = make_pretokenized_document([words for words in sentences if words])
    name = (block.header[1] or block.header[2] or "").strip() or source
    part = int(block.header[3] or 0)
    document.id = f"{name}, part {part}" if part else name
    if header_line != _format_header(*_split_document_id(document.id)):
        document.meta[_HEADER_KEY] = header_line
    _annotate_tokens(document, rows)
    corefud_reader.annotate_document(document)
    for entity in document.entities:
        entity.corpus_id = None  # chain numbers are local to the document
    document.has_mention_heads = False
    return document


def _get_cell(row: list[str], column: int) -> str | None:
    """Return None for an empty cell, and for a column that is absent or holds the chains."""
    return row[column] if column < len(row) - 1 and row[column] not in ("-", "_", "") else None


def _annotate_tokens(document: Document, rows: list[list[str]]) -> None:
    has_universal_tags = all(row[_POS_COLUMN] in _UPOS_TAGS for row in rows)
    for token, row in zip(document.tokens, rows, strict=True):
        if has_universal_tags:
            token.pos, token.lemma = row[_POS_COLUMN], _get_cell(row, _LEMMA_COLUMN)
        else:
            token.xpos = _get_cell(row, _POS_COLUMN)
        if speaker := _get_cell(row, _SPEAKER_COLUMN):
            token.misc = (_SPEAKER_PREFIX + speaker.replace("|", "/"),)
    tags = list(_parse_ner_column(_get_cell(row, _NER_COLUMN) or "*" for row in rows))
    document.names = decode_bio_tags(document, tags) or None


def _parse_ner_column(column: Iterable[str]) -> Iterator[str]:
    """Yield BIO tags. Dates, amounts and other numeric labels are not names."""
    name_type = None
    for cell in column:
        label, closing = match.groups() if (match := _NER_CELL.fullmatch(cell)) else (None, None)
        if label:
            name_type = NAME_TYPES_BY_LABEL.get(label)
        yield f"{'B' if label else 'I'}-{name_type}" if name_type else OUTSIDE_TAG
        if closing:
            name_type = None
