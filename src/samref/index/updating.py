"""One indexing run: identifying documents, skipping unchanged ones, and committing in batches."""

import hashlib
import json
import re
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from samref.document import Document
from samref.errors import SamrefError
from samref.index.extraction import extract_annotations
from samref.index.records import (
    Annotations,
    DocumentRecord,
    MentionRecord,
    NameRecord,
    QuotationRecord,
)
from samref.index.results import IndexingSummary
from samref.index.schema import write_transaction
from samref.index.writer import IndexWriter

_COMMIT_INTERVAL_SECONDS = 1.0
# Commits slow down as the blocks of frequent surnames grow, and are then made less often.
_MAX_COMMIT_TIME_FRACTION = 0.05
_MAX_BATCH_DOCUMENTS = 500
_SURROGATE = re.compile("[\ud800-\udfff]")
_SQLITE_INTEGERS = range(-(2**63), 2**63)

_Record = TypeVar("_Record", NameRecord, MentionRecord, QuotationRecord)


class InputDocument(NamedTuple):
    document: Document
    #: The file that holds the document, relative to the database.
    source: str = ""
    #: What identifies the document within `source`; by default its id.
    local_id: str | None = None
    is_resolved: bool = True


class IndexUpdate:
    """`settings` describes the resolver; documents that were indexed with others are changed."""

    def __init__(self, connection: sqlite3.Connection, settings: str = "") -> None:
        self.summary = IndexingSummary()
        self._connection, self._settings = connection, settings
        self._batch: list[tuple[DocumentRecord, Annotations]] = []
        self._next_commit_time = time.monotonic() + _COMMIT_INTERVAL_SECONDS
        # A temporary table spills to disk, so memory does not grow with the number of documents.
        connection.execute("DROP TABLE IF EXISTS temp.input_keys")
        connection.execute(
            "CREATE TEMP TABLE input_keys (key TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID"
        )

    def add_inputs(
        self,
        inputs: Iterable[InputDocument],
        resolve: Callable[[Iterable[Document]], Iterable[Document]] = iter,
    ) -> None:
        """Store the inputs. `resolve` gets those that are neither resolved nor unchanged."""
        records: deque[DocumentRecord] = deque()

        def enqueue(pairs: Iterable[tuple[InputDocument, DocumentRecord]]) -> Iterator[Document]:
            for item, record in pairs:
                records.append(record)
                yield item.document

        try:
            changed = self._select_changed(inputs)
            for is_resolved, group in groupby(changed, lambda pair: pair[0].is_resolved):
                for document in enqueue(group) if is_resolved else resolve(enqueue(group)):
                    self._add_document(records.popleft(), document)
        finally:
            self._commit_batch()

    def remove_absent_rows(self, sources: Iterable[str]) -> int:
        """Remove the records of `sources` whose line or row number, their only id, is now unused.

        After a row is deleted, the last number would otherwise hold a duplicate.
        """
        prefixes = (_make_key(source, ":").removesuffix('"]') for source in sources)
        return self.remove_absent_documents(prefixes)

    def remove_absent_documents(self, key_prefixes: Iterable[str] = ("",)) -> int:
        """Remove the stored documents that were not among the inputs, and return their number."""
        with write_transaction(self._connection):
            writer = IndexWriter(self._connection)
            absent_rows = [
                row
                for prefix in key_prefixes
                for row in self._connection.execute(
                    """SELECT id FROM documents WHERE key BETWEEN ? AND ?
                    AND key NOT IN (SELECT key FROM input_keys)""",
                    (prefix, f"{prefix}\U0010ffff"),
                )
            ]
            for (document_id,) in absent_rows:
                writer.delete_document(document_id)
            writer.update_links()
        return len(absent_rows)

    def _select_changed(
        self, inputs: Iterable[InputDocument]
    ) -> Iterator[tuple[InputDocument, DocumentRecord]]:
        for item in inputs:
            record = self._make_record(item)
            stored = self._get_stored_row(record.key)
            if not item.is_resolved and stored and stored[1] == record.input_checksum:
                self.summary.unchanged += 1
            else:
                yield item, record

    def _make_record(self, item: InputDocument) -> DocumentRecord:
        document = item.document
        if not isinstance(document, Document) or (item.is_resolved and document.mentions is None):
            raise SamrefError(
                "documents must be resolved Document objects; pass resolver.pipe(texts)"
            )
        text = _replace_surrogates(document.text)
        meta = _escape_surrogates(_serialize_meta(document.meta))
        name = document.id
        if name == "":
            name = f"text-{_compute_checksum(text)[:16]}"
        elif type(name) is not int or name not in _SQLITE_INTEGERS:
            name = _escape_surrogates(str(name))
        local_id = str(name) if item.local_id is None else item.local_id
        key = _make_key(item.source, local_id)
        (count,) = self._connection.execute(
            "INSERT INTO input_keys VALUES (?, 1) "
            "ON CONFLICT DO UPDATE SET count = count + 1 RETURNING count",
            (key,),
        ).fetchone()
        if count > 1:  # a repeated id must not overwrite the earlier document
            key = f"{key}{count}"
            self._connection.execute("INSERT INTO input_keys VALUES (?, 1)", (key,))
        return DocumentRecord(
            key=key,
            name=name,
            source=_escape_surrogates(item.source),
            language=document.language,
            input_checksum=_compute_checksum(
                text, meta, "" if item.is_resolved else f"{document.language} {self._settings}"
            ),
            annotation_checksum="",
            meta=meta,
            text=text,
        )

    def _get_stored_row(self, key: str) -> Any:
        return self._connection.execute(
            "SELECT id, input_checksum, annotation_checksum FROM documents WHERE key = ?", (key,)
        ).fetchone()

    def _add_document(self, record: DocumentRecord, document: Document) -> None:
        annotations = extract_annotations(document)
        if record.text != document.text:
            annotations = _sanitize_annotations(annotations)
        checksum = _compute_checksum(repr(annotations))
        record = record._replace(language=document.language, annotation_checksum=checksum)
        self._batch.append((record, annotations))
        if time.monotonic() >= self._next_commit_time or len(self._batch) >= _MAX_BATCH_DOCUMENTS:
            self._commit_batch()

    def _commit_batch(self) -> None:
        """The write lock is held only here, so searches can run while documents are resolved."""
        batch, self._batch = self._batch, []
        if not batch:
            return
        with write_transaction(self._connection):
            start_time = time.monotonic()
            writer = IndexWriter(self._connection)
            for record, annotations in batch:
                stored = self._get_stored_row(record.key)
                if stored is None:
                    writer.insert_document(None, record, annotations)
                    self.summary.added += 1
                elif stored[1:] == (record.input_checksum, record.annotation_checksum):
                    self.summary.unchanged += 1
                else:
                    writer.delete_document(stored[0])
                    writer.insert_document(stored[0], record, annotations)
                    self.summary.replaced += 1
            writer.update_links()
        interval = (time.monotonic() - start_time) / _MAX_COMMIT_TIME_FRACTION
        self._next_commit_time = time.monotonic() + max(interval, _COMMIT_INTERVAL_SECONDS)


