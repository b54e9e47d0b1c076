"""SRT and WebVTT subtitles as a transcript with one speaker turn per line."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from samref.errors import SamrefError, SamrefWarning, require_extra

if TYPE_CHECKING:
    from webvtt import Caption

_VOICE_TAG = re.compile(r"(?=<v[ .\t])")
_TIMESTAMP_TAG = re.compile(r"<\d[\d:.]+>")
_SPEAKER_LABEL = re.compile(
    r"(?:[-–]\s*)?\[?([A-ZÆØÅÄÖ][\w.-]*(?: [A-ZÆØÅÄÖ\d][\w.-]*){0,3})\]?:\s+(.+)"
)
_LEADING_DASH = re.compile(r"^(?:[-–—]|>>)\s*")
_TRAILING_DASH = re.compile(r"(?:\s+|(?<=,))[-–—]$")
_SENTENCE_END = re.compile("[.!?…)\\]♪][\"'»«”’]*$")
_PAUSE_MILLISECONDS = 2000


@dataclass
class _Turn:
    speaker: str | None
    lines: list[str]


def extract_subtitle_text(text: str, subtitle_format: str, source: str) -> str:
    """Merge cues into turns, written as "Name: words" where the speaker is known."""
    with require_extra("documents", f"{source}: reading subtitles"):
        import webvtt

    try:
        subtitles = webvtt.from_string(text.lstrip(), format=subtitle_format)
    except webvtt.WebVTTError as error:
        raise SamrefError(f"{source}: not valid {subtitle_format.upper()}: {error}") from error
    for issue in subtitles.parse_issues:
        message = f"{source}, line {issue.line}: the block is not a valid cue, and is not read"
        warnings.warn(message, SamrefWarning, stacklevel=2)
    # Automatic captions have word timestamps, and every cue repeats the previous line.
    is_rolling = bool(_TIMESTAMP_TAG.search(text))
    turns: list[_Turn] = []
    previous_line, previous_voice, previous_end = "", None, 0
    for caption in subtitles.captions:
        follows_pause = caption.start_in_milliseconds - previous_end > _PAUSE_MILLISECONDS
        for voice, line in _split_cue(caption):
            if not (is_rolling and line == previous_line):
                _add_line(turns, line, voice, follows_pause, bool(previous_voice))
            previous_line, previous_voice, follows_pause = line, voice, False
        previous_end = caption.end_in_milliseconds
    return "".join(
        (f"{turn.speaker}: " if turn.speaker else "") + " ".join(turn.lines) + "\n"
        for turn in turns
    )


def _split_cue(caption: "Caption") -> Iterator[tuple[str | None, str]]:
    """Yield the voice and the text, without tags, of every line of the cue."""
    from webvtt import Caption

    for raw_text in filter(str.strip, _VOICE_TAG.split(caption.raw_text)):
        span = Caption(text=raw_text)
        for line in filter(str.strip, span.text.split("\n")):
            yield span.voice and _format_voice(span.voice), " ".join(line.split())


def _format_voice(voice: str) -> str:
    """Return a speaker label for a voice such as "Berg, Kari" or "Kari Berg, NRK"."""
    name, _, suffix = voice.partition(", ")
    if " " not in name and suffix.istitle():
        return f"{suffix} {name}"
    return f"{name} ({suffix})" if suffix and "(" not in voice else voice


def _add_line(
    turns: list[_Turn], line: str, voice: str | None, follows_pause: bool, follows_voice: bool
) -> None:
    turn = turns[-1] if turns else None
    is_sentence_start = turn is None or _SENTENCE_END.search(turn.lines[-1])
    label = None if voice else _SPEAKER_LABEL.fullmatch(line)
    has_dash, words = bool(_LEADING_DASH.match(line)), _LEADING_DASH.sub("", line)
    if (
        turn
        and has_dash
        and _TRAILING_DASH.search(turn.lines[-1])
        and voice in (None, turn.speaker)
    ):
        # Nordic subtitles mark a sentence that continues in the next cue with a dash in both.
        turn.lines[-1:] = [_TRAILING_DASH.sub("", turn.lines[-1]), words]
    elif voice or (label and (is_sentence_start or label[1].isupper() or (turn and turn.speaker))):
        speaker, words = label.groups() if label else (voice, words)
        if turn and turn.speaker == speaker:
            turn.lines.append(words)
        else:
            turns.append(_Turn(speaker, [words]))
    elif has_dash:
        turns.append(_Turn(None, [f"– {words}"]))
    elif turn and not (
        is_sentence_start and (follows_voice or (follows_pause and not turn.speaker))
    ):
        turn.lines.append(line)
    else:
        turns.append(_Turn(None, [line]))
