"""Classifying mentions as names, pronouns or descriptions."""

from samref.document import Document
from samref.languages import PRONOUNS
from samref.linguistics.names import contains_span, index_names_by_token


def assign_mention_types(document: Document) -> None:
    """Set each mention's `kind`: name, pronoun or description."""
    names = index_names_by_token(document)
    for mention in document.mentions or ():
        head, name = document.tokens[mention.head], names.get(mention.head)
        contains_name = name is not None and contains_span(mention, name)
        if contains_name or head.pos == "PROPN":
            mention.kind = "name"
        elif head.pos == "PRON" or (head.pos == "DET" and head.text.lower() in PRONOUNS):
            mention.kind = "pronoun"
        else:
            mention.kind = "description"
