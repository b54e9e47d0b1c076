"""Which pronouns stand for a whole noun phrase, so that another can be substituted."""

from samref.document import Document, Mention
from samref.languages import LANGUAGES, get_language
from samref.languages.language import Language, parse_word_set
from samref.languages.normalization import normalize_token
from samref.languages.pronouns import (
    ANIMATE,
    DEICTIC,
    DEMONSTRATIVE,
    INANIMATE,
    MIXED,
    POSSESSIVE,
    Pronoun,
)

_BOKMAL, _NYNORSK = LANGUAGES["nb"], LANGUAGES["nn"]
_NYNORSK_WORDS = parse_word_set("eg ho dei deira hennar dykk dykkar ein eit ikkje frå kva")
_BOKMAL_WORDS = parse_word_set("jeg hun ham dem deres dere en et ikke fra hva")
_NON_REFERENTIAL_RELATIONS = ("expl", "dislocated", "vocative", "appos", "fixed", "flat")
_ALTERNATIVE_CONJUNCTIONS = ("eller", "/")


class PronounAnalyser:
    """Selects the Norwegian standard by function words, as `Document.language` may be wrong."""

    def __init__(self, document: Document, start_indices: set[int]) -> None:
        self._tokens, self._start_indices = document.tokens, start_indices
        self.language = get_language(document.language)
        if self.language.code != "sv":
            forms = [token.text.lower() for token in self._tokens]
            margin = sum((form in _NYNORSK_WORDS) - (form in _BOKMAL_WORDS) for form in forms)
            self.language = _NYNORSK if margin > 0 else _BOKMAL

    def get_form(self, index: int) -> str:
        """Return the token in lower case, or an empty string if `index` is out of range."""
        is_in_range = 0 <= index < len(self._tokens)
        return normalize_token(self._tokens[index].text).lower() if is_in_range else ""

    def get_language(self, index: int) -> Language:
        """Return the written standard that the pronoun at `index` belongs to."""
        if self.language.code == "sv" or self.get_form(index) in self.language.pronouns:
            return self.language
        return _NYNORSK if self.language is _BOKMAL else _BOKMAL

    def get_pronoun(self, index: int) -> Pronoun | None:
        return self.get_language(index).pronouns.get(self.get_form(index))

    def find_replaceable_span(self, mention: Mention) -> range | None:
        """Return the tokens of a referential third-person pronoun, or of "han eller hun"."""
        index, pronoun = mention.head, self.get_pronoun(mention.head)
        relation = self._tokens[index].relation or ""
        if pronoun is None or relation.startswith(_NON_REFERENTIAL_RELATIONS):
            return None
        if self._is_gender_alternative(index - 2):
            return None
        span = range(index, index + 3 if self._is_gender_alternative(index) else index + 1)
        modifiers = (self.get_form(other) for other in mention.words if other not in span)
        intensifiers = self.get_language(index).inflection.intensifiers
        # "dette" and "detta" mostly refer to clauses.
        is_anaphoric_demonstrative = pronoun.group == DEMONSTRATIVE and pronoun.gender != "Neut"
        if (
            not (pronoun.group in (ANIMATE, INANIMATE, MIXED) or is_anaphoric_demonstrative)
            or not intensifiers.issuperset(modifiers)  # "de to", "han som kom"
            or (relation == "det" and pronoun.form != POSSESSIVE)  # "han Ola"
            or (pronoun.group == MIXED and self._is_second_person(mention))
            or (pronoun.form != POSSESSIVE and self._has_modifier(index))
            or (pronoun.gender == "Neut" and self._is_presentative(index))
        ):
            return None
        return span

    def _is_gender_alternative(self, index: int) -> bool:
        if self.get_form(index + 1) not in _ALTERNATIVE_CONJUNCTIONS:
            return False
        pronouns = self.get_pronoun(index), self.get_pronoun(index + 2)
        return {pronoun.gender for pronoun in pronouns if pronoun} == {"Masc", "Fem"}

    def _is_second_person(self, mention: Mention) -> bool:
        """The polite "De", and "deres" as the possessive of "dere"."""
        antecedent = mention.antecedent and self.get_pronoun(mention.antecedent.head)
        if antecedent and antecedent.group == DEICTIC:
            return True
        return mention.text.istitle() and mention.head not in self._start_indices

    def _has_modifier(self, index: int) -> bool:
        """A relative clause or a quantifier that the mention span omits: "de som", "dem begge"."""
        following = self._tokens[index + 1 : index + 2]
        return any(
            token.head == index
            and token.pos in ("DET", "NUM", "PRON")
            and not self._is_intensified(index)
            for token in following
        ) or (self.get_form(index + 1) == "som" and self._tokens[index + 1].pos != "ADP")

    def _is_intensified(self, index: int) -> bool:
        return self.get_form(index + 1) in self.get_language(index).inflection.intensifiers

    def _is_presentative(self, index: int) -> bool:
        """ "Det er en god plan", where "det" has a nominal predicate and no gender of its own."""
        token = self._tokens[index]
        if token.head is None or token.head < 0 or not (token.relation or "").startswith("nsubj"):
            return False
        return self._tokens[token.head].pos in ("NOUN", "PROPN", "PRON", "ADV", "NUM")
