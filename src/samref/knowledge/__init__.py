"""Names, compounds, PP attachment, animacy and word spaces: mined from text, and usable alone."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samref.knowledge.store import Knowledge

__all__ = ["Knowledge"]


def __getattr__(name: str) -> Any:
    """Import the store on first use, so that plain resolving starts without it."""
    if name == "Knowledge":
        from samref.knowledge.store import Knowledge

        return Knowledge
    raise AttributeError(f"module 'samref.knowledge' has no attribute {name!r}")
