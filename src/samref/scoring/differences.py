"""The differences between a key and a response, under the scorer's mention matching."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from samref.document import Document, Entity, Mention
from samref.scoring.alignment import align_documents
from samref.scoring.matching import AlignedMention, MentionMatching, match_documents

#: The meaning of every kind of difference.
DIFFERENCE_KINDS = {
    "missed": "The response has this mention in no chain.",
    "extra": "The key has this mention in no chain.",
    "split": "The response links it to no earlier mention of its key chain.",
    "merged": "The key links it to no earlier mention of its response chain.",
    "head": "The words are the same, and only the heads differ.",
    "span": "The head is the same, and only the boundaries differ.",
}

_CONTEXT_LENGTH = 60  # characters on either side of a mention


@dataclass(eq=False)
class Difference:
    """A mention of either side, with its counterpart and their entities where they exist."""

    kind: str
    key: tuple[Mention, Entity] | None
    response: tuple[Mention, Entity] | None


def pair_near_misses(matching: MentionMatching) -> dict[tuple[AlignedMention, AlignedMention], str]:
    """Pair the unmatched mentions that differ only in their head or only in their span."""
    paired = {mention for pair in matching.pairs for mention in pair}
    criteria: dict[str, Callable[[AlignedMention], Hashable]] = {
        "head": lambda mention: mention.parts,
        "span": lambda mention: mention.head[0],
    }
    near_misses = {}
    for kind, get_shared_value in criteria.items():
        candidates = defaultdict(list)
        for response in matching.responses:
            if response not in paired:
                candidates[get_shared_value(response)].append(response)
        for key in matching.keys:
            if key not in paired and (responses := candidates[get_shared_value(key)]):
                pair = key, responses.pop(0)
                near_misses[pair] = kind
                paired.update(pair)
    return near_misses


def find_differences(matching: MentionMatching) -> list[Difference]:
    """Return the differences in text order. A near miss counts as matched for the links."""
    near_misses = pair_near_misses(matching)
    pairs = [*matching.pairs, *near_misses]
    located = [
        (key, Difference(kind, key.occurrences[-1], response.occurrences[-1]))
        for (key, response), kind in near_misses.items()
    ]
    for mention, occurrence, other in _find_unlinked(matching.keys, dict(pairs)):
        located.append((mention, Difference("split" if other else "missed", occurrence, other)))
    for mention, occurrence, other in _find_unlinked(matching.responses, {r: k for k, r in pairs}):
        located.append((mention, Difference("merged" if other else "extra", other, occurrence)))
    located.sort(key=lambda item: (item[0].parts[0][0], -item[0].parts[-1][1]))
    return [difference for _, difference in located]


def _find_unlinked(
    mentions: list[AlignedMention], counterparts: dict[AlignedMention, AlignedMention]
) -> Iterator[tuple[AlignedMention, tuple[Mention, Entity], tuple[Mention, Entity] | None]]:
    """Yield the mentions that the other side lacks, or links to none of their antecedents."""
    seen: dict[Entity, set[Entity]] = {}
    for mention in mentions:
        counterpart = counterparts.get(mention)
        for occurrence in mention.occurrences:
            is_first = occurrence[1] not in seen
            other_entities = seen.setdefault(occurrence[1], set())
            if counterpart is None:
                yield mention, occurrence, None
                continue
            if not is_first and counterpart.entity not in other_entities:
                yield mention, occurrence, counterpart.occurrences[-1]
            other_entities.add(counterpart.entity)


def list_errors(
    keys: Iterable[Document], responses: Iterable[Document], match: str, singletons: bool
) -> list[dict[str, Any]]:
    """Return a JSON object for every difference, with its context and both sides' mentions."""
    return [
        _describe_difference(key.document, response.document, difference)
        for key, response in align_documents(keys, responses)
        for difference in find_differences(match_documents(key, response, match, singletons))
    ]


def _describe_difference(
    key: Document, response: Document, difference: Difference
) -> dict[str, Any]:
    document = key if difference.key else response
    mention, _ = next(filter(None, (difference.key, difference.response)))
    return {
        "document": key.id,
        "sentence": bisect_right(document.sentences, mention.head, key=lambda s: s.words.start),
        "kind": difference.kind,
        "context": _format_context(document, mention),
        "key": difference.key and _describe_mention(key, *difference.key),
        "response": difference.response and _describe_mention(response, *difference.response),
    }


def _describe_mention(document: Document, mention: Mention, entity: Entity) -> dict[str, Any]:
    return {
        "text": mention.text,
        "start": mention.start,
        "end": mention.end,
        "head": document.tokens[mention.head].text,
        "entity": entity.id,
        "name": entity.name or entity.mentions[0].text,
    }


def _format_context(document: Document, mention: Mention) -> str:
    """Return the mention in brackets, between whole words of the surrounding text."""
    start, end = mention.start - _CONTEXT_LENGTH, mention.end + _CONTEXT_LENGTH
    before, after = document.text[max(start, 0) : mention.start], document.text[mention.end : end]
    if start > 0:
        before = "… " + before.partition(" ")[2]
    if end < len(document.text):
        after = after.rpartition(" ")[0] + " …"
    return " ".join(f"{before}[{mention.text}]{after}".split())
