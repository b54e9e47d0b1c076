"""Results by anaphor: Nøklestad's accuracy, and Nilsson's pairs and error classes (6.3)."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from samref.document import Entity
from samref.languages.pronouns import PRONOUN_CATEGORIES, get_pronoun_category
from samref.linguistics.noun_phrases import ANAPHORIC_TYPES, NounPhrase, build_noun_phrases
from samref.scoring import PRFCounts
from samref.scoring.alignment import AlignedDocument, AlignedSpan

#: The categories of Nøklestad's headline pronoun accuracy.
PRIMARY_PRONOUN_CATEGORIES = PRONOUN_CATEGORIES[:2]
PHRASE_TYPES = (*ANAPHORIC_TYPES, "other")
OUTCOMES = ("resolved", "precision error", "recall error")


@dataclass
class AnaphorResults:
    #: The category of every key pronoun, in text order, and whether it was resolved correctly.
    pronouns: list[tuple[str, bool]] = field(default_factory=list)
    #: By the anaphor's phrase type.
    pairs: dict[str, PRFCounts] = field(
        default_factory=lambda: dict.fromkeys(PHRASE_TYPES, PRFCounts())
    )
    outcomes: dict[str, Counter[tuple[str, ...]]] = field(
        default_factory=lambda: defaultdict(Counter)
    )

    def add_document(self, key: AlignedDocument, response: AlignedDocument) -> None:
        keys, responses = dict(_index_by_head(key)), dict(_index_by_head(response))
        self._add_pronouns(keys, responses)
        self._add_pairs(keys, responses)

    def _add_pronouns(self, keys: "_MentionsByHead", responses: "_MentionsByHead") -> None:
        for head, expected in keys.items():
            if category := get_pronoun_category(expected.phrase.pronoun):
                predicted = responses[head].antecedent_head if head in responses else None
                self.pronouns.append((category, predicted == expected.antecedent_head))

    def _add_pairs(self, keys: "_MentionsByHead", responses: "_MentionsByHead") -> None:
        """An anaphor is paired with every earlier mention of its chain."""
        mention_counts: Counter[Hashable] = Counter()
        for head in sorted(keys.keys() | responses.keys()):
            key_entity, response_entity = (
                side[head].entity if head in side else None for side in (keys, responses)
            )
            chains = (
                (key_entity, response_entity),
                (key_entity, "key"),
                (response_entity, "response"),
            )
            correct, expected, predicted = (
                0 if None in chain else mention_counts[chain] for chain in chains
            )
            mention_counts.update(chains)
            phrase_type = (keys.get(head) or responses[head]).phrase.type
            phrase_type = phrase_type if phrase_type in PHRASE_TYPES else "other"
            self.pairs[phrase_type] += PRFCounts.from_matches(correct, expected, predicted)
            counts = correct, predicted - correct, expected - correct
            if outcomes := tuple(
                name for name, count in zip(OUTCOMES, counts, strict=True) if count
            ):
                self.outcomes[phrase_type][outcomes] += 1

    def get_correct_flags(self, *categories: str) -> list[bool]:
        return [is_correct for category, is_correct in self.pronouns if category in categories]


class _ChainedMention(NamedTuple):
    phrase: NounPhrase
    entity: Entity | None
    #: The head of the closest earlier mention in its chain.
    antecedent_head: AlignedSpan | None


_MentionsByHead = dict[tuple[AlignedSpan, int], _ChainedMention]


def _index_by_head(
    aligned: AlignedDocument,
) -> Iterator[tuple[tuple[AlignedSpan, int], _ChainedMention]]:
    """Index mentions by (head, rank), where rank 0 is the shortest mention with that head."""
    entities = {m: entity for entity in aligned.document.entities for m in entity.mentions}
    last_heads: dict[Entity | None, AlignedSpan] = {}
    head_counts: Counter[AlignedSpan] = Counter()
    for phrase in build_noun_phrases(aligned.document):
        head, entity = aligned.token_spans[phrase.mention.head], entities.get(phrase.mention)
        yield (
            (head, head_counts[head]),
            _ChainedMention(phrase, entity, last_heads.get(entity) if entity else None),
        )
        last_heads[entity] = head
        head_counts[head] += 1
