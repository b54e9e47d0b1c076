"""Splitting entities at uncertain links, so that a rewrite never depends on one."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from samref.document import Document, Entity, Mention, Name
from samref.entities.canonical_names import select_canonical_name
from samref.languages.pronouns import BOUND, DEICTIC
from samref.linguistics.names import get_mention_name, get_nominative_form
from samref.rewriting.competitors import CompetitorDetector, get_majority_gender
from samref.rewriting.pronouns import PronounAnalyser

#: The minimum confidence of a link, by the type of its anaphor. A third-person pronoun is
#: contested if another entity near it agrees with it.
MIN_CONFIDENCES = {"name": 0.6, "description": 0.7, "pronoun": 0.7, "contested_pronoun": 0.85}
_FUNCTION_WORD_TAGS = ("ADP", "CCONJ", "DET", "PRON", "SCONJ")
#: A longer name is used only if the referent has no shorter one.
_MAX_NAME_WORDS = 5
#: A full name that occurs this often is preferred to a later, single occurrence of a longer one.
_MIN_PREFIX_COUNT = 3
_QUOTATION_MARKS = frozenset('"«»“”')


@dataclass(slots=True, eq=False)
class Referent:
    """The mentions of one entity that confident links connect, in text order."""

    entity: Entity
    mentions: list[Mention]
    name: str | None = None
    name_type: str | None = None
    #: Every form of its name in the text, in the nominative.
    name_forms: set[str] = field(default_factory=set)
    #: The offset of its first name.
    name_start: int = 0
    #: The entities that a plural with split antecedents consists of.
    members: list["Referent"] = field(default_factory=list)
    #: The gender of most of its personal pronouns.
    gender: str | None = None


def build_referents(
    document: Document, pronouns: PronounAnalyser, names_by_token: dict[int, Name]
) -> dict[Mention, Referent]:
    """Map each mention of an entity or a split-antecedent relation to its referent."""
    referents: dict[Mention, Referent] = {}
    splits = [relation for relation in document.relations if relation.kind == "split"]
    competitors = CompetitorDetector(document, pronouns, names_by_token)

    def add_entity(entity: Entity) -> None:
        for mentions in _split_at_uncertain_links(entity, pronouns, competitors):
            referent = Referent(entity, mentions)
            _describe_referent(referent, document, pronouns, names_by_token)
            referents.update(dict.fromkeys(mentions, referent))

    for entity in document.entities:
        add_entity(entity)
    for relation in splits:
        anaphor, antecedent = relation.anaphor, relation.antecedent
        for entity in (antecedent, Entity(0, [anaphor])):
            if entity.mentions[0] not in referents:
                add_entity(entity)
        preceding = (other for other in reversed(antecedent.mentions) if other.end <= anaphor.start)
        member = referents[next(preceding, antecedent.mentions[0])]
        if member not in referents[anaphor].members:
            referents[anaphor].members.append(member)
    return referents


def _split_at_uncertain_links(
    entity: Entity, pronouns: PronounAnalyser, competitors: CompetitorDetector
) -> list[list[Mention]]:
    """Mentions without a link, such as all those of a corpus, count as certain."""
    entity_mentions = set(entity.mentions)
    anaphors: dict[Mention, list[Mention]] = defaultdict(list)
    groups: list[list[Mention]] = [[]]
    for mention in entity.mentions:
        if mention.antecedent not in entity_mentions or mention.known:
            groups[0].append(mention)
        elif _has_confident_link(mention, pronouns, competitors):
            anaphors[mention.antecedent].append(mention)
        else:
            groups.append([mention])
    for group in groups:
        for mention in group:  # breadth-first: the list grows during the iteration
            group += anaphors.pop(mention, ())
        group.sort(key=lambda mention: (mention.start, -mention.end))
    return [group for group in groups if group]


def _has_confident_link(
    mention: Mention, pronouns: PronounAnalyser, competitors: CompetitorDetector
) -> bool:
    confidence = mention.confidence
    if confidence is None or confidence >= max(MIN_CONFIDENCES.values()):
        return True
    pronoun = pronouns.get_pronoun(mention.head) if mention.kind == "pronoun" else None
    if pronoun is None:
        links_names = mention.antecedent and mention.kind == mention.antecedent.kind == "name"
        return confidence >= MIN_CONFIDENCES["name" if links_names else "description"]
    is_contested = pronoun.group not in (DEICTIC, BOUND) and competitors.has_competitor(
        mention, pronoun
    )
    return confidence >= MIN_CONFIDENCES["contested_pronoun" if is_contested else "pronoun"]


def is_truncated_name(document: Document, name: Name) -> bool:
    """A name that ends in a function word, has an unpaired quotation mark, or continues."""
    following = document.tokens[name.words.stop : name.words.stop + 4]
    has_nickname = len(following) == 4 and following[0].text in _QUOTATION_MARKS
    if name.type == "person" and has_nickname and following[3].pos == "PROPN":
        return following[2].text in _QUOTATION_MARKS  # 'Charles «Charlie» Chaplin'
    last_token = document.tokens[name.words[-1]]
    if last_token.pos in _FUNCTION_WORD_TAGS and last_token.text.islower():
        return True
    if last_token.text in ("den", "det", "de", "av", "von", "van"):
        return True
    return (
        sum(character in _QUOTATION_MARKS or character in "()" for character in name.prose) % 2 == 1
    )


def _find_usable_names(
    document: Document, mentions: list[Mention], names_by_token: dict[int, Name]
) -> list[Name]:
    """Exclude truncated names, mistagged nouns, and glosses such as "helten (Aksel Hennie)"."""
    nouns = {document.tokens[m.head].text for m in mentions if m.kind == "description"}
    names = []
    for mention in mentions:
        if name := get_mention_name(document, mention, names_by_token):
            is_noun = name.text.islower() or name.text.lower() in nouns
            is_gloss = "(" in document.text[mention.start : name.start]
            if not (is_noun or is_gloss or is_truncated_name(document, name)):
                names.append(name)
    return names


def _drop_overextended_names(document: Document, names: list[Name]) -> list[Name]:
    """A single "Kari Berg Oslo" beside a repeated "Kari Berg" has a wrong name boundary."""
    forms = [get_nominative_form(document, name) for name in names]
    counts = Counter(forms)
    prefixes = tuple(
        f"{form} " for form, count in counts.items() if " " in form and count >= _MIN_PREFIX_COUNT
    )
    return [
        name
        for index, (name, form) in enumerate(zip(names, forms, strict=True))
        if index == 0 or counts[form] > 1 or not form.startswith(prefixes)
    ]


def _describe_referent(
    referent: Referent,
    document: Document,
    pronouns: PronounAnalyser,
    names_by_token: dict[int, Name],
) -> None:
    entity, mentions = referent.entity, referent.mentions
    if names := _find_usable_names(document, mentions, names_by_token):
        short_names = [name for name in names if len(name.words) <= _MAX_NAME_WORDS]
        candidates = _drop_overextended_names(document, short_names or names)
        referent.name = select_canonical_name(document, candidates)
        referent.name_forms = {get_nominative_form(document, name) for name in names}
        referent.name_start = names[0].start
        referent.name_type = Counter(name.type for name in names).most_common(1)[0][0]
    if entity.known and any(mention.known for mention in mentions):
        referent.name, referent.name_type = entity.known.name, entity.type
    referent.gender = get_majority_gender(mentions, pronouns)
