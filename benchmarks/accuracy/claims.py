"""The theses' claims, tested on our data.

Prints the tables of docs/research/claims.md. Every variant is retrained and gets the same analysis.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.common.corpora import (
    load_training_documents,
    load_with_predicted_analysis,
    reanalyse_documents,
)
from samref.comparing.anaphor_metrics import PRIMARY_PRONOUN_CATEGORIES, AnaphorResults
from samref.document import Document
from samref.entities.clustering import cluster_mentions
from samref.knowledge.store import KnowledgeRegistry
from samref.resolvers.classic.base import ClassicMethod, are_coreferent
from samref.resolvers.classic.nilsson.resolver import TASKS, NilssonMethod
from samref.resolvers.classic.noklestad.features import NOKLESTAD_FEATURES
from samref.resolvers.classic.noklestad.resolver import NoklestadMethod
from samref.resolvers.markables import Markable, build_markables
from samref.resolvers.settings import parse_settings
from samref.scoring import PRFCounts, Report, score_documents
from samref.scoring.alignment import align_documents
from samref.scoring.significance import mcnemar
from samref.utils.tables import format_table

DEV_SETS = ("nb", "nn", "sv", "no-fiction")
KNOWLEDGE = KnowledgeRegistry()
NOKLESTAD_VARIANTS = (
    "percolation=false",
    "backup=false",
    "filters=false",
    "det=false",
    "classifiers=one",
    "learner=maxent",
    "learner=svm",
    "selection=best-first",
    "selection=cf-ranked",
)

PreparedCorpus = list[tuple[Document, list[Markable]]]


def prepare_corpus(documents: Iterable[Document]) -> PreparedCorpus:
    return [
        (document, build_markables(document, KNOWLEDGE.get_knowledge(document)))
        for document in documents
    ]


def train_methods(
    method_class: type[ClassicMethod], corpus: PreparedCorpus, overrides: dict[str, Any]
) -> dict[str, ClassicMethod]:
    methods = {}
    for language, first in {document.language: document for document, _ in corpus}.items():
        methods[language] = method_class(
            method_class.default_settings.with_overrides(overrides), KNOWLEDGE.get_knowledge(first)
        )
        methods[language].train(
            [markables for document, markables in corpus if document.language == language]
        )
    return methods


def evaluate_methods(
    methods: dict[str, ClassicMethod], key: list[Document], inputs: PreparedCorpus
) -> tuple[AnaphorResults, Report]:
    for document, markables in inputs:
        links = list(methods[KNOWLEDGE.get_knowledge(document).language].predict_links(markables))
        cluster_mentions(document, links, singletons=True)
    results, response = AnaphorResults(), [document for document, _ in inputs]
    for aligned in align_documents(key, response, ("the key", "the response")):
        results.add_document(*aligned)
    return results, score_documents(key, response)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(format_table(header, rows, markdown=True), end="\n\n", flush=True)


def format_differences(scores: Sequence[float], baseline: Sequence[float]) -> list[str]:
    return [f"{score - base:+.1f}" for score, base in zip(scores, baseline, strict=True)]


def compute_accuracy(correct: list[bool]) -> float:
    return 100 * sum(correct) / len(correct)


def evaluate_noklestad(corpus: PreparedCorpus, keys: dict[str, list[Document]]) -> None:
    inputs = {name: prepare_corpus(reanalyse_documents(key, "auto")) for name, key in keys.items()}
    pronouns = ("den", "de", "det")

    def run_variant(overrides: dict[str, Any]) -> dict[str, list[bool]]:
        """Return the outcome of each case, by dev set, pooled, and by pronoun."""
        methods = train_methods(NoklestadMethod, corpus, overrides)
        results = {
            name: evaluate_methods(methods, keys[name], inputs[name])[0] for name in DEV_SETS
        }
        outcomes = {
            name: results[name].get_correct_flags(*PRIMARY_PRONOUN_CATEGORIES) for name in DEV_SETS
        }
        outcomes["all"] = [flag for flags in outcomes.values() for flag in flags]
        for pronoun in pronouns:
            outcomes[pronoun] = [
                flag for result in results.values() for flag in result.get_correct_flags(pronoun)
            ]
        return outcomes

    def compare_with_default(overrides: dict[str, Any], columns: Iterable[str]) -> list[str]:
        outcomes = run_variant(overrides)
        scores = [compute_accuracy(outcomes[column]) for column in columns]
        baseline = [compute_accuracy(default[column]) for column in columns]
        p_value = mcnemar(outcomes["all"], default["all"]).p_value
        return [*format_differences(scores, baseline), f"{p_value:.3f}"]

    default = run_variant({})
    rows = [["cases", *(str(len(flags)) for flags in default.values()), ""]]
    for variant in NOKLESTAD_VARIANTS:
        rows.append([f"`{variant}`", *compare_with_default(parse_settings([variant]), default)])
    print_table(["variant", *default, "p"], rows)
    rows = []
    for number, (label, _) in NOKLESTAD_FEATURES.items():
        alone = compute_accuracy(run_variant({"features": number, "backup": False})["all"])
        others = "+".join(str(other) for other in NOKLESTAD_FEATURES if other != number)
        ablation = compare_with_default({"features": others}, ["all", "no-fiction"])
        rows.append([f"{number} {label}", f"{alone:.1f}", *ablation])
    print_table(["feature", "alone", "removed", "removed, fiction", "p"], rows)


def evaluate_nilsson(
    corpus: PreparedCorpus, keys: dict[str, list[Document]], inputs: dict[str, PreparedCorpus]
) -> None:
    filtered = dict.fromkeys(TASKS.values(), "accessibility")
    windows = {"names": 20, "descriptions": 15, "pronouns": 5}

    def apply_to_training(selection: dict[str, Any]) -> dict[str, Any]:
        return selection | {f"train_{task}": value for task, value in selection.items()}

    def score_variant(overrides: dict[str, Any]) -> list[float]:
        methods = train_methods(NilssonMethod, corpus, overrides)
        results = [evaluate_methods(methods, keys[name], inputs[name]) for name in DEV_SETS]
        scores = [report.compute_scores()["muc"]["f1"] for _, report in results]
        for phrase_type in TASKS:
            scores.append(
                100 * sum((result.pairs[phrase_type] for result, _ in results), PRFCounts()).f1
            )
        return scores

    rows = []
    for title, selection in (("windows", windows), ("accessibility", filtered)):
        counts: dict[str, Counter[str]] = {task: Counter() for task in windows}
        settings = NilssonMethod.default_settings.with_overrides(selection)
        for document, markables in corpus:
            method = NilssonMethod(settings, KNOWLEDGE.get_knowledge(document))
            for classifier, pairs in method.select_pairs(markables, training=False):
                anaphors = [pair[0] for pair in pairs if are_coreferent(*pair)]
                counts[classifier.partition("-")[0]].update(
                    pairs=len(pairs), coreferent=len(anaphors), covered=len(set(anaphors))
                )
        rows += [
            [title, task, *(f"{count:,}" for count in counts[task].values())] for task in windows
        ]
    print_table(["selection", "anaphors", "pairs", "coreferent pairs", "anaphors with one"], rows)
    variants = {
        "`features=basic`": {"features": "basic"},
        "`features=complete`": {"features": "complete"},
        "`pronoun_classifiers=one`": {"pronoun_classifiers": "one"},
        "windows of 20, 15 and 5 sentences": apply_to_training(windows),
        "accessibility for all": apply_to_training(filtered),
    }
    default = score_variant({})
    rows = [
        [title, *format_differences(score_variant(overrides), default)]
        for title, overrides in variants.items()
    ]
    print_table(["variant", *DEV_SETS, *windows], rows)


def main(data: Path, cache: Path, parts: Sequence[str] = ("noklestad", "nilsson")) -> None:
    corpus = prepare_corpus(load_training_documents(data, cache))
    keys, responses = (
        {name: list(load_with_predicted_analysis(data, cache, f"{name}-dev")) for name in DEV_SETS}
        for _ in range(2)
    )
    if "noklestad" in parts:
        evaluate_noklestad(corpus, keys)
    if "nilsson" in parts:
        evaluate_nilsson(
            corpus, keys, {name: prepare_corpus(documents) for name, documents in responses.items()}
        )
