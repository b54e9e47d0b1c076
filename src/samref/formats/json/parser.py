"""Building a document from the dictionary that `as_json` returns."""

from typing import Any

from samref.document import (
    NAME_TYPES,
    CandidateExplanation,
    Document,
    Entity,
    KnownEntity,
    Mention,
    Name,
    Quotation,
    Relation,
    get_text_order_key,
)
from samref.errors import SamrefError, check_format_version
from samref.formats.json.writer import JSON_FORMAT_VERSION
from samref.formats.jsonl import check_metadata_depth
from samref.formats.offsets import OffsetAligner, Offsets
from samref.languages import LANGUAGE_CODES
from samref.limits import check_document_length, check_span_limits, check_total_span_length

_MENTION_TYPES = ("name", "pronoun", "description", None)
_QUOTATION_TYPES = ("speech", "title", "other")

_Object = dict[str, Any]


def is_samref_json(row: Any) -> bool:
    return isinstance(row, dict) and {"version", "text", "entities"} <= row.keys()


def from_json(row: Any, place: str = "the JSON document") -> Document:
    """Rebuild a document from the output of `as_json`.

    Args:
        row: A dictionary in Samref's JSON format. A mention needs only `start` and `end`.
        place: The source location that error messages start with.

    Returns:
        The document, without tags, lemmas and dependency trees.

    Raises:
        SamrefError: If a field is missing or invalid, or the format version is unknown.
    """
    if not is_samref_json(row):
        raise SamrefError(
            f'{place}: not Samref\'s JSON format, which has "version", "text" and "entities"; '
            "to annotate articles, use samref resolve"
        )
    check_format_version(place, "JSON document", row["version"], JSON_FORMAT_VERSION)
    try:
        return _DocumentParser(row, place).parse_document()
    except SamrefError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        problem = f"the field {error} is missing" if isinstance(error, KeyError) else error
        raise SamrefError(f"{place}: {problem}; see the manual's page on formats") from error


def _require_choice(value: Any, choices: tuple[Any, ...]) -> Any:
    if value not in choices:
        raise ValueError(f"{value!r} is not one of {', '.join(filter(None, choices))}")
    return value


def _require_type(value: Any, expected_type: Any) -> Any:
    if not isinstance(value, expected_type):
        raise TypeError(f"{str(value)[:30]!r} has the wrong type")
    return value


