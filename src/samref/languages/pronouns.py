"""Definite pronouns and their agreement features."""

from typing import NamedTuple

#: The groups of Nilsson 5.1.3. "Mixed" is the third person plural, for people and things alike.
ANIMATE, INANIMATE, MIXED, DEICTIC, BOUND, DEMONSTRATIVE = (
    "animate",
    "inanimate",
    "mixed",
    "deictic",
    "bound",
    "demonstrative",
)
SUBJECT, OBJECT, POSSESSIVE = PRONOUN_FORMS = ("subject", "object", "possessive")
#: The categories that results and statistics are grouped by.
PRONOUN_CATEGORIES = ("han/hun", "den", "det", "de", "reflexive")


class Pronoun(NamedTuple):
    """Number and gender are Universal Dependencies' values, or empty if unspecified."""

    lemma: str
    group: str
    number: str
    gender: str
    form: str


def parse_pronoun_table(listing: str) -> dict[str, Pronoun]:
    """A line is "group number gender: subject forms | object forms | possessive forms"."""
    table: dict[str, Pronoun] = {}
    for line in listing.strip().splitlines():
        features, forms = line.split(":")
        group, number, gender = (value.strip("-") for value in features.split())
        lemma = forms.replace("|", " ").split()[0]
        for form, words in zip(PRONOUN_FORMS, forms.split("|"), strict=False):
            table |= dict.fromkeys(words.split(), Pronoun(lemma, group, number, gender, form))
    return table


def get_pronoun_category(pronoun: Pronoun | None) -> str | None:
    if pronoun is None or pronoun.group in (DEICTIC, DEMONSTRATIVE):
        return None
    by_gender = {"Com": "den", "Neut": "det"}.get(pronoun.gender, "han/hun")
    return {MIXED: "de", BOUND: "reflexive"}.get(pronoun.group, by_gender)
