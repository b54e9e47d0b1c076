"""Language data. Segmentation precedes language identification, so it uses merged word lists."""

import re

from samref.languages.language import Language, parse_word_set
from samref.languages.nb import BOKMAL
from samref.languages.nn import NYNORSK
from samref.languages.pronouns import DEICTIC, DEMONSTRATIVE
from samref.languages.sv import SWEDISH
from samref.utils.cache import cache_by_word

LANGUAGES: dict[str, Language] = {
    language.code: language for language in (BOKMAL, NYNORSK, SWEDISH)
}
OTHER_LANGUAGE = "other"
LANGUAGE_CODES = (*LANGUAGES, OTHER_LANGUAGE)

NONFINAL_ABBREVIATIONS = frozenset(
    word for language in LANGUAGES.values() for word in language.nonfinal_abbreviations
)
FINAL_ABBREVIATIONS = frozenset(
    word for language in LANGUAGES.values() for word in language.final_abbreviations
)
#: Personal, possessive and reflexive pronouns. Trained networks depend on this exact set.
PRONOUNS = frozenset(
    word
    for language in LANGUAGES.values()
    for word, pronoun in language.pronouns.items()
    if pronoun.group != DEMONSTRATIVE
)
#: First- and second-person pronouns.
DEICTIC_PRONOUNS = {
    word: pronoun
    for language in LANGUAGES.values()
    for word, pronoun in language.pronouns.items()
    if pronoun.group == DEICTIC
}
SPEECH_VERBS = frozenset(word for language in LANGUAGES.values() for word in language.speech_verbs)

#: The lemmas of the second person.
SECOND_PERSON_LEMMAS = frozenset(("du", "dere", "de", "ni"))
FIRST_PERSON_SINGULAR_PRONOUNS = frozenset(
    word
    for word, pronoun in DEICTIC_PRONOUNS.items()
    if pronoun.number == "Sing" and pronoun.lemma not in SECOND_PERSON_LEMMAS
)
#: Lemmas of verbs that quote a description: "Han kalte planen «naiv»".
DESCRIPTION_VERB_LEMMAS = parse_word_set(
    "kalle kalla beskrive beskriva omtale omtala betegne karakterisere"
)
#: Tokens that mark speech as a reply, or as calling for one.
REPLY_CUES = parse_word_set("? ! du deg dig dere ni ja jo nei nej")
#: "according to"
ATTRIBUTION_PREPOSITIONS = frozenset(("ifølge", "ifølgje", "enligt"))
#: Titles that mark the gender of the name that follows.
TITLE_GENDERS = dict.fromkeys(
    parse_word_set(
        """fru frøken fröken frk. madam madame mamsell jomfru jungfru tante faster moster mor
        søster syster dronning drottning prinsesse prinsessan grevinne grevinnan mrs mrs. miss"""
    ),
    "Fem",
) | dict.fromkeys(
    parse_word_set(
        """herr herre hr. onkel farbror morbror far bror broder kong konge kung prins greve mr
        mr. sir"""
    ),
    "Masc",
)
#: Nouns that make a following surname plural.
FAMILY_NOUNS = parse_word_set("familien familie familjen ekteparet paret slekten slekta släkten")
CONJUNCTIONS = frozenset(("og", "och", "&"))

_GENITIVE = re.compile(r"(?<=..)(?:[:']?s|s?')$")
_INFLECTION = re.compile(r"(?<=...)(?:[aeo]rna|[ae]ne|na|e[ntr]|[ao]r|[aent])$")


def strip_genitive(word: str) -> str:
    """'EU:s' gives 'EU'. 'Anders' and "Anders'" both give 'Ander', and so match."""
    return _GENITIVE.sub("", word) if word.rstrip().endswith(("s", "'")) else word


@cache_by_word
def stem_noun(word: str) -> str:
    """Stem a noun without tags: 'bolagets' and 'bolag' both give 'bolag'."""
    return _INFLECTION.sub("", strip_genitive(word.lower()))


def guess_base_forms(word: str) -> set[str]:
    """Return candidate lemmas without tags: those of 'domstolens' include 'domstol'."""
    stem = stem_noun(word)
    return {word.lower(), strip_genitive(word.lower()), stem, f"{stem}e", f"{stem}a"}


def get_language(code: str | None) -> Language:
    """Return the language for `code`, or Bokmål if `code` is unsupported."""
    return LANGUAGES.get(code or "", BOKMAL)
