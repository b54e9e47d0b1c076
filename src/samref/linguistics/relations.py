"""Queries over a document's split antecedents and bridging relations."""

from collections import defaultdict

from samref.document import Document, Entity, Mention, Relation

RELATION_KINDS = ("split", "bridge")


def collect_entities(document: Document) -> list[Entity]:
    """Return the entities, and a singleton for every related mention that they omit."""
    entities = list(document.entities)
    covered = {mention for entity in entities for mention in entity.mentions}
    for relation in document.relations:
        anaphor = Entity(0, [relation.anaphor], relation.anaphor.prose)
        for entity in (relation.antecedent, anaphor):
            if entity.mentions[0] not in covered:
                entities.append(entity)
                covered.update(entity.mentions)
    return entities


def group_relations_by_anaphor(document: Document) -> dict[Mention, list[Relation]]:
    groups: dict[Mention, list[Relation]] = defaultdict(list)
    for relation in document.relations:
        groups[relation.anaphor].append(relation)
    return dict(groups)


def describe_relation(relation: Relation) -> str:
    """Return the verb phrase that joins the anaphor to the antecedent."""
    verb = "includes" if relation.kind == "split" else "bridges to"
    return f"{verb} ({relation.label})" if relation.label else verb
