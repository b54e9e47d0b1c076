"""Reading and writing documents, with one module or package per format."""

from collections.abc import Callable, Iterable, Iterator

from samref.document import Document
from samref.formats.brat.writer import save_brat, write_brat
from samref.formats.chains import write_chains
from samref.formats.conll2012 import write_conll2012
from samref.formats.conllu.writer import write_conllu
from samref.formats.dispatch import read_documents
from samref.formats.json.parser import from_json
from samref.formats.json.writer import as_json, write_json
from samref.formats.resolved_text import write_edits, write_text
from samref.formats.tsv import write_tsv
from samref.viewer import write_html

Writer = Callable[[Iterable[Document]], Iterator[str]]

WRITERS: dict[str, Writer] = {
    "chains": write_chains,
    "json": write_json,
    "tsv": write_tsv,
    "conllu": write_conllu,
    "conll2012": write_conll2012,
    "brat": write_brat,
    "html": write_html,
    "text": write_text,
    "edits": write_edits,
}

__all__ = [
    "WRITERS",
    "as_json",
    "from_json",
    "read_documents",
    "save_brat",
    "write_brat",
    "write_chains",
    "write_conll2012",
    "write_conllu",
    "write_edits",
    "write_html",
    "write_json",
    "write_text",
    "write_tsv",
]
