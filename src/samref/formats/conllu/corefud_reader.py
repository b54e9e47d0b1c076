"""Reading CorefUD's Entity, Bridge and SplitAnte attributes."""

import re
import warnings
from dataclasses import dataclass, field

from samref.analysis.mention_heads import find_syntactic_head
from samref.document import Document, Entity, Mention, Relation, get_text_order_key
from samref.errors import SamrefError, SamrefWarning
from samref.limits import MAX_NESTING_DEPTH, check_total_span_length, make_nesting_error

GLOBAL_ENTITY_PATTERN = re.compile(r"#\s*global\.Entity\s*=\s*(\S+)")
DEFAULT_ENTITY_FIELDS = ("eid", "etype", "head", "other")
RELATION_TYPES = {"Bridge": "bridge", "SplitAnte": "split"}
COREFUD_ATTRIBUTES = ("Entity", *RELATION_TYPES)

_BRACKET = re.compile(r"(\(?)([^()|]+)(\)?)")  # CoNLL-2012 separates brackets with |
_PART = re.compile(r"(.+)\[(\d{1,9})/(\d{1,9})\]")
_RELATION = re.compile(r"([^<]+)<([^:]+)(?::(.*))?")
_ENTITY_TYPES = {
    "person": "person",
    "organization": "organization",
    "place": "location",
    "event": "event",
}


@dataclass(slots=True)
class _BracketedMention:
    """A mention whose `parts` index nodes, which are words and empty nodes."""

    entity_id: str
    fields: dict[str, str]
    location: str
    part_count: int
    parts: list[range] = field(default_factory=list)
    open_node: int | None = None


