"""The named chains and the quotations of a resolved document.

Only fields that the JSON output has are used, so that it can be indexed without the network.
"""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from samref.document import Document, Entity, KnownEntity, Mention, Name, Quotation, Span
from samref.index.linking import (
    get_first_name_gender,
    have_compatible_genders,
    is_partial_name,
    load_knowledge,
)
from samref.index.name_keys import ROYAL_TITLES, get_search_words, make_name_key, strip_titles
from samref.index.name_scope import is_generic_name, is_national_name
from samref.index.parties import get_party_name
from samref.index.records import Annotations, MentionRecord, NameRecord, QuotationRecord
from samref.knowledge.names.acronyms import parse_acronym
from samref.languages import FAMILY_NOUNS, TITLE_GENDERS, get_language
from samref.linguistics.names import get_nominative_form, index_names_by_token

_OPENING_BRACKET = re.compile(r"\s*\(\s*")
_WORD_SEPARATOR = re.compile(r"\W+")
_MAX_ABBREVIATION_LENGTH = 6
_GENDER_LABELS = {"Fem": "female", "Masc": "male"}


@dataclass(eq=False)
class _Chain:
    """The mentions in one document that go by one name."""

    name: str
    type: str | None
    known: KnownEntity | None = None
    is_family: bool = False
    expansion: "_Chain | None" = None
    spans: list[Span] = field(default_factory=list)


def extract_annotations(document: Document) -> Annotations:
    """Return every named entity's mentions, also those of singletons, and the quotations."""
    return _Extractor(document).extract()


