"""A corpus's index of pattern hits, which replaces a web search service (Nøklestad 6.5)."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from samref.document import Document
from samref.knowledge.animacy.lexicon import AnimacyEvidence, AnimacyLexicon, PatternIndex
from samref.knowledge.compounds import CompoundSplitter
from samref.knowledge.mining import InsufficientDataError
from samref.knowledge.tables import read_table, write_table
from samref.utils.cache import get_cache_directory
from samref.version import __version__


def load_or_build_index(
    files: Sequence[str], documents: Iterable[Document], language: str, settings: object = None
) -> AnimacyLexicon:
    """Index the pattern hits in `files`. `documents` is consumed only on a cache miss."""
    key = hashlib.sha256(ascii((__version__, language, settings)).encode())
    for name in files:
        with open(name, "rb") as file:
            key.update(hashlib.file_digest(file, "sha256").digest())
    cache_directory = get_cache_directory()
    path = cache_directory / f"animacy-{key.hexdigest()[:32]}.tsv.gz"
    if not path.exists():
        index = PatternIndex()
        for document in documents:
            index.add_document(document)
        if not (evidence := index.collect_evidence()):
            raise InsufficientDataError(
                f"{files[0]}: no {language} search pattern occurs; give more text"
            )
        cache_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_table(path, AnimacyEvidence._fields, evidence)
    return load_animacy_table(path, language)


def load_animacy_table(path: Path, language: str) -> AnimacyLexicon:
    """Load one table, without the bundled data, the user's lists and compound splitting."""
    return AnimacyLexicon(
        read_table(path, AnimacyEvidence._fields), CompoundSplitter(language, {}), {}
    )
