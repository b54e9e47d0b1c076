"""The search patterns of Nøklestad 6.3.2: templates × fillers × subjects, in both word orders."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from samref.document import Document
from samref.knowledge.attachment.candidates import find_head_noun
from samref.languages import LANGUAGES

_SLOTS = ("INF", "PRES", "PAST", "PERF")
# The online method uses only the commonest patterns (6.5).
_ONLINE_TEMPLATES, _ONLINE_FILLERS = 3, 8


class SearchPattern(NamedTuple):
    animate: bool
    low_risk: bool
    online: bool


class PatternMatch(NamedTuple):
    pattern: SearchPattern
    noun: int
    #: Whether the noun directly follows the pattern, as in an online query.
    adjacent: bool
    sentence: range


def _parse_items(listing: str) -> list[list[str]]:
    return [item.split() for item in listing.split(",") if item.strip()]


@cache
def build_search_patterns(language: str) -> dict[tuple[str, ...], SearchPattern]:
    source = LANGUAGES[language].animacy_patterns
    verbs = {
        forms[0].split("/")[0]: dict(zip(_SLOTS, forms, strict=True))
        for forms in _parse_items(source.verbs)
    }
    high_risk = _parse_items(source.high_risk)
    patterns = {}
    for (template_index, template), (filler_index, (verb, *rest)) in product(
        enumerate(_parse_items(source.templates)),
        enumerate(high_risk + _parse_items(source.low_risk)),
    ):
        low_risk, online = (
            filler_index >= len(high_risk),
            template_index < _ONLINE_TEMPLATES and filler_index < _ONLINE_FILLERS,
        )
        animate = (
            _parse_items(source.animate_subjects)
            + _parse_items(source.ambiguous_subjects) * low_risk
        )
        phrase = [verbs[verb].get(word, word) for word in template] + rest
        for finite, *tail in product(*(word.split("/") for word in phrase)):
            for (subject,) in animate + _parse_items(source.inanimate_subjects):
                pattern = SearchPattern([subject] in animate, low_risk, online)
                patterns[subject, finite, *tail] = patterns[finite, subject, *tail] = pattern
    return patterns


@cache
def _build_pattern_prefixes(language: str) -> frozenset[tuple[str, ...]]:
    patterns = build_search_patterns(language)
    return frozenset(words[:size] for words in patterns for size in range(2, len(words) + 1))


def find_pattern_matches(document: Document) -> Iterator[PatternMatch]:
    """Yield the longest pattern before each noun phrase, with the phrase's head noun."""
    language, tokens = document.language or "", document.tokens
    patterns, prefixes = build_search_patterns(language), _build_pattern_prefixes(language)
    for sentence in document.sentences:
        first, stop = sentence.words.start, sentence.words.stop
        words = tuple(token.text.lower() for token in tokens[first:stop])
        for start in range(len(words) - 2):
            end, match = start + 2, None
            while end < len(words) and words[start:end] in prefixes:
                match = (
                    (patterns[words[start:end]], first + end)
                    if words[start:end] in patterns
                    else match
                )
                end += 1
            # In "var den gamle mannen", den is an article.
            if match and tokens[first + start + 1].pos != "DET":
                noun = find_head_noun(tokens, match[1], stop)
                if noun is not None and tokens[noun].pos == "NOUN":
                    yield PatternMatch(match[0], noun, noun == match[1], sentence.words)
