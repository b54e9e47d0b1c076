"""Assigns heads to mentions that were read without one."""

from collections.abc import Iterable

from samref.document import Document, Mention


def find_syntactic_head(document: Document, words: list[int]) -> int:
    """Return the first word whose head is outside `words`, preferring non-punctuation."""
    inside, tokens = set(words), document.tokens
    return min(words, key=lambda word: (tokens[word].head in inside, tokens[word].pos == "PUNCT"))


def assign_mention_heads(document: Document, predicted: Iterable[Mention]) -> None:
    """Use the head of a predicted mention with the same span, or else the syntactic head."""
    heads = {mention.words: mention.head for mention in predicted}
    for mention in document.mentions or ():
        head = None if mention.parts else heads.get(mention.words)
        mention.head = find_syntactic_head(document, mention.word_indices) if head is None else head
    document.has_mention_heads = True
