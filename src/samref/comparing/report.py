"""The metrics of a comparison, as JSON and as a table with one column per system."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from scipy.stats import binomtest

from samref.comparing.anaphor_metrics import (
    OUTCOMES,
    PHRASE_TYPES,
    PRIMARY_PRONOUN_CATEGORIES,
    AnaphorResults,
)
from samref.formats.chains import sanitize_line
from samref.languages.pronouns import PRONOUN_CATEGORIES
from samref.linguistics.relations import RELATION_KINDS
from samref.scoring import Report
from samref.scoring.report import MEASURES, METRIC_LABELS
from samref.scoring.significance import conll_bootstrap, mcnemar
from samref.utils.tables import format_table

FORMAT_VERSION = 1
PRIMARY_PRONOUN_LABEL = "/".join(PRIMARY_PRONOUN_CATEGORIES)

_OUTCOME_COMBINATIONS = [subset for size in (1, 2, 3) for subset in combinations(OUTCOMES, size)]


@dataclass
class SystemResult:
    name: str
    report: Report
    anaphors: AnaphorResults
    words_per_second: float | None


@dataclass
class Comparison:
    """The results of several systems. `str(comparison)` is the table of `samref compare`.

    Attributes:
        systems: The systems in order. Every p-value is of the difference from the first.
    """

    systems: list[SystemResult]

    @cached_property
    def metrics(self) -> list[dict[str, Any]]:
        return [_compute_metrics(system, self.systems[0]) for system in self.systems]

    def as_json(self) -> dict[str, Any]:
        """Return the metrics of all systems, as `samref compare --json` prints them."""
        return {"version": FORMAT_VERSION, "systems": self.metrics}

    def __str__(self) -> str:
        columns = [_format_cells(metrics) for metrics in self.metrics]
        rows = (
            [cells[0][0], *(value for _, value in cells)] for cells in zip(*columns, strict=True)
        )
        header = ["", *(sanitize_line(system.name) for system in self.systems)]
        return f"{self.systems[0].report.title}\n{format_table(header, rows)}"


def _compute_accuracy(correct: list[bool]) -> dict[str, Any]:
    if not correct:
        return {"cases": 0, "accuracy": None, "interval": None}
    interval = binomtest(sum(correct), len(correct)).proportion_ci(method="wilson")
    return {
        "cases": len(correct),
        "accuracy": round(100 * sum(correct) / len(correct), 2),
        "interval": [round(100 * float(bound), 2) for bound in interval],
    }


def _compute_metrics(system: SystemResult, baseline: SystemResult) -> dict[str, Any]:
    results = system.anaphors
    correct = results.get_correct_flags(*PRIMARY_PRONOUN_CATEGORIES)
    p_values: dict[str, float | None] = {"conll": None, "pronouns": None}
    if system is not baseline and len(system.report.document_counts) > 1:
        p_values["conll"] = conll_bootstrap(system.report, baseline.report).p_value
    if system is not baseline and correct:
        baseline_correct = baseline.anaphors.get_correct_flags(*PRIMARY_PRONOUN_CATEGORIES)
        p_values["pronouns"] = mcnemar(correct, baseline_correct).p_value
    return {
        "name": system.name,
        **system.report.as_json(),
        "pronouns": {PRIMARY_PRONOUN_LABEL: _compute_accuracy(correct)}
        | {name: _compute_accuracy(results.get_correct_flags(name)) for name in PRONOUN_CATEGORIES},
        "pairs": {
            name: {measure: round(100 * getattr(counts, measure), 2) for measure in MEASURES}
            for name, counts in results.pairs.items()
        },
        "anaphors": {
            name: {" + ".join(key): results.outcomes[name][key] for key in _OUTCOME_COMBINATIONS}
            for name in PHRASE_TYPES
        },
        "p_values": p_values,
        "words_a_second": system.words_per_second and round(system.words_per_second),
    }


def _format_value(value: float | None, format_spec: str = ".1f") -> str:
    return "" if value is None else format(value, format_spec)


def _format_cells(metrics: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield (row label, value). The labels depend only on the key."""
    yield "CoNLL F1", _format_value(metrics["conll"])
    yield "  p, against the first", _format_value(metrics["p_values"]["conll"], ".4f")
    for metric in ("muc", "bcub", "ceafe", "ceafm", "blanc", "lea", "mentions", *RELATION_KINDS):
        if metric in metrics:
            yield f"{METRIC_LABELS.get(metric, metric)} F1", _format_value(metrics[metric]["f1"])
    yield "Pronoun accuracy (cases)", ""
    for category, result in metrics["pronouns"].items():
        yield f"  {category} ({result['cases']})", _format_value(result["accuracy"])
        if category == PRIMARY_PRONOUN_LABEL:
            yield "    95% interval", "–".join(f"{bound:.0f}" for bound in result["interval"] or ())
            yield "    p, against the first", _format_value(metrics["p_values"]["pronouns"], ".4f")
    for name in PHRASE_TYPES:
        yield f"Anaphors: {name}", ""
        for measure in ("precision", "recall"):
            yield f"  pair {measure}", _format_value(metrics["pairs"][name][measure])
        for outcomes, count in metrics["anaphors"][name].items():
            label = (f"{outcomes} only", outcomes, "all three")[outcomes.count("+")]
            yield f"  {label}", str(count)
    yield "Words a second", _format_value(metrics["words_a_second"], ",")
