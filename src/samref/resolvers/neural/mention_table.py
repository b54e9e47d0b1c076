"""The strings and positions of a document's mentions, as arrays that pair features compare."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samref.document import Document, Mention
from samref.languages import PRONOUNS, stem_noun, strip_genitive
from samref.languages.normalization import normalize_token
from samref.utils.cache import cache_by_word

MAX_CONTENT_WORDS = 6
#: Two stems are compared only if they share a prefix or a suffix of this length.
AFFIX_LENGTH = 3
EMPTY_ID = 0


class _WordForms(NamedTuple):
    lower: str
    nominative: str
    stem: str
    #: The stem, or the empty string for punctuation and short lower-case words.
    content_stem: str
    is_capitalised: bool


@cache_by_word
def _compute_word_forms(text: str) -> _WordForms:
    word = normalize_token(text)
    lower, stem = word.lower(), stem_noun(word)
    is_content = (len(word) > 3 or not word.islower()) and stem[:1].isalnum()
    content_stem = stem if is_content else ""
    return _WordForms(lower, strip_genitive(lower), stem, content_stem, word[:1].isupper())


class MentionTable:
    """One row per mention. Equal strings get equal ids, and the empty string gets EMPTY_ID."""

    def __init__(self, document: Document, mentions: Sequence[Mention]) -> None:
        self._string_ids = defaultdict(count(EMPTY_ID + 1).__next__, {"": EMPTY_ID})
        texts = [token.text for token in document.tokens]
        forms_by_text = {text: _compute_word_forms(text) for text in set(texts)}
        words = list(map(forms_by_text.__getitem__, texts))
        self.mention_count = len(mentions)
        self.first_token = np.array([mention.words.start for mention in mentions], np.int32)
        self.last_token = np.array([mention.words.stop - 1 for mention in mentions], np.int32)
        self.head = np.array([mention.head for mention in mentions], np.int32)
        sentence_stops = [sentence.words.stop for sentence in document.sentences]
        self.sentence = np.searchsorted(sentence_stops, self.head, "right").astype(np.int32)
        quotation = np.zeros(len(words), dtype=np.int32)
        for number, span in enumerate(document.quotations, 1):
            quotation[span.words.start : span.words.stop] = number
        self.quotation = quotation[self.head]

        forms = [words[mention.head].lower for mention in mentions]
        stems = [words[mention.head].stem for mention in mentions]
        self.is_pronoun = np.array([form in PRONOUNS for form in forms])
        self.stem_text = np.array(stems, dtype=object)
        self.stem_length = np.array(list(map(len, stems)))
        self.stem = self._encode_strings(stems)
        self.stem_prefix = self._encode_strings([stem[:AFFIX_LENGTH] for stem in stems])
        self.stem_suffix = self._encode_strings([stem[-AFFIX_LENGTH:] for stem in stems])
        self.form = self._encode_strings(forms)

        lower_forms = [word.lower for word in words]
        content_ids = [self._string_ids[word.content_stem] for word in words]
        padding = [EMPTY_ID] * MAX_CONTENT_WORDS
        phrases, content_words, names = [], [], []
        for mention, form in zip(mentions, forms, strict=True):
            start, stop = mention.words.start, mention.words.stop
            if stop - start == 1:
                phrases.append(words[start].nominative)
                distinct_ids = content_ids[start:stop]
            else:
                phrases.append(strip_genitive(" ".join(lower_forms[start:stop])))
                distinct_ids = list(dict.fromkeys(filter(None, content_ids[start:stop])))
            content_words.extend((distinct_ids + padding)[:MAX_CONTENT_WORDS])
            names.append([] if form in PRONOUNS else _find_capitalised_words(words, mention))
        self.string_count = len(self._string_ids)  # exceeds every id in `content_words`
        self.phrase = self._encode_strings(phrases)
        self.content_words = np.array(content_words, np.int32).reshape(-1, MAX_CONTENT_WORDS)
        self.name_length = np.array(list(map(len, names)))
        self.name_first = self._encode_strings([name[0] if name else "" for name in names])
        self.name_last = self._encode_strings([name[-1] if name else "" for name in names])
        self.initials = self._encode_strings(
            ["".join([word[:1] for word in name]) if len(name) > 1 else "" for name in names]
        )

    def _encode_strings(self, strings: Iterable[str]) -> NDArray[np.int32]:
        return np.fromiter(map(self._string_ids.__getitem__, strings), np.int32)


def _find_capitalised_words(words: list[_WordForms], mention: Mention) -> list[str]:
    """Return the capitalised words at or directly after the head: a name, found without tags."""
    start = stop = mention.head if words[mention.head].is_capitalised else mention.head + 1
    while stop < mention.words.stop and words[stop].is_capitalised:
        stop += 1
    if start == stop:
        return []
    while mention.words.start < start and words[start - 1].is_capitalised:
        start -= 1
    return [word.nominative for word in words[start:stop]]
