"""The two inflections that rewriting needs: the genitive, and the definite form of a noun."""

import re
from dataclasses import dataclass

#: Pairs of a regular expression and its replacement.
SuffixRules = tuple[tuple[str, str], ...]

# No vowel ("tv"), a final capital or digit ("CV", "mp3"), or a single letter.
_ABBREVIATION = re.compile(r"(?:^|[- ])(?:(?i:[b-df-hj-np-tv-xz]+)|\w)$|[A-ZÆØÅÄÖ\d]$")


def parse_suffix_rules(rules: str) -> SuffixRules:
    """Parse whitespace-separated `suffix>replacement` rules, where `&` is the matched suffix."""
    pairs = (rule.split(">") for rule in rules.split())
    return tuple((f"(?:{old})$", new.replace("&", r"\g<0>")) for old, new in pairs)


def is_abbreviation(noun: str) -> bool:
    return _ABBREVIATION.search(noun) is not None


@dataclass(frozen=True)
class Inflection:
    genitive: SuffixRules
    #: Rules from the indefinite to the definite form, by gender. "Com" is the default.
    singular: dict[str, SuffixRules]
    plural: dict[str, SuffixRules]
    #: "sjefen hennes" becomes "sjefen til Ingrid".
    possessive_preposition: str
    #: Object shift: a pronoun precedes these and a name follows them, as in "så ikke Ola".
    negations: frozenset[str]
    #: As in "han selv".
    intensifiers: frozenset[str]
    #: The definite singular endings of an abbreviation: common gender, then neuter.
    abbreviation_endings: tuple[str, str] = ("-en", "-et")

    def inflect_genitive(self, name: str) -> str:
        return _apply_first_rule(name, self.genitive)

    def inflect_definite(self, noun: str, gender: str, is_plural: bool) -> str:
        if not is_plural and is_abbreviation(noun):
            common_ending, neuter_ending = self.abbreviation_endings
            return noun + (neuter_ending if gender == "Neut" else common_ending)
        rules_by_gender = self.plural if is_plural else self.singular
        return _apply_first_rule(noun, rules_by_gender.get(gender, rules_by_gender["Com"]))


def _apply_first_rule(word: str, rules: SuffixRules) -> str:
    pattern, replacement = next(rule for rule in rules if re.search(rule[0], word))
    return re.sub(pattern, replacement, word, count=1)
