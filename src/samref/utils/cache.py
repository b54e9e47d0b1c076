"""A bounded in-memory cache for functions of one word, and the on-disk cache's location."""

import os
from collections.abc import Callable
from functools import lru_cache, wraps
from pathlib import Path
from typing import TypeVar

#: Word frequencies are Zipfian, so a larger cache adds few hits.
WORD_CACHE_SIZE = 16_000
MAX_CACHED_WORD_LENGTH = 40  # characters

_Result = TypeVar("_Result")


def cache_by_word(compute: Callable[[str], _Result]) -> Callable[[str], _Result]:
    """Like `lru_cache`, but long strings bypass the cache, which bounds its size in bytes."""
    cached = lru_cache(maxsize=WORD_CACHE_SIZE)(compute)

    @wraps(compute)
    def lookup(word: str) -> _Result:
        return cached(word) if len(word) <= MAX_CACHED_WORD_LENGTH else compute(word)

    return lookup


def get_cache_directory() -> Path:
    """Return the path only. Create it with mode 0o700, because it can contain users' text."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "samref")