def _make_key(source: str, local_id: str) -> str:
    return _escape_surrogates(json.dumps([source, local_id], ensure_ascii=False))


def _compute_checksum(*parts: str) -> str:
    return hashlib.sha256(_escape_surrogates("\0".join(parts)).encode()).hexdigest()[:32]


def _serialize_meta(meta: dict[str, Any]) -> str:
    """Return valid JSON: dates become strings, and NaN and infinities null."""
    values = json.loads(json.dumps(meta, default=str), parse_constant=lambda constant: None)
    return json.dumps(values, ensure_ascii=False)


def _escape_surrogates(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _replace_surrogates(text: str) -> str:
    """UTF-8 cannot store a lone surrogate. Its replacement has the same length."""
    return _SURROGATE.sub("\ufffd", text)


def _sanitize_record(record: _Record) -> _Record:
    values: list[Any] = [_replace_surrogates(v) if isinstance(v, str) else v for v in record]
    return type(record)(*values)


def _sanitize_annotations(annotations: Annotations) -> Annotations:
    chains: dict[NameRecord, list[MentionRecord]] = {}
    for name, mentions in annotations.chains.items():
        chains.setdefault(_sanitize_record(name), []).extend(map(_sanitize_record, mentions))
    quotations = [
        (name and _sanitize_record(name), _sanitize_record(quotation))
        for name, quotation in annotations.quotations
    ]
    return Annotations(chains, quotations)
