"""Constraints from the syntax. Each `find_*` function yields pairs of mention indices."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from samref.document import Document
from samref.languages.language import parse_word_set
from samref.languages.pronouns import ANIMATE, BOUND, DEICTIC, INANIMATE, MIXED, POSSESSIVE
from samref.linguistics.noun_phrases import DEFINITE_DESCRIPTION, PROPER_NAME
from samref.resolvers.attributes import MentionAttributes

MentionPairs = Iterator[tuple[int, int]]

_OBJECT_RELATIONS = ("obj", "iobj", "obl")
#: Verbs whose object may denote their subject: "hun heter Kari".
_NAMING_VERBS = parse_word_set("hete heite heta kalle kalla være vere vera vara bli verte")
_INTENSIFIERS = parse_word_set("selv sjøl sjølv sjølve själv själva egen eget egne egna eigen")
_MAX_RECENT_MENTIONS = 12
_MAX_DEPTH = 4
_MAX_SAME_NOUN_MENTIONS = 4


class MentionTree:
    """The position of each mention in the dependency tree."""

    def __init__(self, document: Document, rows: list[MentionAttributes]) -> None:
        self.rows, self.sentences = rows, document.sentences
        tokens = self.tokens = document.tokens
        #: The highest token of each mention, which may differ from its head.
        self.roots: list[int] = []
        #: The longest mention with each root.
        self.mention_by_root: dict[int, int] = {}
        for index, row in enumerate(rows):
            root, span = row.mention.head, row.mention.words
            governor = tokens[root].head
            if governor is not None and governor in span and tokens[root].relation != "nsubj":
                root = governor
            self.roots.append(root)
            self.mention_by_root.setdefault(root, index)
        self._mention_by_head = {row.mention.head: index for index, row in enumerate(rows)}
        self.pronouns = [(index, row.pronoun) for index, row in enumerate(rows) if row.pronoun]
        self.subjects = {
            token.head: index
            for index, token in enumerate(tokens)
            if token.relation in ("nsubj", "nsubj:pass", "expl")
        }

    def get_mention(self, token_index: int | None) -> int | None:
        """Return the mention whose root or head is the token."""
        if token_index is None or token_index < 0:
            return None
        if token_index not in self.mention_by_root:
            return self._mention_by_head.get(token_index)
        return self.mention_by_root[token_index]

    def get_subject(self, predicate: int | None) -> int | None:
        """Return the subject mention of a predicate, which a conjunct may share with its head."""
        for _ in range(_MAX_DEPTH):
            if predicate is None or predicate < 0:
                break
            if predicate in self.subjects:
                return self.mention_by_root.get(self.subjects[predicate])
            token = self.tokens[predicate]
            if token.relation != "conj" or token.pos != "VERB":
                break
            predicate = token.head
        return None

    def get_local_subject(self, token_index: int | None) -> int | None:
        """Return the subject of the clause in which the token is an object or an oblique."""
        if token_index is None or token_index < 0:
            return None
        token = self.tokens[token_index]
        return self.get_subject(token.head) if token.relation in _OBJECT_RELATIONS else None

    def is_intensified(self, mention: int) -> bool:
        """Whether the mention is as in "ham selv" or "hans egen"."""
        stop = self.rows[mention].mention.head + 1
        return stop < len(self.tokens) and self.tokens[stop].text.lower() in _INTENSIFIERS


def find_coarguments(tree: MentionTree) -> MentionPairs:
    """A subject and its non-reflexive object: "Kari så henne"."""
    for root, index in tree.mention_by_root.items():
        subject = tree.get_local_subject(root)
        if subject is None or tree.tokens[tree.tokens[root].head or 0].lemma in _NAMING_VERBS:
            continue
        pronoun = tree.rows[index].pronoun
        if not pronoun or not (pronoun.group in (BOUND, DEICTIC) or tree.is_intensified(index)):
            yield subject, index


def find_nonreflexive_possessives(tree: MentionTree) -> MentionPairs:
    """A subject and a non-reflexive possessive in its clause: "Erik tog hans bil"."""
    for index, pronoun in tree.pronouns:
        if pronoun.form == POSSESSIVE and pronoun.group in (ANIMATE, MIXED):
            subject = tree.get_local_subject(tree.rows[index].phrase.head.head)
            if subject is not None and not tree.is_intensified(index):
                yield subject, index


def find_nested_mentions(tree: MentionTree) -> MentionPairs:
    """A phrase and its possessor, or a coordination and its conjuncts: "barna deres"."""
    indices = {row.phrase: index for index, row in enumerate(tree.rows)}
    for index, row in enumerate(tree.rows):
        phrase = row.phrase
        if phrase.is_coordination:
            conjuncts = [indices[child] for child in phrase.children]
            yield from ((index, conjunct) for conjunct in conjuncts)
            yield from pairwise(conjuncts)
        elif phrase.has_genitive:
            for child in phrase.children:
                if child.head.head == row.mention.head and child.head.relation != "appos":
                    yield index, indices[child]


def find_contrasting_possessors(tree: MentionTree) -> MentionPairs:
    """One noun with two different owners: "Karis bil" and "Olas bil", "min bil" and "din bil"."""
    row_by_phrase = {row.phrase: row for row in tree.rows}
    previous: dict[str | None, list[tuple[int, MentionAttributes]]] = defaultdict(list)
    for index, row in enumerate(tree.rows):
        phrase = row.phrase
        if not phrase.children or phrase.is_coordination:
            continue
        noun = tree.tokens[row.mention.words.stop - 1].lemma if phrase.name else row.base_form
        owner = row_by_phrase[phrase.children[0]]
        precedes_noun = owner.phrase.name and owner.mention.words.stop == row.mention.words.stop - 1
        if precedes_noun or owner.phrase.head.head == row.mention.head:
            for other, other_owner in previous[noun][-_MAX_SAME_NOUN_MENTIONS:]:
                if _are_different_owners(owner, other_owner):
                    yield other, index
            previous[noun].append((index, owner))


def _are_different_owners(first: MentionAttributes, second: MentionAttributes) -> bool:
    if first.phrase.type == second.phrase.type == PROPER_NAME:
        if first.acronym_expansion or second.acronym_expansion:
            return False
        is_comparable = first.semantic_type == second.semantic_type
        prefixes = {word[:3] for word in first.base_form.split()}
        return is_comparable and prefixes.isdisjoint(w[:3] for w in second.base_form.split())
    return {first.natural_gender, second.natural_gender} == {"Masc", "Fem"}


def find_contrasting_adjectives(tree: MentionTree) -> MentionPairs:
    """One noun with different adjectives: "den gamle saken" and "den nye saken"."""
    previous: dict[str, list[tuple[int, set[str | None]]]] = defaultdict(list)
    for index, row in enumerate(tree.rows):
        if row.phrase.modifiers and not row.phrase.name and not row.phrase.is_coordination:
            adjectives = {token.lemma for token in row.phrase.modifiers if token.pos == "ADJ"}
            if adjectives:
                for other, other_adjectives in previous[row.base_form][-_MAX_SAME_NOUN_MENTIONS:]:
                    if adjectives.isdisjoint(other_adjectives):
                        yield other, index
                previous[row.base_form].append((index, adjectives))


def find_name_heads(tree: MentionTree) -> MentionPairs:
    """A bare definite noun and the last name that ends in it: "bakeriet" and "Nordlys Bakeri"."""
    name_by_last_word: dict[str, int] = {}
    for index, row in enumerate(tree.rows):
        phrase = row.phrase
        if phrase.name:
            if len(phrase.name.words) > 1 and not (row.is_person_name or phrase.is_coordination):
                name_by_last_word[row.base_form.rpartition(" ")[2]] = index
        elif row.base_form in name_by_last_word:
            is_bare_singular = len(row.mention.words) == 1 and row.number == "Sing"
            if is_bare_singular and phrase.type == DEFINITE_DESCRIPTION:
                yield index, name_by_last_word[row.base_form]


def find_recent_people(tree: MentionTree) -> MentionPairs:
    """A personal pronoun and each person name in its sentence or the last, the closest first."""
    sentence_starts = [sentence.words.start for sentence in tree.sentences]
    for index, row in enumerate(tree.rows):
        if row.minimal_form == "hen" or (row.pronoun and row.pronoun.group == ANIMATE):
            sentence = bisect_right(sentence_starts, row.mention.head) - 1
            start = sentence_starts[max(sentence - 1, 0)]
            for candidate in range(index - 1, max(index - _MAX_RECENT_MENTIONS, 0) - 1, -1):
                other = tree.rows[candidate]
                if other.mention.head < start:
                    break
                agrees = {row.natural_gender, other.natural_gender} != {"Masc", "Fem"}
                if other.is_person_name and other.number != "Plur" and agrees:
                    yield index, candidate


def find_forward_reflexives(tree: MentionTree) -> MentionPairs:
    """A reflexive before its subject: "I sin nye bok skriver Kari"."""
    for index, pronoun in tree.pronouns:
        if pronoun.group == BOUND:
            row = tree.rows[index]
            argument = row.phrase.head.head if pronoun.form == POSSESSIVE else row.mention.head
            subject = tree.get_local_subject(argument)
            if subject is not None and subject > index:
                yield index, subject


def find_cataphors(tree: MentionTree) -> MentionPairs:
    """The subjects of a fronted adverbial clause and its main clause: "Da hun kom, sov Kari"."""
    for index, pronoun in tree.pronouns:
        row = tree.rows[index]
        clause = row.phrase.head.head
        if pronoun.group != ANIMATE or row.function != "subject" or clause is None:
            continue
        if tree.tokens[clause].relation != "advcl":
            continue
        subject = tree.get_subject(tree.tokens[clause].head)
        if subject is None or subject < index:
            continue
        candidate = tree.rows[subject]
        is_definite = candidate.phrase.type == PROPER_NAME or (
            candidate.phrase.type == DEFINITE_DESCRIPTION and not candidate.phrase.has_genitive
        )
        agrees = candidate.natural_gender in ("", pronoun.gender) and candidate.number != "Plur"
        if is_definite and agrees and candidate.animacy != INANIMATE:
            yield index, subject