class _Extractor:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._language = get_language(document.language)
        self._names = index_names_by_token(document)
        self._sentence_starts = [sentence.words.start for sentence in document.sentences]
        self._chains: dict[tuple[object, ...], _Chain] = {}
        self._chain_by_span: dict[int, _Chain] = {}  # by `id`, since a `Name` is not hashable

    def extract(self) -> Annotations:
        for entity in self._document.entities:
            if entity.known or (entity.type and len(entity.mentions) > 1):
                self._add_entity(entity)
        for name in self._document.names or ():
            if id(name) not in self._chain_by_span and any(map(str.isalnum, name.prose)):
                self._add_span(name, self._get_name_chain(name))
        self._find_bracketed_acronyms()

        # The name of a known entity or a party is searchable also if the text only has an alias.
        expansions = {chain.expansion for chain in self._chains.values() if chain.spans}
        chains = [c for c in self._chains.values() if c.spans or c.known or c in expansions]
        records = {chain: self._make_name_record(chain) for chain in chains}
        records |= _resolve_partial_names(records)
        mentions: dict[NameRecord, list[MentionRecord]] = {}
        for chain, record in records.items():
            mentions.setdefault(record, []).extend(map(self._make_mention_record, chain.spans))
        quotations = []
        for quotation in self._document.quotations:
            speaker = self._find_speaker_chain(quotation)
            record_or_none = records.get(speaker) if speaker else None
            quotations.append((record_or_none, _make_quotation_record(quotation)))
        return Annotations(mentions, quotations)

    def _add_span(self, span: Span, chain: _Chain) -> None:
        chain.spans.append(span)
        self._chain_by_span[id(span)] = chain

    def _get_chain(
        self, name: str, name_type: str | None, known: KnownEntity | None, is_family: bool = False
    ) -> _Chain:
        if name_type == "person" and not known:
            name = strip_titles(name) or name
        key = make_name_key(name), name_type == "person", known, is_family
        return self._chains.setdefault(key, _Chain(name, name_type, known, is_family))

    def _get_name_chain(self, name: Name, known: KnownEntity | None = None) -> _Chain:
        text, previous_word = get_nominative_form(self._document, name), self._get_title(name)
        if name.type == "person" and previous_word in ROYAL_TITLES and " " not in text:
            text = f"{previous_word} {text}"
        is_family = name.type == "person" and previous_word in FAMILY_NOUNS
        return self._get_chain(text, name.type, known, is_family)

    def _get_title(self, name: Name) -> str:
        """Return the word before the name proper, in lower case."""
        tokens, start = self._document.tokens, name.words.start
        first_word = tokens[start].text.lower()
        if len(name.words) > 1 and (first_word in TITLE_GENDERS or first_word in ROYAL_TITLES):
            return first_word
        return tokens[start - 1].text.lower() if start else ""

    def _find_name(self, mention: Mention, entity_name: str) -> Name | None:
        """Return the name at the head, or the entity's name after it: "ordfører Randi Tveit"."""
        if mention.kind == "pronoun":
            return None
        head_name = self._names.get(mention.head)
        if head_name and head_name.start >= mention.start and head_name.end <= mention.end:
            return head_name
        entity_words = get_search_words(make_name_key(entity_name))
        for index in range(mention.head + 1, mention.words.stop):
            name = self._names.get(index)
            if name and get_search_words(make_name_key(name.prose)) & entity_words:
                is_apposed = index == mention.head + 1 or (
                    make_name_key(name.prose) == make_name_key(entity_name)
                )
                return name if is_apposed else None
        return None

    def _add_entity(self, entity: Entity) -> None:
        """A name that conflicts with the entity's gets a chain of its own, with its anaphors."""
        names = [self._find_name(mention, entity.name) for mention in entity.mentions]
        main_chain = self._get_chain(entity.name, entity.type, entity.known)
        if not entity.known and " " not in entity.name:
            titled_chains = (self._get_name_chain(name) for name in names if name)
            main_chain = next(
                (c for c in titled_chains if c.is_family or c.name.endswith(f" {entity.name}")),
                main_chain,
            )
        for mention, name in zip(entity.mentions, names, strict=True):
            chain = self._chain_by_span.get(id(mention.antecedent), main_chain)
            if name:
                chain = self._select_chain(name, chain, main_chain)
                self._chain_by_span[id(name)] = chain
            self._add_span(mention, chain)

    def _select_chain(self, name: Name, antecedent_chain: _Chain, main_chain: _Chain) -> _Chain:
        for chain in (antecedent_chain, main_chain):
            if _is_short_form(name, chain):
                return chain
        chain = self._get_name_chain(name, main_chain.known)
        if not self._define_acronym(chain, main_chain):
            self._define_acronym(main_chain, chain)
        return chain

    def _define_acronym(self, acronym: _Chain, expansion: _Chain) -> bool:
        if expansion.type == "person" or not parse_acronym(acronym.name):
            return False
        if load_knowledge(self._language.code).is_acronym(acronym.name, expansion.name):
            acronym.expansion = acronym.expansion or expansion
        return acronym.expansion is expansion

    def _find_bracketed_acronyms(self) -> None:
        for first, second in pairwise(self._document.names or ()):
            if _OPENING_BRACKET.fullmatch(self._document.text, first.end, second.start):
                outer, inner = (self._chain_by_span.get(id(name)) for name in (first, second))
                if outer is None or inner is None:
                    continue
                party = first.type == "person" and get_party_name(inner.name, self._language.code)
                if party:
                    party_chain = self._get_chain(party, "organization", None)
                    inner.expansion = inner.expansion or party_chain
                elif _is_abbreviation(inner, outer):
                    inner.expansion = inner.expansion or outer
                elif not self._define_acronym(inner, outer):
                    self._define_acronym(outer, inner)

    def _make_name_record(self, chain: _Chain) -> NameRecord:
        referent = chain.expansion or chain
        if known := chain.known or referent.known:
            known_id = None if known.id is None else str(known.id)
            return NameRecord(
                chain.name, known.type or chain.type, known.gender, known.name, known_id
            )
        country = None
        if is_national_name(chain.name) or is_national_name(referent.name):
            country = "se" if self._language.code == "sv" else "no"
        if chain.expansion:
            return NameRecord(chain.name, referent.type, full_name=referent.name, country=country)
        if chain.type == "person":
            gender = self._infer_gender(chain)
            return NameRecord(chain.name, chain.type, gender, is_generic=chain.is_family)
        is_generic = is_generic_name(chain.name)
        return NameRecord(chain.name, chain.type, is_generic=is_generic, country=country)

    def _infer_gender(self, chain: _Chain) -> str | None:
        """Use the first name of a full name, else the majority of the pronouns and titles."""
        if " " in chain.name and (gender := get_first_name_gender(chain.name)):
            return gender
        votes: Counter[str | None] = Counter()
        for span in chain.spans:
            head = span.head if isinstance(span, Mention) else span.words[-1]
            word = self._document.tokens[head].text.lower()
            votes["Fem"] += word in self._language.feminine_pronouns
            votes["Masc"] += word in self._language.masculine_pronouns
            name = self._names.get(head)
            votes[TITLE_GENDERS.get(self._get_title(name) if name else word)] += 1
        if votes["Fem"] == votes["Masc"]:
            return None
        return _GENDER_LABELS["Fem" if votes["Fem"] > votes["Masc"] else "Masc"]

    def _make_mention_record(self, span: Span) -> MentionRecord:
        tokens, sentences = self._document.tokens, self._document.sentences
        first = sentences[bisect_right(self._sentence_starts, span.words[0]) - 1]
        last = sentences[bisect_right(self._sentence_starts, span.words[-1]) - 1]
        return MentionRecord(
            start=span.start,
            end=span.end,
            text=span.text,
            kind=span.kind if isinstance(span, Mention) else "name",
            sentence_start=tokens[first.words[0]].start,
            sentence_end=tokens[last.words[-1]].end,
        )

    def _find_speaker_chain(self, quotation: Quotation) -> _Chain | None:
        speaker, mention = quotation.speaker, quotation.speaker_mention
        if speaker is None or mention is None:
            return None
        if chain := self._chain_by_span.get(id(mention)):
            return chain
        if len(speaker.mentions) > 1:
            return None
        # A singleton. JSON has no head for it, so its name is looked up in the whole mention.
        speaker_key = make_name_key(speaker.name)
        for index in mention.words:
            name = self._names.get(index)
            if name and make_name_key(get_nominative_form(self._document, name)) == speaker_key:
                return self._chain_by_span.get(id(name))
        return None


