"""The animacy lexicon: nouns that denote living beings (Nøklestad ch. 6)."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache, partial
from hashlib import blake2b
from typing import NamedTuple

from samref.document import Document
from samref.knowledge.animacy.patterns import find_pattern_matches
from samref.knowledge.compounds import CompoundSplitter
from samref.knowledge.mining import get_lowercase_lemma, is_lexicon_word
from samref.knowledge.tables import CountTable
from samref.languages.normalization import normalize_token
from samref.utils.cache import cache_by_word

ANIMACY_FILE = "animacy.tsv.gz"
ANIMACY_METHODS = ("whole", "all-patterns", "low-risk", "online")


class AnimacyEvidence(NamedTuple):
    """A table row: the probability of the method "whole", and hit counts by pattern set."""

    per_cent: int = 0
    frequency: int = 0
    all_animate: int = 0
    all_inanimate: int = 0
    low_risk_animate: int = 0
    low_risk_inanimate: int = 0
    online_animate: int = 0
    online_inanimate: int = 0

    def get_hit_counts(self, method: str) -> tuple[int, int]:
        """Return the animate and the inanimate hit count of `method`."""
        first = 2 * max(ANIMACY_METHODS.index(method), 1)
        return self[first], self[first + 1]

    def is_animate(self, method: str = "whole") -> bool | None:
        """Return None if `method` has no evidence for the noun."""
        if method == "whole":
            return self.per_cent >= 50 if self.frequency else None
        animate, inanimate = self.get_hit_counts(method)
        return animate > inanimate if animate or inanimate else None


class PatternIndex:
    """Counts pattern hits by noun. Duplicate sentences count once."""

    def __init__(self) -> None:
        self._hits: dict[str, Counter[str]] = defaultdict(Counter)
        self._seen: set[bytes] = set()

    def add_document(self, document: Document) -> None:
        for pattern, noun, adjacent, sentence in find_pattern_matches(document):
            words = [
                token.text.lower() for token in document.tokens[sentence.start : sentence.stop]
            ]
            digest = blake2b(ascii((noun - sentence.start, words)).encode(), digest_size=8).digest()
            if digest not in self._seen:
                self._seen.add(digest)
                pattern_sets = {
                    "all": True,
                    "low_risk": pattern.low_risk,
                    "online": pattern.online and adjacent,
                }
                subject = "animate" if pattern.animate else "inanimate"
                self._hits[get_lowercase_lemma(document.tokens[noun])].update(
                    f"{name}_{subject}" for name, is_member in pattern_sets.items() if is_member
                )

    def collect_evidence(self) -> dict[str, AnimacyEvidence]:
        return {
            noun: AnimacyEvidence(**hits)
            for noun, hits in self._hits.items()
            if is_lexicon_word(noun)
        }


class AnimacyLexicon:
    def __init__(
        self, table: CountTable, compounds: CompoundSplitter, user_labels: Mapping[str, bool]
    ) -> None:
        self._table, self._compounds, self._user_labels = table, compounds, user_labels
        self._get_cached_classifier = cache(
            lambda method: cache_by_word(partial(self._classify, method=method))
        )

    def evidence(self, lemma: str) -> AnimacyEvidence:
        """Return the mined counts of the noun `lemma`, which are all 0 if it is unknown."""
        return AnimacyEvidence(*self._table.get(normalize_token(lemma).lower(), ()))

    def is_animate(self, lemma: str, method: str = "whole") -> bool | None:
        """Classify a noun.

        Args:
            lemma: The noun's base form.
            method: "whole", "all-patterns", "low-risk" or "online". Only "whole" also uses the
                user's lists and the compound head.

        Returns:
            Whether the noun is animate, or None if there is no evidence.
        """
        return self._get_cached_classifier(method)(lemma)

    def _classify(self, lemma: str, method: str) -> bool | None:
        if method != "whole":
            return self.evidence(lemma).is_animate(method)
        for word in (normalize_token(lemma).lower(), self._compounds.head(lemma)):
            if (label := self._user_labels.get(word, self.evidence(word).is_animate())) is not None:
                return label
        return None

    def ranked(self, method: str = "whole") -> list[str]:
        """List animate nouns: the user's first, then by hit difference and probability."""
        user_labels = self._user_labels if method == "whole" else {}
        rows = {
            noun: AnimacyEvidence(*row)
            for noun, row in self._table.items()
            if noun not in user_labels
        }

        def get_sort_key(noun: str) -> tuple[int, int, str]:
            animate, inanimate = rows[noun].get_hit_counts(method)
            return inanimate - animate, -rows[noun].per_cent, noun

        mined = sorted(
            (noun for noun, row in rows.items() if row.is_animate(method)), key=get_sort_key
        )
        return [*filter(user_labels.get, user_labels), *mined]
