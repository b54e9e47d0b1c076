"""The corpora that the knowledge is built from, and their dev sets."""

from copy import deepcopy
from pathlib import Path

import samref
from recipes.build_knowledge import (
    load_analysed_text,
    load_ner_corpus,
    load_treebank,
    read_with_language,
)
from recipes.swedish_names import load_swedish_ner_corpus
from recipes.train_resolvers import load_training_documents, load_with_predicted_analysis
from samref.analysis.reset import clear_analysis
from samref.document import Document

__all__ = [
    "load_analysed_text",
    "load_dev_treebank",
    "load_ner_corpus",
    "load_swedish_ner_corpus",
    "load_training_documents",
    "load_treebank",
    "load_with_predicted_analysis",
    "read_with_language",
]


def load_dev_treebank(data: Path, language: str) -> list[Document]:
    name = "syntax/sv-talbanken-dev" if language == "sv" else f"coref/{language}-dev"
    return list(read_with_language([data / f"{name}.conllu"], language))


def reanalyse_documents(documents: list[Document], language: str | None = None) -> list[Document]:
    """Copies with only the tokens and sentences kept."""
    copies = deepcopy(documents)
    for copy in copies:
        clear_analysis(copy)
        copy.mentions = None
    return list(samref.load(language=language or documents[0].language).pipe(copies))
