"""Entities for the mentions that `Document.entities` omits."""

from collections.abc import Iterable

from samref.document import Document, Entity, Mention
from samref.entities.canonical_names import assign_canonical_names


def list_entities(document: Document, mentions: Iterable[Mention]) -> list[Entity]:
    """Return the document's entities, then a new singleton for every other one of `mentions`."""
    clustered = {mention for entity in document.entities for mention in entity.mentions}
    unclustered = dict.fromkeys(mention for mention in mentions if mention not in clustered)
    first_id = max((entity.id for entity in document.entities), default=0) + 1
    singletons = [Entity(id, [mention]) for id, mention in enumerate(unclustered, first_id)]
    return [*document.entities, *singletons]


def list_related_mentions(document: Document) -> list[Mention]:
    """Return every relation's anaphor and the first mention of its antecedent."""
    return [
        mention
        for relation in document.relations
        for mention in (relation.antecedent.mentions[0], relation.anaphor)
    ]


def list_entities_with_related_singletons(document: Document) -> list[Entity]:
    """Return the document's entities, then a named singleton for every unlisted relation end."""
    if not document.relations:
        return document.entities
    entities = list_entities(document, list_related_mentions(document))
    assign_canonical_names(document, entities[len(document.entities) :])
    return entities
