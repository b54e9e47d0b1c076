"""Normalises the network's input words, where that depends on their context."""

from samref.document import Document
from samref.languages.normalization import normalize_token

_MIN_UPPERCASE_LETTERS = 12  # a shorter upper-case sentence may consist of acronyms


def get_model_input_words(document: Document) -> list[str]:
    """Return the token texts, with double quotation marks in place of single ones.

    An upper-case sentence is lower-cased, because the tokenizer would split it into letters.
    """
    words = [token.text for token in document.tokens]
    is_all_uppercase = len(words) > 3 and document.text.isupper()
    for sentence in document.sentences:
        span = slice(sentence.words.start, sentence.words.stop)
        text = "".join(words[span])
        if text.isupper() and (
            is_all_uppercase or sum(map(str.isalpha, text)) >= _MIN_UPPERCASE_LETTERS
        ):
            words[span] = map(str.lower, words[span])
    for quotation in document.quotations:
        opening, closing = quotation.words.start - 1, quotation.words.stop
        if closing < len(words) and all(
            normalize_token(words[index]) == "'" for index in (opening, closing)
        ):
            words[opening] = words[closing] = '"'
    return words
