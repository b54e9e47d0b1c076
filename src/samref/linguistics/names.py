"""The proper name of a mention, its nominative form, and the parts of a person's name."""

from collections.abc import Sequence
from typing import NamedTuple

from samref.document import Document, Mention, Name, Span
from samref.languages import TITLE_GENDERS
from samref.languages.normalization import normalize_token


class PersonName(NamedTuple):
    """`words` excludes `title`. A single word may be either a given name or a surname."""

    words: tuple[str, ...]
    title: str = ""

    @property
    def given_names(self) -> tuple[str, ...]:
        return self.words[:-1]

    @property
    def surname(self) -> str:
        return self.words[-1]


def parse_person_name(words: Sequence[str]) -> PersonName:
    """Split off leading titles such as "fru". The last one is returned, in lower case."""
    start = 0
    while start < len(words) - 1 and words[start].lower() in TITLE_GENDERS:
        start += 1
    return PersonName(tuple(words[start:]), words[start - 1].lower() if start else "")


def index_names_by_token(document: Document) -> dict[int, Name]:
    return {index: name for name in document.names or () for index in name.words}


def contains_span(outer: Span, inner: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def is_coordination(document: Document, mention: Mention, name: Name | None = None) -> bool:
    """True for "Kari og Ola". A conjunct inside `name`, as in "Møre og Romsdal", is ignored."""
    name_indices = name.words if name else ()
    for index in mention.words:
        token = document.tokens[index]
        is_conjunct = token.relation == "conj" and index not in name_indices
        if is_conjunct and (token.head == mention.head or token.head in name_indices):
            return True
    return False


def find_head_name(document: Document, mention: Mention, names: dict[int, Name]) -> Name | None:
    """Return the name at the mention's head, or in apposition to it: SAS in "flygbolaget SAS"."""
    head = mention.head
    if (name := names.get(head)) and contains_span(mention, name):
        return name
    for index in mention.words:
        if (name := names.get(index)) and (token := document.tokens[index]).head == head:
            is_apposed = index == head + 1 or (token.relation or "").startswith(("appos", "flat"))
            if is_apposed and contains_span(mention, name):
                return name
    return None


def get_mention_name(document: Document, mention: Mention, names: dict[int, Name]) -> Name | None:
    """Return the name of the mention's referent. A pronoun or a coordination has none."""
    name = None if mention.kind == "pronoun" else find_head_name(document, mention, names)
    return None if name is None or is_coordination(document, mention, name) else name


def get_nominative_form(document: Document, name: Span) -> str:
    """Return the name without a genitive suffix, and a person's without a title such as "fru"."""
    indices, last_token = name.words, document.tokens[name.words[-1]]
    if isinstance(name, Name) and name.type == "person":
        person = parse_person_name([document.tokens[index].text for index in indices])
        if person.title:
            name = document.span(indices[-len(person.words) :])
    text, form = " ".join(name.prose.split()), normalize_token(last_token.text)
    if form.endswith((":s", "s'", "x'", "z'")):
        return text[: -2 if form.endswith(":s") else -1]
    lemma = last_token.lemma
    if last_token.morph.get("Case") == "Gen" and lemma and form in (f"{lemma}s", f"{lemma}'s"):
        return text[: len(lemma) - len(form)]
    return text
