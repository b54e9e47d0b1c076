"""Union-find_root clustering of a resolver's links into entities."""

from collections.abc import Iterator

from samref.document import Document, Entity, KnownEntity, Link, Mention
from samref.entities.canonical_names import assign_canonical_names
from samref.entities.quote_attribution import attribute_quotations
from samref.languages import get_language


def cluster_mentions(
    document: Document, links: list[Link], singletons: bool, min_confidence: float = 0
) -> None:
    """Replace the document's entities with the connected components of `links`."""
    mentions = document.mentions or []
    parents = {mention: mention for mention in mentions}
    known = {mention: mention.known for mention in mentions if mention.known}

    def find_root(mention: Mention) -> Mention:
        while parents[mention] is not mention:
            parents[mention] = parents[parents[mention]]
            mention = parents[mention]
        return mention

    for mention in mentions:
        mention.antecedent = mention.confidence = None
    for link in [*_link_known_entities(mentions), *links]:
        anaphor_root, antecedent_root = find_root(link.anaphor), find_root(link.antecedent)
        if link.confidence < min_confidence or _violates_known_entity(
            document, link, known.get(anaphor_root), known.get(antecedent_root)
        ):
            continue
        parents[anaphor_root] = antecedent_root
        if anaphor_root in known:
            known[antecedent_root] = known[anaphor_root]
        if link.anaphor.confidence is None or link.confidence > link.anaphor.confidence:
            link.anaphor.antecedent, link.anaphor.confidence = link.antecedent, link.confidence

    clusters: dict[Mention, list[Mention]] = {}
    for mention in mentions:
        clusters.setdefault(find_root(mention), []).append(mention)
    listed_clusters = (
        cluster
        for cluster in clusters.values()
        if singletons or len(cluster) > 1 or cluster[0].known
    )
    document.entities = [
        Entity(entity_id, cluster, known=known.get(find_root(cluster[0])))
        for entity_id, cluster in enumerate(listed_clusters, 1)
    ]
    document.relations = []
    document.link_annotations()
    assign_canonical_names(document, document.entities)
    attribute_quotations(document)


def _link_known_entities(mentions: list[Mention]) -> Iterator[Link]:
    previous: dict[KnownEntity, Mention] = {}
    for mention in mentions:
        if mention.known:
            if mention.known in previous:
                yield Link(mention, previous[mention.known], 1.0)
            previous[mention.known] = mention


def _violates_known_entity(
    document: Document,
    link: Link,
    anaphor_entry: KnownEntity | None,
    antecedent_entry: KnownEntity | None,
) -> bool:
    """Whether the link joins two known entities, or one and a pronoun of the opposite gender."""
    if anaphor_entry and antecedent_entry:
        return anaphor_entry is not antecedent_entry
    known, mention = (
        (anaphor_entry, link.antecedent) if anaphor_entry else (antecedent_entry, link.anaphor)
    )
    if known is None or known.gender is None:
        return False
    language = get_language(document.language)
    conflicting_pronouns = (
        language.masculine_pronouns if known.gender == "female" else language.feminine_pronouns
    )
    return document.tokens[mention.head].text.lower() in conflicting_pronouns
