"""Writing Samref's JSON format: one document per line."""

import json
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from samref.document import CandidateExplanation, Document, Entity, Mention, Quotation, Span
from samref.errors import SamrefWarning
from samref.formats.singletons import list_entities_with_related_singletons

JSON_FORMAT_VERSION = 1
# Legal in a JSON string, but terminals interpret C1 controls, and some readers split lines.
_ESCAPED_CHARACTER = re.compile("[\x7f-\x9f\u2028\u2029]")


def write_json(documents: Iterable[Document]) -> Iterator[str]:
    """Serialize documents as JSON Lines.

    Args:
        documents: Resolved or annotated documents.

    Returns:
        One line per document, with the fields of `as_json`.
    """
    return (format_json_line(as_json(document)) for document in documents)


def format_json_line(fields: dict[str, Any]) -> str:
    """Return one line of strict JSON, with null for NaN and infinite numbers."""
    try:
        line = json.dumps(fields, ensure_ascii=False, allow_nan=False)
    except ValueError:
        finite_fields = json.loads(json.dumps(fields), parse_constant=_replace_constant)
        line = json.dumps(finite_fields, ensure_ascii=False)
    return _ESCAPED_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def _replace_constant(constant: str) -> None:
    if constant != "NaN":  # which already means a missing value
        message = "JSON cannot hold an infinite number; it is written as null"
        warnings.warn(message, SamrefWarning, stacklevel=2)


def as_json(document: Document) -> dict[str, Any]:
    """Convert a document to the dictionary that `--to json` writes.

    Args:
        document: A resolved or annotated document.

    Returns:
        A dictionary that `from_json` reads. Singletons that a relation links are listed in
        `entities`, even if `document.entities` omits them.
    """
    entities = list_entities_with_related_singletons(document)
    fields = {
        "version": JSON_FORMAT_VERSION,
        "id": document.id,
        "language": document.language,
        "text": document.text,
        "meta": document.meta,
        "sentences": [_get_offsets(document, sentence.words) for sentence in document.sentences],
        "names": [
            {"start": name.start, "end": name.end, "type": name.type}
            for name in document.names or ()
        ],
        "entities": [_entity_to_json(document, entity) for entity in entities],
    }
    if document.quotations:
        fields["quotations"] = list(map(_quotation_to_json, document.quotations))
    if document.relations:
        references = {
            mention: [entity.id, index]
            for entity in entities
            for index, mention in enumerate(entity.mentions)
        }
        fields["relations"] = [
            {
                "kind": relation.kind,
                "anaphor": references[relation.anaphor],
                "antecedent": references[relation.antecedent.mentions[0]][0],
                "label": relation.label,
            }
            for relation in document.relations
        ]
    return fields


def _quotation_to_json(quotation: Quotation) -> dict[str, Any]:
    fields = _span_to_json(quotation) | {"kind": quotation.kind, "speaker": None}
    if quotation.speaker and quotation.speaker_mention:
        fields["speaker"] = {
            "entity": quotation.speaker.id or None,
            "name": quotation.speaker.name,
            "mention": _span_to_json(quotation.speaker_mention),
        }
    if quotation.confidence is not None:
        fields["confidence"] = round(quotation.confidence, 3)
    return fields


def _span_to_json(span: Span) -> dict[str, Any]:
    return {"start": span.start, "end": span.end, "text": span.text}


def _get_offsets(document: Document, words: range) -> list[int]:
    return [document.tokens[words[0]].start, document.tokens[words[-1]].end]


def _entity_to_json(document: Document, entity: Entity) -> dict[str, Any]:
    mention_indices = {mention: index for index, mention in enumerate(entity.mentions)}
    return {
        "id": entity.id,
        "name": entity.name,
        "type": entity.type,
        **({"known": {"id": known.id, "gender": known.gender}} if (known := entity.known) else {}),
        "mentions": [
            _mention_to_json(document, mention, mention_indices) for mention in entity.mentions
        ],
    }


def _mention_to_json(
    document: Document, mention: Mention, mention_indices: dict[Mention, int]
) -> dict[str, Any]:
    head = document.tokens[mention.head]
    fields = _span_to_json(mention) | {"head": [head.start, head.end], "kind": mention.kind}
    if mention.parts:
        fields["parts"] = [_get_offsets(document, part) for part in mention.parts]
    if mention.antecedent is not None and mention.confidence is not None:
        fields["antecedent"] = mention_indices[mention.antecedent]
        fields["confidence"] = round(mention.confidence, 3)
        if mention.explanation:
            fields["explanation"] = list(map(_explanation_to_json, mention.explanation))
    return fields


def _explanation_to_json(explanation: CandidateExplanation) -> dict[str, Any]:
    return _span_to_json(explanation.candidate) | {
        "verdict": explanation.verdict,
        "score": explanation.score and round(explanation.score, 3),
        "features": explanation.features,
        "nearest": explanation.nearest,
    }
