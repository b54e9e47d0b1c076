"""Pairing key mentions with response mentions, as the official CorefUD scorer does."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from samref.document import Entity, Mention
from samref.scoring.alignment import AlignedDocument, AlignedSpan
from samref.scoring.assignment import IndexPair, solve_assignment

MATCH_MODES = ("head", "partial", "exact")


@dataclass(slots=True, eq=False)
class AlignedMention:
    """A distinct mention. It has several occurrences if the file annotates it repeatedly."""

    words: tuple[AlignedSpan, ...]
    parts: tuple[AlignedSpan, ...]
    head: AlignedSpan
    occurrences: list[tuple[Mention, Entity]] = field(default_factory=list)

    @property
    def entity(self) -> Entity:
        """The entity that a lookup from the other side finds: the last one."""
        return self.occurrences[-1][1]

    def covers(self, span: AlignedSpan) -> bool:
        return any(start <= span[0] and span[1] <= end for start, end in self.parts)


@dataclass
class MentionMatching:
    """The mentions of both sides in text order, and the matched (key, response) pairs."""

    keys: list[AlignedMention]
    responses: list[AlignedMention]
    pairs: list[tuple[AlignedMention, AlignedMention]]


def select_entities(aligned: AlignedDocument, singletons: bool) -> list[Entity]:
    entities = aligned.document.entities
    return [entity for entity in entities if singletons or len(entity.mentions) > 1]


def match_mentions(
    keys: list[AlignedMention], responses: list[AlignedMention], match: str
) -> MentionMatching:
    """Pair identical mentions first, and the rest by the fraction of words that they cover."""
    response_indices = {_get_identity(mention, match): r for r, mention in enumerate(responses)}
    pairs = [
        (k, r)
        for k, mention in enumerate(keys)
        if (r := response_indices.get(_get_identity(mention, match))) is not None
    ]
    if match != "exact":
        pairs += solve_assignment(_score_partial_matches(keys, responses, pairs, match))
    return MentionMatching(keys, responses, [(keys[k], responses[r]) for k, r in pairs])


def align_mentions(
    aligned: AlignedDocument, entities: Iterable[Entity], match: str
) -> list[AlignedMention]:
    """Return the distinct mentions of `entities` in text order."""
    distinct: dict[Hashable, AlignedMention] = {}
    for entity in entities:
        for mention in entity.mentions:
            candidate = AlignedMention(
                tuple(aligned.token_spans[word] for word in mention.word_indices),
                tuple(aligned.get_span(part) for part in mention.parts or (mention.words,)),
                aligned.token_spans[mention.head],
            )
            first = distinct.setdefault(_get_identity(candidate, match), candidate)
            first.occurrences.append((mention, entity))
    return sorted(distinct.values(), key=lambda m: (m.parts[0][0], m.parts[-1][1], len(m.words)))


def match_documents(
    key: AlignedDocument, response: AlignedDocument, match: str, singletons: bool
) -> MentionMatching:
    keys = align_mentions(key, select_entities(key, singletons), match)
    responses = align_mentions(response, select_entities(response, singletons), match)
    return match_mentions(keys, responses, match)


def _get_identity(mention: AlignedMention, match: str) -> Hashable:
    return mention.parts, mention.head[0] if match == "head" else None


def _score_partial_matches(
    keys: list[AlignedMention],
    responses: list[AlignedMention],
    pairs: list[IndexPair],
    match: str,
) -> dict[IndexPair, float]:
    paired_keys, paired_responses = {k for k, _ in pairs}, {r for _, r in pairs}
    heads = sorted((m.head[0], r) for r, m in enumerate(responses) if r not in paired_responses)
    weights = {}
    for k, key in enumerate(keys):
        if k in paired_keys:
            continue
        if match == "head":
            start, end = key.head[0], key.head[0] + 1
        else:
            start, end = key.parts[0][0], key.parts[-1][1]
        for _, r in heads[bisect_left(heads, (start,)) : bisect_left(heads, (end,))]:
            response = responses[r]
            if match == "head" or (
                response.covers(key.head) and all(map(key.covers, response.parts))
            ):
                # With different tokenizations, a response may cover only a part of the head.
                weights[k, r] = max(sum(map(response.covers, key.words)), 0.5) / len(key.words)
    return weights
