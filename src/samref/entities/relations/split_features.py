"""The candidate sets of antecedents of a plural anaphor, and their sparse features."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from samref.document import Entity, Mention
from samref.entities.relations.context import GROUP, PERSON, THING, TIME, UNKNOWN, RelationContext
from samref.entities.relations.plural_anaphors import (
    NOUN,
    WE,
    YOU,
    PluralAnaphor,
    find_plural_anaphors,
)
from samref.languages.language import parse_word_set
from samref.languages.pronouns import BOUND, DEICTIC

MAX_SENTENCE_DISTANCE = 3
MAX_CANDIDATE_COUNT = 8
MAX_MEMBER_COUNT = 4
#: A link to a plural antecedent with at least this confidence is never reconsidered.
_CERTAIN_LINK_CONFIDENCE = 0.8
_SCANNED_MENTION_COUNT = 30
_ANIMATE_CLASSES = frozenset((PERSON, GROUP, UNKNOWN))
_FIRST_PERSON_LEMMAS = parse_word_set("jeg eg jag vi")
_RECIPROCAL_WORDS = parse_word_set(
    "sammen saman tillsammans ihop hverandre kvarandre varandra begge båe båda bägge enige samde"
    " överens"
)


@dataclass(slots=True)
class Candidate:
    """An entity, represented by its nearest mention."""

    entity: Entity
    mention: Mention
    semantic_class: str
    sentence_distance: int
    is_plural: bool
    #: The dependency relation and the head, which a conjunct inherits from the first conjunct.
    relation: str
    governor: int | None
    #: "1" or "2" if the entity is the speaker or the addressee of the anaphor's utterance.
    person: str = ""
    is_subject: bool = False


@dataclass(slots=True)
class SplitInstance:
    """A set's score sums its own features and its members'. The empty set comes first."""

    anaphor: Mention
    candidates: list[Candidate]
    candidate_features: list[list[str]]
    sets: list[tuple[int, ...]]
    set_features: list[list[str]]


def build_split_instances(context: RelationContext) -> Iterator[SplitInstance]:
    for anaphor in find_plural_anaphors(context):
        link_state = _describe_link(context, anaphor.mention)
        if link_state is None:
            continue
        candidates = _collect_candidates(context, anaphor)
        if sets := list(_enumerate_sets(anaphor, candidates)):
            role = _get_role(anaphor)
            yield SplitInstance(
                anaphor.mention,
                candidates,
                [
                    _extract_member_features(context, anaphor, role, candidate, rank)
                    for rank, candidate in enumerate(candidates)
                ],
                [(), *sets],
                [
                    _extract_null_features(context, anaphor, role, candidates, link_state),
                    *(_extract_set_features(context, role, candidates, set_) for set_ in sets),
                ],
            )


def _get_role(anaphor: PluralAnaphor) -> str:
    return anaphor.type if anaphor.type in (WE, YOU, NOUN) else "third"


def _describe_link(context: RelationContext, anaphor: Mention) -> str | None:
    """Return None if the resolver's link rules out split antecedents."""
    antecedent, confidence = anaphor.antecedent, anaphor.confidence or 0
    if anaphor.known:
        return None
    if antecedent is None:
        return "none" if context.get_entity(anaphor).mentions[0] is anaphor else None
    if _is_coordinated_object(context, antecedent):
        return "coordination"
    if context.is_plural(antecedent) or not _has_singular_form(context, antecedent):
        is_near = context.get_sentence_index(anaphor) - context.get_sentence_index(antecedent) < 2
        is_certain = confidence >= _CERTAIN_LINK_CONFIDENCE
        return None if is_certain else f"plural,{is_near},{confidence > 0.6}"
    semantic_class = context.get_semantic_class(context.get_entity(antecedent))
    if semantic_class == PERSON:
        return PERSON
    return None if confidence >= _CERTAIN_LINK_CONFIDENCE else f"singular,{confidence > 0.5}"


def _is_coordinated_object(context: RelationContext, mention: Mention) -> bool:
    """True for "Ola og Per" in "Kari møtte Ola og Per", where a plural may include the subject."""
    head = context.tokens[mention.head]
    return (
        head.pos == "PROPN" and head.relation in ("obj", "obl") and context.is_coordination(mention)
    )


def _has_singular_form(context: RelationContext, mention: Mention) -> bool:
    """False for a reflexive or a quantifier, whose number the tags do not show."""
    pronoun = context.get_pronoun(mention)
    if pronoun and pronoun.group == BOUND and mention.antecedent:
        return not context.is_plural(mention.antecedent)
    return bool(pronoun) or context.tokens[mention.head].pos in ("NOUN", "PROPN")


