"""Unicode and punctuation normalization of tokens."""

import unicodedata

from samref.utils.cache import cache_by_word

QUOTATION_MARKS = '"«»“”„‟‹›'
APOSTROPHES = "'‘’‚´`"
DASHES = "-‐‑‒–—―−"
INVISIBLE_CHARACTERS = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"

_STRIP_INVISIBLE_TABLE = str.maketrans("\u00a0\u202f", "  ", INVISIBLE_CHARACTERS)
_PUNCTUATION_TABLE = str.maketrans(
    {chr(code): chr(code) for code in range(256)}  # `translate` is slow on unmapped characters
    | dict.fromkeys(QUOTATION_MARKS, '"')
    | dict.fromkeys(APOSTROPHES, "'")
    | dict.fromkeys(DASHES, "-")
)
# ASCII substitutes for quotation marks and dashes.
_ASCII_DIGRAPHS = dict.fromkeys(("''", "``", "<<", ">>", "’’", "‘‘"), '"') | {"--": "-", "---": "-"}


def normalize_nfc(word: str) -> str:
    """Return `word` in NFC, without soft hyphens and zero-width characters."""
    if word.isascii():
        return word
    return unicodedata.normalize(
        "NFC", word if word.isprintable() else word.translate(_STRIP_INVISIBLE_TABLE)
    )


@cache_by_word
def normalize_token(word: str) -> str:
    """Return `word` in NFC, with ASCII quotation marks and dashes."""
    return _ASCII_DIGRAPHS.get(word) or normalize_nfc(word).translate(_PUNCTUATION_TABLE)
