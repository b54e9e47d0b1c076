"""A SQLite index of the named entities and quotations in an archive of documents."""

from samref.index.database import Index
from samref.index.results import (
    AmbiguousNameError,
    IndexedEntity,
    IndexedMention,
    IndexingSummary,
    Passage,
)

__all__ = [
    "AmbiguousNameError",
    "Index",
    "IndexedEntity",
    "IndexedMention",
    "IndexingSummary",
    "Passage",
]
