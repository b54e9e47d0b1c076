"""Building a word space from a stream of analysed documents. Only counts stay in memory."""

from collections import Counter
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.linalg import svds

from samref.document import Document
from samref.knowledge.mining import (
    InsufficientDataError,
    get_lowercase_lemma,
    is_lexicon_word,
    make_language_directory,
)
from samref.knowledge.word_spaces.model import WORD_SPACE_FILE, WordSpace, serialize_counts
from samref.knowledge.word_spaces.similarity import Matrix
from samref.utils.npz import ArrayDict

_CONTENT_POS_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
_WINDOW_RADIUS = 3
# A longer document counts as several, or a novel would make all its words neighbours.
_PASSAGE_LENGTH = 300
_BUFFER_SIZE = 500_000
_MIN_COUNT = 5
_SVD_DIMENSIONS = 100


class WordSpaceBuilder:
    """Counts content lemmas by document, and within three such words of each other."""

    def __init__(self, language: str, max_vocabulary_size: int | None = None) -> None:
        self._language, self._max_vocabulary_size = language, max_vocabulary_size
        self._word_ids: dict[str, int] = {}
        self._frequency: Counter[int] = Counter()
        self._pending_passages: list[Matrix] = []
        self._pending_word_count = 0
        self._by_window = csr_array((0, 0), dtype=np.int32)
        self._by_document: list[csr_array] = []

    def add_document(self, document: Document) -> None:
        lemmas = (
            get_lowercase_lemma(token)
            for token in document.tokens
            if token.pos in _CONTENT_POS_TAGS
        )
        words = [
            self._word_ids.setdefault(lemma, len(self._word_ids))
            for lemma in lemmas
            if is_lexicon_word(lemma)
        ]
        if words:
            self._frequency.update(words)
            self._pending_passages += np.array_split(
                np.array(words, dtype=np.int32), -(-len(words) // _PASSAGE_LENGTH)
            )
            self._pending_word_count += len(words)
        if self._pending_word_count >= _BUFFER_SIZE:
            self._flush_pending()

    def _flush_pending(self) -> None:
        size, passages = len(self._word_ids), self._pending_passages
        words = np.concatenate(passages)
        passage_ids = np.repeat(
            np.arange(len(passages), dtype=np.int32), [len(word_ids) for word_ids in passages]
        )
        self._by_document.append(_count_cooccurrences(words, passage_ids, (size, len(passages))))
        self._by_window.resize((size, size))
        for gap in range(1, _WINDOW_RADIUS + 1):
            same_passage = passage_ids[gap:] == passage_ids[:-gap]
            self._by_window += _count_cooccurrences(
                words[gap:][same_passage], words[:-gap][same_passage], (size, size)
            )
        self._pending_passages, self._pending_word_count = [], 0

    def build(self) -> WordSpace:
        frequent_ids = [
            word_id for word_id, count in self._frequency.most_common() if count >= _MIN_COUNT
        ]
        if len(frequent_ids) < 3:
            raise InsufficientDataError(
                f"fewer than 3 words occur {_MIN_COUNT} times; give more text"
            )
        if self._pending_passages:
            self._flush_pending()
        for block in self._by_document:
            block.resize((len(self._word_ids), block.shape[1]))
        by_window = self._by_window[frequent_ids][:, frequent_ids]
        matrices = {
            "document": hstack(self._by_document, format="csr")[frequent_ids],
            "window": by_window + by_window.T,
        }
        arrays: ArrayDict = {}
        for scope, counts in matrices.items():
            arrays |= serialize_counts(scope, counts) | {
                f"{scope}-vectors": _compute_svd_vectors(counts)
            }
        words = list(self._word_ids)
        return WordSpace([words[word_id] for word_id in frequent_ids], arrays)

    def save(self, directory: Path) -> str:
        space = self.build()
        space = (
            space.prune_vocabulary(self._max_vocabulary_size)
            if self._max_vocabulary_size
            else space
        )
        space.save(make_language_directory(directory, self._language) / WORD_SPACE_FILE)
        return f"a word space of {len(space.vocabulary):,} lemmas"


def _count_cooccurrences(rows: Matrix, columns: Matrix, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), dtype=np.int32), (rows, columns)), shape=shape)


def _compute_svd_vectors(counts: csr_array) -> Matrix:
    """Compute int8 SVD vectors of the positive PMI matrix; raw counts would favour frequency."""
    cells = counts.tocoo()
    by_row, by_column = counts.sum(axis=1), counts.sum(axis=0) ** 0.75
    expected = by_row[cells.row] * by_column[cells.col] / by_column.sum()
    cells.data = np.maximum(np.log(cells.data / expected), 0).astype(np.float32)
    cells.eliminate_zeros()
    if min(counts.shape) > 2 * _SVD_DIMENSIONS and cells.nnz:
        left, singular, _ = svds(cells.tocsr(), _SVD_DIMENSIONS, rng=np.random.default_rng(0))
    else:
        left, singular, _ = np.linalg.svd(cells.toarray(), full_matrices=False)
        left, singular = left[:, :_SVD_DIMENSIONS], singular[:_SVD_DIMENSIONS]
    vectors = left * np.sqrt(singular)
    max_magnitude = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
    return np.asarray(np.round(vectors / max_magnitude * 31), dtype=np.int8)
