"""The word lists and rules that define a language."""

from dataclasses import dataclass
from functools import cached_property

from samref.languages.inflection import Inflection
from samref.languages.pronouns import INANIMATE, Pronoun


@dataclass(frozen=True)
class AnimacyPatterns:
    """Patterns whose predicate noun describes the subject: "hun har jobbet som ...".

    Lists are split at commas, and spellings of one word at slashes.
    """

    #: Auxiliaries around a slot for the filler's verb: INF, PRES, PAST or PERF.
    templates: str
    #: Each verb's four forms, in that order.
    verbs: str
    #: Verbs with what follows them. The low-risk ones almost only take human subjects.
    high_risk: str
    low_risk: str
    animate_subjects: str
    inanimate_subjects: str
    #: Subjects that count as animate only before a low-risk filler.
    ambiguous_subjects: str = ""


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    #: Lower case, without the last full stop. These never end a sentence.
    nonfinal_abbreviations: frozenset[str]
    #: These end a sentence when a capital follows.
    final_abbreviations: frozenset[str]
    pronouns: dict[str, Pronoun]
    #: Verbs that introduce the speaker after a quotation.
    speech_verbs: frozenset[str]
    months: frozenset[str]
    weekdays: frozenset[str]
    #: Other common nouns for a period of time.
    time_nouns: frozenset[str]
    #: Nouns that look like derivational endings, and so never head a compound.
    compound_head_stoplist: frozenset[str]
    #: Basic nouns for living beings. They are too general to be titles, so mining misses them.
    animate_seed_nouns: frozenset[str]
    animacy_patterns: AnimacyPatterns
    inflection: Inflection
    #: Whether "han" and "ho" also refer to inanimates, by their grammatical gender.
    has_gendered_inanimates: bool = False
    #: A related language whose resources are used where this one has none.
    fallback_language: str | None = None

    @cached_property
    def masculine_pronouns(self) -> frozenset[str]:
        return frozenset(
            word for word, pronoun in self.pronouns.items() if pronoun.gender == "Masc"
        )

    @cached_property
    def feminine_pronouns(self) -> frozenset[str]:
        return frozenset(word for word, pronoun in self.pronouns.items() if pronoun.gender == "Fem")

    @cached_property
    def inanimate_pronouns(self) -> frozenset[str]:
        return frozenset(
            word for word, pronoun in self.pronouns.items() if pronoun.group == INANIMATE
        )


def parse_word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())
