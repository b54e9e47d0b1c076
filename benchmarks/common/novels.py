"""Reads the beginning of a novel from the corpus directory."""

import gzip
import json
import re
from pathlib import Path


def read_novel(data: Path, id_prefix: str, word_count: int) -> str:
    language = "sv" if id_prefix.startswith("SWE") else "no"
    with gzip.open(data / "text" / f"{language}-novels.jsonl.gz") as file:
        text = next(row["text"] for row in map(json.loads, file) if row["id"].startswith(id_prefix))
    return truncate_words(text, word_count)


def truncate_words(text: str, word_count: int) -> str:
    return re.match(rf"(?:\s*\S+){{0,{word_count}}}+", text)[0]
