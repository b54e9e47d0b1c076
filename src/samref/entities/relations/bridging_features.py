"""The anaphors and candidate antecedents of bridging, and their dense features."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samref.document import NAME_TYPES, Entity, Mention
from samref.entities.relations.context import GROUP, THING, TIME, RelationContext
from samref.knowledge.mining import get_lowercase_lemma
from samref.linguistics.noun_phrases import DEFINITE_DESCRIPTION, NounPhrase, build_noun_phrases

MAX_SENTENCE_DISTANCE = 4
RECENT_CANDIDATE_COUNT = 20
#: The entities with the most preceding mentions are candidates at any distance.
SALIENT_CANDIDATE_COUNT = 4
CANDIDATE_COUNT = RECENT_CANDIDATE_COUNT + SALIENT_CANDIDATE_COUNT
_SCANNED_MENTION_COUNT = 40
_MAX_TREE_DEPTH = 6
_SEMANTIC_CLASSES = (*NAME_TYPES, GROUP, THING, TIME)
_RELATIONS = ("nsubj", "obj", "obl", "nmod", "conj", "root", "appos")
_DISTANCE_BOUNDS = (0, 1, 2, 4)
_MIN_AFFIX_LENGTH = 4
#: A small scale makes the model rely on the features before the word vectors.
_WORD_VECTOR_SCALE = 0.15


class BridgingInstances(NamedTuple):
    """The indices refer to `RelationContext.mentions`."""

    anaphors: NDArray[np.intp]
    #: [anaphors, CANDIDATE_COUNT], padded with -1.
    candidates: NDArray[np.intp]
    #: [anaphors, CANDIDATE_COUNT, features].
    pair_features: NDArray[np.float32]
    #: [mentions, size]: the head's word vector, then the mention's features.
    mention_vectors: NDArray[np.float16]


def build_bridging_instances(context: RelationContext) -> BridgingInstances | None:
    """Return None if no definite noun phrase that starts an entity has a candidate."""
    phrases = {phrase.mention: phrase for phrase in build_noun_phrases(context.document)}
    rows = list(_collect_candidates(context, phrases))
    if not rows:
        return None
    anaphors = np.array([anaphor for anaphor, _ in rows])
    table = np.full((len(rows), CANDIDATE_COUNT, 2), -1)
    for row, (_, pairs) in zip(table, rows, strict=True):
        row[: len(pairs)] = pairs
    candidates, mention_counts = table[..., 0], table[..., 1]
    features = [_extract_mention_features(context, phrases[m]) for m in context.mentions]
    heads = [_select_lexical_mention(context, mention).head for mention in context.mentions]
    vectors = context.document.word_vectors[heads]
    return BridgingInstances(
        anaphors,
        candidates,
        _extract_pair_features(context, anaphors, candidates, mention_counts, heads),
        np.hstack([_WORD_VECTOR_SCALE * vectors, np.array(features, np.float16)]),
    )


def _collect_candidates(
    context: RelationContext, phrases: dict[Mention, NounPhrase]
) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Yield each anaphor, with its candidates' nearest mentions and their mention counts."""
    entities = [context.get_entity(mention) for mention in context.mentions]
    sentences = [context.get_sentence_index(mention) for mention in context.mentions]
    counts: Counter[Entity] = Counter()
    last_indices: dict[Entity, int] = {}
    salient: list[Entity] = []
    for index, (mention, entity) in enumerate(zip(context.mentions, entities, strict=True)):
        if entity not in counts and phrases[mention].type == DEFINITE_DESCRIPTION:
            window = range(index - 1, max(index - _SCANNED_MENTION_COUNT, -1), -1)
            earliest = sentences[index] - MAX_SENTENCE_DISTANCE
            recent = dict.fromkeys(entities[i] for i in window if sentences[i] >= earliest)
            selected = dict.fromkeys([*list(recent)[:RECENT_CANDIDATE_COUNT], *salient])
            pairs = [
                (last_indices[other], counts[other])
                for other in selected
                if context.mentions[last_indices[other]].head < mention.words.start
            ]
            if pairs:
                yield index, pairs
        counts[entity] += 1
        last_indices[entity] = index
        if counts[entity] > 1:
            ranked = sorted(dict.fromkeys([entity, *salient]), key=lambda other: -counts[other])
            salient = ranked[:SALIENT_CANDIDATE_COUNT]


def _select_lexical_mention(context: RelationContext, mention: Mention) -> Mention:
    """A pronoun is represented by the first mention of its entity."""
    return context.get_entity(mention).mentions[0] if mention.kind == "pronoun" else mention


