"""Reading a key, a response or a training file in any format that has chains."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

from samref.document import Document
from samref.formats.dispatch import expand_directories, raise_error, read_documents


def read_annotated_documents(path: str | Path) -> Iterator[Document]:
    """Read a file or a directory. Mention heads are predicted if the format lacks them."""
    files = expand_directories([str(path)], None, True, raise_error)
    documents = [document for file in files for document in read_documents(file, annotated=True)]
    if headless := [document for document in documents if not document.has_mention_heads]:
        from samref.pipeline.core import load  # imports ONNX Runtime

        # Copies are analysed, so that no other prediction is mistaken for gold annotation.
        for document, copy in zip(headless, load().analyse(deepcopy(headless)), strict=True):
            for mention, analysed_mention in zip(
                document.mentions or (), copy.mentions or (), strict=False
            ):
                mention.head = analysed_mention.head
            document.has_mention_heads, document.language = True, copy.language
    return iter(documents)
