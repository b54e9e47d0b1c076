"""The viewer's page: the shell around one article per document."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from html import escape
from pathlib import Path

from samref.document import Document
from samref.linguistics.relations import collect_entities
from samref.viewer.article import Pane, render_article

_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f]")
_PAGE_FOOTER = "</main></body></html>\n"


def write_html(documents: Iterable[Document]) -> Iterator[str]:
    """Render documents as one self-contained HTML page.

    Args:
        documents: Resolved or annotated documents. They are consumed lazily.

    Returns:
        An iterator of strings that concatenate to the page.
    """
    return render_page(
        render_article([Pane(document, collect_entities(document))]) for document in documents
    )


def render_notebook_iframe(document: Document) -> str:
    """Wrap the page in an iframe, which isolates its styles and key bindings from a notebook."""
    height = min(420 + len(document.text) // 4, 640)
    return (
        f'<iframe title="Samref" sandbox="allow-scripts" style="width:100%;height:{height}px;'
        f'border:0" srcdoc="{escape("".join(write_html([document])))}"></iframe>'
    )


def render_page(articles: Iterable[str], legend: str = "") -> Iterator[str]:
    """The header is yielded with the first article, so an early error leaves no partial page."""
    header = _render_page_header(legend)
    for article in articles:
        yield header + _CONTROL_CHARACTER.sub("\ufffd", article)
        header = ""
    yield header + _PAGE_FOOTER


@cache
def _render_page_header(legend: str) -> str:
    style, script, template = (
        Path(__file__).with_name(f"page.{suffix}").read_text("utf-8")
        for suffix in ("css", "js", "html")
    )
    return template.format(
        style=style,
        script=script,
        style_hash=_compute_csp_hash(style),
        script_hash=_compute_csp_hash(script),
        legend=legend,
    )


def _compute_csp_hash(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
