"""One write transaction: inserting and deleting documents, and updating the links they affect."""

import sqlite3
from collections import Counter

from samref.index.linking import get_block, link_names
from samref.index.name_keys import get_search_words, make_name_key
from samref.index.records import Annotations, DocumentRecord, NameRecord

_NAME_COLUMNS = "name, type, gender, full_name, known_id, is_generic, country"
# A form without the final s is taken as the nominative if it has this fraction of the uses.
_MIN_NOMINATIVE_FRACTION = 0.25


class IndexWriter:
    """Use inside a transaction, and call `update_links` before the commit."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute, self._execute_many = connection.execute, connection.executemany
        self._new_chains: list[tuple[int, int]] = []
        self._stale_name_ids: set[int] = set()
        self._stale_blocks: set[str] = set()
        self._stale_entity_ids: set[int] = set()

    def delete_document(self, document_id: int) -> None:
        chains = self._execute("SELECT name_id FROM chains WHERE document_id = ?", (document_id,))
        for (name_id,) in chains.fetchall():
            self._move_chain(document_id, name_id, None)
            self._add_name_use(name_id, -1)
            self._stale_name_ids.add(name_id)
        for table in ("mentions", "quotations", "chains"):
            self._execute(f"DELETE FROM {table} WHERE document_id = ?", (document_id,))
        self._execute("DELETE FROM documents WHERE id = ?", (document_id,))

    def insert_document(
        self, document_id: int | None, record: DocumentRecord, annotations: Annotations
    ) -> None:
        """With `document_id` None, the document gets the next row id."""
        (row_id,) = self._execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            (document_id, *record),
        ).fetchone()
        name_ids: dict[NameRecord | None, int] = {}
        for name, mentions in annotations.chains.items():
            name_id = name_ids[name] = self._get_or_insert_name(name)
            self._add_name_use(name_id, 1)
            self._new_chains.append((row_id, name_id))
            self._execute(
                "INSERT INTO chains VALUES (?, ?, NULL, ?)", (row_id, name_id, len(mentions))
            )
            self._execute_many(
                "INSERT INTO mentions VALUES (NULL, ?, NULL, ?, ?, ?, ?, ?, ?, ?)",
                [(row_id, name_id, *mention) for mention in mentions],
            )
        self._execute_many(
            "INSERT INTO quotations VALUES (NULL, ?, NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(row_id, name_ids.get(name), *fields) for name, fields in annotations.quotations],
        )

    def update_links(self) -> None:
        """Relink the blocks that gained or lost a name, and update the affected entities."""
        for name_id in sorted(self._stale_name_ids):
            self._delete_name_if_unused(name_id)
        chains = set(self._new_chains)
        for block in sorted(self._stale_blocks):
            for name_id in self._relink_block(block):
                chains.update(
                    self._execute(
                        "SELECT document_id, name_id FROM chains WHERE name_id = ?", (name_id,)
                    )
                )
        for document_id, name_id in sorted(chains):
            self._move_chain(document_id, name_id, self._get_or_insert_entity(document_id, name_id))
        for entity_id in self._stale_entity_ids:
            self._update_entity(entity_id)

    def _get_or_insert_name(self, record: NameRecord) -> int:
        key = make_name_key(record.name)
        row = self._execute(
            f"SELECT id FROM names WHERE key = ? AND ({_NAME_COLUMNS}) IS (?, ?, ?, ?, ?, ?, ?)",
            (key, *record),
        ).fetchone()
        if row is None:
            self._stale_blocks.add(block := get_block(record))
            row = self._execute(
                f"INSERT INTO names ({_NAME_COLUMNS}, key, block) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                (*record, key, block),
            ).fetchone()
            self._execute_many(
                "INSERT INTO name_words VALUES (?, ?)",
                [(word, row[0]) for word in get_search_words(key)],
            )
        return int(row[0])

    def _add_name_use(self, name_id: int, count: int) -> None:
        self._execute(
            "UPDATE names SET document_count = document_count + ? WHERE id = ?", (count, name_id)
        )

    def _delete_name_if_unused(self, name_id: int) -> None:
        deleted_rows = self._execute(
            "DELETE FROM names WHERE id = ? AND document_count = 0 RETURNING key, block", (name_id,)
        )
        for key, block in deleted_rows.fetchall():
            self._stale_blocks.add(block)
            self._execute_many(
                "DELETE FROM name_words WHERE word = ? AND name_id = ?",
                [(word, name_id) for word in get_search_words(key)],
            )

    def _relink_block(self, block: str) -> list[int]:
        """Return the ids of the names whose entity key changed."""
        rows = self._execute(
            f"SELECT id, entity_key, {_NAME_COLUMNS} FROM names WHERE block = ?", (block,)
        )
        stored = {NameRecord(*fields): (name_id, key) for name_id, key, *fields in rows}
        changes = [
            (entity_key, stored[record][0])
            for record, entity_key in link_names(stored).items()
            if entity_key != stored[record][1]
        ]
        self._execute_many("UPDATE names SET entity_key = ? WHERE id = ?", changes)
        return [name_id for _, name_id in changes]

    def _get_or_insert_entity(self, document_id: int, name_id: int) -> int:
        entity_key, name, name_type = self._execute(
            "SELECT entity_key, name, type FROM names WHERE id = ?", (name_id,)
        ).fetchone()
        entity_key = entity_key or f"local:{document_id}:{name_id}"
        row = self._execute("SELECT id FROM entities WHERE key = ?", (entity_key,)).fetchone()
        if row is None:
            row = self._execute(
                "INSERT INTO entities (name, type, key) VALUES (?, ?, ?) RETURNING id",
                (name, name_type, entity_key),
            ).fetchone()
        return int(row[0])

    def _move_chain(self, document_id: int, name_id: int, entity_id: int | None) -> None:
        """Assign a chain to an entity, or to none, and adjust the counts of both entities."""
        previous_id, mention_count = self._execute(
            "SELECT entity_id, mention_count FROM chains WHERE document_id = ? AND name_id = ?",
            (document_id, name_id),
        ).fetchone()
        if previous_id == entity_id:
            return
        self._add_to_counts(entity_id, document_id, 1, mention_count)
        for table in ("chains", "mentions", "quotations"):
            self._execute(
                f"UPDATE {table} SET entity_id = ? WHERE document_id = ? AND name_id = ?",
                (entity_id, document_id, name_id),
            )
        self._add_to_counts(previous_id, document_id, -1, -mention_count)

    def _add_to_counts(
        self, entity_id: int | None, document_id: int, document_count: int, mention_count: int
    ) -> None:
        """`document_count` is added only if the entity has no other chain in the document."""
        if entity_id is not None:
            self._stale_entity_ids.add(entity_id)
            self._execute(
                """UPDATE entities SET mention_count = mention_count + ?,
                document_count = document_count + ? * NOT EXISTS (
                    SELECT 1 FROM chains WHERE entity_id = entities.id AND document_id = ?
                ) WHERE id = ?""",
                (mention_count, document_count, document_id, entity_id),
            )

    def _update_entity(self, entity_id: int) -> None:
        """Delete an entity without mentions; else choose its name and type from its names."""
        self._execute("DELETE FROM entities WHERE id = ? AND mention_count = 0", (entity_id,))
        rows = self._execute(
            """SELECT coalesce(full_name, names.name), names.type, names.known_id,
                names.document_count
            FROM entities JOIN names ON entity_key = entities.key WHERE entities.id = ?""",
            (entity_id,),
        ).fetchall()
        if not rows:  # deleted, or local to a document
            return
        name_counts: Counter[str] = Counter()
        type_counts: Counter[str] = Counter()
        for name, name_type, _, document_count in rows:
            name_counts[name] += document_count
            if name_type:
                type_counts[name_type] += document_count
        known_rows = [row for row in rows if row[2] is not None]
        self._execute(
            "UPDATE entities SET name = ?, type = ?, known_id = ? WHERE id = ?",
            (
                min(row[0] for row in known_rows) if known_rows else _select_name(name_counts),
                max(sorted(type_counts), key=type_counts.__getitem__, default=None),
                known_rows[0][2] if known_rows else None,
                entity_id,
            ),
        )


def _select_name(counts: Counter[str]) -> str:
    """Return the name with the most words, preferring the nominative, mixed case and frequency."""

    def rank(name: str) -> tuple[int, bool, bool, int]:
        is_genitive = (
            name.endswith("s") and counts[name[:-1]] >= _MIN_NOMINATIVE_FRACTION * counts[name]
        )
        return make_name_key(name).count(" "), not is_genitive, not name.isupper(), counts[name]

    return max(sorted(counts), key=rank)
