"""The noun phrase that replaces a pronoun: a name, or a definite form of a description."""

from functools import cached_property
from typing import NamedTuple

from samref.document import Document, Mention
from samref.languages import FAMILY_NOUNS, strip_genitive
from samref.languages.inflection import is_abbreviation
from samref.languages.language import parse_word_set
from samref.languages.pronouns import ANIMATE, BOUND, DEICTIC, MIXED, POSSESSIVE, Pronoun
from samref.linguistics.names import (
    contains_span,
    get_mention_name,
    get_nominative_form,
    index_names_by_token,
    is_coordination,
)
from samref.rewriting.pronouns import PronounAnalyser
from samref.rewriting.referents import Referent, build_referents, is_truncated_name
from samref.rewriting.word_forms import INDEFINITE_DETERMINERS, WordForms

_MAX_CONJUNCTS = 4
_MAX_MODIFIERS = 3
_MAX_VERB_DISTANCE = 20
_DEFINITE_ARTICLES = ("den", "det", "de", "dei", "dom")
_INDEFINITE_ARTICLE_GENDERS = {
    "en": "Com",
    "ein": "Com",
    "ei": "Fem",
    "et": "Neut",
    "eit": "Neut",
    "ett": "Neut",
}
# A phrase with one of these has no definite form with the same referent.
_QUANTIFIERS = parse_word_set(
    """ingen inga inget intet hver hvert kvar kvart varje enhver ethvert få færre fleste flesta
    av annen annet annan anna annat hvilken hvilke vilken vilka"""
)


# Quantities and mass plurals: "75 prosent ... de" are not "prosentene".
_NON_COUNT_NOUNS = parse_word_set(
    """prosent procent million miljon milliard miljard tusen hundre hundra del halvpart hälft
    tredjedel tredel fjerdedel antall antal tal mengde mängd rekke par folk"""
)


class Replacement(NamedTuple):
    text: str
    is_name: bool = False
    #: False if the phrase does not end in its head, as in "moren min".
    allows_genitive: bool = True
    is_plural: bool = False


