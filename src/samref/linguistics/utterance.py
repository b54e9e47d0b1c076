"""The result of speaker attribution, and the confidence of each kind of evidence."""

from dataclasses import dataclass

SPEECH, TITLE, OTHER = "speech", "title", "other"

LABEL_CONFIDENCE = 0.99
REPORTING_CLAUSE_CONFIDENCE = 0.95
SAME_PARAGRAPH_CONFIDENCE = 0.9
CONTINUATION_CONFIDENCE = 0.8
CONTEXT_CONFIDENCE = 0.7


@dataclass(slots=True)
class Utterance:
    """A quotation or a turn. `speaker` and `addressee` are token indices of phrase heads."""

    words: range
    kind: str = SPEECH
    speaker: int | None = None
    addressee: int | None = None
    confidence: float | None = None
    #: A turn's speaker label, and a key that is equal for all labels of one speaker.
    label: range | None = None
    speaker_key: str | None = None

    def set_speaker(self, speaker: int | None, confidence: float) -> None:
        """Set the speaker, unless an earlier rule has."""
        if speaker is not None and self.speaker is None:
            self.speaker, self.confidence = speaker, confidence

    def copy_speaker(self, source: "Utterance", max_confidence: float) -> None:
        self.set_speaker(source.speaker, min(max_confidence, source.confidence or 0))
