"""Analysing the plain-text corpora once, in shards, into the cache that every miner reads."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from samref.formats import read_documents
from samref.languages.identification import identify_language

#: A language, a corpus, and the maximum number of shards.
SOURCES = [
    ("nb", "no-reviews", 8),
    ("nn", "no-reviews", 1),
    ("nn", "no-novels", 1),
    ("sv", "sv-riksdag", 7),
    ("sv", "sv-novels", 2),
]
_SHARD_WORD_COUNT = 500_000
_STRIDE = 10


def analyse_text(data: Path, cache: Path) -> None:
    """Analyse the shards that are not yet in `cache`."""
    cache.mkdir(parents=True, exist_ok=True)
    for language, corpus, max_shards in SOURCES:
        texts = [document.text for document in read_documents(data / "text" / f"{corpus}.jsonl.gz")]
        if corpus.startswith("no-"):
            texts = [text for text in texts if _detect_written_standard(text) == language]
        for number, shard in zip(range(max_shards), _split_into_shards(texts), strict=False):
            path = cache / f"{language}-{corpus}-{number}.conllu"
            if not path.exists():
                print(f"analysing {path}", flush=True)
                command = ["resolve", "--from", "jsonl", "--to", "conllu", "--language", language]
                subprocess.run(
                    [sys.executable, "-m", "samref", *command, "--output", path],
                    input="".join(json.dumps({"text": text}) + "\n" for text in shard).encode(),
                    check=True,
                )


def _detect_written_standard(text: str) -> str:
    return "nn" if identify_language(text) == "nn" else "nb"


def _split_into_shards(texts: list[str]) -> Iterator[list[str]]:
    """Sample with a stride, since the corpus is sorted by source or year."""
    shard: list[str] = []
    word_count = 0
    for text in (text for start in range(_STRIDE) for text in texts[start::_STRIDE]):
        shard.append(text)
        word_count += len(text.split())
        if word_count >= _SHARD_WORD_COUNT:
            yield shard
            shard, word_count = [], 0
    if shard:
        yield shard
