"""The database schema, and opening a database that has it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from samref.errors import SamrefError, check_format_version

#: Stored as `user_version`. The format includes the keys that `name_keys` computes.
SCHEMA_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"SAMR")
_LOCK_TIMEOUT_SECONDS = 60

_SCHEMA = """
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    name NOT NULL,
    source TEXT NOT NULL,
    language TEXT,
    input_checksum TEXT NOT NULL,
    annotation_checksum TEXT NOT NULL,
    meta TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX documents_by_name ON documents (name);

CREATE TABLE entities (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL DEFAULT '',
    type TEXT,
    known_id TEXT,
    document_count INTEGER NOT NULL DEFAULT 0,
    mention_count INTEGER NOT NULL DEFAULT 0,
    key TEXT NOT NULL UNIQUE
);
CREATE INDEX entities_by_mention_count ON entities (mention_count DESC, name);

CREATE TABLE mentions (
    id INTEGER PRIMARY KEY,
    document_id INTEGER NOT NULL REFERENCES documents (id),
    entity_id INTEGER REFERENCES entities (id),
    name_id INTEGER NOT NULL REFERENCES names (id),
    start_offset INTEGER NOT NULL,
    end_offset INTEGER NOT NULL,
    text TEXT NOT NULL,
    kind TEXT,
    sentence_start INTEGER NOT NULL,
    sentence_end INTEGER NOT NULL
);
CREATE INDEX mentions_by_entity ON mentions (entity_id, document_id, start_offset);
CREATE INDEX mentions_by_document ON mentions (document_id, name_id);

CREATE TABLE quotations (
    id INTEGER PRIMARY KEY,
    document_id INTEGER NOT NULL REFERENCES documents (id),
    entity_id INTEGER REFERENCES entities (id),
    name_id INTEGER REFERENCES names (id),
    start_offset INTEGER NOT NULL,
    end_offset INTEGER NOT NULL,
    text TEXT NOT NULL,
    kind TEXT NOT NULL,
    confidence REAL,
    speaker_start INTEGER,
    speaker_end INTEGER,
    speaker_text TEXT
);
CREATE INDEX quotations_by_entity ON quotations (entity_id, document_id, start_offset);
CREATE INDEX quotations_by_document ON quotations (document_id, name_id);

CREATE TABLE names (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    type TEXT,
    gender TEXT,
    full_name TEXT,
    known_id TEXT,
    is_generic INTEGER NOT NULL,
    country TEXT,
    key TEXT NOT NULL,
    block TEXT NOT NULL,
    entity_key TEXT,
    document_count INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX names_by_key ON names (key);
CREATE INDEX names_by_block ON names (block);
CREATE INDEX names_by_entity_key ON names (entity_key);

CREATE TABLE name_words (
    word TEXT NOT NULL,
    name_id INTEGER NOT NULL REFERENCES names (id),
    PRIMARY KEY (word, name_id)
) WITHOUT ROWID;

CREATE TABLE chains (
    document_id INTEGER NOT NULL REFERENCES documents (id),
    name_id INTEGER NOT NULL REFERENCES names (id),
    entity_id INTEGER REFERENCES entities (id),
    mention_count INTEGER NOT NULL,
    PRIMARY KEY (document_id, name_id)
) WITHOUT ROWID;
CREATE INDEX chains_by_name ON chains (name_id, entity_id);
CREATE INDEX chains_by_entity ON chains (entity_id, document_id);
"""


@contextmanager
def translate_errors(path: Path) -> Iterator[None]:
    """Raise SQLite's errors, such as a full disk or a corrupt file, as `SamrefError`."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except sqlite3.DatabaseError as error:
        raise SamrefError(f"{path}: cannot use the index: {error}") from error


@contextmanager
def write_transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Hold the write lock; commit on success and roll back on any exception."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def open_database(path: Path, create: bool) -> sqlite3.Connection:
    """Open the index at `path`. With `create`, a missing or empty file gets the schema."""
    if path.is_dir():
        raise SamrefError(f"{path} is a directory; expected an index file such as archive.db")
    if create:
        path.parent.mkdir(parents=True, exist_ok=True)
    elif not path.exists():
        raise SamrefError(f"{path}: no such index; create it with samref index")
    # Also readers need write access if it is available: they roll back a killed writer's journal.
    connection = sqlite3.connect(path.absolute(), _LOCK_TIMEOUT_SECONDS, isolation_level=None)
    try:
        if create and _is_empty(connection):
            _create_schema(connection)
        if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise SamrefError(f"{path} is not a Samref index; name another file")
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        check_format_version(path, "index", version, SCHEMA_VERSION)
    except BaseException:
        connection.close()
        raise
    return connection


def _is_empty(connection: sqlite3.Connection) -> bool:
    return connection.execute("SELECT 1 FROM sqlite_master").fetchone() is None


def _create_schema(connection: sqlite3.Connection) -> None:
    with write_transaction(connection):
        if _is_empty(connection):  # another process may have held the lock
            for statement in _SCHEMA.split(";"):
                connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