def _collect_candidates(context: RelationContext, anaphor: PluralAnaphor) -> list[Candidate]:
    tokens, sentence_index = context.tokens, context.get_sentence_index(anaphor.mention)
    speaker = context.get_speaker(anaphor.mention)
    candidates: dict[Entity, Candidate] = {}
    mentions = context.iterate_preceding_mentions(anaphor.mention_index, MAX_SENTENCE_DISTANCE)
    for mention, _ in zip(mentions, range(_SCANNED_MENTION_COUNT), strict=False):
        entity, pronoun = context.get_entity(mention), context.get_pronoun(mention)
        head = tokens[mention.head]
        if pronoun and pronoun.group == BOUND:
            continue
        if entity not in candidates:
            semantic_class = context.get_semantic_class(entity)
            distance = sentence_index - context.get_sentence_index(mention)
            is_plural = context.is_plural(mention)
            if semantic_class == TIME or (
                semantic_class == THING and not is_plural and (pronoun or distance > 1)
            ):
                continue
            if head.relation == "conj" and head.head is not None and head.head >= 0:
                head = tokens[head.head]
            if is_plural and semantic_class == PERSON:
                semantic_class = GROUP
            relation = (head.relation or "").partition(":")[0]
            candidates[entity] = Candidate(
                entity, mention, semantic_class, distance, is_plural, relation, head.head
            )
        candidate = candidates[entity]
        candidate.is_subject |= head.relation == "nsubj"
        if entity is speaker:
            candidate.person = "1"
        elif pronoun and pronoun.group == DEICTIC and context.get_speaker(mention) is speaker:
            candidate.person = "1" if pronoun.lemma in _FIRST_PERSON_LEMMAS else "2"
    # Inanimate singular candidates are dropped first.
    ranked = sorted(
        candidates.values(),
        key=lambda candidate: (
            candidate.sentence_distance
            + 2 * (candidate.semantic_class in (THING, UNKNOWN) and not candidate.is_plural)
        ),
    )
    selected = {candidate.entity for candidate in ranked[:MAX_CANDIDATE_COUNT]}
    return [candidate for candidate in candidates.values() if candidate.entity in selected]


def _enumerate_sets(
    anaphor: PluralAnaphor, candidates: list[Candidate]
) -> Iterator[tuple[int, ...]]:
    """Yield the sets of compatible members that agree with the anaphor's count and person."""
    eligible = [i for i, candidate in enumerate(candidates) if _is_eligible(anaphor, candidate)]
    required_person = {WE: "1", YOU: "2"}.get(anaphor.type)
    sizes = [anaphor.member_count] if anaphor.member_count else range(2, MAX_MEMBER_COUNT + 1)
    for size in sizes:
        for indices in combinations(eligible, size):
            members = [candidates[index] for index in indices]
            if (
                _have_compatible_classes(members)
                and (not required_person or any(m.person == required_person for m in members))
                and not _overlaps_coordination(members)
            ):
                yield indices


def _is_eligible(anaphor: PluralAnaphor, candidate: Candidate) -> bool:
    if anaphor.mention.head in candidate.mention.words:
        return False
    if candidate.is_plural and (anaphor.member_count or candidate.semantic_class != GROUP):
        return False
    if anaphor.type in (WE, YOU):
        is_animate = candidate.semantic_class in _ANIMATE_CLASSES
        return is_animate and (anaphor.type == WE or candidate.person != "1")
    return not candidate.person


def _have_compatible_classes(members: list[Candidate]) -> bool:
    classes = {member.semantic_class for member in members}
    if len(members) > 2:
        return len(classes) == 1 and classes.isdisjoint((THING, UNKNOWN, GROUP))
    return (
        classes <= _ANIMATE_CLASSES
        or len(classes - {UNKNOWN}) == 1
        or all(member.mention.kind == "name" for member in members)
    )


def _overlaps_coordination(members: list[Candidate]) -> bool:
    """Whether one member is a conjunct of another, as "Ola" is of "Kari og Ola"."""
    return any(
        outer.is_plural
        and inner is not outer
        and inner.mention.head in outer.mention.words
        and inner.governor == outer.governor
        for outer in members
        for inner in members
    )


