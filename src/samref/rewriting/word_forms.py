"""The forms of nouns: inside a sentence, without a genitive suffix, and definite."""

from functools import cache, cached_property
from typing import TYPE_CHECKING

from samref.document import Document, Mention, Name
from samref.languages import get_language, guess_base_forms, strip_genitive
from samref.languages.inflection import is_abbreviation
from samref.languages.language import parse_word_set
from samref.languages.normalization import normalize_nfc
from samref.languages.pronouns import Pronoun
from samref.rewriting.pronouns import PronounAnalyser

if TYPE_CHECKING:
    from samref.knowledge.store import Knowledge

INDEFINITE_DETERMINERS = parse_word_set("noen nokre några flere fleire flera mange många")
_NAME_LIKE_NOUNS = parse_word_set("mor far mamma pappa mormor morfar farmor farfar")


@cache
def _load_knowledge(language_code: str) -> "Knowledge":
    from samref.knowledge.store import Knowledge

    return Knowledge(language_code)


class WordForms:
    def __init__(
        self,
        document: Document,
        pronouns: PronounAnalyser,
        names_by_token: dict[int, Name],
        start_indices: set[int],
    ) -> None:
        self._document, self._tokens = document, document.tokens
        self._pronouns, self._language = pronouns, pronouns.language
        self._names_by_token, self._start_indices = names_by_token, start_indices

    @cached_property
    def _definite_indices(self) -> dict[tuple[str | None, str | None], int]:
        """Map a lemma and a number to a definite form in the text, which is safer than a rule."""
        return {
            (token.lemma, token.morph.get("Number")): index
            for index, token in enumerate(self._tokens)
            if token.pos == "NOUN"
            and token.morph.get("Definite") == "Def"
            and token.morph.get("Case") != "Gen"
            and token.text.islower()
            and self._pronouns.get_form(index - 1) not in INDEFINITE_DETERMINERS
        }

    def join_words(self, words: range) -> str:
        """Return the words as inside a sentence. Only the last loses its genitive suffix."""
        if not words:
            return ""
        span = self._document.span(words)
        first, last = self._tokens[words[0]], self._tokens[words[-1]]
        if len(words) == 1:
            return self.get_base_form(words[0])
        middle = span.prose[len(first.text) : len(span.prose) - len(last.text)]
        text = self._get_uncapitalized_form(words[0]) + middle + self.get_base_form(words[-1])
        return " ".join(text.split())

    def get_base_form(self, index: int) -> str:
        token, text = self._tokens[index], self._get_uncapitalized_form(index)
        is_genitive = token.morph.get("Case") == "Gen" and token.text != token.lemma
        return strip_genitive(text) if is_genitive else text

    def _get_uncapitalized_form(self, index: int) -> str:
        token = self._tokens[index]
        text, lemma = normalize_nfc(token.text), token.lemma or ""
        if text.isupper() and lemma.islower() and not is_abbreviation(text.lower()):
            return text.lower()
        is_proper = (
            token.pos == "PROPN"
            or index in self._names_by_token
            or text[1:2].isupper()
            or ("-" in text and lemma[:1].isupper())
        )
        return (
            text[0].lower() + text[1:] if index in self._start_indices and not is_proper else text
        )

    def inflect_noun(
        self, head: int, article_gender: str | None, anaphor: Mention, pronoun: Pronoun | None
    ) -> str:
        """Return the definite form of an indefinite noun, or an empty string if none is safe."""
        token, noun = self._tokens[head], self.get_base_form(head)
        number = token.morph.get("Number")
        if (index := self._definite_indices.get((token.lemma, number))) is not None:
            return self.get_base_form(index)
        if not noun[-1].isalnum() or (number == "Plur" and is_abbreviation(noun)):
            return ""
        language = self._pronouns.get_language(anaphor.head)
        gender = token.morph.get("Gender", "")
        if number != "Plur":
            if pronoun and pronoun.gender in ("Com", "Neut"):
                gender = pronoun.gender
            gender = article_gender or gender
            if gender == "Fem" and language.code == "nb":  # "boka" is correct in both standards
                language = get_language("nn")
        return language.inflection.inflect_definite(noun, gender, is_plural=number == "Plur")

    def is_mistagged_name(self, head: int, mention: Mention) -> bool:
        """A capitalized bare word such as "Dag" or "Tuva", which the tagger read as a noun."""
        token = self._tokens[head]
        if len(mention.words) > 1 or token.pos != "NOUN" or not token.text.istitle():
            return False
        if head not in self._start_indices or token.text.lower() in _NAME_LIKE_NOUNS:
            return True
        knowledge = _load_knowledge(self._language.code)
        if knowledge.first_names.gender(token.text):
            return True
        if self._language.has_gendered_inanimates:
            return False
        # A given name may look like an indefinite noun, or like a feminine definite form.
        is_attested = (token.lemma, "Sing") in self._definite_indices
        if token.morph.get("Definite") == "Def" and (is_attested or not token.text.endswith("a")):
            return False
        lemmas = guess_base_forms(token.text) | {token.lemma or token.text}
        return not any(map(knowledge.animacy.is_animate, lemmas))
