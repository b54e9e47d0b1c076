"""Matching acronyms to their expansions, using compound splitting (Nilsson 5.5.5)."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from samref.document import Document, Name
from samref.knowledge.compounds import CompoundSplitter
from samref.languages import CONJUNCTIONS, guess_base_forms
from samref.languages.normalization import normalize_token

_ACRONYM = re.compile(r"([A-ZÆØÅÄÖ](?:[.&]?[A-ZÆØÅÄÖ]){1,4})\.?(?:[:']?s)?")
_WORDS = re.compile(r"[^\W\d_]+|&")
_BEFORE_APPOSITION = re.compile(r"\s*[(,]\s*")
_MAX_FUNCTION_WORD_LENGTH = 4  # "for", "och" and "till" need no letter
_MAX_NAME_WORDS = 12


def parse_acronym(text: str) -> str | None:
    """Return the letters ("hm" for "H&M:s"), or None unless `text` has two to five capitals."""
    match = _ACRONYM.fullmatch(normalize_token(text))
    return re.sub("[.&]", "", match[1]).lower() if match else None


def is_acronym(acronym: str, name: str, compounds: CompoundSplitter) -> bool:
    """Each content word must supply its initial, and may supply those of its constituents."""
    letters, words = parse_acronym(acronym), _WORDS.findall(normalize_token(name))
    if not letters or parse_acronym(name) or not 0 < len(words) <= _MAX_NAME_WORDS:
        return False
    if words[0][0].lower() != letters[0]:
        return False
    initials: list[tuple[str, bool]] = []  # (initial, is_required)
    for word in words:
        is_function_word = word in CONJUNCTIONS or (
            word.islower() and len(word) <= _MAX_FUNCTION_WORD_LENGTH
        )
        starts = {
            start for form in guess_base_forms(word) for start in compounds.find_boundaries(form)
        }
        initials += [
            (word[0].lower(), not is_function_word),
            *((word[start].lower(), False) for start in sorted(starts)),
        ]
    return _matches_initials(letters, initials)


def _matches_initials(letters: str, initials: Sequence[tuple[str, bool]]) -> bool:
    prefix_lengths = {0}
    for initial, is_required in initials:
        extended = {count + 1 for count in prefix_lengths if letters[count : count + 1] == initial}
        prefix_lengths = extended if is_required else prefix_lengths | extended
    return len(letters) in prefix_lengths


def find_acronyms(document: Document, compounds: CompoundSplitter) -> dict[str, Name]:
    """Map each acronym among the document's names to its expansion.

    The name that precedes the acronym's bracket or comma is preferred, else the first match.
    """
    names = document.names or []
    letters_by_name = {id(name): parse_acronym(name.prose) for name in names}
    by_initial: dict[str, dict[str, Name]] = {}
    for name in names:
        by_initial.setdefault(name.prose[0].lower(), {}).setdefault(name.prose, name)

    @cache
    def matches(letters: str, text: str) -> bool:
        return is_acronym(letters.upper(), text, compounds)

    expansions: dict[str, Name | None] = {}
    for previous, name in pairwise(names):
        letters = letters_by_name[id(name)]
        is_apposition = _BEFORE_APPOSITION.fullmatch(document.text, previous.end, name.start)
        if letters and is_apposition and matches(letters, previous.text):
            expansions.setdefault(letters, previous)
    for letters in set(filter(None, letters_by_name.values())) - expansions.keys():
        candidates = by_initial[letters[0]].values()
        expansions[letters] = next(
            (candidate for candidate in candidates if matches(letters, candidate.prose)), None
        )
    return {
        name.prose: expansion
        for name in names
        if (expansion := expansions.get(letters_by_name[id(name)] or ""))
    }
