"""Splits a document into windows of subwords, and collates them into the network's input."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from samref.document import Document
from samref.inference.config import SpecialTokenIds
from samref.inference.normalization import get_model_input_words
from samref.languages.normalization import normalize_token
from samref.utils.cache import cache_by_word

Int64Array = NDArray[np.int64]

# A word's orthographic features index one embedding table: its shape (0 to 15), whether it is
# quoted (16 or 17), and three hashed suffixes.
ORTHOGRAPHIC_FEATURE_COUNT = 5
ORTHOGRAPHIC_VOCABULARY_SIZE = 8192
_UNQUOTED_ID, _FIRST_SUFFIX_ID = 16, 18
_SUFFIX_LENGTHS = (2, 3, 5)
# The middle of a longer word is left out of the network's input.
_MAX_WORD_SUBWORDS = 12
_MAX_WORD_LENGTH = 60


@dataclass(slots=True)
class Window:
    words: range
    #: Whole sentences, or the parts of a sentence that is longer than a window.
    segments: list[range]
    input_ids: list[int]
    first_subword_indices: list[int]
    last_subword_indices: list[int]
    orthographic_features: Int64Array  # [words, ORTHOGRAPHIC_FEATURE_COUNT]


class WindowSplitter:
    def __init__(self, tokenizer: Tokenizer, special_token_ids: SpecialTokenIds) -> None:
        self._tokenizer = tokenizer
        self._special_ids = special_token_ids
        self._encode_word = cache_by_word(self._encode_uncached_word)

    def split_into_windows(
        self, document: Document, max_length: int, lowercase: bool = False
    ) -> list[Window]:
        """Return windows of similar length, at most `max_length` subwords, of whole segments."""
        tokens = document.tokens
        if not tokens:
            return []
        words = [t.text.lower() for t in tokens] if lowercase else get_model_input_words(document)
        subword_ids, feature_rows = zip(*map(self._encode_word, words), strict=True)
        features = np.fromiter(chain.from_iterable(feature_rows), np.int64).reshape(len(words), -1)
        for quotation in document.quotations:
            features[quotation.words.start : quotation.words.stop, 1] += 1
        offsets = [0, *accumulate(map(len, subword_ids))]
        capacity = max_length - 2  # without the start and end tokens
        segments = [
            segment
            for sentence in document.sentences
            for segment in _split_sentence(sentence.words, offsets, capacity - 1)
        ]
        # A heading has no final punctuation, so a separator token follows it.
        has_separator = [tokens[segment.stop - 1].text[-1].isalnum() for segment in segments]
        lengths = [
            offsets[segment.stop] - offsets[segment.start] + separator_count
            for segment, separator_count in zip(segments, has_separator, strict=True)
        ]
        return [
            self._build_window(segments[group], has_separator[group], subword_ids, features)
            for group in _partition_evenly(lengths, capacity)
        ]

    def _build_window(
        self,
        segments: list[range],
        has_separator: list[bool],
        subword_ids: Sequence[tuple[int, ...]],
        features: Int64Array,
    ) -> Window:
        input_ids, first_indices, last_indices = [self._special_ids.start], [], []
        for segment, is_separated in zip(segments, has_separator, strict=True):
            for word_ids in subword_ids[segment.start : segment.stop]:
                first_indices.append(len(input_ids))
                input_ids += word_ids
                last_indices.append(len(input_ids) - 1)
            if is_separated or segment is segments[-1]:
                input_ids.append(self._special_ids.end)
        start, stop = segments[0].start, segments[-1].stop
        return Window(
            range(start, stop),
            segments,
            input_ids,
            first_indices,
            last_indices,
            features[start:stop],
        )

    def _encode_uncached_word(self, text: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return the word's subword ids and orthographic features."""
        word = normalize_token(text)
        if len(word) > _MAX_WORD_LENGTH:
            word = word[: _MAX_WORD_LENGTH // 2] + word[-_MAX_WORD_LENGTH // 2 :]
        encodable = word.encode(errors="replace").decode()  # replaces lone surrogates
        encoding = self._tokenizer.encode(" " + encodable, add_special_tokens=False)
        ids = encoding.ids or [self._special_ids.unknown]
        if len(ids) > 1 and not word[:1].isalnum() and encoding.tokens[0] == "▁":
            ids = ids[1:]  # SentencePiece's bare space before punctuation carries no information
        if len(ids) > _MAX_WORD_SUBWORDS:
            ids = ids[: _MAX_WORD_SUBWORDS // 2] + ids[-_MAX_WORD_SUBWORDS // 2 :]
        lowercase = encodable.lower()
        bucket_count = ORTHOGRAPHIC_VOCABULARY_SIZE - _FIRST_SUFFIX_ID
        suffix_ids = [
            _FIRST_SUFFIX_ID + crc32(f"{length}{lowercase[-length:]}".encode()) % bucket_count
            for length in _SUFFIX_LENGTHS
        ]
        return tuple(ids), (_encode_word_shape(word), _UNQUOTED_ID, *suffix_ids)


def _encode_word_shape(word: str) -> int:
    is_alphabetic = word.isalpha()
    has_digit = not is_alphabetic and any(map(str.isdigit, word))
    return word[:1].isupper() + 2 * word.isupper() + 4 * has_digit + 8 * is_alphabetic


def _split_sentence(sentence: range, offsets: list[int], capacity: int) -> list[range]:
    if offsets[sentence.stop] - offsets[sentence.start] <= capacity:
        return [sentence]
    lengths = [offsets[word + 1] - offsets[word] for word in sentence]
    return [sentence[group] for group in _partition_evenly(lengths, capacity)]


def _partition_evenly(lengths: list[int], capacity: int) -> list[slice]:
    """Return consecutive groups within `capacity`, balanced so that the last one has context."""
    groups = []
    start, group_length, remaining_length = 0, 0, sum(lengths)
    for index, length in enumerate(lengths):
        target_length = remaining_length / -(-remaining_length // capacity)
        if group_length and (group_length + length > capacity or group_length >= target_length):
            groups.append(slice(start, index))
            remaining_length -= group_length
            start, group_length = index, 0
        group_length += length
    return [*groups, slice(start, len(lengths))]


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def collate_windows(
    windows: Sequence[Window], padding_id: int, multiple: int = 1
) -> dict[str, Int64Array]:
    """Return the analyser graph's inputs, with both lengths padded to a multiple of `multiple`."""
    subword_shape = len(windows), round_up(max(len(w.input_ids) for w in windows), multiple)
    word_shape = len(windows), round_up(max(len(w.words) for w in windows), multiple)
    batch = {
        "input_ids": np.full(subword_shape, padding_id, dtype=np.int64),
        "attention_mask": np.zeros(subword_shape, dtype=np.int64),
        "first_subword_indices": np.zeros(word_shape, dtype=np.int64),
        "last_subword_indices": np.zeros(word_shape, dtype=np.int64),
        "segment_ids": np.full(word_shape, -1, dtype=np.int64),
        "orthographic_features": np.zeros((*word_shape, ORTHOGRAPHIC_FEATURE_COUNT), np.int64),
    }
    for row, window in enumerate(windows):
        subwords, words = slice(len(window.input_ids)), slice(len(window.words))
        segment_lengths = list(map(len, window.segments))
        batch["input_ids"][row, subwords] = window.input_ids
        batch["attention_mask"][row, subwords] = 1
        batch["first_subword_indices"][row, words] = window.first_subword_indices
        batch["last_subword_indices"][row, words] = window.last_subword_indices
        batch["segment_ids"][row, words] = np.arange(len(segment_lengths)).repeat(segment_lengths)
        batch["orthographic_features"][row, words] = window.orthographic_features
    return batch
