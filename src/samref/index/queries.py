"""Finding entities by name, and reading their passages."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import dropwhile, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from samref.index.name_keys import get_search_words, make_name_key, strip_titles
from samref.index.results import IndexedEntity, IndexedMention, Passage

_ENTITY_COLUMNS = ", ".join(
    f"entities.{column}"
    for column in ("id", "name", "type", "known_id", "document_count", "mention_count")
)
_MAX_QUERY_WORDS = 32
_SUGGESTION_PREFIX_LENGTH = 3
_VOWEL_CLASSES = str.maketrans({"a": "[aåæ]", "o": "[oø]"})  # "Lofven" suggests "Löfven"
_MAX_SUGGESTION_CANDIDATES = 5000
_MIN_SUGGESTION_SCORE = 75
_MAX_SUGGESTIONS = 5

_BATCH_PASSAGES = 200

_MENTION_QUERY = """
SELECT document_id, sentence_start, sentence_end, start_offset, end_offset, text FROM mentions
WHERE entity_id = ? AND document_id > ? ORDER BY document_id, start_offset
"""
_QUOTATION_QUERY = """
SELECT document_id, start_offset, end_offset, speaker_start, speaker_end, speaker_text
FROM quotations WHERE entity_id = ? AND document_id > ? AND kind = 'speech'
ORDER BY document_id, start_offset
"""


class NameMatches(NamedTuple):
    """The entities that a name matches, in disjoint lists with the most mentioned first."""

    #: Linked across documents, and known by this very name.
    exact: list[IndexedEntity]
    #: Linked across documents, with a name that contains every word.
    partial: list[IndexedEntity]
    #: Local to one document, such as a surname that may be anyone's.
    local: list[IndexedEntity]


def match_name(connection: sqlite3.Connection, name: str) -> NameMatches:
    """Try the name as written, then as an acronym in lower case, then without titles."""
    name = " ".join(name.encode(errors="replace").decode().split())
    without_description = " ".join(dropwhile(str.islower, name.split()))
    spellings = [name, strip_titles(name), without_description]
    if " " not in name:
        spellings.insert(0 if name.islower() else 1, name.upper())
    keys = [key for key in dict.fromkeys(map(make_name_key, spellings)) if key]
    fallback = NameMatches([], [], [])
    for key in keys:
        matches = _match_key(connection, key)
        if matches.exact:
            return matches
        fallback = fallback if any(fallback) else matches
    return fallback


def _match_key(connection: sqlite3.Connection, key: str) -> NameMatches:
    words = sorted(get_search_words(key))
    if not 0 < len(words) <= _MAX_QUERY_WORDS:
        return NameMatches([], [], [])
    name_ids = " INTERSECT ".join(["SELECT name_id FROM name_words WHERE word = ?"] * len(words))
    linked_rows = connection.execute(
        f"""SELECT {_ENTITY_COLUMNS}, max(names.key = ?) FROM names
        JOIN entities ON entities.key = names.entity_key WHERE names.id IN ({name_ids})
        GROUP BY entities.id ORDER BY entities.mention_count DESC, entities.name""",
        (key, *words),
    ).fetchall()
    local_rows = connection.execute(
        f"""SELECT {_ENTITY_COLUMNS} FROM names JOIN chains ON name_id = names.id
        JOIN entities ON entities.id = entity_id
        WHERE names.id IN ({name_ids}) AND entity_key IS NULL
        ORDER BY entities.mention_count DESC, entities.name, document_id""",
        words,
    )
    return NameMatches(
        exact=[IndexedEntity(*row[:-1]) for row in linked_rows if row[-1]],
        partial=[IndexedEntity(*row[:-1]) for row in linked_rows if not row[-1]],
        local=[IndexedEntity(*row) for row in local_rows],
    )


def suggest_names(connection: sqlite3.Connection, name: str) -> list[str]:
    """Return similarly spelled names, among those with a word that starts like one in `name`."""
    from rapidfuzz import fuzz, process

    key = make_name_key(name.encode(errors="replace").decode())
    candidates: dict[str, str] = {}
    for word in key.split()[:_MAX_QUERY_WORDS]:
        prefix = "".join(filter(str.isalnum, word[:_SUGGESTION_PREFIX_LENGTH]))
        candidates.update(
            connection.execute(
                """SELECT names.key, coalesce(entities.name, names.name) FROM name_words
                JOIN names ON names.id = name_id LEFT JOIN entities ON entities.key = entity_key
                WHERE word GLOB ? LIMIT ?""",
                (f"{prefix.translate(_VOWEL_CLASSES)}*", _MAX_SUGGESTION_CANDIDATES),
            )
        )
    matches = process.extract(
        key,
        sorted(candidates),
        scorer=fuzz.WRatio,
        score_cutoff=_MIN_SUGGESTION_SCORE,
        limit=_MAX_SUGGESTIONS,
    )
    return list(dict.fromkeys(candidates[candidate] for candidate, _, _ in matches))


def get_entity(connection: sqlite3.Connection, entity_id: int) -> IndexedEntity | None:
    query = f"SELECT {_ENTITY_COLUMNS} FROM entities WHERE id = ?"
    row = connection.execute(query, (str(entity_id),)).fetchone()  # as text, it cannot overflow
    return IndexedEntity(*row) if row else None


def list_entities(
    connection: sqlite3.Connection, entity_type: str | None, speakers: bool, limit: int | None
) -> list[IndexedEntity]:
    rows = connection.execute(
        f"""SELECT {_ENTITY_COLUMNS} FROM entities WHERE (:type IS NULL OR type = :type)
        AND (NOT :speakers OR EXISTS (
            SELECT 1 FROM quotations WHERE entity_id = entities.id AND kind = 'speech'
        )) ORDER BY mention_count DESC, name LIMIT :limit""",
        {"type": entity_type, "speakers": speakers, "limit": -1 if limit is None else limit},
    )
    return [IndexedEntity(*row) for row in rows]


def read_passages(
    connection: sqlite3.Connection, entity: IndexedEntity, quotes: bool
) -> Iterator[Passage]:
    """Yield the entity's passages in the order of indexing.

    They are read in batches, since an open cursor would block writers while the caller works.
    """
    query, document_id = _QUOTATION_QUERY if quotes else _MENTION_QUERY, 0
    while True:
        passages: list[Passage] = []
        # The open cursor keeps the offsets and the texts in one snapshot.
        with closing(connection.execute(query, (entity.id, document_id))) as cursor:
            for document_id, rows in groupby(cursor, itemgetter(0)):
                name, source, meta, text = connection.execute(
                    "SELECT name, source, meta, text FROM documents WHERE id = ?", (document_id,)
                ).fetchone()
                fields = entity.id, source, json.loads(meta)
                passages += (
                    Passage(name, entity.name, start, end, text[start:end], mentions, *fields)
                    for start, end, mentions in _group_mentions(list(rows), text, not quotes)
                )
                if len(passages) >= _BATCH_PASSAGES:
                    break
        if not passages:
            return
        yield from passages


def _group_mentions(
    rows: list[Any], text: str, merge: bool
) -> Iterator[tuple[int, int, list[IndexedMention]]]:
    """With `merge`, sentences that only spaces separate form one passage."""
    _, start, end, *_ = rows[0]
    mentions: list[IndexedMention] = []
    for _, next_start, next_end, *fields in rows:
        if mentions and (not merge or text[end:next_start].strip(" ")):
            yield start, end, mentions
            start, end, mentions = next_start, next_end, []
        end = max(end, next_end)
        mentions.append(IndexedMention(*fields))
    yield start, end, mentions
