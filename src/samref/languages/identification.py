"""Language identification: a linear classifier over hashed character n-grams of words."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samref.languages import OTHER_LANGUAGE
from samref.languages.nb import BOKMAL
from samref.languages.nn import NYNORSK
from samref.languages.normalization import normalize_nfc
from samref.utils.npz import read_npz

MODEL_PATH = Path(__file__).parents[1] / "models" / "language-identifier.npz"
HASH_BITS = 17
_MAX_NGRAM_LENGTH = 6
_HASH_MULTIPLIER = np.uint32(2654435761)
# A long text is identified from evenly spaced excerpts.
_EXCERPT_COUNT, _EXCERPT_LENGTH = 20, 500
# Many Bokmål sentences are also valid Danish, and word frequencies alone must not decide them.
# "other" therefore needs one word that favours it by this many logits.
_MIN_FOREIGN_EVIDENCE = 1.5
# Against Swedish or Nynorsk it also needs this margin. Against Bokmål one would admit much Danish.
_MIN_FOREIGN_MARGIN = 1.0
# Text that is valid in both standards is Bokmål, the commoner one. A word within this many logits
# counts as valid in both, and the remaining words must favour Nynorsk by the margin.
_MAX_SHARED_WORD_EVIDENCE, _MIN_NYNORSK_MARGIN = 1.0, 1.5
_ADDRESS = re.compile(r"(?:https?://|www\.|@)\S+")
_WORD_OR_BOUNDARY = re.compile(r"[^\W\d_]+|[.!?:…\n]")
_LAST_LATIN_LETTER = "\u024f"


class LanguageModel(NamedTuple):
    """One column for each class. Several classes can have the same language code."""

    codes: list[str]
    weights: NDArray[np.int8]
    #: Converts the quantized weights to logits.
    scale: float
    biases: NDArray[np.float32]


def identify_language(text: str) -> str:
    """Return "nb", "nn", "sv" or "other". A text without letters is "nb"."""
    words = extract_words(_sample_excerpts(text))
    if not words:
        return BOKMAL.code
    if 2 * sum(word[0] > _LAST_LATIN_LETTER for word in words) > len(words):
        return OTHER_LANGUAGE
    model = load_language_model(MODEL_PATH)
    word_indices, buckets = hash_ngrams(words)
    weights = model.weights.take(buckets, axis=0)
    logits = weights.sum(axis=0) * model.scale + model.biases

    def compare_words(first: int, second: int) -> NDArray[np.floating]:
        """Return the logits by which each word favours the class `first` over `second`."""
        differences = weights[:, first].astype(np.float32) - weights[:, second]
        return np.bincount(word_indices, differences) * model.scale

    best = int(logits.argmax())
    supported = int(np.where(np.array(model.codes) == OTHER_LANGUAGE, -np.inf, logits).argmax())
    margin = 0 if model.codes[supported] == BOKMAL.code else _MIN_FOREIGN_MARGIN
    if (
        logits[best] - logits[supported] > margin
        and compare_words(best, supported).max() > _MIN_FOREIGN_EVIDENCE
    ):
        return OTHER_LANGUAGE
    if model.codes[supported] != NYNORSK.code:
        return model.codes[supported]
    evidence = compare_words(supported, model.codes.index(BOKMAL.code))
    is_nynorsk = evidence[np.abs(evidence) > _MAX_SHARED_WORD_EVIDENCE].sum() > _MIN_NYNORSK_MARGIN
    return NYNORSK.code if is_nynorsk else BOKMAL.code


@cache
def load_language_model(path: Path) -> LanguageModel:
    header, arrays = read_npz(path, "language identifier")
    return LanguageModel(header["codes"], arrays["weights"], header["scale"], arrays["biases"])


def extract_words(text: str) -> list[str]:
    """Return the lower-cased words, without those capitalized in mid-sentence (mostly names)."""
    if text.isupper() or text.istitle():
        text = text.lower()
    words = []
    is_sentence_start = True
    for word in _WORD_OR_BOUNDARY.findall(_ADDRESS.sub(" ", normalize_nfc(text))):
        if word.isalpha() and (is_sentence_start or not word[0].isupper()):
            words.append(word.lower())
        is_sentence_start = not word.isalpha()
    return words


def hash_ngrams(words: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.uint32]]:
    """Return the word index and the hash bucket of each n-gram of the space-padded words."""
    padded = f" {'  '.join(words)} "
    characters = np.frombuffer(padded.encode("utf-32-le"), dtype="<u4")
    word_indices = np.repeat(np.arange(len(words)), [len(word) + 2 for word in words])
    hashes = np.zeros(len(characters), dtype=np.uint32)
    indices, buckets = [], []
    for offset in range(min(_MAX_NGRAM_LENGTH, len(characters))):
        count = len(characters) - offset
        hashes = ((hashes ^ (hashes >> 15))[:count] + characters[offset:]) * _HASH_MULTIPLIER
        is_within_word = word_indices[:count] == word_indices[offset:]
        indices.append(word_indices[:count][is_within_word])
        buckets.append(hashes[is_within_word] >> (32 - HASH_BITS))
    return np.concatenate(indices), np.concatenate(buckets)


def _sample_excerpts(text: str) -> str:
    stride = len(text) // _EXCERPT_COUNT
    if stride <= _EXCERPT_LENGTH:
        return text
    return "\n".join(text[start : start + _EXCERPT_LENGTH] for start in range(0, len(text), stride))