def _is_short_form(name: Name, chain: _Chain) -> bool:
    """True for "Tveit" and "Randi Tveit", and false for the city in "Oslo kommune"."""
    text = strip_titles(name.prose) if chain.type == "person" else name.prose
    key, chain_key = make_name_key(text), make_name_key(chain.name)
    if key == chain_key:
        return True
    if name.type == "location" and chain.type != "person":
        return False
    return get_search_words(key) <= get_search_words(chain_key)


def _is_abbreviation(short: _Chain, full: _Chain) -> bool:
    """True if an organization's name has the letters in order: "UDI", "UiO" or "Säpo".

    This is weaker evidence than initials, and suffices only for a name in brackets.
    """
    letters, name = short.name.casefold(), full.name.casefold()
    remaining_letters = iter(name[1:])
    return (
        full.type == "organization"
        and short.type not in ("person", "location")
        and letters.isalpha()
        and 2 <= len(letters) <= min(_MAX_ABBREVIATION_LENGTH, len(name) // 2)
        and letters not in _WORD_SEPARATOR.split(name)
        and letters[0] == name[0]
        and all(letter in remaining_letters for letter in letters[1:])
    )


def _resolve_partial_names(records: dict[_Chain, NameRecord]) -> dict[_Chain, NameRecord]:
    """Map a first name or surname to the only person in the document who has it.

    If several have it, or one of another gender, it is marked as local to the document.
    """
    bearers: dict[str, set[NameRecord]] = {}
    for record in records.values():
        if record.type == "person" and not is_partial_name(record) and not record.is_generic:
            words = make_name_key(record.name).split()
            for word in get_search_words(f"{words[0]} {words[-1]}"):
                bearers.setdefault(word, set()).add(record)
    resolved = {}
    for chain, record in records.items():
        if not is_partial_name(record) or record.full_name or record.is_generic:
            continue
        *initials, word = make_name_key(record.name).split()
        if candidates := bearers.get(word):
            bearer = next(iter(candidates))
            is_match = (
                len(candidates) == 1
                and have_compatible_genders(record, bearer)
                and make_name_key(bearer.name).startswith(initials[0] if initials else "")
            )
            resolved[chain] = bearer if is_match else record._replace(is_generic=True)
    return resolved


def _make_quotation_record(quotation: Quotation) -> QuotationRecord:
    mention = quotation.speaker_mention
    return QuotationRecord(
        start=quotation.start,
        end=quotation.end,
        text=quotation.text,
        kind=quotation.kind,
        confidence=quotation.confidence,
        speaker_start=mention.start if mention else None,
        speaker_end=mention.end if mention else None,
        speaker_text=mention.text if mention else None,
    )
