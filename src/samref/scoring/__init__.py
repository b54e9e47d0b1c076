"""Scoring a response against a key."""

from samref.scoring.prf import PRFCounts
from samref.scoring.report import Report, score_documents

__all__ = ["PRFCounts", "Report", "score_documents"]
