"""Sentence and entity ids, which must be unique within a CoNLL-U file."""

import re


class IdAllocator:
    """Keeps a corpus's ids where they are unique, and generates PREFIX1, PREFIX2, ... otherwise."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._generated_pattern = re.compile(rf"{prefix}([1-9][0-9]{{0,17}})")
        self._counter = 0  # generated ids are not stored, so that memory stays constant
        self._reserved: set[str] = set()

    def allocate_ids(self, preferred_ids: list[str | None]) -> list[str]:
        """Return one unique id per element. Preferred ids are reserved before any is generated."""
        reserved = [id if id and self._reserve_id(id) else None for id in preferred_ids]
        return [id or self._generate_id() for id in reserved]

    def _reserve_id(self, id: str) -> bool:
        match = self._generated_pattern.fullmatch(id)
        if id in self._reserved or (match and int(match[1]) <= self._counter):
            return False
        self._reserved.add(id)
        return True

    def _generate_id(self) -> str:
        self._counter += 1
        while f"{self._prefix}{self._counter}" in self._reserved:
            self._counter += 1
        return f"{self._prefix}{self._counter}"
