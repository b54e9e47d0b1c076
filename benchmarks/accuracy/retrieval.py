"""BM25 recall of name queries over chunks, with their input text and with their resolved text.

A query is a person's or an organization's full name. The relevant chunks are those in which the
dev set's annotation has a mention of that entity.
"""

import re
import sqlite3
from bisect import bisect
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import mean

import samref
from benchmarks.common.goals import TargetChecker
from samref.document import Chunk, Document
from samref.formats import read_documents

CORPORA = {"nb-dev": "nb", "nn-dev": "nn", "sv-dev": "sv"}
CHUNK_SIZES = (50, 200)
TOP_K = 20


def find_relevant_chunks(
    gold_documents: list[Document], chunks_by_document: list[list[Chunk]]
) -> dict[str, set[int]]:
    """Map each name to the row numbers of the chunks that refer to its entity."""
    relevant_rows: dict[str, set[int]] = defaultdict(set)
    first_row = 0
    for gold, chunks in zip(gold_documents, chunks_by_document, strict=True):
        starts = [chunk.start for chunk in chunks]
        for entity in gold.entities:
            if entity.type in ("person", "organization") and len(entity.mentions) > 1:
                offsets = (gold.tokens[mention.head].start for mention in entity.mentions)
                relevant_rows[entity.name] |= {first_row + bisect(starts, o) - 1 for o in offsets}
        first_row += len(chunks)
    return relevant_rows


def score_queries(
    texts: list[str], relevant_rows: dict[str, set[int]], operator: str
) -> list[tuple[float, float]]:
    """Return each query's recall and precision in the top `TOP_K` of SQLite's BM25 ranking."""
    scores = []
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE chunks USING fts5(text)")
        database.executemany("INSERT INTO chunks(rowid, text) VALUES (?, ?)", enumerate(texts))
        for name, relevant in relevant_rows.items():
            # The genitive stands in for a stemmer, so that the baseline finds "Bergs" too.
            terms = [f'("{word}" OR "{word}s")' for word in re.findall(r"\w+", name)]
            rows = database.execute(
                "SELECT rowid FROM chunks WHERE chunks MATCH ? ORDER BY rank LIMIT ?",
                (f" {operator} ".join(terms), TOP_K),
            ).fetchall()
            hit_count = len(relevant & {row for (row,) in rows})
            scores.append((hit_count / len(relevant), hit_count / len(rows) if rows else 0))
    return scores


def main(data: Path, model: str = "small") -> None:
    scores = defaultdict(list)
    for corpus, language in CORPORA.items():
        pipeline = samref.load(model=model, language=language)
        gold_documents = list(pipeline.keep_chains(read_documents(data / f"coref/{corpus}.conllu")))
        documents = list(pipeline.pipe(gold.text for gold in gold_documents))
        for max_words in CHUNK_SIZES:
            chunks_by_document = [document.chunks(max_words) for document in documents]
            relevant_rows = find_relevant_chunks(gold_documents, chunks_by_document)
            for field in ("text", "resolved"):
                texts = [getattr(chunk, field) for chunks in chunks_by_document for chunk in chunks]
                for operator in ("OR", "AND"):
                    key = max_words, operator, field
                    scores[key] += score_queries(texts, relevant_rows, operator)
    recalls = {}
    for key, query_scores in sorted(scores.items()):
        recalls[key], precision = (100 * mean(column) for column in zip(*query_scores, strict=True))
        print(
            f"max_words {key[0]}, {key[1]}, {key[2]}: recall {recalls[key]:.1f}, "
            f"precision {precision:.1f} ({len(query_scores)} queries)"
        )
    checker = TargetChecker()
    for max_words in CHUNK_SIZES:
        gain = recalls[max_words, "OR", "resolved"] - recalls[max_words, "OR", "text"]
        checker.check_min(f"recall gain in points, max_words {max_words}", gain, 1)
    checker.exit_with_status()
