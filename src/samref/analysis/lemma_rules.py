"""Lemmas as edit rules, so that a classifier can lemmatise words that it has never seen."""

from os.path import commonprefix
from typing import NamedTuple


class LemmaRule(NamedTuple):
    """'Bøkene' to 'bok' is: lower case, no prefix, strip 'økene', append 'ok'."""

    lowercase: bool
    prefix: str
    strip: str
    append: str

    @classmethod
    def from_pair(cls, word: str, lemma: str) -> "LemmaRule":
        lower = lemma == lemma.lower()
        word = word.lower() if lower else word
        if lemma.endswith(word) and not word.isalnum():  # the Norwegian treebank's "$,"
            return cls(lower, lemma.removesuffix(word), "", "")
        prefix_length = len(commonprefix([word, lemma]))
        return cls(lower, "", word[prefix_length:], lemma[prefix_length:])

    def apply(self, word: str) -> str | None:
        """Return the lemma, or None if the rule does not match `word`."""
        word = word.lower() if self.lowercase else word
        if not word.endswith(self.strip) or (self.prefix and word.isalnum()):
            return None
        return self.prefix + word.removesuffix(self.strip) + self.append or None
