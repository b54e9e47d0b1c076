"""Document-level name statistics, so that one misrecognised name cannot outweigh hundreds."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from samref.languages import FAMILY_NOUNS, TITLE_GENDERS, strip_genitive
from samref.linguistics.names import PersonName, parse_person_name
from samref.resolvers.attributes import MentionAttributes, normalize_text
from samref.resolvers.neural.config import DecoderConfig

#: The title of "familien Berg", which denotes several people.
GROUP_TITLE = "group"

NameWords = tuple[str, ...]


class NameIndex:
    """Which names are frequent, which are ambiguous, and which may denote one person."""

    def __init__(self, rows: list[MentionAttributes], config: DecoderConfig) -> None:
        self._config = config
        #: The normalized name of each mention that has one, by mention index.
        self.names = {
            index: name
            for index, row in enumerate(rows)
            if row.phrase.name and (name := _normalize_name(row))
        }
        self._counts = Counter(self.names.values())
        people = {index: name for index, name in self.names.items() if rows[index].is_person_name}
        person_counts = Counter(people.values())
        self._people = {name for name, n in person_counts.items() if 2 * n > self._counts[name]}
        self._given_names = set(_find_given_names([rows[index] for index in people]))
        self._ambiguous_words: set[str] = set()
        self._short_forms: dict[PersonName, PersonName] = {}
        full_names = Counter(name.words for name in people.values() if len(name.words) > 1)
        repeated = [words for words, count in full_names.items() if count > 1]
        self._initial_words = {words[0] for words in repeated} - {words[-1] for words in repeated}
        for position in (-1, 0):  # the short form of "Kari Berg" is "Kari" in preference to "Berg"
            by_word: dict[str, dict[NameWords, int]] = defaultdict(dict)
            for words, count in full_names.most_common():
                by_word[words[position]][words] = count
            for word, counts in by_word.items():
                self._index_word(word, counts)

    def _index_word(self, word: str, counts: dict[NameWords, int]) -> None:
        """`counts` has the full names that all begin or all end with `word`, by falling count."""
        short_form, most_common = PersonName((word,)), next(iter(counts))
        short_count = self._counts[short_form]
        ratio = self._config.rare_variant_ratio
        variants = [words for words, count in counts.items() if ratio * count >= short_count]
        namesakes = [words for words in counts if words[0] in self._given_names]
        if _has_multiple_referents(variants) or (
            word not in self._given_names and _has_multiple_referents(namesakes)
        ):
            self._ambiguous_words.add(word)
        elif short_count >= self._config.frequent_name_count and (
            variants or most_common[0] == word
        ):
            self._short_forms[PersonName(most_common)] = short_form

    def get_frequent_name(self, name: PersonName) -> PersonName | None:
        """Return the frequent name that `name` is, or is the full form of."""
        short_form = self._short_forms.get(name)
        if short_form and not self.is_ambiguous(short_form):
            return short_form
        return name if self._counts[name] >= self._config.frequent_name_count else None

    def is_ambiguous(self, name: PersonName) -> bool:
        """Whether `name` is a bare given name or surname that several people share."""
        return len(name.words) == 1 and not name.title and name.surname in self._ambiguous_words

    def are_distinct_people(self, first: PersonName, second: PersonName) -> bool:
        """Whether two frequent names are person names that nothing in the text connects."""
        if first == second or not {first, second} <= self._people:
            return False
        if first.words == second.words:  # "Berg" is "herr Berg", and "Kari" is "fru Kari"
            titles = {TITLE_GENDERS.get(name.title, name.title) for name in (first, second)}
            word = first.words[0]
            is_given_name = word in self._given_names or word in self._initial_words
            return not is_given_name and titles != {"", "Masc"}
        if _are_compatible(first.words, second.words):
            return False
        return bool(first.title or second.title) or not any(
            PersonName(words) in self._counts and words[-1] not in self._ambiguous_words
            for words in (first.words + second.words, second.words + first.words)
        )


def _normalize_name(row: MentionAttributes) -> PersonName | None:
    words, apposition = row.minimal_form.split(), row.phrase.apposition
    if row.phrase.is_coordination or not words:
        return None
    name = parse_person_name([*words[:-1], strip_genitive(words[-1])])
    if not row.is_person_name:
        return PersonName(name.words)
    title = name.title or (
        normalize_text(apposition.text) if apposition else _get_word_before_name(row)
    )
    if apposition and (title in FAMILY_NOUNS or apposition.morph.get("Number") == "Plur"):
        return PersonName(name.words, GROUP_TITLE)
    return PersonName(name.words, title if title in TITLE_GENDERS else "")


def _get_word_before_name(row: MentionAttributes) -> str:
    """The mention may contain a title that the tree attaches elsewhere."""
    words = normalize_text(row.mention.prose).partition(row.minimal_form)[0].split()
    return words[-1] if words else ""


def _find_given_names(people: list[MentionAttributes]) -> Iterator[str]:
    """Yield each first word that determines a gender, unless it occurred as a surname before."""
    surnames = set()
    for row in people:
        words = strip_genitive(row.minimal_form).split()
        if row.natural_gender and words[0] not in TITLE_GENDERS and words[0] not in surnames:
            yield words[0]
        surnames.update(words[1:])


def _has_multiple_referents(names: list[NameWords]) -> bool:
    return any(not _are_compatible(names[0], words) for words in names)


def _are_compatible(first: NameWords, second: NameWords) -> bool:
    return set(first) <= set(second) or set(second) <= set(first)
