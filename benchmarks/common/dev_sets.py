"""The coreference dev sets, as keys and as input without annotations."""

from pathlib import Path

from samref.analysis.reset import clear_analysis
from samref.document import Document
from samref.formats import read_documents

DEV_SETS = ("nb", "nn", "sv", "no-fiction", "short", "genres")


def get_dev_path(data: Path, name: str) -> Path:
    return data / "coref" / f"{name}-dev.conllu"


def read_unannotated(path: Path) -> list[Document]:
    """Return the documents with only their tokens and sentences."""
    documents = list(read_documents(path, coreference=False))
    for document in documents:
        clear_analysis(document)
    return documents


def print_row(title: str, values: list[float | None]) -> None:
    cells = ("|" if value is None else f"{value:.1f} |" for value in values)
    print(f"| {title} |", *cells, flush=True)
