"""Constraints from who speaks and who is addressed. They yield pairs of mention indices."""

from bisect import bisect_right
from collections import defaultdict

from samref.document import Document
from samref.languages.pronouns import DEICTIC, POSSESSIVE
from samref.linguistics.utterance import SAME_PARAGRAPH_CONFIDENCE, SPEECH, Utterance
from samref.resolvers.neural.markable_table import FIRST_PERSON_SINGULAR, MarkableTable, get_person
from samref.resolvers.neural.syntax_constraints import MentionPairs, MentionTree

_VOCATIVE_RELATIONS = ("vocative", "discourse", "parataxis", "dislocated", "root", "appos")


class Dialogue(MentionTree):
    """The singular first and second person pronouns of each utterance."""

    def __init__(self, document: Document, table: MarkableTable) -> None:
        super().__init__(document, table.rows)
        self.utterances = [utterance for utterance in table.utterances if utterance.kind == SPEECH]
        self._paragraph_starts = [
            sentence.words.start for sentence in document.sentences if sentence.opens_paragraph
        ]
        self._utterance_by_token: dict[int, int] = {}
        for scope, utterance in enumerate(self.utterances):  # inner ones overwrite outer ones
            self._utterance_by_token.update(dict.fromkeys(utterance.words, scope))
        #: Mention indices, by the result of `get_scope`.
        self.first_person: dict[int, list[int]] = defaultdict(list)
        self.second_person: dict[int, list[int]] = defaultdict(list)
        for index, pronoun in self.pronouns:
            if pronoun.group == DEICTIC and pronoun.number == "Sing":
                is_first = get_person(pronoun) == FIRST_PERSON_SINGULAR
                pronouns = self.first_person if is_first else self.second_person
                pronouns[self.get_scope(index)].append(index)

    def get_scope(self, mention: int) -> int:
        """Return the index of the mention's utterance, or a negative id for its paragraph."""
        head = self.rows[mention].mention.head
        if head in self._utterance_by_token:
            return self._utterance_by_token[head]
        return -1 - bisect_right(self._paragraph_starts, head)

    def get_speaker(self, utterance: Utterance) -> int | None:
        """Return the speaker's mention, unless the speaker is only inferred from context."""
        is_certain = (utterance.confidence or 0) >= SAME_PARAGRAPH_CONFIDENCE
        return self.get_participant(utterance.speaker) if is_certain else None

    def get_participant(self, token_index: int | None) -> int | None:
        """Return the mention at the token, if it can denote one person."""
        index = self.get_mention(token_index)
        if index is None:
            return None
        row = self.rows[index]
        return None if row.number == "Plur" or row.semantic_type == "organization" else index


def find_speaker_pronouns(dialogue: Dialogue) -> MentionPairs:
    """ "Jeg" and the speaker of its utterance."""
    for scope, utterance in enumerate(dialogue.utterances):
        if (speaker := dialogue.get_speaker(utterance)) is not None:
            yield from ((index, speaker) for index in dialogue.first_person.get(scope, ()))


def find_addressee_pronouns(dialogue: Dialogue) -> MentionPairs:
    """ "Du" and the other party, in a transcript with speaker labels."""
    for scope, utterance in enumerate(dialogue.utterances):
        addressee = dialogue.get_participant(utterance.addressee)
        if addressee is not None and utterance.label:
            yield from ((index, addressee) for index in dialogue.second_person.get(scope, ()))


def find_vocatives(dialogue: Dialogue) -> MentionPairs:
    """ "Du" and the only name that its utterance addresses: "Hei, Kari! Kan du ringe?"."""
    if not dialogue.second_person:
        return
    vocatives = defaultdict(list)
    for index, row in enumerate(dialogue.rows):
        if (
            row.is_person_name
            and dialogue.tokens[dialogue.roots[index]].relation in _VOCATIVE_RELATIONS
        ):
            start, stop = row.mention.words.start, row.mention.words.stop
            follows_break = start == 0 or dialogue.tokens[start - 1].pos in ("PUNCT", "INTJ")
            if (
                follows_break
                and stop < len(dialogue.tokens)
                and dialogue.tokens[stop].text in ",!?"
            ):
                vocatives[dialogue.get_scope(index)].append(index)
    for scope, names in vocatives.items():
        if len(names) == 1:
            yield from ((index, names[0]) for index in dialogue.second_person.get(scope, ()))


def find_repeated_labels(dialogue: Dialogue) -> MentionPairs:
    """The labels of one speaker."""
    first_labels: dict[str, int] = {}
    for utterance in dialogue.utterances:
        index = dialogue.get_mention(utterance.speaker)
        if utterance.speaker_key and index is not None:
            yield index, first_labels.setdefault(utterance.speaker_key, index)


def find_distinct_participants(dialogue: Dialogue) -> MentionPairs:
    """ "Jeg" or the speaker, and "du", in one utterance; and what each of them owns."""
    for scope, addressees in dialogue.second_person.items():
        speakers = dialogue.first_person.get(scope, [])
        for index in addressees:
            position = bisect_right(speakers, index)
            for speaker in speakers[max(position - 1, 0) : position + 1]:
                yield speaker, index
                yield from _find_possessed_phrases(dialogue, speaker, index)
        if scope >= 0:
            reported_speaker = dialogue.get_speaker(dialogue.utterances[scope])
            if reported_speaker is not None:
                yield from ((reported_speaker, index) for index in addressees)


def _find_possessed_phrases(tree: MentionTree, first: int, second: int) -> MentionPairs:
    phrases = [tree.rows[index].phrase for index in (first, second)]
    if all(phrase.pronoun and phrase.pronoun.form == POSSESSIVE for phrase in phrases):
        first_owned, second_owned = (tree.get_mention(phrase.head.head) for phrase in phrases)
        if first_owned is not None and second_owned is not None:
            yield first_owned, second_owned
