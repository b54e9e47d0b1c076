"""Random samples of mined words, and the model-labelled values for them in samples/."""

import sys
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path


def load_labelled_sample(name: str, words: Iterable[str], size: int) -> dict[str, str]:
    """Sample the words with the lowest hashes, so that the sample is stable as the list changes."""
    sample = sorted(words, key=lambda word: sha256(word.encode()).digest())[:size]
    path = Path(__file__).parent / "samples" / f"{name}.tsv"
    lines = path.read_text("utf-8").splitlines()
    labels = dict(line.split("\t") for line in lines if not line.startswith("#"))
    if missing := [word for word in sample if word not in labels]:
        sys.exit(f"{path} has no label for these; add them: {' '.join(missing)}")
    return {word: labels[word] for word in sample}
