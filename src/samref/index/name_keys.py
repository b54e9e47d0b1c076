"""Normalized keys, under which the inflections and spellings of one name compare equal."""

import re
import unicodedata
from functools import lru_cache

from samref.languages.normalization import normalize_token
from samref.linguistics.names import parse_person_name

_WORD = re.compile(r"[^\W_]+[+#]*|&")
_DOTTED_ACRONYM = re.compile(r"\b(?:[^\W\d_]\.){2,}(?:[^\W\d_]\b)?")
_GENITIVE_MARK = re.compile(r"(?<=\w)(?:[:']s|')(?!\w)", re.IGNORECASE)
_LEGAL_FORM = re.compile(r"(?<=\w),? (?:as|asa|a/s|ab|hf|oyj?|ltd|inc|plc|gmbh)\.?$", re.IGNORECASE)
_ROLE_TITLE = re.compile(
    r"(?:minister|president|ordfører|ordførar|ordförande|leder|leiar|ledare|sjef|chef|direktør"
    r"|direktör|professor|advokat|senator|statsråd|kommunalråd|sekretær|sekreterare|biskop|^dr\.?)"
    r"(?:e?n)?$",
    re.IGNORECASE,
)
_MAX_ACRONYM_LENGTH = 5
_MIN_GENITIVE_LENGTH = 3
# Applied in order, to lower case. Other diacritics are then dropped.
_SPELLING_VARIANTS = (
    ("ä", "æ"),
    ("ö", "ø"),
    ("aa", "å"),
    ("ae", "æ"),
    ("oe", "ø"),
    ("noreg", "norge"),
    ("kyrkje", "kirke"),
    ("forsking", "forskning"),
    ("arbeidar", "arbeider"),
    ("framstegs", "fremskritts"),
    ("høgre", "høyre"),
    ("kristeleg", "kristelig"),
)
_CONJUNCTION_VARIANTS = {"och": "og", "&": "og"}

#: A given name after one of these identifies a person, so the title is part of the name.
ROYAL_TITLES = frozenset(
    {"kong", "kung", "dronning", "drottning", "pave", "påve", "prins", "prinsesse", "prinsessan"}
    | {"kronprins", "kronprinsesse", "kronprinsessan"}
)


@lru_cache(maxsize=4096)
def make_name_key(name: str) -> str:
    """Return the key: "Göran Perssons" and "GØRAN PERSSON" both give "gøran persson"."""
    text: str = _DOTTED_ACRONYM.sub(lambda match: match[0].replace(".", ""), normalize_token(name))
    text = _LEGAL_FORM.sub("", _GENITIVE_MARK.sub("", text))
    words: list[str] = _WORD.findall(text)
    if len(words) == 1 and words[0].isupper() and len(words[0]) <= _MAX_ACRONYM_LENGTH:
        return words[0].casefold()  # the last letter of "SAS" is not a genitive
    if words and words[-1][:-1].isupper() and words[-1].endswith("s") and len(words[-1]) > 2:
        return make_name_key(" ".join(words)[:-1])
    keys = [_normalize_spelling(word) for word in words]
    if keys:
        keys[-1] = strip_final_s(keys[-1])
    return " ".join(keys) or text.casefold()


def strip_final_s(word: str) -> str:
    """Strip what may be a genitive. "Moss" is left, since its genitive adds no s."""
    is_candidate = len(word) >= _MIN_GENITIVE_LENGTH and not word.endswith("ss")
    return word.removesuffix("s") if is_candidate else word


def get_search_words(key: str) -> set[str]:
    """Return the words by which a partial name finds the key, in any position."""
    return set(map(strip_final_s, key.split()))


def strip_titles(name: str) -> str:
    """Strip titles before a person's name, except the one in a name such as "kong Harald"."""
    words = name.split()
    title_ends = [index + 1 for index, word in enumerate(words[:-1]) if _ROLE_TITLE.search(word)]
    words = words[max(title_ends, default=0) :]
    if len(words) < 2 or words[0].lower() in ROYAL_TITLES:
        return " ".join(words)
    return " ".join(parse_person_name(words).words)


def _normalize_spelling(word: str) -> str:
    word = word.casefold()
    for variant, replacement in _SPELLING_VARIANTS:
        word = word.replace(variant, replacement)
    if not word.isascii():
        word = "".join(c if c == "å" else unicodedata.normalize("NFD", c)[0] for c in word)
    return _CONJUNCTION_VARIANTS.get(word, word)
