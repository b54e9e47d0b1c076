"""Text extraction from a PDF's text layer, with paragraphs rebuilt from the line geometry."""

import re
import warnings
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from samref.errors import SamrefError, SamrefWarning, require_extra
from samref.formats.documents.office import make_encryption_error
from samref.limits import MAX_DOCUMENT_LENGTH, make_length_error

# PDFium replaces the hyphen at the end of a line with U+FFFE or U+0002, and omits the line break.
_LINE = re.compile("[^\\s\ufffe\x02][^\r\n\ufffe\x02]*[\ufffe\x02]?")
# Browsers and typesetting programs also break words with U+2010 or a soft hyphen.
_LINE_FINAL_HYPHEN = re.compile("[\ufffe\x02\u2010\xad]$")
_PAGE_NUMBER = re.compile(r"(?:side|sida|page|s\.)?\W*0(?:\W*(?:av|of)?\W*0)?\W*", re.IGNORECASE)
_SENTENCE_END = re.compile("[.!?:…][\"'»«”’)]*$")
_HYPHENATED_WORD = re.compile(r"\b\w++-\w+")
_CONJUNCTIONS = ("og", "eller", "och", "samt")  # as in "barne- og ungdomsskole"
_BULLETS = ("•", "▪", "●", "\uf0b7")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_MARGIN_RATIO = 0.1  # of the page height, at the top and at the bottom
_PARAGRAPH_SPACING_RATIO = 1.25  # of the usual distance between lines
_FONT_SIZE_TOLERANCE = 0.1


@dataclass(slots=True)
class _Line:
    text: str
    left: float
    right: float
    baseline: float
    height: float
    is_in_margin: bool
    column_width: float = 0


def extract_pdf_text(data: bytes, source: str) -> str:
    """Return the paragraphs, without running headers, page numbers or hyphenation."""
    with require_extra("documents", f"{source}: reading PDF"):
        import pypdfium2

    pages, scanned_page_numbers, length = [], [], 0
    try:
        with pypdfium2.PdfDocument(data) as pdf:
            for page_number, page in enumerate(pdf, 1):
                pages.append(lines := _extract_lines(page))
                images = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
                if all(line.is_in_margin for line in lines) and any(images):
                    scanned_page_numbers.append(page_number)
                page.close()
                length += sum(len(line.text) for line in lines)
                if length > MAX_DOCUMENT_LENGTH:
                    raise make_length_error(source)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise make_encryption_error(source) from error
        raise SamrefError(f"{source}: not a valid PDF file; download or save it again") from error
    text = _join_lines(_remove_running_lines(pages)).translate(_LIGATURES)
    if not text or len(scanned_page_numbers) == len(pages):
        raise SamrefError(f"{source}: no text layer, as in a scanned PDF; run OCR on it first")
    if scanned_page_numbers:
        message = (
            f"{source}: {len(scanned_page_numbers)} of {len(pages)} pages, first page "
            f"{scanned_page_numbers[0]}, have images but no text; if they are scanned, run OCR"
        )
        warnings.warn(message, SamrefWarning, stacklevel=2)
    return text


def _extract_lines(page: Any) -> list[_Line]:
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex

    text_page = page.get_textpage()
    _, page_bottom, _, page_top = page.get_bbox()
    margin = _MARGIN_RATIO * (page_top - page_bottom)

    def get_box(text_index: int) -> Any:
        char_index = FPDFText_GetCharIndexFromTextIndex(text_page, text_index)
        return text_page.get_charbox(max(char_index, 0), loose=True)

    lines = []
    for match in _LINE.finditer(text_page.get_text_range()):
        text = match[0].rstrip()
        left, bottom, _, top = get_box(match.start())
        right = get_box(match.start() + len(text) - 1)[2]
        is_in_margin = not page_bottom + margin < bottom < page_top - margin
        text = _LINE_FINAL_HYPHEN.sub("-", text)
        lines.append(_Line(text, left, right, bottom, top - bottom, is_in_margin))
    widths = sorted(line.right - line.left for line in lines)
    for line in lines:
        line.column_width = widths[len(widths) * 4 // 5]
    return lines


def _remove_running_lines(pages: list[list[_Line]]) -> list[_Line]:
    """Drop page numbers, and margin lines that recur at one height on two pages or more."""

    def get_signature(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.baseline)

    page_counts = Counter(
        signature
        for page in pages
        for signature in {get_signature(line) for line in page if line.is_in_margin}
    )

    def is_running_line(line: _Line) -> bool:
        signature = get_signature(line)
        # A header with the page number may be that of a short chapter.
        min_page_count = 2 if "0" in signature[0] else max(2, len(pages) // 3)
        return (
            bool(_PAGE_NUMBER.fullmatch(signature[0])) or page_counts[signature] >= min_page_count
        )

    lines = (line for page in pages for line in page)
    return [line for line in lines if not (line.is_in_margin and is_running_line(line))]


def _join_lines(lines: list[_Line]) -> str:
    spacings = sorted(
        spacing
        for previous, line in pairwise(lines)
        if _is_mid_sentence_break(previous, line)
        and (spacing := _get_spacing(previous, line)) > 0.5
    )
    usual_spacing = spacings[len(spacings) // 2] if spacings else 1.2
    hyphenated_words = {word for line in lines for word in _HYPHENATED_WORD.findall(line.text)}
    parts = [line.text for line in lines[:1]]
    for previous, line in pairwise(lines):
        if _is_paragraph_start(previous, line, usual_spacing):
            parts.append("\n\n")
        elif not re.search(r"\w-$", previous.text) or line.text.split()[0] in _CONJUNCTIONS:
            parts.append(" ")
        elif previous.text[-2].islower() and line.text[0].islower():  # but not in "EU-land"
            word = previous.text.split()[-1] + line.text.split()[0]
            if hyphenated_words.isdisjoint(_HYPHENATED_WORD.findall(word)):
                parts[-1] = parts[-1].removesuffix("-")
        parts.append(line.text)
    return "".join(parts)


def _get_spacing(previous: _Line, line: _Line) -> float:
    """Return the distance between baselines, in line heights. It is negative at a column break."""
    return (previous.baseline - line.baseline) / max(line.height, 1)


def _is_mid_sentence_break(previous: _Line, line: _Line) -> bool:
    if _SENTENCE_END.search(previous.text):
        return False
    return line.text[0].islower() or bool(re.search(r"(?:,|\w-)$", previous.text))


def _is_paragraph_start(previous: _Line, line: _Line, usual_spacing: float) -> bool:
    spacing = _get_spacing(previous, line)
    if line.text.startswith(_BULLETS):
        return True
    # A spacing near zero means the same row, as after a footnote marker.
    if abs(spacing) < 0.5 or _is_mid_sentence_break(previous, line):
        return False
    ends_sentence = _SENTENCE_END.search(previous.text)
    is_indented = spacing > 0 and line.left - previous.left > line.height / 2
    character_width = (line.right - line.left) / len(line.text)
    first_word_width = character_width * (len(line.text.split()[0]) + 3)
    return (
        spacing > _PARAGRAPH_SPACING_RATIO * usual_spacing
        or abs(line.height - previous.height) > _FONT_SIZE_TOLERANCE * line.height
        or bool(ends_sentence and is_indented)
        # Wrapping would have put the first word on the previous line.
        or previous.right - previous.left + first_word_width < 0.9 * previous.column_width
    )