class CorefUDReader:
    """Collects the brackets and relations of one document, node by node."""

    def __init__(self, field_names: tuple[str, ...]) -> None:
        self._field_names = field_names
        self._token_indices: list[int | None] = []
        self._mentions: list[_BracketedMention] = []
        self._discontinuous_by_entity: dict[str, list[_BracketedMention]] = {}
        self._open_by_label: dict[str, list[_BracketedMention]] = {}
        self._depth = 0
        self._relations: list[tuple[str, str, int, str]] = []

    def add_node(self, token_index: int | None, attributes: dict[str, str], location: str) -> None:
        """Add the next node. `token_index` is None for an empty node."""
        node = len(self._token_indices)
        self._token_indices.append(token_index)
        for name, value in attributes.items():
            if name != "Entity":
                self._relations += [(name, link, node, location) for link in value.split(",")]
                continue
            brackets = _BRACKET.findall(value)
            is_fully_matched = "".join(map("".join, brackets)) == value.replace("|", "")
            if not is_fully_matched or not all(
                opening or closing for opening, _, closing in brackets
            ):
                raise SamrefError(
                    f"{location}: {value[:60]} is not a sequence of coreference brackets"
                )
            for opening, body, closing in brackets:
                label = self._open_part(body, node, location) if opening else body
                if closing:
                    self._close_part(label, node, location)

    def _open_part(self, body: str, node: int, location: str) -> str:
        fields = dict(
            zip(self._field_names, body.split("-", len(self._field_names) - 1), strict=False)
        )
        label = fields.pop("eid", None) or fields.pop("GRP", None)
        if not label:
            raise SamrefError(f"{location}: ({body} has no entity id; check '# global.Entity'")
        part = _PART.fullmatch(label)
        entity_id, part_number, part_count = (
            (part[1], int(part[2]), int(part[3])) if part else (label, 1, 1)
        )
        if part_number == 1:
            bracketed = _BracketedMention(entity_id, fields, location, part_count)
            self._mentions.append(bracketed)
            if part_count > 1:
                self._discontinuous_by_entity.setdefault(entity_id, []).append(bracketed)
        else:
            candidates = [
                candidate
                for candidate in self._discontinuous_by_entity.get(entity_id, ())
                if candidate.open_node is None
                and (len(candidate.parts), candidate.part_count) == (part_number - 1, part_count)
            ]
            if not candidates:
                raise SamrefError(f"{location}: {label} is not preceded by part {part_number - 1}")
            bracketed = candidates[-1]
        bracketed.open_node = node
        self._depth += 1
        if self._depth > MAX_NESTING_DEPTH:
            raise make_nesting_error(location)
        self._open_by_label.setdefault(label, []).append(bracketed)
        return label

    def _close_part(self, label: str, node: int, location: str) -> None:
        if not self._open_by_label.get(label):
            raise SamrefError(f"{location}: {label}) closes a mention that was never opened")
        bracketed = self._open_by_label[label].pop()
        self._depth -= 1
        assert bracketed.open_node is not None
        bracketed.parts.append(range(bracketed.open_node, node + 1))
        bracketed.open_node = None

    def annotate_document(self, document: Document) -> None:
        """Set the document's entities and relations, and its mentions if there are any."""
        entities: dict[str, Entity] = {}
        mentions_by_start: dict[tuple[str, int], Mention] = {}
        total_length = 0
        for bracketed in self._mentions:
            if mention := self._build_mention(bracketed, document):
                total_length += len(mention.text)
                check_total_span_length(total_length, bracketed.location)
                new_entity = Entity(len(entities) + 1, [], corpus_id=bracketed.entity_id)
                entity = entities.setdefault(bracketed.entity_id, new_entity)
                entity.mentions.append(mention)
                entity.type = entity.type or _ENTITY_TYPES.get(bracketed.fields.get("etype", ""))
                mentions_by_start.setdefault(
                    (bracketed.entity_id, bracketed.parts[0].start), mention
                )
        for entity in entities.values():
            entity.mentions.sort(key=get_text_order_key)
            entity.name = entity.mentions[0].text
        document.entities = list(entities.values())
        if entities:
            mentions = (mention for entity in document.entities for mention in entity.mentions)
            document.mentions = sorted(mentions, key=get_text_order_key)
        for name, value, node, location in self._relations:
            match = _RELATION.fullmatch(value)
            if not match or match[1] not in entities or match[2] not in entities:
                raise SamrefError(
                    f"{location}: {name}={value} must join two entities of its document"
                )
            anaphor = mentions_by_start.get((match[2], node), entities[match[2]].mentions[0])
            relation = Relation(RELATION_TYPES[name], anaphor, entities[match[1]], match[3] or "")
            document.relations.append(relation)

    def _build_mention(self, bracketed: _BracketedMention, document: Document) -> Mention | None:
        if len(bracketed.parts) != bracketed.part_count:
            raise SamrefError(
                f"{bracketed.location}: the mention of {bracketed.entity_id} is never closed"
            )
        nodes_by_part = [self._token_indices[part.start : part.stop] for part in bracketed.parts]
        tokens_by_part = [
            [token_index for token_index in part if token_index is not None]
            for part in nodes_by_part
        ]
        parts = tuple(range(part[0], part[-1] + 1) for part in tokens_by_part if part)
        if not parts:
            message = (
                f"{bracketed.location}: a mention that consists only of empty nodes is omitted"
            )
            warnings.warn(message, SamrefWarning, stacklevel=2)
            return None
        nodes = [token_index for part in nodes_by_part for token_index in part]
        head_field = bracketed.fields.pop("head", "")
        if head_field and not (
            head_field.isdecimal() and len(head_field) < 10 and 1 <= int(head_field) <= len(nodes)
        ):
            raise SamrefError(
                f"{bracketed.location}: the head of {bracketed.entity_id} is {head_field!r}, "
                f"but must be a number from 1 to {len(nodes)}"
            )
        head = nodes[int(head_field) - 1] if head_field else None
        if head is None:
            head = find_syntactic_head(
                document, [token_index for part in parts for token_index in part]
            )
        return Mention(
            *document.get_span_fields(range(parts[0].start, parts[-1].stop)),
            head=head,
            parts=parts if len(parts) > 1 else (),
            corpus_fields={name: value for name, value in bracketed.fields.items() if value}
            or None,
        )
