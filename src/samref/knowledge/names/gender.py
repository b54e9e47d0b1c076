"""The natural gender of first names, learned for each language from names linked to pronouns."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from samref.document import Document, Name
from samref.knowledge.mining import (
    InsufficientDataError,
    get_lowercase_lemma,
    is_lexicon_word,
    make_language_directory,
)
from samref.knowledge.tables import CountTable, write_table
from samref.languages import LANGUAGES, strip_genitive
from samref.languages.language import Language
from samref.languages.normalization import normalize_token

GENDER_FILE = "first-names.tsv.gz"
GENDERS = ("female", "male")

_MAJORITY_THRESHOLD = 0.7


def _get_majority_gender(female: int, male: int) -> str | None:
    if max(female, male) <= _MAJORITY_THRESHOLD * (female + male):
        return None
    return "female" if female > male else "male"


class FirstNameLexicon:
    def __init__(self, counts: CountTable) -> None:
        self._counts = counts

    def gender(self, name: str) -> str | None:
        """Return "female" or "male" for a first or full name, or None if unknown or ambiguous."""
        first = next(iter(normalize_token(name).lower().split()), "")
        forms = first, strip_genitive(first), first.rstrip("'"), first.partition("-")[0]
        return _get_majority_gender(
            *next((self._counts[form] for form in forms if form in self._counts), (0, 0))
        )


def find_person_chains(
    document: Document, language: Language
) -> Iterator[tuple[list[Name], str | None]]:
    """Yield the names of each person chain, longest first, and the gender of its pronouns."""
    names = {
        word: name for name in document.names or () if name.type == "person" for word in name.words
    }
    for entity in document.entities:
        if chain_names := [
            names[mention.head] for mention in entity.mentions if mention.head in names
        ]:
            heads = [document.tokens[mention.head].text.lower() for mention in entity.mentions]
            female = sum(head in language.feminine_pronouns for head in heads)
            male = sum(head in language.masculine_pronouns for head in heads)
            yield (
                sorted(chain_names, key=lambda name: -len(name.words)),
                _get_majority_gender(female, male),
            )


def infer_name_genders(
    document: Document, first_names: FirstNameLexicon, language: Language
) -> dict[str, str]:
    """Infer each name's gender from its chain's pronouns, else from its chain's longest name."""
    names = (name for name in document.names or () if name.type == "person")
    genders = {name.prose: first_names.gender(name.prose) for name in names}
    for chain_names, gender in find_person_chains(document, language):
        genders |= dict.fromkeys(
            (name.prose for name in chain_names), gender or genders[chain_names[0].prose]
        )
    return {name: gender for name, gender in genders.items() if gender}


class GenderMiner:
    """Counts one vote per chain. Words that are mostly surnames are excluded."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._votes: Counter[tuple[str, str]] = Counter()
        self._first_name_counts: Counter[str] = Counter()
        self._surname_counts: Counter[str] = Counter()

    def add_document(self, document: Document) -> None:
        for name in document.names or ():
            words = name.prose.lower().split()
            if name.type == "person" and len(words) > 1:
                self._first_name_counts[words[0]] += 1
                self._surname_counts[words[-1]] += 1
        for (longest_name, *_), gender in find_person_chains(document, LANGUAGES[self._language]):
            if gender:
                self._votes[
                    get_lowercase_lemma(document.tokens[longest_name.words[0]]), gender
                ] += 1

    def save(self, directory: Path) -> str:
        rows = {
            name: [self._votes[name, gender] for gender in GENDERS]
            for name in sorted({name for name, _ in self._votes})
            if is_lexicon_word(name)
            and self._first_name_counts[name] * 3 > self._surname_counts[name]
        }
        if not rows:
            raise InsufficientDataError(
                "no first name is in a chain with a pronoun; give more text"
            )
        write_table(make_language_directory(directory, self._language) / GENDER_FILE, GENDERS, rows)
        return f"{len(rows):,} first names"
