"""Detects the turns of a transcript or chat from its speaker labels: "KARI: Jeg kommer."."""

import re
from collections import Counter
from typing import NamedTuple

from samref.document import Document, Token
from samref.languages import DEICTIC_PRONOUNS
from samref.languages.labels import NAME_PARTICLES, NON_SPEAKER_LABELS, SPEAKER_ROLES

_MAX_LABEL_LENGTH = 5
_OPENING_LENGTH = 6
_SINGULAR_SUBJECTS = frozenset(("jeg", "eg", "jag", "du"))
_MAX_PREFIX_LENGTH = 20  # tokens before the colon, with timestamps and an affiliation
# Without the forms that are other words in one of the languages ("er" is "is", "min" a minute).
_PERSONAL_WORDS = frozenset(DEICTIC_PRONOUNS) - {"er", "de", "ni", "vår", "min", "di", "mi", "ert"}
# Matches a label's tokens, joined by spaces.
_LABEL = re.compile(
    r"""(?P<prefix>(?:[-–—\[\](),>]\ |\d[\d:.,/-]*\ )*+)   # a timestamp or a dash
    (?P<label>[^\W\d_][\w.'’-]*+\ (?:\w[\w.'’-]*+\ )*+)
    (?:[(\[][^()\[\]]*[)\]]\ )?                             # a party, a timestamp or a direction
    """,
    re.VERBOSE,
)


class Turn(NamedTuple):
    label: range
    #: The speech, which starts right after the colon.
    words: range


class _Candidate(NamedTuple):
    start: int
    label: range
    colon: int
    key: str


def find_turns(document: Document) -> list[Turn]:
    """Return the turns of a segmented document, or nothing if its labels are not speakers."""
    tokens = document.tokens
    if ":" not in document.text:
        return []
    labelled = _find_labels(document)
    counts = Counter(candidate.key for candidate in labelled)
    speakers = {c.start for c in labelled if _is_speaker_label(tokens, c, counts[c.key])}
    if not speakers:
        return []
    paragraph_stops = {}
    stop = len(tokens)
    for sentence in reversed(document.sentences):
        paragraph_stops.update(dict.fromkeys(sentence.words, stop))
        stop = sentence.words.start if sentence.opens_paragraph else stop
    turns, limits = [], []
    next_starts = [*(candidate.start for candidate in labelled[1:]), len(tokens)]
    for candidate, limit in zip(labelled, next_starts, strict=False):
        first = candidate.colon + 1
        if candidate.start in speakers and first < limit:
            turns.append(Turn(candidate.label, range(first, min(paragraph_stops[first], limit))))
            limits.append(limit)
    keys = [_get_label_key(tokens, turn.label) for turn in turns]
    if not _is_dialogue(tokens, turns, keys):
        return []
    if len(set(keys)) == len(keys):
        return turns
    # In a transcript, a turn runs to the next label. The last turn does so only if another has
    # several paragraphs, since text after a transcript is usually not speech.
    extended = [
        Turn(turn.label, range(turn.words.start, limit))
        for turn, limit in zip(turns, limits, strict=True)
    ]
    return turns if extended[:-1] == turns[:-1] else extended


def _find_labels(document: Document) -> list[_Candidate]:
    """Return the labels that start a paragraph, and those within one that look like speakers."""
    candidates = []
    is_inline = {}
    for sentence in document.sentences:
        if candidate := _parse_label(document.tokens, sentence.words):
            candidates.append(candidate)
            is_inline[candidate.start] = not sentence.opens_paragraph and candidate.start > 0
    counts = Counter(candidate.key for candidate in candidates)
    # A dialogue that is typed on one line.
    is_single_line = 0 in is_inline and not any(s.opens_paragraph for s in document.sentences[1:])
    return [
        candidate
        for candidate in candidates
        if not is_inline[candidate.start]
        or is_single_line
        or counts[candidate.key] > 1
        or document.tokens[candidate.label.start].text.isupper()
    ]


def _parse_label(tokens: list[Token], sentence: range) -> _Candidate | None:
    texts = [tokens[index].text for index in sentence[:_MAX_PREFIX_LENGTH]]
    if ":" not in texts:
        return None
    length = texts.index(":")
    match = _LABEL.fullmatch(" ".join(texts[:length]) + " ")
    if match is None:
        return None
    first, *rest = words = match["label"].split()
    is_name = not any(word.islower() and word not in NAME_PARTICLES for word in rest)
    if not is_name or len(words) > _MAX_LABEL_LENGTH or (rest and first.islower()):
        return None
    start = sentence.start + match["prefix"].count(" ")
    label = range(start, start + len(words))
    return _Candidate(sentence.start, label, sentence.start + length, _get_label_key(tokens, label))


def _get_label_key(tokens: list[Token], label: range) -> str:
    return " ".join(tokens[index].text for index in label).casefold()


def _is_speaker_label(tokens: list[Token], candidate: _Candidate, count: int) -> bool:
    """A lower-case label is a user name if it recurs or has an underscore or a digit."""
    first = tokens[candidate.label.start].text
    if first.lower() in NON_SPEAKER_LABELS:
        return False
    return not first.islower() or count > 1 or not first.isalpha()


def _is_dialogue(tokens: list[Token], turns: list[Turn], keys: list[str]) -> bool:
    """Distinguish speakers from the headings of a form or glossary."""
    if any(key.split()[0] in SPEAKER_ROLES for key in keys) and len(turns) > 1:
        return True
    if len(turns) == 1:
        opening = (tokens[index].text.lower() for index in turns[0].words[:_OPENING_LENGTH])
        return not _SINGULAR_SUBJECTS.isdisjoint(opening)
    words = [{tokens[index].text.lower() for index in turn.words} for turn in turns]
    personal_count = sum("?" in turn or not turn.isdisjoint(_PERSONAL_WORDS) for turn in words)
    sentence_count = sum(tokens[turn.words[-1]].text[-1] in ".!?…" for turn in turns)
    if 1 < len(set(keys)) < len(keys):  # several speakers, of whom one recurs
        return personal_count > 0 or 2 * sentence_count > len(turns)
    return 3 * personal_count >= len(turns) > 0
