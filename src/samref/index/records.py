"""The rows of one document, before they have database ids."""

from typing import NamedTuple


class NameRecord(NamedTuple):
    """A name and what its document says about the referent."""

    name: str
    type: str | None
    gender: str | None = None
    #: What the name stands for: an acronym's expansion, or the name of a known entity.
    full_name: str | None = None
    known_id: str | None = None
    #: True for names such as "Departementet", whose referent depends on the document.
    is_generic: bool = False
    #: "no" or "se" for a name that denotes different things in the two, such as a ministry's.
    country: str | None = None


class MentionRecord(NamedTuple):
    start: int
    end: int
    text: str
    kind: str | None
    sentence_start: int
    sentence_end: int


class QuotationRecord(NamedTuple):
    start: int
    end: int
    text: str
    kind: str
    confidence: float | None
    speaker_start: int | None
    speaker_end: int | None
    speaker_text: str | None


class Annotations(NamedTuple):
    chains: dict[NameRecord, list[MentionRecord]]
    #: Each quotation with its speaker's name, which is None for an unnamed speaker.
    quotations: list[tuple[NameRecord | None, QuotationRecord]]


class DocumentRecord(NamedTuple):
    """A row of the `documents` table."""

    key: str
    name: str | int
    source: str
    language: str | None
    input_checksum: str
    annotation_checksum: str
    meta: str
    text: str
