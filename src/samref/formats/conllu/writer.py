"""Writing CoNLL-U, with CorefUD coreference and named entities in MISC."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from samref.analysis.bio_tags import OUTSIDE_TAG, encode_bio_tags
from samref.document import ROOT, Document, Sentence, Token
from samref.formats.conllu.corefud_reader import GLOBAL_ENTITY_PATTERN
from samref.formats.conllu.corefud_writer import CorefUDWriter
from samref.formats.conllu.identifiers import IdAllocator
from samref.formats.conllu.reader import NEWDOC_PATTERN
from samref.utils.text_encoding import replace_control_characters

_SENTENCE_ID = re.compile(r"#\s*sent_id\s*=\s*(.*?)\s*$")
_TEXT = re.compile(r"#\s*text\s*=")


def write_conllu(documents: Iterable[Document]) -> Iterator[str]:
    """Serialize documents as one CorefUD file, in Unicode NFC.

    Args:
        documents: Documents with tokens. A document without sentences gives an empty string.

    Returns:
        One string per document. Sentence and entity ids are unique across all of them.
    """
    corefud_writer, sentence_ids = CorefUDWriter(), IdAllocator("")
    for document in documents:
        entity_fields, attributes = corefud_writer.build_attributes(document)
        for index, tag in enumerate(encode_bio_tags(document)):
            if tag != OUTSIDE_TAG:
                attributes.setdefault(index, []).append(f"name={tag}")
        ids = sentence_ids.allocate_ids(list(map(_get_sentence_id, document.sentences)))
        lines = []
        for sentence, sentence_id in zip(document.sentences, ids, strict=True):
            comments = _build_comments(document, sentence, sentence_id)
            if sentence.words.start == 0:
                comments = _add_document_header(comments, document, entity_fields)
            lines += [*comments, *_format_rows(document, sentence, attributes), ""]
        text = "".join(f"{line}\n" for line in lines)
        # The Universal Dependencies validator rejects U+FFFD, so U+2426 marks a substitution.
        text = replace_control_characters(text).replace("\ufffd", "\u2426")
        yield unicodedata.normalize("NFC", text)


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def _get_sentence_id(sentence: Sentence) -> str | None:
    match = next(filter(None, map(_SENTENCE_ID.match, sentence.comments or ())), None)
    return match[1] if match else None


def _build_comments(document: Document, sentence: Sentence, sentence_id: str) -> list[str]:
    """Return the corpus's comments, if any, with a unique `sent_id` and a `text`."""
    comments = list(sentence.comments or ())
    if sentence.comments is None:
        if document.language and sentence.words.start == 0:
            comments.append(f"# language = {document.language}")
        if sentence.opens_paragraph:
            comments.append("# newpar")
    if (original_id := _get_sentence_id(sentence)) != sentence_id:
        comments = [comment for comment in comments if not _SENTENCE_ID.match(comment)]
        comments.append(f"# sent_id = {sentence_id}")
        if original_id:
            comments.append(f"# original_sent_id = {original_id}")
    if not any(map(_TEXT.match, comments)):
        comments.append(f"# text = {_format_sentence_text(document, sentence)}")
    return comments


def _format_sentence_text(document: Document, sentence: Sentence) -> str:
    # The words of a multiword token share their offsets, so the token is written once.
    last_indices = {document.tokens[index].start: index for index in sentence.words}
    return _collapse_whitespace(
        "".join(
            document.text[start : document.tokens[index].end]
            + (" " if document.has_space_after(index) else "")
            for start, index in last_indices.items()
        )
    )


def _add_document_header(comments: list[str], document: Document, entity_fields: str) -> list[str]:
    """Add `newdoc` and the file's `global.Entity` to the comments of a first sentence."""
    declaration = f"# global.Entity = {entity_fields}"
    comments = [
        declaration if GLOBAL_ENTITY_PATTERN.match(comment) else comment for comment in comments
    ]
    if not any(map(NEWDOC_PATTERN.match, comments)):
        document_id = _collapse_whitespace(str(document.id))
        position = 1 if comments[0].startswith("# global.columns") else 0
        comments.insert(position, f"# newdoc id = {document_id}" if document_id else "# newdoc")
    if declaration not in comments:
        newdoc = next(filter(NEWDOC_PATTERN.match, comments))
        comments.insert(comments.index(newdoc) + 1, declaration)
    return comments


def _format_rows(
    document: Document, sentence: Sentence, attributes: dict[int, list[str]]
) -> list[str]:
    rows = []
    for word_id, index in enumerate(sentence.words, 1):
        token = document.tokens[index]
        form, lemma, misc = token.text, token.lemma, [*attributes.get(index, ()), *token.misc]
        if sentence.comments is None:
            form, lemma = _collapse_whitespace(form), _collapse_whitespace(lemma or "")
            if not document.has_space_after(index):
                misc.append("SpaceAfter=No")
        columns = [str(word_id), form, lemma, token.pos, token.xpos, token.features]
        columns += [_format_head(token, sentence), token.relation, token.enhanced_dependencies]
        rows.append("\t".join([column or "_" for column in [*columns, "|".join(misc)]]))
    for word_count, extra_columns in reversed(sentence.extra_rows):
        rows.insert(word_count, "\t".join(extra_columns))
    return rows


def _format_head(token: Token, sentence: Sentence) -> str | None:
    if token.head is None:
        return None
    return "0" if token.head == ROOT else str(token.head - sentence.words.start + 1)
