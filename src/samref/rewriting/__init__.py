"""Rewriting a text so that it names the entities that its pronouns and descriptions refer to."""

from samref.rewriting.chunks import split_into_chunks
from samref.rewriting.edits import apply_edits, find_edits

__all__ = ["apply_edits", "find_edits", "split_into_chunks"]
