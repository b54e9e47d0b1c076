"""The viewer: a self-contained HTML page that needs no network."""

from samref.viewer.comparison import write_comparison
from samref.viewer.page import render_notebook_iframe, write_html

__all__ = ["render_notebook_iframe", "write_comparison", "write_html"]
