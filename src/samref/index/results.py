"""The values that `Index` returns."""

from dataclasses import dataclass, field
from typing import Any

from samref.errors import SamrefError

_MAX_LISTED_CANDIDATES = 8


@dataclass(frozen=True, slots=True)
class IndexedEntity:
    """A row of the `entities` table.

    Attributes:
        id: The row id. It can change when added or removed documents change the linking.
        name: The fullest name.
        type: The most frequent named entity type.
        known_id: The id in the list of known entities, if any.
        document_count: The number of documents that mention the entity.
        mention_count: The number of mentions, including pronouns and descriptions.
    """

    id: int
    name: str
    type: str | None
    known_id: str | None
    document_count: int
    mention_count: int


@dataclass(frozen=True, slots=True)
class IndexedMention:
    """A mention. `start` and `end` count code points in the document's text."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Passage:
    """Consecutive sentences that mention an entity, or one quotation by it.

    Attributes:
        document: The document's id.
        entity: The entity's name.
        start: The passage's start offset in the document's text.
        end: Its exclusive end offset.
        text: The passage.
        mentions: The entity's mentions in the passage or, for a quotation, the speaker's mention.
        entity_id: The entity's row id.
        source: The file that the document was read from, relative to the database.
        meta: The document's other fields.
    """

    document: str | int
    entity: str
    start: int
    end: int
    text: str
    mentions: list[IndexedMention]
    entity_id: int
    source: str
    meta: dict[str, Any] = field(repr=False)


@dataclass(slots=True)
class IndexingSummary:
    """The number of documents that were added, replaced, and skipped as unchanged."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0


class AmbiguousNameError(SamrefError):
    """A name matches several entities. `candidates` lists them, the most mentioned first."""

    def __init__(self, name: str, candidates: list[IndexedEntity]) -> None:
        self.candidates = candidates
        listing = format_entities(candidates)
        super().__init__(
            f"{name!r} matches {len(candidates):,} entities: {listing}; "
            "search for a full name or an entity id"
        )


def format_entities(entities: list[IndexedEntity]) -> str:
    """Return the first entities' names and ids on one line."""
    labels = [f"{entity.name} (id {entity.id})" for entity in entities[:_MAX_LISTED_CANDIDATES]]
    return ", ".join([*labels, "..."] if len(entities) > len(labels) else labels)
