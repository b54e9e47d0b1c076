"""Clears a document's gold annotations, so that they are predicted."""

from samref.document import Document


def clear_analysis(document: Document) -> None:
    """Keep only tokens and sentences, with their ids, comments and spacing."""
    for token in document.tokens:
        token.lemma = token.pos = token.features = token.relation = None
        token.head = token.xpos = token.enhanced_dependencies = None
    for sentence in document.sentences:
        for _, columns in sentence.extra_rows:
            columns[2:9] = "_" * 7
    document.names = document.language = None
