"""Queries about the punctuation, paragraphs and syntax around a quotation."""

from bisect import bisect_right

from samref.document import ROOT, Document
from samref.languages import get_language
from samref.languages.normalization import normalize_token
from samref.languages.pronouns import ANIMATE
from samref.linguistics.names import index_names_by_token
from samref.linguistics.utterance import OTHER, SPEECH, TITLE

MAX_TREE_DISTANCE = 4
_MAX_TITLE_LENGTH = 10  # tokens
_SHARED_SUBJECT_RELATIONS = ("conj", "xcomp", "advcl")
_APPOSITION_RELATIONS = ("appos", "flat", "flat:name")


class QuotationContext:
    def __init__(self, document: Document) -> None:
        self.tokens, self.sentences = document.tokens, document.sentences
        self._pronouns = get_language(document.language).pronouns
        self._sentence_starts = [sentence.words.start for sentence in self.sentences]
        self._paragraph_starts = [
            sentence.words.start
            for sentence in self.sentences
            if sentence.opens_paragraph or not sentence.words.start
        ]
        self.subjects = {
            token.head: index
            for index, token in enumerate(self.tokens)
            if (token.relation or "").startswith("nsubj")
        }
        names = index_names_by_token(document)
        persons = {index for index, name in names.items() if name.type == "person"}
        self._person_heads = persons | {
            self.tokens[index].head
            for index in persons
            if self.tokens[index].relation in _APPOSITION_RELATIONS
        }

    def classify(self, words: range) -> str:
        """Return the kind of a quotation that has no reporting clause."""
        if self.is_dash_quotation(words):  # or else a list item or a subheading
            is_sentence = any(self.tokens[index].text[-1] in ".!?…" for index in words)
            return SPEECH if is_sentence or self.ends_with(words, ",") else OTHER
        is_clause = self.has_finite_verb(words)
        if is_clause and len(words) > _MAX_TITLE_LENGTH:
            return SPEECH
        has_final_punctuation = self.tokens[words.stop - 1].text[-1] in ".!?…"
        is_complete = has_final_punctuation or (is_clause and self.ends_with(words, ".,"))
        if is_complete and self.starts_clause(words):
            return SPEECH
        return OTHER if self.tokens[words.start].text[0].islower() else TITLE

    def is_dash_quotation(self, words: range) -> bool:
        return words.start > 0 and normalize_token(self.tokens[words.start - 1].text) == "-"

    def has_finite_verb(self, words: range) -> bool:
        return any(self.tokens[index].morph.get("VerbForm") == "Fin" for index in words)

    def starts_clause(self, words: range) -> bool:
        """Whether the opening mark starts a sentence or follows a colon."""
        mark = words.start - 1
        return mark <= self.get_sentence(words.start).start or self.tokens[mark - 1].text == ":"

    def ends_with(self, words: range, marks: str) -> bool:
        """Whether one of `marks` is directly before or after the closing mark."""
        stop = words.stop + (1 if self.is_dash_quotation(words) else 2)
        return any(token.text in marks for token in self.tokens[words.stop - 1 : stop])

    def is_person(self, index: int) -> bool:
        """Whether the token is "han" or "hun", or heads a phrase that names a person."""
        if pronoun := self._pronouns.get(self.tokens[index].text.lower()):
            return pronoun.group == ANIMATE
        return index in self._person_heads

    def find_subject(self, verb: int) -> int | None:
        """Return the subject of `verb`, or the one that it shares with a higher verb."""
        for _ in range(MAX_TREE_DISTANCE):
            token = self.tokens[verb]
            if verb in self.subjects or token.relation not in _SHARED_SUBJECT_RELATIONS:
                break
            verb = ROOT if token.head is None else token.head
        return self.subjects.get(verb)

    def get_sentence_index(self, token_index: int) -> int:
        return bisect_right(self._sentence_starts, token_index) - 1

    def get_sentence(self, token_index: int) -> range:
        return self.sentences[self.get_sentence_index(token_index)].words

    def get_paragraph(self, token_index: int) -> range:
        starts = self._paragraph_starts
        index = bisect_right(starts, token_index)
        return range(starts[index - 1], starts[index] if index < len(starts) else len(self.tokens))

    def count_paragraph_breaks(self, first: range, second: range) -> int:
        starts = self._paragraph_starts
        return bisect_right(starts, second.start) - bisect_right(starts, first.stop - 1)
