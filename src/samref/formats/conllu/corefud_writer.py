"""Writing CorefUD's Entity, Bridge and SplitAnte attributes."""

import re
from collections import defaultdict
from dataclasses import dataclass

from samref.document import Document, Entity, Mention
from samref.formats.conllu.corefud_reader import DEFAULT_ENTITY_FIELDS, GLOBAL_ENTITY_PATTERN
from samref.formats.conllu.identifiers import IdAllocator
from samref.formats.singletons import list_entities

_VALID_ENTITY_ID = re.compile(r"[^-\s()\[\]|<,:=]+")
# The entity types that the Universal Dependencies validator accepts.
_COREFUD_TYPES = {
    *("person", "place", "organization", "animal", "plant", "object", "substance", "time"),
    *("number", "abstract", "event", "other", ""),
}


@dataclass(slots=True)
class _Bracket:
    words: range
    label: str
    fields: str
    nesting_key: tuple[int, int]  # orders brackets over the same words, outermost first


class CorefUDWriter:
    """Holds the state of one file: entity ids and `global.Entity` apply to all its documents."""

    def __init__(self) -> None:
        self._entity_ids = IdAllocator("e")
        self._field_names: tuple[str, ...] = ()

    def build_attributes(self, document: Document) -> tuple[str, dict[int, list[str]]]:
        """Return the `global.Entity` value, and the MISC attributes by token index."""
        self._field_names = self._field_names or _collect_field_names(document)
        entities = list_entities(document, document.mentions or ())
        entities.sort(key=lambda entity: entity.mentions[0].words.start)
        entity_ids = self._entity_ids.allocate_ids(list(map(_get_valid_corpus_id, entities)))
        empty_node_counts = _count_empty_nodes(document)
        ids_by_mention: dict[Mention, str] = {}
        brackets = []
        for entity, entity_id in zip(entities, entity_ids, strict=True):
            entity_type = _get_entity_type(entity)
            for mention in entity.mentions:
                ids_by_mention[mention] = entity_id
                head = _get_head_position(mention, empty_node_counts)
                fields = self._format_fields(mention, entity_type, head)
                brackets += _build_brackets(mention, entity_id, fields)
        attributes = {
            index: [f"Entity={value}"]
            for index, value in _format_brackets_by_token(brackets).items()
        }
        for (name, index), values in _format_relations(document, ids_by_mention).items():
            attributes[index].append(f"{name}={','.join(dict.fromkeys(values))}")
        return "-".join(self._field_names), attributes

    def _format_fields(self, mention: Mention, entity_type: str, head: int) -> str:
        """Values that the file's `global.Entity` cannot hold go into `other` as NAME:VALUE."""
        values = dict(mention.corpus_fields or {})
        overflow = {name: value for name, value in values.items() if name not in self._field_names}
        if values.get("etype", entity_type) != entity_type:
            overflow["type"] = values["etype"]
        other = [values["other"]] if "other" in values else []
        other += (f"{name}:{value.replace('-', '%2D')}" for name, value in overflow.items())
        values |= {"etype": entity_type, "head": str(head), "other": ",".join(other)}
        return "-".join(values.get(name, "") for name in self._field_names[1:]).rstrip("-")


def _collect_field_names(document: Document) -> tuple[str, ...]:
    names = list(DEFAULT_ENTITY_FIELDS)
    for sentence in document.sentences[:1]:
        for match in filter(None, map(GLOBAL_ENTITY_PATTERN.match, sentence.comments or ())):
            names += (name for name in match[1].split("-") if name != "GRP")
    names += (name for mention in document.mentions or () for name in mention.corpus_fields or ())
    return tuple(dict.fromkeys(names))


def _get_valid_corpus_id(entity: Entity) -> str | None:
    return entity.corpus_id if _VALID_ENTITY_ID.fullmatch(entity.corpus_id or "") else None


def _get_entity_type(entity: Entity) -> str:
    """Return the one CorefUD type that all mentions of the entity must share."""
    corpus_types = ((mention.corpus_fields or {}).get("etype") for mention in entity.mentions)
    entity_type = next(filter(None, corpus_types), entity.type or "")
    if entity_type == "location":
        return "place"
    return entity_type if entity_type in _COREFUD_TYPES else "other"


def _format_relations(
    document: Document, ids_by_mention: dict[Mention, str]
) -> dict[tuple[str, int], list[str]]:
    """Return the Bridge and SplitAnte values by attribute name and token index."""
    values: dict[tuple[str, int], list[str]] = defaultdict(list)
    split_indices: dict[str, int] = {}  # SplitAnte belongs to an entity, and is written once
    for relation in sorted(document.relations, key=lambda relation: relation.kind):
        anaphor_id, index = ids_by_mention[relation.anaphor], relation.anaphor.words.start
        value = f"{ids_by_mention[relation.antecedent.mentions[0]]}<{anaphor_id}"
        if relation.kind == "split":
            values["SplitAnte", split_indices.setdefault(anaphor_id, index)].append(value)
        else:
            values["Bridge", index].append(f"{value}:{relation.label}" if relation.label else value)
    return values


def _count_empty_nodes(document: Document) -> dict[int, int]:
    """Return the number of empty nodes that follow each token index."""
    counts: dict[int, int] = defaultdict(int)
    for sentence in document.sentences:
        for word_count, columns in sentence.extra_rows:
            if "." in columns[0]:
                counts[sentence.words.start + word_count - 1] += 1
    return counts


def _get_head_position(mention: Mention, empty_node_counts: dict[int, int]) -> int:
    """Return the head's 1-based position among the mention's words and empty nodes."""
    return 1 + sum(
        1 + (empty_node_counts.get(index, 0) if index + 1 in part else 0)
        for part in mention.parts or (mention.words,)
        for index in part
        if index < mention.head
    )


def _build_brackets(mention: Mention, entity_id: str, fields: str) -> list[_Bracket]:
    nesting_key = mention.words.start, -mention.words.stop
    if not mention.parts:
        return [_Bracket(mention.words, entity_id, fields, nesting_key)]
    return [
        _Bracket(part, f"{entity_id}[{part_number}/{len(mention.parts)}]", fields, nesting_key)
        for part_number, part in enumerate(mention.parts, 1)
    ]


def _format_brackets_by_token(brackets: list[_Bracket]) -> dict[int, str]:
    opening: dict[int, str] = defaultdict(str)
    single: dict[int, str] = defaultdict(str)
    closing: dict[int, str] = defaultdict(str)
    brackets.sort(key=lambda item: (item.words.start, -item.words.stop, item.nesting_key))
    for bracket in brackets:
        first, last = bracket.words[0], bracket.words[-1]
        if first == last:
            single[first] += f"({bracket.label}-{bracket.fields})"
        else:
            opening[first] += f"({bracket.label}-{bracket.fields}"
            closing[last] = f"{bracket.label})" + closing[last]
    return {
        index: closing[index] + opening[index] + single[index]
        if opening[index]
        else single[index] + closing[index]
        for index in {*opening, *single, *closing}
    }
