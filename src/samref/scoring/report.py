"""Scoring a corpus, and the report of the scores and their settings."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from samref.document import Document
from samref.errors import SamrefError, SamrefWarning, check_choice
from samref.linguistics.relations import RELATION_KINDS
from samref.scoring.alignment import DEFAULT_SOURCES, align_documents
from samref.scoring.annotation_metrics import score_annotations
from samref.scoring.matching import MATCH_MODES, match_documents
from samref.scoring.metrics import score_coreference
from samref.scoring.prf import PRFCounts
from samref.scoring.relation_metrics import score_relations
from samref.utils.tables import format_table
from samref.version import __version__

CONLL_METRICS = ("muc", "bcub", "ceafe")
MEASURES = ("recall", "precision", "f1")
METRIC_LABELS = {
    "bcub": "B³",
    "ceafe": "CEAF-e",
    "ceafm": "CEAF-m",
    "split": "split antecedents",
    "bridge": "bridging",
} | {name: name.upper() for name in ("muc", "blanc", "lea", "uas", "las")}


def compute_conll_f1(counts: Iterable[PRFCounts]) -> float:
    """Return the mean F1 of MUC, B³ and CEAF-e, in per cent."""
    return 100 * fmean(metric_counts.f1 for metric_counts in counts)


@dataclass
class Report:
    """The scores of a response. `str(report)` is the table that `samref score` prints.

    Attributes:
        match: The mention matching mode that was used.
        singletons: Whether entities with one mention were counted.
        document_counts: For every key document, the counts of every metric.
    """

    match: str
    singletons: bool
    document_counts: list[dict[str, PRFCounts]]

    @property
    def total_counts(self) -> dict[str, PRFCounts]:
        totals: dict[str, PRFCounts] = defaultdict(PRFCounts)
        for counts_by_metric in self.document_counts:
            for metric, counts in counts_by_metric.items():
                totals[metric] += counts
        return dict(totals)

    @property
    def conll(self) -> float:
        """The mean F1 of MUC, B³ and CEAF-e, in per cent."""
        totals = self.total_counts
        return compute_conll_f1(totals[metric] for metric in CONLL_METRICS)

    def compute_scores(self) -> dict[str, dict[str, float]]:
        """Return `recall`, `precision` and `f1` of every metric, in per cent."""
        totals = self.total_counts
        blanc = [totals["links"], totals.pop("non_links")]
        # A half of BLANC is omitted only if neither side has such a pair.
        blanc = [h for h in blanc if h.recall_denominator or h.precision_denominator] or blanc
        scores = {}
        for metric, counts in totals.items():
            name, terms = ("blanc", blanc) if metric == "links" else (metric, [counts])
            scores[name] = {
                measure: 100 * fmean(getattr(term, measure) for term in terms)
                for measure in MEASURES
            }
        return scores

    def as_json(self) -> dict[str, Any]:
        """Return the rounded scores and their settings, as `samref score --json` prints them."""
        rounded = {
            metric: {measure: round(value, 2) for measure, value in scores.items()}
            for metric, scores in self.compute_scores().items()
        }
        settings = {
            "match": self.match,
            "singletons": self.singletons,
            "documents": len(self.document_counts),
            "samref": __version__,
        }
        return {"conll": round(self.conll, 2), **rounded, "settings": settings}

    @property
    def title(self) -> str:
        count = len(self.document_counts)
        return (
            f"{self.match} match, {'with' if self.singletons else 'without'} singletons, "
            f"{count} {'document' if count == 1 else 'documents'}, Samref {__version__}"
        )

    def __str__(self) -> str:
        rows = []
        for metric, scores in self.compute_scores().items():
            rows.append([METRIC_LABELS.get(metric, metric), *(f"{v:.2f}" for v in scores.values())])
            if metric == "mentions":
                rows.append(["CoNLL", "", "", f"{self.conll:.2f}"])
        return f"{self.title}\n{format_table(['', 'recall', 'precision', 'F1'], rows)}"


def score_documents(
    key: Iterable[Document],
    response: Iterable[Document],
    match: str = "head",
    singletons: bool = False,
    layers: bool = False,
    sources: tuple[str, str] = DEFAULT_SOURCES,
) -> Report:
    """Score a response against a key. The defaults are those of the CRAC shared task.

    Args:
        key: The documents with the gold annotation.
        response: The same texts with a system's annotation, in any order.
        match: When two mentions are equal: "head", "partial" or "exact".
        singletons: Whether to count entities with one mention.
        layers: Whether to also score tokens, sentences, tags, lemmas, trees and names.
        sources: The names of the key and the response in messages.

    Returns:
        The scores, including split antecedents and bridging if the key annotates them.

    Raises:
        SamrefError: If `match` is unknown, the key is empty or the texts differ.
    """
    check_choice("match", match, MATCH_MODES)
    keys = list(key)
    if not any(document.tokens for document in keys):
        raise SamrefError(f"{sources[0]}: no sentences to score against; expected an annotated key")
    has_names = any(document.names is not None for document in keys)
    annotated_kinds = {relation.kind for document in keys for relation in document.relations}
    relation_kinds = [kind for kind in RELATION_KINDS if kind in annotated_kinds]
    document_counts = []
    duplicates: dict[str, str] = {}
    for pair in align_documents(keys, response, sources):
        matching = match_documents(*pair, match, singletons)
        counts = score_coreference(matching)
        if relation_kinds:
            counts |= score_relations(*pair, match, relation_kinds)
        if layers:
            counts |= score_annotations(*pair, has_names)
        document_counts.append(counts)
        for source, aligned, mentions in zip(
            sources, pair, (matching.keys, matching.responses), strict=True
        ):
            if repeated := next((m for m in mentions if len(m.occurrences) > 1), None):
                text = repeated.occurrences[0][0].text[:60]
                duplicates.setdefault(source, f"document {aligned.document.id}, {text!r}")
    for source, location in duplicates.items():
        message = f"{source}: duplicate mentions distort the scores; the first is in {location}"
        warnings.warn(message, SamrefWarning, stacklevel=2)
    if not any(document.entities for document in keys):
        message = f"{sources[0]}: no coreference is annotated, so the coreference scores are 0"
        warnings.warn(message, SamrefWarning, stacklevel=2)
    return Report(match, singletons, document_counts)
