"""Compound splitting (Nøklestad 5.9) with a lexicon that is mined from text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from samref.document import Document
from samref.knowledge.mining import (
    InsufficientDataError,
    get_lowercase_lemma,
    is_lexicon_word,
    make_language_directory,
)
from samref.knowledge.tables import CountTable, write_table
from samref.languages import LANGUAGES
from samref.languages.normalization import normalize_token
from samref.utils.cache import cache_by_word

LEXICON_FILE = "lemmas.tsv.gz"
LEXICON_COLUMNS = ("as_noun", "as_other")

_MIN_CONSTITUENT_LENGTH = 3
_MAX_WORD_LENGTH = 60
_MIN_COUNT = 3
_LINKING_MORPHEMES = ("s", "e")
# Endings that a modifier may lose: "skrive" in "skrivbok", "flicka" in "flickvän".
_ELIDED_ENDINGS = ("", "a", "e")
_MODIFIER_POS_TAGS = ("ADJ", "VERB", "ADV", "ADP", "PROPN", "NUM")


class CompoundSplitter:
    def __init__(self, language: str, lexicon: CountTable, false_heads: Iterable[str] = ()) -> None:
        self._false_heads = LANGUAGES[language].compound_head_stoplist.union(false_heads)
        self.lexicon = lexicon
        self._get_cached_head = cache_by_word(self._find_head)
        self._get_cached_modifier_count = cache_by_word(self._count_modifier)

    def head(self, lemma: str) -> str:
        """Return the head of the noun `lemma` ("lærer" for "barnehagelærer"), or else the noun."""
        return self._get_cached_head(lemma)

    def find_boundaries(self, lemma: str) -> set[int]:
        """Return the character offsets at which a non-initial constituent may start."""
        word = lemma.lower()
        head_starts = {start for start, _ in self._generate_splits(word)}
        modifiers = {
            word[:start].removesuffix(link)
            for start in head_starts
            for link in ("", *_LINKING_MORPHEMES)
        }
        return head_starts | {
            start for modifier in modifiers for start, _ in self._generate_splits(modifier)
        }

    def _find_head(self, lemma: str) -> str:
        """Find the shortest head whose constituents are on average more frequent than the word."""
        word = normalize_token(lemma).lower()
        word = word.rpartition("-")[2] or word
        splits = list(self._generate_splits(word))
        threshold = max(
            [sum(self.lexicon.get(word, ())), *(strength / 3 for _, strength in splits)]
        )
        return next((word[start:] for start, strength in splits if strength > threshold), word)

    def _generate_splits(self, word: str) -> Iterator[tuple[int, float]]:
        """Yield each head offset, shortest head first, with the constituents' mean count."""
        if len(word) > _MAX_WORD_LENGTH:
            return
        for start in range(len(word) - _MIN_CONSTITUENT_LENGTH, _MIN_CONSTITUENT_LENGTH - 1, -1):
            head = word[start:]
            as_noun, as_other = self.lexicon.get(head, (0, 0))
            is_head = as_noun * 20 > as_other and head not in self._false_heads
            if is_head and (modifier_count := self._get_cached_modifier_count(word[:start])):
                yield start, (as_noun * modifier_count) ** 0.5

    def _count_modifier(self, modifier: str) -> float:
        """Return the modifier's frequency as a lemma or compound, ignoring a linking morpheme."""
        stems = [
            modifier,
            *(modifier[:-1] for link in _LINKING_MORPHEMES if modifier.endswith(link)),
        ]
        stems = [stem for stem in stems if len(stem) >= _MIN_CONSTITUENT_LENGTH]
        forms = [
            stem + ending
            for stem in stems
            for ending in _ELIDED_ENDINGS[: 3 if len(stem) > 3 else 1]
        ]
        as_lemma = max((sum(self.lexicon.get(form, ())) for form in forms), default=0)
        return as_lemma or min(
            _MIN_COUNT,
            max(
                (strength for stem in stems for _, strength in self._generate_splits(stem)),
                default=0,
            ),
        )


class LexiconMiner:
    """Counts lemmas, as nouns and as other words that can begin a compound."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._nouns: Counter[str] = Counter()
        self._others: Counter[str] = Counter()

    def add_document(self, document: Document) -> None:
        self._nouns.update(
            get_lowercase_lemma(token) for token in document.tokens if token.pos == "NOUN"
        )
        self._others.update(
            get_lowercase_lemma(token)
            for token in document.tokens
            if token.pos in _MODIFIER_POS_TAGS
        )

    def save(self, directory: Path) -> str:
        rows = {
            lemma: (self._nouns[lemma], self._others[lemma])
            for lemma, count in sorted((self._nouns + self._others).items())
            if count >= _MIN_COUNT
            and len(lemma) >= _MIN_CONSTITUENT_LENGTH
            and is_lexicon_word(lemma)
        }
        if not any(as_noun for as_noun, _ in rows.values()):
            raise InsufficientDataError(f"no noun occurs {_MIN_COUNT} times; give more text")
        write_table(
            make_language_directory(directory, self._language) / LEXICON_FILE, LEXICON_COLUMNS, rows
        )
        return f"{len(rows):,} lemmas"
