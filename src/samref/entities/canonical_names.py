"""An entity's canonical name: its longest proper name without a title, else a description."""

from collections import Counter
from collections.abc import Iterable

from samref.document import Document, Entity, Mention, Name
from samref.linguistics.names import get_mention_name, get_nominative_form, index_names_by_token

#: A form is an outlier if its most frequent word is this many times rarer than the entity's.
_OUTLIER_RATIO = 4
_MENTION_TYPE_RANKS: dict[str | None, int] = {"name": 0, "pronoun": 2}


def assign_canonical_names(document: Document, entities: Iterable[Entity]) -> None:
    """Set each entity's `name` and `type`."""
    names_by_token = index_names_by_token(document)
    for entity in entities:
        if names := get_entity_names(document, entity.mentions, names_by_token):
            entity.name = select_canonical_name(document, names)
            types = [name.type for name in names]
            entity.type = entity.type or max(dict.fromkeys(types), key=types.count)
        else:
            mention = min(entity.mentions, key=lambda m: _MENTION_TYPE_RANKS.get(m.kind, 1))
            entity.name = " ".join(mention.prose.split())
        if entity.known:
            entity.name, entity.type = entity.known.name, entity.known.type or entity.type


def get_entity_names(
    document: Document, mentions: list[Mention], names_by_token: dict[int, Name]
) -> list[Name]:
    names = (get_mention_name(document, mention, names_by_token) for mention in mentions)
    return [name for name in names if name]


def select_canonical_name(document: Document, names: list[Name]) -> str:
    """Return the longest form that is not an outlier, so that one wrong link cannot rename."""
    forms = [get_nominative_form(document, name) for name in names]
    if len(set(forms)) == 1:
        return forms[0]
    form_counts = Counter(forms)
    word_counts = Counter(word for form in forms for word in set(form.lower().split()))
    max_count = max(word_counts.values(), default=0)

    def get_rank(form: str) -> tuple[object, ...]:
        words = form.lower().split()
        is_frequent = any(_OUTLIER_RATIO * word_counts[word] >= max_count for word in words)
        expands_acronym = len(words) > 1 and "".join(word[0] for word in words) in word_counts
        return is_frequent or expands_acronym, len(words), not form.isupper(), form_counts[form]

    return max(form_counts, key=get_rank)
