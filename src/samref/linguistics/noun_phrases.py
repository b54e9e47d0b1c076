"""The type and complexity of noun phrases (Nilsson 5.2), from tags and trees alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from samref.document import Document, Mention, Name, Token
from samref.languages import get_language
from samref.languages.normalization import normalize_token
from samref.languages.pronouns import POSSESSIVE, Pronoun
from samref.linguistics.names import find_head_name, index_names_by_token, is_coordination

PROPER_NAME, DEFINITE_DESCRIPTION, DEFINITE_PRONOUN = ANAPHORIC_TYPES = (
    "name",
    "definite description",
    "definite pronoun",
)
INDEFINITE_DESCRIPTION, INDEFINITE_PRONOUN, CARDINAL, ORDINAL, UNKNOWN_TYPE = (
    NON_ANAPHORIC_TYPES
) = (
    "indefinite description",
    "indefinite pronoun",
    "cardinal number",
    "ordinal number",
    "unknown",
)
SINGLE_WORD, MULTI_WORD, NESTED = "single", "multi-word", "nested"

_CONTENT_POS_TAGS = ("NOUN", "PROPN", "ADJ", "VERB", "NUM")


@dataclass(slots=True, eq=False)
class NounPhrase:
    mention: Mention
    head: Token
    #: The name at the head or in apposition to it, and the noun that describes that name.
    name: Name | None
    apposition: Token | None = None
    type: str = UNKNOWN_TYPE
    complexity: str = SINGLE_WORD
    pronoun: Pronoun | None = None
    #: The head's dependents inside the mention.
    modifiers: Sequence[Token] = ()
    has_preposition: bool = False
    has_genitive: bool = False
    is_coordination: bool = False
    #: The smallest enclosing phrase, and the phrases whose parent this one is.
    parent: "NounPhrase | None" = None
    children: list["NounPhrase"] = field(default_factory=list)


def build_noun_phrases(document: Document) -> list[NounPhrase]:
    """Return one phrase for each mention of an analysed document, sorted by head."""
    names, pronouns = index_names_by_token(document), get_language(document.language).pronouns
    dependents: dict[int | None, list[int]] = defaultdict(list)
    for index, token in enumerate(document.tokens):
        dependents[token.head].append(index)
    phrases = [
        _build_noun_phrase(document, mention, dependents, names, pronouns)
        for mention in document.mentions or ()
    ]
    stack: list[NounPhrase] = []
    for phrase in phrases:
        while stack and stack[-1].mention.words.stop < phrase.mention.words.stop:
            stack.pop()
        if stack:
            phrase.parent, stack[-1].complexity = stack[-1], NESTED
            stack[-1].children.append(phrase)
        stack.append(phrase)
    return sorted(phrases, key=lambda phrase: (phrase.mention.head, len(phrase.mention.words)))


def _build_noun_phrase(
    document: Document,
    mention: Mention,
    dependents: dict[int | None, list[int]],
    names: dict[int, Name],
    pronouns: dict[str, Pronoun],
) -> NounPhrase:
    tokens, head = document.tokens, document.tokens[mention.head]
    name = find_head_name(document, mention, names)
    phrase = NounPhrase(mention, head, name)
    if len(mention.words) > 1:
        indices = [index for index in dependents.get(mention.head, ()) if index in mention.words]
        phrase.modifiers = [tokens[index] for index in indices]
        phrase.apposition = _find_apposition(tokens, phrase, indices)
        phrase.is_coordination = is_coordination(document, mention, name)
        for index in indices:
            phrase.has_genitive |= _is_genitive(tokens[index], pronouns)
            for dependent in dependents.get(index, ()):
                phrase.has_preposition |= tokens[dependent].relation == "case"
        if phrase.has_genitive or phrase.has_preposition or phrase.is_coordination:
            phrase.complexity = NESTED
        elif sum(tokens[index].pos in _CONTENT_POS_TAGS for index in mention.words) > 1:
            phrase.complexity = MULTI_WORD
    if head.pos in ("PRON", "DET") and not phrase.is_coordination and name is None:
        phrase.pronoun = pronouns.get(normalize_token(head.text).lower())
    if name or head.pos == "PROPN":
        phrase.type = PROPER_NAME
    elif phrase.pronoun:
        phrase.type = DEFINITE_PRONOUN
    else:
        phrase.type = _get_lexical_type(head, phrase.modifiers, phrase.has_genitive)
    return phrase


def _find_apposition(
    tokens: list[Token], phrase: NounPhrase, modifier_indices: list[int]
) -> Token | None:
    """Return the noun "flygbolaget" in "flygbolaget SAS", whichever word is the head."""
    if phrase.name and phrase.mention.head not in phrase.name.words:
        return phrase.head
    title_index = phrase.name.words.start - 1 if phrase.name else None
    for index in modifier_indices:
        token = tokens[index]
        if token.pos == "NOUN" and (token.relation == "appos" or index == title_index):
            return token
    return None


def _is_genitive(token: Token, pronouns: dict[str, Pronoun]) -> bool:
    pronoun = pronouns.get(token.text.lower()) if token.pos in ("PRON", "DET") else None
    is_possessive = pronoun is not None and pronoun.form == POSSESSIVE
    return is_possessive or token.morph.get("Case") == "Gen"


def _get_lexical_type(head: Token, modifiers: Sequence[Token], has_genitive: bool) -> str:
    if head.pos == "NUM":
        return CARDINAL
    if head.morph.get("NumType") == "Ord" or head.text.rstrip(".:ae").isdecimal():
        return ORDINAL
    if head.pos in ("PRON", "DET"):
        return INDEFINITE_PRONOUN
    if head.pos not in ("NOUN", "ADJ"):
        return UNKNOWN_TYPE
    if has_genitive:
        return DEFINITE_DESCRIPTION
    for token in (head, *modifiers):
        if token is head or token.pos in ("DET", "ADJ"):
            morph = token.morph
            if morph.get("Definite") == "Def" or morph.get("PronType") == "Dem":
                return DEFINITE_DESCRIPTION
    return INDEFINITE_DESCRIPTION
