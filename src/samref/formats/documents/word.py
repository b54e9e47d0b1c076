"""Text extraction from Word (.docx) files."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from samref.errors import SamrefError, require_extra
from samref.formats.documents.office import check_office_container

_NAMESPACE = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_PARAGRAPH, _TEXT = f"{_NAMESPACE}p", f"{_NAMESPACE}t"
_CHARACTERS_BY_TAG = {
    f"{_NAMESPACE}tab": "\t",
    f"{_NAMESPACE}ptab": "\t",
    f"{_NAMESPACE}br": "\n",
    f"{_NAMESPACE}cr": "\n",
    f"{_NAMESPACE}noBreakHyphen": "-",
}
# Paragraph properties, tracked deletions, and the legacy copy of every text box.
_SKIPPED_TAGS = {
    f"{_NAMESPACE}pPr",
    f"{_NAMESPACE}del",
    f"{_NAMESPACE}moveFrom",
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
_HIDDEN_PROPERTY = f"{_NAMESPACE}rPr/{_NAMESPACE}vanish"
_DELETED_PARAGRAPH_MARK = f"{_NAMESPACE}pPr/{_NAMESPACE}rPr/{_NAMESPACE}del"


def extract_word_text(data: bytes, source: str) -> str:
    """Return the body, including tables and text boxes, followed by footnotes and endnotes."""
    with require_extra("documents", f"{source}: reading Word files"):
        import docx
        from docx.opc.exceptions import OpcError
        from docx.oxml.parser import parse_xml

    try:
        check_office_container(data, source)
        document = docx.Document(io.BytesIO(data))
        roots = [document.element] + [
            parse_xml(relationship.target_part.blob)
            for note_type in ("/footnotes", "/endnotes")
            for relationship in document.part.rels.values()
            if relationship.reltype.endswith(note_type)
        ]
    except SamrefError:
        raise
    except (OpcError, zipfile.BadZipFile, zlib.error, KeyError, ValueError, SyntaxError) as error:
        raise SamrefError(f"{source}: not a valid Word file; save it again as .docx") from error
    # `Paragraph.text` is not used: it omits tracked insertions, content controls and fields.
    paragraphs = [text.strip() for root in roots for text in _extract_paragraphs(root, [])]
    if not any(paragraphs) and document.inline_shapes:
        raise SamrefError(f"{source}: only images and no text, as in a scan; run OCR on it first")
    return "\n\n".join(filter(None, paragraphs))


def _extract_paragraphs(element: Any, runs: list[str]) -> Iterator[str]:
    """Yield the paragraphs below `element`, and append text outside them to `runs`."""
    paragraph_runs: list[str] = []
    for child in element:
        if child.tag == _PARAGRAPH:
            text_boxes = list(_extract_paragraphs(child, paragraph_runs))
            if not _is_joined_to_next(child):
                yield "".join(paragraph_runs)
                paragraph_runs = []
            yield from text_boxes
        elif child.tag == _TEXT:
            runs.append(child.text or "")
        elif child.tag in _CHARACTERS_BY_TAG:
            runs.append(_CHARACTERS_BY_TAG[child.tag])
        elif child.tag not in _SKIPPED_TAGS and not _is_hidden(child):
            yield from _extract_paragraphs(child, runs)


def _is_joined_to_next(paragraph: Any) -> bool:
    """True if a tracked change deletes the break between `paragraph` and the next one."""
    is_mark_deleted = paragraph.find(_DELETED_PARAGRAPH_MARK) is not None
    return is_mark_deleted and getattr(paragraph.getnext(), "tag", None) == _PARAGRAPH


def _is_hidden(run: Any) -> bool:
    hidden = run.find(_HIDDEN_PROPERTY)
    return hidden is not None and hidden.get(f"{_NAMESPACE}val") not in ("0", "false", "off")
