"""The attributes of each mention, as arrays for the network's linguistic features."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from samref.document import NAME_TYPES, Document, Token
from samref.knowledge.store import Knowledge
from samref.languages import SECOND_PERSON_LEMMAS
from samref.languages.pronouns import ANIMATE, BOUND, DEICTIC, INANIMATE, POSSESSIVE, Pronoun
from samref.linguistics.noun_phrases import DEFINITE_DESCRIPTION, DEFINITE_PRONOUN, PROPER_NAME
from samref.linguistics.speakers import find_utterances
from samref.linguistics.utterance import SAME_PARAGRAPH_CONFIDENCE
from samref.resolvers.attributes import MentionAttributes, build_mention_attributes
from samref.resolvers.neural.mention_table import MentionTable
from samref.resolvers.neural.pair_features import Array

NO_INDEX = -1
THIRD_PERSON, FIRST_PERSON_SINGULAR, FIRST_PERSON_PLURAL, SECOND_PERSON = range(4)

# The categories of each column. Their codes start at 1, and any other value is 0.
GENDERS = ("Masc", "Fem", "Com", "Neut")
NUMBERS = ("Sing", "Plur")
ANIMACIES = (ANIMATE, INANIMATE, "person", "organization")
PHRASE_TYPES = (DEFINITE_PRONOUN, PROPER_NAME, DEFINITE_DESCRIPTION)
FUNCTIONS = ("subject", "object", "possessor")

_CLAUSE_RELATIONS = ("root", "ccomp", "xcomp", "advcl", "acl", "parataxis", "csubj")
_MAX_TREE_DEPTH = 8


class MarkableTable(MentionTable):
    """Rows are in the order of `document.mentions`."""

    def __init__(self, document: Document, knowledge: Knowledge) -> None:
        mentions, tokens = document.mentions or [], document.tokens
        super().__init__(document, mentions)
        by_mention = {row.mention: row for row in build_mention_attributes(document, knowledge)}
        rows = self.rows = [by_mention[mention] for mention in mentions]
        self.gender = _encode_categories([row.gender for row in rows], GENDERS)
        self.number = _encode_categories([row.number for row in rows], NUMBERS)
        self.natural_gender = _encode_categories([row.natural_gender for row in rows], GENDERS[:2])
        self.animacy = _encode_categories(list(map(_get_animacy, rows)), ANIMACIES)
        self.semantic_type = _encode_categories([row.semantic_type for row in rows], NAME_TYPES)
        self.phrase_type = _encode_categories([row.phrase.type for row in rows], PHRASE_TYPES)
        self.function = _encode_categories(list(map(_get_function, rows)), FUNCTIONS)
        pronouns = [row.pronoun for row in rows]
        self.is_reflexive = np.array([p is not None and p.group == BOUND for p in pronouns])
        self.person = np.array([get_person(p) if p else THIRD_PERSON for p in pronouns], np.uint8)

        nouns = list(map(_get_head_noun, rows))
        compound_heads = {noun: noun and knowledge.compounds.head(noun) for noun in set(nouns)}
        self.noun = self._encode_strings(nouns)
        self.compound_head = self._encode_strings(map(compound_heads.__getitem__, nouns))
        self.base_form = self._encode_strings([row.base_form for row in rows])
        self.acronym_expansion = self._encode_strings([row.acronym_expansion for row in rows])

        # The appended element makes NO_INDEX its own governor.
        governors = [NO_INDEX if token.head is None else token.head for token in tokens]
        governors.append(NO_INDEX)
        clauses = [_find_clause_head(tokens, governors, mention.head) for mention in mentions]
        outer_clauses = {i: _find_clause_head(tokens, governors, i) for i in set(clauses)}
        self.governor = np.array([governors[mention.head] for mention in mentions], np.int32)
        self.clause = np.array(clauses, np.int32)
        self.outer_clause = np.array([outer_clauses[clause] for clause in clauses], np.int32)

        self.utterances = find_utterances(document)
        # The network was trained without the speakers that are inferred from context.
        speaker_by_start = {
            utterance.words.start: utterance.speaker
            for utterance in self.utterances
            if (utterance.confidence or 0) >= SAME_PARAGRAPH_CONFIDENCE
        }
        speakers = [None, *(speaker_by_start.get(q.words.start) for q in document.quotations)]
        speaker_heads = np.array([NO_INDEX if i is None else i for i in speakers], np.int32)
        speaker_forms = ["" if i is None else tokens[i].text.lower() for i in speakers]
        self.speaker = speaker_heads[self.quotation]
        self.speaker_form = self._encode_strings(speaker_forms)[self.quotation]


def _encode_categories(values: list[str], categories: Sequence[str]) -> Array:
    codes = {category: code for code, category in enumerate(categories, 1)}
    return np.fromiter(map(codes.get, values, repeat(0)), np.uint8)


def _get_animacy(row: MentionAttributes) -> str:
    name = row.phrase.name
    return name.type if name and name.type in ("person", "organization") else row.animacy


def _get_function(row: MentionAttributes) -> str:
    is_possessive = row.pronoun is not None and row.pronoun.form == POSSESSIVE
    return "possessor" if is_possessive or row.phrase.head.relation == "nmod:poss" else row.function


def get_person(pronoun: Pronoun) -> int:
    if pronoun.group != DEICTIC:
        return THIRD_PERSON
    if pronoun.lemma in SECOND_PERSON_LEMMAS:
        return SECOND_PERSON
    return FIRST_PERSON_SINGULAR if pronoun.number == "Sing" else FIRST_PERSON_PLURAL


def _get_head_noun(row: MentionAttributes) -> str:
    """Return the lemma of the head noun, or of the noun in apposition to a name."""
    if apposition := row.phrase.apposition:
        return (apposition.lemma or "").lower()
    return row.base_form if row.phrase.head.pos == "NOUN" else ""


def _find_clause_head(tokens: list[Token], governors: list[int], index: int) -> int:
    """Return the head of the lowest clause that dominates the token."""
    for _ in range(_MAX_TREE_DEPTH):
        index = governors[index]
        if index == NO_INDEX:
            break
        token = tokens[index]
        if token.pos == "VERB" or (token.relation or "").startswith(_CLAUSE_RELATIONS):
            break
    return index
