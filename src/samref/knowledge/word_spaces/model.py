"""Word spaces (Nilsson 5.5.6): distributional similarity over documents or context windows."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from samref.errors import check_choice
from samref.knowledge.word_spaces.similarity import (
    CosineSimilarity,
    Matrix,
    MutualInformation,
    SimilarityMeasure,
)
from samref.languages.normalization import normalize_token
from samref.utils.npz import ArrayDict, make_corrupt_file_error, read_npz, write_npz

WORD_SPACE_FILE = "word-space.npz"
SCOPES = ("document", "window")
MEASURES = ("plain", "svd", "mi")
WORD_SPACE_MODELS = tuple(f"{scope}-{measure}" for scope in SCOPES for measure in MEASURES)
DEFAULT_MODEL = "window-svd"
TOP_K = 10

_FILE_TYPE = "word space"
_QUANTIZATION_LEVELS = 255
_BLOCK_SIZE = 500


class WordSpace:
    """Six models over one vocabulary of lemmas. Similarities run from 0 to 1.

    A full space holds the co-occurrence counts. A compact one holds the SVD vectors and every
    model's top ten, so its plain and MI models have similarities for those pairs only.
    """

    def __init__(self, words: list[str], arrays: ArrayDict) -> None:
        self.vocabulary, self._arrays = words, arrays
        #: The space that is queried for words that this one lacks.
        self.fallback: WordSpace | None = None
        self._word_ids = {word: word_id for word_id, word in enumerate(words)}
        self._get_measure = lru_cache(maxsize=None)(self._make_measure)
        self._get_neighbours = lru_cache(maxsize=50_000)(self._find_neighbours)

    def __contains__(self, word: str) -> bool:
        return self._get_word_id(word) is not None or word in (self.fallback or ())

    def similarity(self, first: str, second: str, model: str = DEFAULT_MODEL) -> float | None:
        """Return the similarity of two lemmas under `model`, or None if it is unknown."""
        (similarity,) = self.compute_similarities(
            [(normalize_token(first).lower(), normalize_token(second).lower())], model
        )
        return None if np.isnan(similarity) else float(similarity)

    def compute_similarities(
        self, pairs: Sequence[tuple[str, str]], model: str = DEFAULT_MODEL
    ) -> Matrix:
        """Return the similarity of each pair of lower-case lemmas, with NaN for unknown pairs."""
        word_ids = np.array([self._word_ids.get(word, -1) for pair in pairs for word in pair])
        is_known = word_ids.reshape(-1, 2).min(axis=1) >= 0
        (first, second), scores = word_ids.reshape(-1, 2)[is_known].T, np.full(len(pairs), np.nan)
        if measure := self._get_measure(model):
            scores[is_known] = measure.score_pairs(first, second)
        else:
            top, levels = self._arrays[f"{model}-top"], self._arrays[f"{model}-scores"]
            listed = np.maximum(
                *(
                    (levels[row] * (top[row] == column[:, None])).max(1)
                    for row, column in ((first, second), (second, first))
                )
            )
            scores[is_known] = np.where(
                first == second, 1, np.where(listed, listed / _QUANTIZATION_LEVELS, np.nan)
            )
        if self.fallback is not None and not is_known.all():
            unknown_pairs = [pairs[index] for index in np.flatnonzero(~is_known).tolist()]
            scores[~is_known] = self.fallback.compute_similarities(unknown_pairs, model)
        return scores

    def top_ten(self, word: str, model: str = DEFAULT_MODEL) -> list[tuple[str, float]]:
        """Return the ten (lemma, similarity) pairs nearest to `word` under `model`, best first."""
        word_id = self._get_word_id(word)
        if word_id is None and self.fallback is not None:
            return self.fallback.top_ten(word, model)
        self._get_measure(model)
        neighbours = [] if word_id is None else self._get_neighbours(word_id, model)
        return [(self.vocabulary[other], similarity) for other, similarity in neighbours]

    def best_match(self, word: str, model: str = DEFAULT_MODEL) -> str | None:
        """Return the lemma nearest to `word` under `model`, or None if `word` is unknown."""
        return next((other for other, _ in self.top_ten(word, model)), None)

    def intersection(self, word: str, measure: str = "svd") -> list[str]:
        """Return the lemmas in the top ten of both the document and the window model."""
        by_document, by_window = (
            dict(self.top_ten(word, f"{scope}-{measure}")) for scope in SCOPES
        )
        return [other for other in by_window if other in by_document]

    def prune_vocabulary(self, size: int) -> "WordSpace":
        """Return a compact space of the `size` most frequent words."""
        size = min(size, len(self.vocabulary))
        truncated_arrays: ArrayDict = {
            f"{scope}-vectors": self._arrays[f"{scope}-vectors"][:size] for scope in SCOPES
        }
        for scope in SCOPES:
            truncated_arrays |= serialize_counts(scope, self._load_counts(scope)[:size])
        truncated = WordSpace(self.vocabulary[:size], truncated_arrays)
        arrays = {
            name: array for name, array in truncated_arrays.items() if name.endswith("vectors")
        }
        for model in WORD_SPACE_MODELS:
            if measure := None if model.endswith("svd") else truncated._get_measure(model):
                blocks = (
                    np.arange(start, min(start + _BLOCK_SIZE, size))
                    for start in range(0, size, _BLOCK_SIZE)
                )
                others, scores = map(
                    np.concatenate,
                    zip(*(_find_top_k(measure, block) for block in blocks), strict=True),
                )
                arrays[f"{model}-top"] = others.astype(np.min_scalar_type(size))
                arrays[f"{model}-scores"] = np.round(scores * _QUANTIZATION_LEVELS).astype(np.uint8)
        return WordSpace(truncated.vocabulary, arrays)

    def save(self, path: Path) -> None:
        write_npz(path, {"words": self.vocabulary}, self._arrays)

    @classmethod
    def load(cls, path: Path) -> "WordSpace":
        header, arrays = read_npz(path, _FILE_TYPE)
        try:
            space = cls(header["words"], arrays)
            if any(len(arrays[f"{scope}-vectors"]) != len(space.vocabulary) for scope in SCOPES):
                raise make_corrupt_file_error(path, _FILE_TYPE)
        except (KeyError, TypeError) as error:
            raise make_corrupt_file_error(path, _FILE_TYPE) from error
        return space

    def _get_word_id(self, word: str) -> int | None:
        return self._word_ids.get(normalize_token(word).lower())

    def _load_counts(self, scope: str) -> csr_array:
        entries = tuple(self._arrays[f"{scope}-{part}"] for part in ("data", "indices", "indptr"))
        counts = csr_array(
            entries, shape=(len(self.vocabulary), int(self._arrays[f"{scope}-width"]))
        )
        counts.check_format(full_check=True)
        return counts

    def _make_measure(self, model: str) -> SimilarityMeasure | None:
        check_choice("model", model, WORD_SPACE_MODELS)
        scope, measure = model.split("-")
        if measure == "svd":
            return CosineSimilarity(self._arrays[f"{scope}-vectors"])
        if f"{scope}-data" not in self._arrays:
            return None
        return (CosineSimilarity if measure == "plain" else MutualInformation)(
            self._load_counts(scope)
        )

    def _find_neighbours(self, word_id: int, model: str) -> list[tuple[int, float]]:
        if measure := self._get_measure(model):
            (others,), (scores,) = _find_top_k(measure, np.array([word_id]))
        else:
            others, scores = (
                self._arrays[f"{model}-top"][word_id],
                self._arrays[f"{model}-scores"][word_id] / _QUANTIZATION_LEVELS,
            )
        return [pair for pair in zip(others.tolist(), scores.tolist(), strict=True) if pair[1] > 0]


def serialize_counts(scope: str, counts: csr_array) -> ArrayDict:
    parts = {part: getattr(counts, part) for part in ("data", "indices", "indptr")}
    return {
        f"{scope}-{name}": array
        for name, array in (parts | {"width": np.array(counts.shape[1])}).items()
    }


def _find_top_k(measure: SimilarityMeasure, word_ids: Matrix) -> tuple[Matrix, Matrix]:
    scores = measure.score_against_all(word_ids)
    scores[np.arange(len(word_ids)), word_ids] = 0
    count = min(TOP_K, scores.shape[1])
    others = np.sort(np.argpartition(-scores, count - 1, axis=1)[:, :count], axis=1)
    others = np.take_along_axis(
        others, np.argsort(-np.take_along_axis(scores, others, 1), 1, kind="stable"), 1
    )
    return others, np.take_along_axis(scores, others, 1)
