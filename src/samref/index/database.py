"""`Index`, the public interface to an index file."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Self

from samref.document import NAME_TYPES, Document
from samref.errors import SamrefError, check_choice
from samref.index import queries
from samref.index.results import AmbiguousNameError, IndexedEntity, IndexingSummary, Passage
from samref.index.schema import open_database, translate_errors, write_transaction

EntityQuery = str | int | IndexedEntity


class Index:
    """A SQLite file of documents, their named entities, mentions and quotations.

    Use it as a context manager, and open one in each thread.

    Args:
        path: The database file.
        create: Whether to create the file if it does not exist.

    Attributes:
        connection: The `sqlite3.Connection`, for queries of your own.

    Raises:
        SamrefError: If the file is not an index, or has a newer schema version.
    """

    def __init__(self, path: str | os.PathLike[str], *, create: bool = True) -> None:
        self.path = Path(path)
        with translate_errors(self.path):
            self.connection = open_database(self.path, create)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the database. Added documents are already committed."""
        self.connection.close()

    def add_documents(self, documents: Iterable[Document]) -> IndexingSummary:
        """Add resolved documents, committing every few seconds.

        A document replaces the one that an earlier call added with the same id. A document
        without an id gets one that is derived from its text.

        Args:
            documents: Resolved documents, such as `resolver.pipe(texts)`.

        Returns:
            The number of documents that were added, replaced and unchanged.

        Raises:
            SamrefError: If a document is not resolved. Those before it are committed.
        """
        from samref.index.updating import IndexUpdate, InputDocument

        if isinstance(documents, Document):
            raise SamrefError("documents must be an iterable; for one, pass [document]")
        with translate_errors(self.path):
            update = IndexUpdate(self.connection)
            update.add_inputs(map(InputDocument, documents))
        return update.summary

    def remove_documents(self, ids: Iterable[str | int]) -> int:
        """Remove documents, and undo the links that depended on them.

        Args:
            ids: Document ids, as in `Passage.document`.

        Returns:
            The number of documents that were removed.

        Raises:
            SamrefError: If `ids` is a single string.
        """
        from samref.index.writer import IndexWriter

        if isinstance(ids, str):
            raise SamrefError(f"ids must be an iterable of ids; for one, pass [{ids!r}]")
        removed_count = 0
        with translate_errors(self.path), write_transaction(self.connection):
            writer = IndexWriter(self.connection)
            for name in ids:
                rows = self.connection.execute("SELECT id FROM documents WHERE name = ?", (name,))
                for (document_id,) in rows.fetchall():
                    writer.delete_document(document_id)
                    removed_count += 1
            writer.update_links()
        return removed_count

    def list_entities(
        self, *, entity_type: str | None = None, quotes: bool = False, limit: int | None = 20
    ) -> list[IndexedEntity]:
        """Return the most mentioned entities.

        Args:
            entity_type: Only entities of this type, such as "person".
            quotes: Only entities that are quoted.
            limit: The maximum number of entities, or None for all.

        Returns:
            The entities in descending order of `mention_count`.

        Raises:
            SamrefError: If `entity_type` is unknown or `limit` is negative.
        """
        check_choice("entity_type", entity_type, (*NAME_TYPES, None))
        _check_limit(limit)
        with translate_errors(self.path):
            return queries.list_entities(self.connection, entity_type, quotes, limit)

    def find_entities(self, name: str) -> list[IndexedEntity]:
        """Return every entity that a name may denote.

        Args:
            name: A full or partial name, in any case, with or without a title or a genitive.

        Returns:
            Exact matches, then partial matches, then entities that are local to one document.
        """
        with translate_errors(self.path):
            return [e for group in queries.match_name(self.connection, name) for e in group]

    def suggest_names(self, name: str) -> list[str]:
        """Return stored names that are spelled like a name that matches nothing.

        Args:
            name: The name that was searched for.

        Returns:
            At most five names, the most similar first.
        """
        with translate_errors(self.path):
            return queries.suggest_names(self.connection, name)

    def search(
        self, name: EntityQuery, quotes: bool = False, *, limit: int | None = None
    ) -> list[Passage]:
        """Return the passages that mention an entity, also by a pronoun or a description.

        Args:
            name: A name as for `find_entities`, an entity, or an entity's id.
            quotes: Return the entity's quotations instead.
            limit: The maximum number of passages, or None for all.

        Returns:
            The passages in the order of indexing, or an empty list if nothing matches.

        Raises:
            AmbiguousNameError: If the name matches several entities equally well.
            SamrefError: If `limit` is negative.
        """
        _check_limit(limit)
        return list(islice(self.iter_passages(self.select_entities(name), quotes), limit))

    def select_entities(self, name: EntityQuery) -> list[IndexedEntity]:
        """Return the entities whose passages `search` returns.

        Args:
            name: As for `search`.

        Returns:
            The exact match, else the partial match, else all document-local matches.

        Raises:
            AmbiguousNameError: If the name matches several entities equally well.
        """
        if isinstance(name, IndexedEntity):
            return [name]
        with translate_errors(self.path):
            if isinstance(name, int):
                entity = queries.get_entity(self.connection, name)
                return [entity] if entity else []
            matches = queries.match_name(self.connection, name)
        best_matches = matches.exact or matches.partial
        # A person's surname competes with a less mentioned place or company of that name.
        has_rival = len(name.split()) == 1 and any(
            entity.type == "person" and entity.mention_count >= best_matches[0].mention_count
            for entity in matches.partial
            if matches.exact
        )
        if len(best_matches) > 1 or has_rival:
            raise AmbiguousNameError(name, [*matches.exact, *matches.partial, *matches.local])
        return best_matches or matches.local

    def iter_passages(
        self, entities: Iterable[IndexedEntity], quotes: bool = False
    ) -> Iterator[Passage]:
        """Read passages lazily, in small batches.

        Args:
            entities: Entities, such as those from `select_entities`.
            quotes: Yield their quotations instead.

        Yields:
            Each entity's passages in the order of indexing.
        """
        with translate_errors(self.path):
            for entity in entities:
                yield from queries.read_passages(self.connection, entity, quotes)


def _check_limit(limit: int | None) -> None:
    if limit is not None and limit < 0:
        raise SamrefError(f"limit must be at least 0 or None, got {limit}")
