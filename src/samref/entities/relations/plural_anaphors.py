"""Finding the plural mentions that may have split antecedents."""

from collections.abc import Iterator
from typing import NamedTuple

from samref.document import Mention
from samref.entities.relations.context import RelationContext
from samref.languages.language import parse_word_set
from samref.languages.pronouns import BOUND, DEICTIC, DEMONSTRATIVE, POSSESSIVE

THEY, WE, YOU, THESE, QUANTIFIER, NOUN = "they", "we", "you", "these", "quantifier", "noun"

_COUNTS = {
    **dict.fromkeys(parse_word_set("begge båe båda bägge bådas bägges to två 2"), 2),
    **dict.fromkeys(parse_word_set("tre tri 3"), 3),
    **dict.fromkeys(parse_word_set("fire fyra 4"), 4),
}
_COLLECTIVE_COUNTS = {"paret": 2, "ekteparet": 2, "duoen": 2, "duon": 2, "trioen": 3, "trion": 3}
#: A count is anaphoric only with one of these: "de to", but not "to biler".
_DEFINITE_WORDS = parse_word_set(
    "de dei dom dem disse desse dessa begge båe båda bägge bådas bägges alle alla vi me oss"
)
_CONTRASTIVE_WORDS = parse_word_set("som andre andra siste sista første fyrste första neste")
_MAX_WORD_COUNT = 4


class PluralAnaphor(NamedTuple):
    #: Its position in `Document.mentions`.
    mention_index: int
    mention: Mention
    type: str
    #: The number of members that it states, as in "de to", or 0.
    member_count: int


def find_plural_anaphors(context: RelationContext) -> Iterator[PluralAnaphor]:
    tokens = context.tokens
    trigger_words = {
        *(word for word, pronoun in context.language.pronouns.items() if pronoun.number == "Plur"),
        *_DEFINITE_WORDS,
        *_COLLECTIVE_COUNTS,
    }
    for index, mention in enumerate(context.mentions):
        words = mention.words
        if len(words) > _MAX_WORD_COUNT or tokens[words.start].text.lower() not in trigger_words:
            continue
        forms = [tokens[word].text.lower() for word in words]
        next_forms = [token.text.lower() for token in tokens[words.stop : words.stop + 1]]
        if not _CONTRASTIVE_WORDS.isdisjoint(forms) or next_forms == ["som"]:
            continue
        count = max(_COUNTS.get(form) or _COLLECTIVE_COUNTS.get(form, 0) for form in forms)
        if anaphor_type := _classify_anaphor(context, mention, count):
            yield PluralAnaphor(index, mention, anaphor_type, count)


def _classify_anaphor(context: RelationContext, mention: Mention, count: int) -> str | None:
    pronoun, head = context.get_pronoun(mention), context.tokens[mention.head]
    if head.pos == "PROPN" or context.is_coordination(mention):
        return None
    if head.pos == "NOUN" and head.text.lower() not in _COLLECTIVE_COUNTS:
        # An adjective selects from a larger set, as in "de to minste partiene".
        has_adjective = any(context.tokens[index].pos == "ADJ" for index in mention.words)
        return NOUN if count and not has_adjective else None
    if pronoun and pronoun.group == DEICTIC:
        return WE if pronoun.lemma == "vi" else YOU
    if count:
        return QUANTIFIER
    if pronoun is None or pronoun.group == BOUND or head.relation in ("det", "expl"):
        is_possessive = pronoun is not None and pronoun.form == POSSESSIVE
        return THEY if is_possessive else None
    return THESE if pronoun.group == DEMONSTRATIVE else THEY
