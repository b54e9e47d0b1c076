"""Retrains the bundled models of the theses' resolvers.

Usage: python -m recipes.train_resolvers DATA CACHE [RESOLVER]...
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import samref
from samref.analysis.reset import clear_analysis
from samref.document import Document
from samref.formats import read_documents, write_conllu
from samref.languages import LANGUAGES
from samref.pipeline.core import ensure_analysed
from samref.resolvers.classic import BUNDLED_RESOLVERS_DIRECTORY, CLASSIC_METHODS, train_resolver
from samref.utils.atomic_write import write_atomically

CORPORA = ("nb", "nn", "sv", "no-fiction")


def load_with_predicted_analysis(data: Path, cache: Path, name: str) -> Iterator[Document]:
    """Load a corpus with gold mentions and chains, and predicted tags, trees and names."""
    path = cache / f"chains-{name}.conllu"
    if not path.exists():
        documents = list(read_documents(data / "coref" / f"{name}.conllu"))
        for document in documents:
            clear_analysis(document)
            for sentence in document.sentences:
                sentence.comments = None  # so that the language is written
        pipeline = samref.load(language=name[:2] if name[:2] in LANGUAGES else "auto")
        cache.mkdir(parents=True, exist_ok=True)
        with write_atomically(path) as temporary_path:
            temporary_path.write_text(
                "".join(write_conllu(pipeline.resolve_unannotated(documents))), "utf-8"
            )
    return ensure_analysed(read_documents(path))


def load_training_documents(data: Path, cache: Path) -> list[Document]:
    return [
        document
        for name in CORPORA
        for document in load_with_predicted_analysis(data, cache, f"{name}-train")
    ]


def main(data: Path, cache: Path, names: list[str]) -> None:
    documents = load_training_documents(data, cache)
    for name in names or [name for name, method in CLASSIC_METHODS.items() if method.is_trainable]:
        print(*train_resolver(name, documents, BUNDLED_RESOLVERS_DIRECTORY), sep="\n", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