def _extract_null_features(
    context: RelationContext,
    anaphor: PluralAnaphor,
    role: str,
    candidates: list[Candidate],
    link_state: str,
) -> list[str]:
    tokens, head = context.tokens, anaphor.mention.head
    following = (token.text.lower() for token in tokens[head + 1 : head + 7])
    features = [
        "null",
        f"null:type={anaphor.type}",
        f"null:link={link_state}",
        f"null:link={link_state},{role}",
        f"null:quoted={context.get_speaker(anaphor.mention) is not None},{role}",
        f"null:relation={tokens[head].relation}",
        f"null:reciprocal={not _RECIPROCAL_WORDS.isdisjoint(following)}",
    ]
    plurals = [candidate for candidate in candidates if candidate.is_plural]
    for plural in plurals[:2]:
        distance = min(plural.sentence_distance, 2)
        features += [
            f"null:plural={role},{distance}",
            f"null:plural={role},{plural.semantic_class},{plural.is_subject}",
        ]
    if not plurals:
        features.append(f"null:no-plural={role}")
    return features


def _extract_member_features(
    context: RelationContext, anaphor: PluralAnaphor, role: str, candidate: Candidate, rank: int
) -> list[str]:
    mention, head = candidate.mention, context.tokens[candidate.mention.head]
    anaphor_head = context.tokens[anaphor.mention.head]
    features = [
        f"class={candidate.semantic_class}",
        f"class={candidate.semantic_class},{role}",
        f"distance={candidate.sentence_distance}",
        f"rank={min(rank, 4)}",
        f"kind={mention.kind}",
        f"relation={candidate.relation}",
        f"subject={candidate.is_subject}",
        f"person={candidate.person},{role}",
        f"singleton={len(candidate.entity.mentions) == 1},{mention.kind}",
    ]
    if len(candidate.entity.mentions) > 4:
        features.append("frequent")
    if anaphor_head.head == candidate.governor:
        features.append("co-argument")
    if candidate.is_plural:
        features.append(f"plural={mention.kind}")
    if role == NOUN:
        noun = (anaphor_head.lemma or "").lower()
        noun_type = context.knowledge.descriptors.get_name_type(noun)
        features += [
            f"same-noun={(head.lemma or '').lower().endswith(noun)}",
            f"same-type={noun_type == candidate.semantic_class}",
        ]
    return features


def _extract_set_features(
    context: RelationContext, role: str, candidates: list[Candidate], indices: tuple[int, ...]
) -> list[str]:
    members = [candidates[index] for index in indices]
    nearest, farthest = members[0], members[-1]
    classes = "+".join(sorted({member.semantic_class for member in members}))
    omitted_count = sum(
        index not in indices
        and candidate.sentence_distance <= farthest.sentence_distance
        and candidate.semantic_class in (nearest.semantic_class, farthest.semantic_class)
        for index, candidate in enumerate(candidates)
    )
    lemmas = {context.tokens[member.mention.head].lemma for member in members}
    structure = _describe_structure(context, nearest, farthest)
    return [
        f"size={len(members)}",
        f"same-lemma={len(lemmas) == 1},{nearest.mention.kind}",
        f"classes={classes}",
        f"classes={classes},{role}",
        f"omitted={min(omitted_count, 2)}",
        f"omitted={min(omitted_count, 2)},{classes == PERSON}",
        f"distances={nearest.sentence_distance},{farthest.sentence_distance}",
        f"structure={structure}",
        f"structure={structure},{classes == PERSON}",
        f"kinds={'+'.join(sorted({str(member.mention.kind) for member in members}))}",
    ]


def _describe_structure(context: RelationContext, second: Candidate, first: Candidate) -> str:
    """Return the syntactic relation between two members, of which `first` precedes `second`."""
    tokens = context.tokens
    if first.sentence_distance != second.sentence_distance:
        return "parallel" if first.relation == second.relation else "separate"
    if (
        "appos" in (first.relation, second.relation)
        or first.mention.head + 1 == second.mention.words.start
    ):
        return "apposition"
    if (first.relation, first.governor) == (second.relation, second.governor):
        return "conjuncts"
    if context.get_preposition(second.mention) in ("med", "hos", "mot", "mellom", "mellan"):
        return "comitative"
    if first.governor == second.governor:
        return "object" if second.relation in ("obj", "iobj", "nsubj") else "oblique"
    if second.governor == first.mention.head or first.governor == second.mention.head:
        return "nested"
    if first.governor is not None and tokens[second.mention.head].relation == first.relation:
        return "parallel"
    return "same-sentence"
