"""Rebuilds the bundled knowledge.

Usage: python -m recipes.build_knowledge DATA CACHE [LANGUAGE]...
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from recipes.analyse_text import analyse_text
from recipes.swedish_names import SWEDISH_NER_TRAINING_FILES, load_swedish_ner_corpus
from samref.document import Document
from samref.formats import read_documents, write_conllu
from samref.knowledge.building import (
    KNOWLEDGE_COMPONENTS,
    mine_text,
    train_attachment_classifier,
    train_name_classifiers,
)
from samref.knowledge.store import BUNDLED_KNOWLEDGE_DIRECTORY
from samref.languages import LANGUAGES
from samref.utils.atomic_write import write_atomically

WORD_SPACE_SIZES = {"nb": 12_000, "nn": 4000, "sv": 12_000}
TREEBANKS = {
    "nb": ["coref/nb-train"],
    "nn": ["coref/nn-train"],
    "sv": ["syntax/sv-talbanken-train", "syntax/sv-pud-train", "syntax/sv-swell-train"],
}


def read_with_language(paths: Iterable[Path], language: str) -> Iterator[Document]:
    for path in paths:
        for document in read_documents(path):
            document.language = language
            yield document


def load_analysed_text(cache: Path, language: str) -> Iterator[Document]:
    return read_with_language(sorted(cache.glob(f"{language}-*.conllu")), language)


def load_treebank(data: Path, language: str) -> Iterator[Document]:
    return read_with_language((data / f"{name}.conllu" for name in TREEBANKS[language]), language)


def load_ner_corpus(data: Path, cache: Path, language: str) -> Iterator[Document]:
    """The documents that the name classifiers learn from."""
    if language != "sv":
        return load_treebank(data, language)
    path = cache / "names-sv.conllu"
    if not path.exists():
        documents = (
            document
            for file in SWEDISH_NER_TRAINING_FILES
            for document in load_swedish_ner_corpus(data, file)
        )
        with write_atomically(path) as temporary_path:
            temporary_path.write_text("".join(write_conllu(documents)), "utf-8")
    return read_with_language([path], language)


def main(data: Path, cache: Path, languages: Iterable[str]) -> None:
    analyse_text(data, cache)
    for language in languages:
        results = [
            *mine_text(
                load_analysed_text(cache, language),
                BUNDLED_KNOWLEDGE_DIRECTORY,
                KNOWLEDGE_COMPONENTS,
                max_vocabulary_size=WORD_SPACE_SIZES[language],
            ),
            *train_name_classifiers(
                load_ner_corpus(data, cache, language), BUNDLED_KNOWLEDGE_DIRECTORY
            ),
            *train_attachment_classifier(
                load_treebank(data, language), BUNDLED_KNOWLEDGE_DIRECTORY, "treebank"
            ),
        ]
        print(*results, sep="\n", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or LANGUAGES)