class _DocumentParser:
    def __init__(self, row: _Object, location: str) -> None:
        self._row, self._location = row, location
        language = _require_choice(row.get("language"), (*LANGUAGE_CODES, None))
        meta = _require_type(row.get("meta", {}), dict)
        text = _require_type(row["text"], str)
        check_document_length(text, location)
        check_metadata_depth(meta, location)
        self._document = Document(text, row.get("id", ""), language, meta)
        self._mention_objects = [item for entity in row["entities"] for item in entity["mentions"]]
        self._aligner = self._align_tokens()
        self._mentions_by_offsets: dict[Offsets, Mention] = {}
        self._pending_explanations: list[tuple[Mention, list[_Object]]] = []

    def _align_tokens(self) -> OffsetAligner:
        """Check the size limits, and segment the text at the boundaries of every annotation."""
        row, mentions = self._row, self._mention_objects
        quotations = row.get("quotations", ())
        references = [item["speaker"]["mention"] for item in quotations if item.get("speaker")]
        references += [item for mention in mentions for item in mention.get("explanation", ())]
        other_spans = [*row.get("names", ()), *quotations]
        check_span_limits(list(map(self._parse_extent, mentions)), self._location)
        extents = [*set(map(self._parse_extent, references)), *map(self._parse_extent, other_spans)]
        check_total_span_length(sum(end - start for start, end in extents), self._location)
        fragments = [
            fragment
            for span in (*mentions, *references, *other_spans)
            for fragment in self._parse_fragments(span)
        ]
        heads = [self._parse_offsets(*item["head"]) for item in mentions if "head" in item]
        sentences = [self._parse_offsets(*pair) for pair in row.get("sentences", ())]
        return OffsetAligner(self._document, fragments, heads, sentences or None)

    def parse_document(self) -> Document:
        row, document = self._row, self._document
        if "names" in row:
            names = map(self._parse_name, row["names"])
            document.names = sorted(names, key=lambda name: name.start)
        entities = [self._parse_entity(item) for item in row["entities"] if item["mentions"]]
        entities_by_id = {entity.id: entity for entity in entities}
        if len(entities_by_id) < len(entities):
            raise ValueError("two entities have the same id")
        for mention, candidates in self._pending_explanations:
            mention.explanation = list(map(self._parse_explanation, candidates))
        document.quotations = [
            self._parse_quotation(item, entities_by_id) for item in row.get("quotations", ())
        ]
        document.relations = [
            _parse_relation(item, entities_by_id) for item in row.get("relations", ())
        ]
        for entity in entities:  # last, since relations index the mentions in the file's order
            entity.mentions.sort(key=get_text_order_key)
        mentions = (mention for entity in entities for mention in entity.mentions)
        document.entities, document.mentions = entities, sorted(mentions, key=get_text_order_key)
        document.has_quotations = "quotations" in row
        document.has_mention_heads = all("head" in item for item in self._mention_objects)
        document.link_annotations()
        return document

    def _parse_offsets(self, start: Any, end: Any) -> Offsets:
        length = len(self._document.text)
        if not 0 <= _require_type(start, int) < _require_type(end, int) <= length:
            raise ValueError(f"the offsets {start} to {end} do not fit a text of length {length}")
        return start, end

    def _parse_extent(self, fields: _Object) -> Offsets:
        return self._parse_offsets(fields["start"], fields["end"])

    def _parse_fragments(self, fields: _Object) -> list[Offsets]:
        start, end = self._parse_extent(fields)
        if "text" in fields and fields["text"] != self._document.text[start:end]:
            raise ValueError(f"the text from {start} to {end} is not {fields['text']!r}")
        parts = [self._parse_offsets(*part) for part in fields.get("parts") or [(start, end)]]
        if any(part[0] < start or part[1] > end for part in parts):
            raise ValueError(f"the parts {parts} are not within {start} to {end}")
        return parts

    def _get_span_fields(self, fields: _Object) -> tuple[range, int, int, str, str]:
        words = self._aligner.get_token_range(self._parse_extent(fields), self._location)
        return self._document.get_span_fields(words)

    def _parse_name(self, fields: _Object) -> Name:
        return Name(*self._get_span_fields(fields), _require_choice(fields["type"], NAME_TYPES))

    def _parse_mention(self, fields: _Object) -> Mention:
        mention = self._aligner.make_mention(self._parse_fragments(fields), self._location)
        if "head" in fields:
            head_offsets = self._parse_offsets(*fields["head"])
            mention.head = self._aligner.get_token_range(head_offsets, self._location).start
            if not any(mention.head in part for part in mention.parts or (mention.words,)):
                raise ValueError(f"the head of {mention.text[:30]!r} is outside the mention")
        mention.kind = _require_choice(fields.get("kind"), _MENTION_TYPES)
        self._mentions_by_offsets.setdefault(self._parse_extent(fields), mention)
        return mention

    def _resolve_mention(self, fields: _Object) -> Mention:
        """Return a referenced mention. It is in no entity if singletons were omitted."""
        listed = self._mentions_by_offsets.get(self._parse_extent(fields))
        return listed or self._parse_mention(fields)

    def _parse_entity(self, fields: _Object) -> Entity:
        mentions = list(map(self._parse_mention, fields["mentions"]))
        for mention_fields, mention in zip(fields["mentions"], mentions, strict=True):
            if mention_fields.get("antecedent") is not None:
                mention.antecedent = mentions[_require_type(mention_fields["antecedent"], int)]
                mention.confidence = _parse_confidence(mention_fields.get("confidence", 1))
                self._pending_explanations.append((mention, mention_fields.get("explanation", ())))
        name = _require_type(fields.get("name", mentions[0].text), str)
        entity_type = _require_choice(fields.get("type"), (*NAME_TYPES, None))
        entity = Entity(_require_type(fields["id"], int), mentions, name, entity_type)
        if (known := fields.get("known")) is not None and name:
            entity.known = KnownEntity(name, (), entity_type, known.get("gender"), known.get("id"))
        return entity

    def _parse_explanation(self, fields: _Object) -> CandidateExplanation:
        nearest = [
            {
                "distance": float(neighbour["distance"]),
                "corefers": neighbour["corefers"],
                "differs": dict(neighbour["differs"]),
            }
            for neighbour in fields["nearest"]
        ]
        return CandidateExplanation(
            candidate=self._resolve_mention(fields),
            verdict=str(fields["verdict"]),
            score=_require_type(fields["score"], int | float | None),
            features=dict(fields["features"]),
            nearest=nearest,
        )

    def _parse_quotation(self, fields: _Object, entities_by_id: dict[int, Entity]) -> Quotation:
        quotation = Quotation(*self._get_span_fields(fields))
        quotation.kind = _require_choice(fields.get("kind", "speech"), _QUOTATION_TYPES)
        if fields.get("confidence") is not None:
            quotation.confidence = _parse_confidence(fields["confidence"])
        if speaker := fields.get("speaker"):
            mention = quotation.speaker_mention = self._resolve_mention(speaker["mention"])
            singleton = Entity(0, [mention], str(speaker["name"]))
            quotation.speaker = entities_by_id.get(speaker["entity"], singleton)
        return quotation


def _parse_confidence(value: Any) -> float:
    if not 0 <= float(value) <= 1:
        raise ValueError(f"confidence must be from 0 to 1, got {value!r}")
    return float(value)


def _parse_relation(fields: _Object, entities_by_id: dict[int, Entity]) -> Relation:
    entity_id, mention_index = fields["anaphor"]
    return Relation(
        kind=_require_choice(fields["kind"], ("bridge", "split")),
        anaphor=entities_by_id[entity_id].mentions[mention_index],
        antecedent=entities_by_id[fields["antecedent"]],
        label=str(fields.get("label", "")),
    )
