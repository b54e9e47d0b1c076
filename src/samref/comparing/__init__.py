"""Comparing resolvers on one key, with the measures of both theses."""

from samref.comparing.report import Comparison
from samref.comparing.runner import compare

__all__ = ["Comparison", "compare"]