class ReplacementBuilder:
    def __init__(self, document: Document) -> None:
        self._document, self._tokens = document, document.tokens
        self.names_by_token = index_names_by_token(document)
        word_ranges = [sentence.words for sentence in document.sentences]
        word_ranges += [quotation.words for quotation in document.quotations]
        # The first word of each sentence and quotation, which is capitalized by position.
        start_indices = {
            next((index for index in words if self._tokens[index].text[:1].isalnum()), -1)
            for words in word_ranges
        }
        self.pronouns = PronounAnalyser(document, start_indices)
        self._language = self.pronouns.language
        self._forms = WordForms(document, self.pronouns, self.names_by_token, start_indices)
        self.referents = build_referents(document, self.pronouns, self.names_by_token)

    @cached_property
    def _referents_by_head(self) -> dict[int, Referent]:
        return {mention.head: referent for mention, referent in self.referents.items()}

    @cached_property
    def _quotation_ids(self) -> dict[int, int]:
        quotations = enumerate(self._document.quotations)
        return {index: number for number, quotation in quotations for index in quotation.words}

    def build_replacement(
        self, anaphor: Mention, description: Mention | None
    ) -> Replacement | None:
        """Return None if no form is safe. `description` is the referent's nearest one."""
        referent, pronoun = self.referents[anaphor], self.pronouns.get_pronoun(anaphor.head)
        if pronoun is None or (pronoun.group == ANIMATE and pronoun.gender != referent.gender):
            return None
        # The link from a thing's description to a later name is less reliable than the description.
        precedes_name = (
            description is not None and description.start < anaphor.start < referent.name_start
        )
        if referent.name and not (precedes_name and referent.name_type != "person"):
            is_compatible = _agrees_with_name(pronoun, referent.name_type)
            name = self._select_name(referent, description)
            return Replacement(name, is_name=True) if name and is_compatible else None
        if pronoun.number == "Plur" and len(referent.members) > 1:
            return self._join_members(referent.members, anaphor)
        if description is None or self._is_unreliable(description):
            return None
        if is_coordination(self._document, description):
            is_plural = pronoun.number == "Plur"
            return self._build_coordination(description, anaphor) if is_plural else None
        replacement = self._build_phrase(description.head, description, anaphor, pronoun)
        is_plural = self._tokens[description.head].morph.get("Number") == "Plur"
        return replacement._replace(is_plural=is_plural) if replacement else None

    def _is_unreliable(self, description: Mention) -> bool:
        """A mistagged head, or an apposition that was not linked to the phrase it describes."""
        token = self._tokens[description.head]
        is_mistagged_noun = token.pos == "PROPN" and token.text.islower()
        return is_mistagged_noun or (token.relation == "appos" and description.antecedent is None)

    def _select_name(self, referent: Referent, description: Mention | None) -> str | None:
        """Prefer the nearest mention's name if the referent's name is unrelated to it."""
        name = referent.name or ""
        if description and not description.known:
            nearest = get_mention_name(self._document, description, self.names_by_token)
            nearest_name = get_nominative_form(self._document, nearest) if nearest else name
            is_unrelated = not (share_name_word(name, nearest_name) or nearest_name.isupper())
            if is_unrelated and nearest_name in referent.name_forms:
                name = nearest_name
        return name

    def _join_members(self, members: list[Referent], anaphor: Mention) -> Replacement | None:
        conjuncts: list[Replacement | None] = []
        for member in sorted(members, key=lambda member: member.mentions[0].start):
            first = member.mentions[0]
            if member.name:
                conjuncts.append(Replacement(member.name, is_name=True))
            elif is_coordination(self._document, first):
                return None
            else:
                conjuncts.append(self._build_phrase(first.head, first, anaphor))
        return _join_conjuncts(conjuncts, "och" if self._language.code == "sv" else "og")

    def _build_coordination(self, mention: Mention, anaphor: Mention) -> Replacement | None:
        def find_dependents(head: int, relation: str) -> list[int]:
            tokens = self._tokens
            indices = (index for index in mention.words if tokens[index].head == head)
            return [index for index in indices if tokens[index].relation == relation]

        heads = [mention.head, *find_dependents(mention.head, "conj")]
        conjunctions = find_dependents(heads[-1], "cc")
        if not conjunctions or self.pronouns.get_form(conjunctions[0]) not in ("og", "och", "&"):
            return None
        conjuncts = [self._build_phrase(head, mention, anaphor) for head in heads]
        return _join_conjuncts(conjuncts, self.pronouns.get_form(conjunctions[0]))

    def _build_phrase(
        self, head: int, mention: Mention, anaphor: Mention, pronoun: Pronoun | None = None
    ) -> Replacement | None:
        """Build the phrase of `head`, and check its agreement with `pronoun` if one is given."""
        token = self._tokens[head]
        if (span := self.names_by_token.get(head)) and is_truncated_name(self._document, span):
            return None
        if name := self._find_name(head, mention, pronoun):
            return Replacement(name, is_name=True)
        start = self._find_phrase_start(head, mention)
        forms = [self.pronouns.get_form(index) for index in range(start, head)]
        if token.pos not in ("NOUN", "ADJ") or not _QUANTIFIERS.isdisjoint(forms):
            return None
        if token.lemma in _NON_COUNT_NOUNS and token.morph.get("Definite") != "Def":
            return None
        gender = _INDEFINITE_ARTICLE_GENDERS.get(forms[0]) if forms else None
        if pronoun and not self._agrees_with_noun(pronoun, head, gender, anaphor):
            return None
        possessors = [index for index in range(start, head) if self._is_possessor(index, head)]
        if possessors:
            return self._build_possessed_phrase(range(start, head + 1), possessors[-1], anaphor)
        is_definite = token.morph.get("Definite") == "Def"
        if gender or not INDEFINITE_DETERMINERS.isdisjoint(forms[:1]):
            is_definite = False  # the determiner is more reliable than the tag of "några äpplen"
        has_article = bool(forms) and forms[0] in _DEFINITE_ARTICLES
        if token.pos == "ADJ":
            is_substantive = has_article and len(forms) <= _MAX_MODIFIERS
            return (
                Replacement(self._forms.join_words(range(start, head + 1)))
                if is_substantive
                else None
            )
        if is_definite and has_article and 1 < len(forms) <= _MAX_MODIFIERS + 1:
            text = self._forms.join_words(range(start, head + 1))  # "den gamle mannen"
        else:
            noun = self._forms.get_base_form(head)
            if not is_definite and not self._is_possessor(head + 1, head):
                if self._is_generic(head, start):
                    return None
                noun = self._forms.inflect_noun(head, gender, anaphor, pronoun)
            prefix = self._forms.join_words(range(self._find_compound_start(head, start), head))
            text = noun and f"{prefix} {noun}".lstrip()
        return self._append_possessor(text, head, mention, anaphor) if text else None

    def _find_name(self, head: int, mention: Mention, pronoun: Pronoun | None) -> str | None:
        token, name = self._tokens[head], self.names_by_token.get(head)
        if name and contains_span(mention, name):
            return get_nominative_form(self._document, name)
        if token.text.isupper() and len(mention.words) == 1 and is_abbreviation(token.text):
            return token.text  # "MS-DOS", unlike "en CV"
        if token.pos == "PROPN":
            start, stop = head, head + 1
            while start - 1 in mention.words and self._tokens[start - 1].pos == "PROPN":
                start -= 1
            while stop in mention.words and self._tokens[stop].text[:1].isupper():
                stop += 1
            return get_nominative_form(self._document, self._document.span(range(start, stop)))
        is_personal = pronoun is None or pronoun.group == ANIMATE
        if is_personal and self._forms.is_mistagged_name(head, mention):
            return self._forms.get_base_form(head).title()
        return None

    def _find_phrase_start(self, head: int, mention: Mention) -> int:
        """Return the first token of the conjunct that `head` heads."""
        if head == mention.head:
            return mention.words.start
        start = head
        while start > mention.head + 1 and self._tokens[start - 1].pos not in ("CCONJ", "PUNCT"):
            start -= 1
        return start

    def _find_compound_start(self, head: int, start: int) -> int:
        """Include the first words of "Star Wars-filmer" and "barne- og familieministeren"."""
        first, noun = head, self._tokens[head].text
        if "-" in noun and noun[0].isupper():
            while first > start and self._tokens[first - 1].text[0].isupper():
                if self._tokens[first - 1].pos in ("DET", "NUM", "PRON"):
                    break
                first -= 1
        elif head - 2 >= start and self._tokens[head - 2].text.endswith("-"):
            first = head - 2
        return first

    def _agrees_with_noun(
        self, pronoun: Pronoun, head: int, article_gender: str | None, anaphor: Mention
    ) -> bool:
        morph = self._tokens[head].morph
        is_plural, is_definite = morph.get("Number") == "Plur", morph.get("Definite") == "Def"
        if pronoun.number == "Plur":
            # A definite singular may be a collective: "politiet ... de".
            return is_plural or (is_definite and pronoun.group == MIXED)
        if is_plural:
            return False
        # The tagger's gender is a guess for a noun with neither an article nor a definite suffix.
        gender = article_gender or (morph.get("Gender") if is_definite else None)
        if pronoun.group == ANIMATE:
            return self._language.code == "nn" or self.pronouns.get_form(head) not in FAMILY_NOUNS
        if gender is None:
            return pronoun.gender != "Neut" or morph.get("Gender", "Neut") == "Neut"
        return (pronoun.gender == "Neut") == (gender == "Neut")

    def _is_generic(self, head: int, start: int) -> bool:
        """A bare plural subject in the present tense: "Folk må få seie ..."."""
        token = self._tokens[head]
        has_determiner = any(other.pos in ("DET", "NUM") for other in self._tokens[start:head])
        is_subject = (token.relation or "").startswith("nsubj")
        if token.morph.get("Number") != "Plur" or has_determiner or not is_subject:
            return False
        verbs = self._tokens[max(start - 1, 0) : head + _MAX_VERB_DISTANCE]
        tenses = (verb.morph.get("Tense") for verb in verbs if verb.pos in ("VERB", "AUX"))
        return next(filter(None, tenses), None) == "Pres"

    def _is_possessor(self, index: int, head: int) -> bool:
        """Whether a genitive or a non-reflexive possessive pronoun at `index` modifies `head`."""
        if index >= len(self._tokens):
            return False
        token, pronoun = self._tokens[index], self.pronouns.get_pronoun(index)
        if pronoun:
            return pronoun.form == POSSESSIVE and pronoun.group != BOUND and token.head == head
        return index < head and token.morph.get("Case") == "Gen"

    def _get_owner_name(self, possessor: int) -> str | None:
        """Return the name that a third-person possessive pronoun stands for."""
        pronoun = self.pronouns.get_pronoun(possessor)
        owner = self._referents_by_head.get(possessor)
        if pronoun and owner and pronoun.group != DEICTIC:
            return owner.name if _agrees_with_name(pronoun, owner.name_type) else None
        return None

    def _changes_speaker(self, possessor: int, anaphor: Mention) -> bool:
        """Whether "min" or "din" would denote another person at `anaphor`."""
        pronoun, quotation_ids = self.pronouns.get_pronoun(possessor), self._quotation_ids
        is_deictic = pronoun is not None and pronoun.group == DEICTIC
        return is_deictic and quotation_ids.get(possessor) != quotation_ids.get(anaphor.head)

    def _build_possessed_phrase(
        self, words: range, possessor: int, anaphor: Mention
    ) -> Replacement | None:
        """ "min mor" and "Olas gamle bil" are definite as they stand."""
        if self._changes_speaker(possessor, anaphor) or len(words) > _MAX_MODIFIERS + 2:
            return None
        if owner := self._get_owner_name(possessor):
            genitive = self._language.inflection.inflect_genitive(owner)
            return Replacement(
                f"{genitive} {self._forms.join_words(range(possessor + 1, words.stop))}"
            )
        return Replacement(self._forms.join_words(words))

    def _append_possessor(
        self, text: str, head: int, mention: Mention, anaphor: Mention
    ) -> Replacement | None:
        """Keep the possessor of "moren min" and "moren til Ola"."""
        preposition = self._language.inflection.possessive_preposition
        if head + 1 in mention.words and self._is_possessor(head + 1, head):
            if self._changes_speaker(head + 1, anaphor):
                return None
            owner = self._get_owner_name(head + 1)
            possessor = f"{preposition} {owner}" if owner else self.pronouns.get_form(head + 1)
            return Replacement(f"{text} {possessor}", allows_genitive=False)
        name = self.names_by_token.get(head + 2)
        is_owner = name is not None and name.type == "person" and contains_span(mention, name)
        if name and is_owner and self.pronouns.get_form(head + 1) == preposition:
            return Replacement(f"{text} {preposition} {name.prose}", allows_genitive=False)
        return Replacement(text)


def share_name_word(first: str, second: str) -> bool:
    stems = {strip_genitive(word) for word in first.lower().split()}
    return any(strip_genitive(word) in stems for word in second.lower().split())


def _agrees_with_name(pronoun: Pronoun, name_type: str | None) -> bool:
    if pronoun.number == "Plur":
        return name_type != "person"
    return (
        pronoun.gender not in ("Com", "Neut") or name_type != "person" or pronoun.lemma == "denne"
    )


def _join_conjuncts(conjuncts: list[Replacement | None], conjunction: str) -> Replacement | None:
    parts = [conjunct for conjunct in conjuncts if conjunct]
    texts = [part.text for part in parts]
    if len(set(texts)) < len(conjuncts) or len(parts) > _MAX_CONJUNCTS:
        return None
    text = f"{', '.join(texts[:-1])} {conjunction} {texts[-1]}"
    is_name = all(part.is_name for part in parts)
    return Replacement(text, is_name, allows_genitive=is_name, is_plural=True)
