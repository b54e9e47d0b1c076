"""Coreference resolution for Norwegian and Swedish."""

import os
from typing import TYPE_CHECKING, Any

from samref.document import Chunk, Document, Entity, KnownEntity, Mention
from samref.errors import SamrefError, SamrefWarning
from samref.version import __version__

if TYPE_CHECKING:
    from samref.pipeline.core import Pipeline, load

__all__ = [
    "Chunk",
    "Document",
    "Entity",
    "KnownEntity",
    "Mention",
    "Pipeline",
    "SamrefError",
    "SamrefWarning",
    "__version__",
    "load",
]

# ONNX Runtime reads this variable once, when it initialises. Setting it here precedes every import
# of onnxruntime by this package, including those through torch and onnxscript and in Ray workers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    """Import the pipeline on first use, so that scoring and learning start without it."""
    if name in ("Pipeline", "load"):
        from samref.pipeline import core

        return getattr(core, name)
    raise AttributeError(f"module 'samref' has no attribute {name!r}")
