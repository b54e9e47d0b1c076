"""Tokenization by the conventions of the Norwegian and Swedish treebanks."""

import re

from samref.document import Token
from samref.languages import FINAL_ABBREVIATIONS, NONFINAL_ABBREVIATIONS
from samref.languages.abbreviations import (
    ABBREVIATED_FIRST_NAMES,
    ABBREVIATED_STREET,
    LETTER_LABEL_NOUNS,
    NUMERIC_ABBREVIATIONS,
    ORDINAL_DETERMINERS,
    ORDINAL_NOUN,
    SENTENCE_STARTERS,
)
from samref.languages.normalization import INVISIBLE_CHARACTERS

_MARKS = rf"\u0300-\u036f\ufe0f{INVISIBLE_CHARACTERS}"
_EMOJI = r"\u2600-\u27bf\U0001f300-\U0001faff"
_SKIN_TONES = r"\U0001f3fb-\U0001f3ff"
_RUN = rf"\w[\w{_MARKS}]*+"
_COLON_SUFFIX = r"(?:a(?:de|nde|ren?)|[aeo]?rna|de|dje|te|(?:akt)?ig[at]?|isk[at]?)s?\b"
_TOKEN = re.compile(
    rf"""
    \w++(?=[ ])                                               # fast path for most words
  | (?:https?://|www\.)[^\s<>"«»”]*[\w/]
  | \d{{1,3}}(?:[\u00a0\u202f]\d{{3}})++(?:,\d+)?(?!\w)       # 10 000 with a no-break space
  | (?:[@\#]|(?<!\S)-(?=[a-zæøåäö\d]))? {_RUN}
    (?: (?: [-‐‑'’´`@&]                                       # EU-land, Dyrsku'n, H&M
          | :(?=(?:s|(?:[aeo]r?|[ae]?[nt]|r|na)s?)\b)         # EU:s, 25:e, S:t
          | (?<![aeiouyåäö])(?<![a-zåäö]{{4}}):(?={_COLON_SUFFIX}) # sms:ade, AIK:are
          | (?<=\d)[.,:/–](?=\d)                              # 3,5  12:30  2019/20
          | (?<!\w\w\w)/(?=\w\b)                              # A/S, km/t
          | \.-?(?=[a-zæøåäö])                                # bl.a, nrk.no, 17.-plass
          | (?<!\w\w\w)\.(?=[A-ZÆØÅÄÖ]r?\b)                   # U.S, f.Kr
        ) {_RUN} )*+
    (?:[-‐‑](?=[\s,/]))?                                      # barne- og
  | \.{{2,}} | -{{2,}} | §+ | '' | `` | << | >> | ’’ | ‘‘
  | [\U0001f1e6-\U0001f1ff]{{2}}                              # a flag
  | [^\s{INVISIBLE_CHARACTERS}] (?: [{_MARKS}{_SKIN_TONES}] | (?<=\u200d)[{_EMOJI}] )*+
    """,
    re.VERBOSE,
)
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
_ORDINAL = re.compile(r"\d{1,3}|\d\d?\.\d\d?")
_NEXT_WORD = re.compile(r"\s*(\w[\w-]{0,40}|\S?)(\.?)")
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_MAX_SINGLE_QUOTE_LENGTH = 400
_DEGREE_PREFIXES = ("cand", "civ", "dr", "siv", "stud")


def is_nonfinal_abbreviation(word: str) -> bool:
    """Whether `word` precedes a name or a noun. "avd.dir" and "cand.jur" count by their parts."""
    lower = word.lower()
    if lower in NONFINAL_ABBREVIATIONS or word in ABBREVIATED_FIRST_NAMES:
        return True
    first, *rest = lower.split(".")
    return bool(rest) and (
        first in _DEGREE_PREFIXES
        or (rest[-1] in NONFINAL_ABBREVIATIONS and lower not in FINAL_ABBREVIATIONS)
    )


def is_abbreviation(word: str) -> bool:
    """Whether `word`, given without its last full stop, is a listed or dotted abbreviation."""
    return (
        is_nonfinal_abbreviation(word)
        or word.lower() in FINAL_ABBREVIATIONS
        or _DOTTED.fullmatch(word) is not None
    )


def tokenize(text: str) -> list[Token]:
    """Return tokens with offsets. Only whitespace and invisible characters are skipped."""
    tokens: list[Token] = []
    open_quote = -_MAX_SINGLE_QUOTE_LENGTH
    for match in _TOKEN.finditer(text):
        word, (start, end) = match.group(), match.span()
        if word in ".'’‘" and tokens:
            last = tokens[-1]
            is_adjacent = last.end == start and last.text[-1].isalnum()
            if word == ".":
                joins = is_adjacent and _includes_period(tokens, text, end)
            else:
                quoting = start - open_quote < _MAX_SINGLE_QUOTE_LENGTH
                joins = is_adjacent and not quoting and last.text[-1] in "sxzSXZ"
                opens = last.end < start and not text[end : end + 1].isspace()
                open_quote = start if opens else -_MAX_SINGLE_QUOTE_LENGTH
            if joins:
                last.text, last.end = last.text + word, end
                continue
        elif word in "'’‘":
            open_quote = start
        elif word[-1] in _SUPERSCRIPTS and len(stem := word.rstrip(_SUPERSCRIPTS)) > 2:
            tokens.append(Token(stem, start, start + len(stem)))  # a footnote mark, unlike "km²"
            word, start = word[len(stem) :], start + len(stem)
        tokens.append(Token(word, start, end))
    return tokens


def _includes_period(tokens: list[Token], text: str, end: int) -> bool:
    """Whether the full stop that ends at `end` belongs to the last token."""
    word = tokens[-1].text
    previous = tokens[-2].text.lower() if len(tokens) > 1 else ""
    match = _NEXT_WORD.match(text, end)
    following, following_period = match.groups() if match else ("", "")
    continues = following[:1].islower() or following in (",", ";", ":")
    precedes_number = following[:1].isdigit()
    may_precede_name = following[:1].isupper() and following.lower() not in SENTENCE_STARTERS
    if _ORDINAL.fullmatch(word):
        opens_line = len(tokens) == 1 or "\n" in text[tokens[-2].end : tokens[-1].start]
        if continues or opens_line or text.startswith(("-", "–"), end):
            return True
        return may_precede_name and (
            previous in ORDINAL_DETERMINERS or ORDINAL_NOUN.fullmatch(following) is not None
        )
    if len(word) == 1 and word.isalpha():
        if continues or precedes_number or (word == "f" and following == "Kr"):
            return True
        if len(following) == 1 and following.isupper():  # another initial, or the word "I"
            return word.isupper() and (bool(following_period) or following != "I")
        return word.isupper() and may_precede_name and previous not in LETTER_LABEL_NOUNS
    if precedes_number and (
        word.lower() in NUMERIC_ABBREVIATIONS or ABBREVIATED_STREET.fullmatch(word)
    ):
        return True
    return is_abbreviation(word) or (continues and len(word) <= 4 and not word.isdigit())
