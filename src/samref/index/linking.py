"""Cross-document linking: which names denote the same entity.

The result is a function of the set of names in a block, so it does not depend on the order of
the documents, and recomputing it undoes a link whose evidence has changed.
"""

import re
from collections.abc import Collection, Iterable
from functools import cache, lru_cache

from samref.index.name_keys import ROYAL_TITLES, make_name_key
from samref.index.name_scope import is_national_name
from samref.index.records import NameRecord
from samref.knowledge.store import Knowledge
from samref.languages import LANGUAGES

# Too frequent for a surname alone to identify anyone, even if the archive has only one bearer.
_PATRONYMIC = re.compile(r"(?:sen|son|dotter|datter)$")
_WORD_SEPARATOR = re.compile(r"[\s-]+")

load_knowledge = cache(Knowledge)


@lru_cache(maxsize=4096)
def get_first_name_gender(name: str) -> str | None:
    """Return the gender of the first word of `name`, if it is a first name in any language."""
    genders = (load_knowledge(code).first_names.gender(name) for code in LANGUAGES)
    return next(filter(None, genders), None)


def get_block(record: NameRecord) -> str:
    """Return the blocking key. Only names with the same one affect each other's links."""
    key = make_name_key(record.name)
    return key.rpartition(" ")[2] if record.type == "person" else key


def is_partial_name(record: NameRecord) -> bool:
    """True for a person's name that is a single word, or initials and a surname."""
    given_names = make_name_key(record.name).split()[:-1]
    return record.type == "person" and all(len(word) == 1 for word in given_names)


def have_compatible_genders(first: NameRecord, second: NameRecord) -> bool:
    return not first.gender or not second.gender or first.gender == second.gender


def link_names(records: Collection[NameRecord]) -> dict[NameRecord, str | None]:
    """Return the entity key of each name in one block, or None if it is local to its document."""
    entity_keys = {record: _get_declared_key(record) for record in records}
    declared = [record for record in records if entity_keys[record]]
    undeclared = [r for r in records if not entity_keys[r] and not r.is_generic]

    # A name takes the entity that it is declared to stand for elsewhere, unless there are several.
    declared_keys: dict[str, set[str | None]] = {}
    for record in declared:
        if not is_partial_name(record):
            key = _make_entity_key(record.name, record.country)
            declared_keys.setdefault(key, set()).add(entity_keys[record])
    complete_names = [record for record in undeclared if not is_partial_name(record)]
    for record in complete_names:
        key = _make_entity_key(record.name, record.country)
        candidates = declared_keys.get(key, set())
        entity_keys[record] = next(iter(candidates)) if len(candidates) == 1 else key

    people = [r for r in (*declared, *complete_names) if r.type == "person"]
    _link_middle_name_variants([r for r in people if not is_partial_name(r)], entity_keys)
    _link_surnames(
        [record for record in undeclared if is_partial_name(record)],
        [*declared, *complete_names],
        entity_keys,
    )
    return entity_keys


def _get_declared_key(record: NameRecord) -> str | None:
    if record.known_id is not None:
        return f"id:{record.known_id}"
    return _make_entity_key(record.full_name, record.country) if record.full_name else None


def _make_entity_key(name: str, country: str | None) -> str:
    key = f"name:{make_name_key(name)}"
    return f"{key}:{country}" if country and is_national_name(name) else key


def _link_middle_name_variants(
    people: list[NameRecord], entity_keys: dict[NameRecord, str | None]
) -> None:
    """Link "Jonas Støre" and "Gahr Støre" to "Jonas Gahr Støre", if no other name extends them."""
    extensions: dict[str, list[NameRecord]] = {}
    for record in people:
        for key in _get_shortened_keys(record.name):
            extensions.setdefault(key, []).append(record)
    # Longest first, so that the extensions of a name are linked before the name itself.
    for record in sorted(people, key=lambda record: -make_name_key(record.name).count(" ")):
        key = make_name_key(record.name)
        longer_names = extensions.get(key, [])
        candidates = {entity_keys[longer_name] for longer_name in longer_names}
        if len(candidates) != 1 or record.full_name or entity_keys[record] != f"name:{key}":
            continue
        if any(_is_safe_shortening(key, longer_name.name) for longer_name in longer_names):
            (entity_keys[record],) = candidates


def _get_shortened_keys(name: str) -> set[str]:
    """Return the keys without the first word, without the middle names, or with their initials."""
    first, *middle, last = make_name_key(name).split()
    if not middle:
        return set()
    forms = [[first, last], [first, *(word[0] for word in middle), last], [*middle, last]]
    return {" ".join(words) for words in forms} - {make_name_key(name)}


def _is_safe_shortening(key: str, name: str) -> bool:
    """False for "Anne Berg" or "Marie Berg" and "Anne Marie Berg", who may be different people."""
    first, *middle, _ = key.split()
    if middle and len(middle[0]) == 1:
        return True
    words = _WORD_SEPARATOR.split(name)
    if "-" in name.split()[0] or any(map(get_first_name_gender, words[1:-1])):
        return False
    omits_only_initials = all(len(word.rstrip(".")) == 1 for word in words[1:-1])
    keeps_first_name = make_name_key(name).startswith(f"{first} ")
    if keeps_first_name and not omits_only_initials and "-" in name:
        return False  # "Lena Wallén" is not "Lena Hjelm-Wallén"
    return not keeps_first_name or omits_only_initials or not _PATRONYMIC.search(key)


def _link_surnames(
    partial_names: list[NameRecord],
    other_names: Iterable[NameRecord],
    entity_keys: dict[NameRecord, str | None],
) -> None:
    """Link "Tveit" and "R. Tveit" to "Randi Tveit" if nothing in the block suggests another."""
    bearers = list(other_names)
    candidates = {entity_keys[bearer] for bearer in bearers}
    if not partial_names or len(candidates) != 1:
        return
    if any(bearer.type != "person" for bearer in bearers):
        return
    first_words = {make_name_key(bearer.name).split()[0] for bearer in bearers}
    if first_words & ROYAL_TITLES:
        return
    if len({record.gender for record in (*partial_names, *bearers)} - {None}) > 1:
        return
    for record in partial_names:
        *initials, surname = make_name_key(record.name).split()
        if initials and not any(word.startswith(initials[0]) for word in first_words):
            return
        if _PATRONYMIC.search(surname) or get_first_name_gender(record.name.split()[-1]):
            return
    entity_keys.update(dict.fromkeys(partial_names, candidates.pop()))