def _extract_mention_features(context: RelationContext, phrase: NounPhrase) -> list[float]:
    mention, head = phrase.mention, phrase.head
    entity = context.get_entity(mention)
    semantic_class = context.get_semantic_class(entity)
    return [
        *(semantic_class == name for name in _SEMANTIC_CLASSES),
        *((head.relation or "").startswith(relation) for relation in _RELATIONS),
        mention.kind == "name",
        mention.kind == "pronoun",
        phrase.type == DEFINITE_DESCRIPTION,
        phrase.type == DEFINITE_DESCRIPTION and len(mention.words) == 1,
        len(mention.words) == 1,
        len(mention.words) > 3,
        mention.head + 1 == mention.words.stop,
        phrase.has_genitive,
        phrase.has_preposition,
        phrase.parent is not None,
        context.is_plural(mention),
        len(entity.mentions) == 1,
        context.get_sentence_index(entity.mentions[0]) < 2,
        context.get_pronoun(mention) is not None and semantic_class == THING,
        bool(context.get_preposition(mention)),
        math.log(len(entity.mentions)) / 2,
    ]


def _extract_pair_features(
    context: RelationContext,
    anaphors: NDArray[np.intp],
    candidates: NDArray[np.intp],
    mention_counts: NDArray[np.intp],
    heads: list[int],
) -> NDArray[np.float32]:
    mentions = context.mentions
    sentences = np.array([context.get_sentence_index(mention) for mention in mentions])
    distances = sentences[anaphors, None] - sentences[candidates]
    stops = np.array([mention.words.stop for mention in mentions])
    unit_vectors = context.document.word_vectors[heads].astype(np.float32)
    unit_vectors /= np.linalg.norm(unit_vectors, axis=1, keepdims=True) + 1e-6
    similarities = np.array(
        [unit_vectors[row] @ unit_vectors[i] for i, row in zip(anaphors, candidates, strict=True)]
    )
    columns = [
        *(distances <= bound for bound in _DISTANCE_BOUNDS),
        np.broadcast_to(np.log1p(np.arange(CANDIDATE_COUNT)) / 2, candidates.shape),
        np.log(np.maximum(mention_counts, 1)) / 2,
        stops[candidates] >= stops[anaphors, None],
        4 * similarities,
        *_extract_syntax_features(context, anaphors, candidates),
    ]
    keys = np.array(_index_lemma_affixes(context, heads))
    for anaphor_key, candidate_key in ((0, 0), (1, 1), (2, 2), (1, 2)):
        columns.append(keys[anaphors, anaphor_key, None] == keys[candidates, candidate_key])
    return np.stack(columns, axis=-1, dtype=np.float32)


def _extract_syntax_features(
    context: RelationContext, anaphors: NDArray[np.intp], candidates: NDArray[np.intp]
) -> Iterator[NDArray[np.bool_]]:
    """Whether the candidate is the anaphor's clause subject, speaker, sibling, head and so on."""
    tokens, mentions = context.tokens, context.mentions
    entity_ids: dict[Entity | None, int] = {None: -1}
    ids = np.array(
        [entity_ids.setdefault(context.get_entity(m), len(entity_ids)) for m in mentions]
    )
    ids_by_head = {
        mention.head: entity_id for mention, entity_id in zip(mentions, ids, strict=True)
    }
    subjects = {
        token.head: index for index, token in enumerate(tokens) if "nsubj" in (token.relation or "")
    }
    related = []
    for mention in (mentions[index] for index in anaphors):
        governor = ancestor = tokens[mention.head].head
        for _ in range(_MAX_TREE_DEPTH):
            if (
                ancestor is None
                or ancestor < 0
                or subjects.get(ancestor, mention.head) != mention.head
            ):
                break
            ancestor = tokens[ancestor].head
        related.append(
            [
                ids_by_head.get(subjects.get(ancestor, -1), -1),
                ids_by_head.get(-1 if governor is None else governor, -1),
                entity_ids.get(context.get_speaker(mention), -1),
            ]
        )
    for column in np.array(related).T:
        yield ids[candidates] == column[:, None]
    governors = np.array([tokens[mention.head].head for mention in mentions])
    yield governors[candidates] == governors[anaphors, None]


def _index_lemma_affixes(context: RelationContext, heads: list[int]) -> list[list[int]]:
    """Return ids of each head's lemma, its prefix and its suffix, which compounds share."""
    ids: dict[str, int] = {}
    lemmas = (get_lowercase_lemma(context.tokens[head]) for head in heads)
    return [
        [
            ids.setdefault(key, len(ids))
            for key in (lemma, lemma[:_MIN_AFFIX_LENGTH], lemma[-_MIN_AFFIX_LENGTH:])
        ]
        for lemma in lemmas
    ]
