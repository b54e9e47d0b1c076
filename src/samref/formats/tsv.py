"""Tab-separated output for spreadsheets and R: one row per mention."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from samref.document import Document, index_entities_by_mention
from samref.formats.chains import sanitize_line

COLUMNS = (
    *("document", "entity", "entity_name", "mention", "sentence", "start", "end", "text", "kind"),
    *("head", "lemma", "function", "antecedent", "antecedent_text"),
    *("sentence_distance", "mention_distance", "confidence", "entity_type"),
)


def write_tsv(documents: Iterable[Document]) -> Iterator[str]:
    """Serialize the mentions of every entity as tab-separated rows.

    Args:
        documents: Resolved or annotated documents.

    Returns:
        One string per document. The first one starts with the header row.
    """
    header = _format_row(COLUMNS)
    for document in documents:
        yield header + "".join(_format_row(map(row.get, COLUMNS)) for row in _build_rows(document))
        header = ""


def _build_rows(document: Document) -> Iterator[dict[str, object]]:
    sentence_starts = [sentence.words.start for sentence in document.sentences]
    numbers = {mention: number for number, mention in enumerate(document.mentions or (), 1)}
    entities = index_entities_by_mention(document)
    for mention, number in numbers.items():
        if entity := entities.get(mention):
            head = document.tokens[mention.head]
            sentence_number = bisect_right(sentence_starts, mention.head)
            row: dict[str, object] = {
                "document": document.id,
                "entity": entity.id,
                "entity_name": entity.name,
                "entity_type": entity.type,
                "mention": number,
                "sentence": sentence_number,
                "start": mention.start,
                "end": mention.end,
                "text": mention.text,
                "kind": mention.kind,
                "head": head.text,
                "lemma": head.lemma,
                "function": head.relation,
            }
            if antecedent := mention.antecedent:
                antecedent_sentence = bisect_right(sentence_starts, antecedent.head)
                row |= {
                    "antecedent": numbers[antecedent],
                    "antecedent_text": antecedent.text,
                    "sentence_distance": sentence_number - antecedent_sentence,
                    "mention_distance": number - numbers[antecedent],
                    "confidence": round(mention.confidence or 0, 3),
                }
            yield row


def _format_row(values: Iterable[object]) -> str:
    return "\t".join(map(_format_cell, values)) + "\n"


def _format_cell(value: object) -> str:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    if isinstance(value, int | float):
        return str(value)
    text = escape_formula(sanitize_line(str(value)))
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def escape_formula(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
