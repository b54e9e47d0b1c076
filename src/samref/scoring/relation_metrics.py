"""Scoring split antecedents and bridging, link by link."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from samref.document import Document, Entity, Mention
from samref.linguistics.relations import collect_entities
from samref.scoring.alignment import AlignedDocument
from samref.scoring.matching import AlignedMention, align_mentions, match_mentions
from samref.scoring.prf import PRFCounts


def score_relations(
    key: AlignedDocument, response: AlignedDocument, match: str, kinds: Iterable[str]
) -> dict[str, PRFCounts]:
    """Return the counts of every relation kind in `kinds`. Singletons always take part.

    A response entity stands for the key entity with which it shares the most mentions.
    """
    matching = match_mentions(
        align_mentions(key, collect_entities(key.document), match),
        align_mentions(response, collect_entities(response.document), match),
        match,
    )
    key_mentions, response_mentions = (
        {mention: aligned for aligned in side for mention, _ in aligned.occurrences}
        for side in (matching.keys, matching.responses)
    )
    counterparts = {
        response_mention: key_mention for key_mention, response_mention in matching.pairs
    }
    votes: dict[Entity, Counter[Entity]] = defaultdict(Counter)
    for key_mention, response_mention in matching.pairs:
        votes[response_mention.entity][key_mention.entity] += 1
    key_entities = {entity: counts.most_common(1)[0][0] for entity, counts in votes.items()}

    def collect_links(
        document: Document, mentions: dict[Mention, AlignedMention], kind: str
    ) -> set[Hashable]:
        """A split antecedent belongs to the anaphor's entity, and a bridge to the mention."""
        links: set[Hashable] = set()
        for relation in document.relations:
            if relation.kind == kind:
                anaphor = mentions[relation.anaphor]
                anaphor = counterparts.get(anaphor, anaphor)
                antecedent = mentions[relation.antecedent.mentions[0]].entity
                source = anaphor.entity if kind == "split" else anaphor
                links.add((source, key_entities.get(antecedent, antecedent)))
        return links

    return {
        kind: PRFCounts.from_items(
            collect_links(key.document, key_mentions, kind),
            collect_links(response.document, response_mentions, kind),
        )
        for kind in kinds
    }
