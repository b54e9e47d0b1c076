"""Resolvers: an analysed document in, scored links out."""

from concurrent.futures import Executor
from typing import Protocol

from samref.document import Document, Link

RESOLVER_NAMES = (
    "neural",
    "noklestad",
    "nilsson",
    "centering",
    "salience",
    "string-match",
    "recency",
)


class Resolver(Protocol):
    def predict_links(self, document: Document, executor: Executor) -> list[Link]:
        """Return links from mentions to preceding mentions."""
        ...
