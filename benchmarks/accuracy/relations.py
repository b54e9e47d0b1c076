"""Precision and recall of split antecedents and bridging on NARC, as `samref score` counts them."""

import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.common.goals import TargetChecker
from recipes.relations.bridging import (
    build_corpus_bridging_examples,
    build_written_bridging_examples,
    fit_bridging_model,
)
from recipes.relations.corpus import ResolvedDocument, load_pipeline, resolve_narc
from recipes.relations.split import (
    build_corpus_split_examples,
    build_written_split_examples,
    fit_split_model,
)
from samref.document import Link
from samref.entities.relations.predictor import RelationPredictor
from samref.pipeline.core import Pipeline
from samref.scoring.report import Report, score_documents

FOLD_COUNT = 5
TARGETS = {"split": 50, "bridge": 30}


def create_predictor(pipeline: Pipeline, mode: str) -> RelationPredictor:
    components = pipeline.components
    return RelationPredictor(mode, components.model, components.knowledge_registry)


def annotate_documents(predictor: RelationPredictor, documents: list[ResolvedDocument]) -> float:
    """Return the CPU microseconds per token."""
    seconds = 0.0
    for _, context in documents:
        mentions = context.mentions
        links = [Link(m, m.antecedent, m.confidence or 0) for m in mentions if m.antecedent]
        start = time.process_time()
        predictor.annotate_document(context.document, links, singletons=True, min_confidence=0)
        seconds += time.process_time() - start
    return 1e6 * seconds / sum(len(context.tokens) for _, context in documents)


def score_responses(documents: list[ResolvedDocument]) -> Report:
    responses = [context.document for _, context in documents]
    return score_documents([key for key, _ in documents], responses)


def check_scores(targets: TargetChecker, title: str, documents: list[ResolvedDocument]) -> None:
    totals = score_responses(documents).total_counts
    for kind, target in TARGETS.items():
        counts = totals[kind]
        print(
            f"{title}, {kind}: {counts.recall_denominator:.0f} links, "
            f"precision {100 * counts.precision:.1f}, recall {100 * counts.recall:.1f}"
        )
        targets.check_min(f"{title}, {kind} F1", 100 * counts.f1, target)


def cross_validate(pipeline: Pipeline, documents: list[ResolvedDocument]) -> None:
    """Annotate each document with models that were trained on the other folds."""
    written_splits = list(build_written_split_examples(pipeline))
    written_bridges = list(build_written_bridging_examples(pipeline))
    splits = [list(build_corpus_split_examples(*document)) for document in documents]
    bridges = [list(build_corpus_bridging_examples(*document)) for document in documents]
    predictor = create_predictor(pipeline, "split")
    for fold in range(FOLD_COUNT):
        indices = [index for index in range(len(documents)) if index % FOLD_COUNT != fold]
        predictor.split_model = fit_split_model(
            written_splits + [example for index in indices for example in splits[index]]
        )
        predictor.bridging_model = fit_bridging_model(
            written_bridges + [examples for index in indices for examples in bridges[index]]
        )
        annotate_documents(predictor, documents[fold::FOLD_COUNT])


def main(data: Path, model: str = "small", parts: Sequence[str] = ("dev",)) -> None:
    pipeline, targets = load_pipeline(model), TargetChecker()
    if "dev" in parts:
        documents = list(resolve_narc(pipeline, data, "dev"))
        print(f"CoNLL F1 without relations: {score_responses(documents).conll:.2f}")
        microseconds = annotate_documents(create_predictor(pipeline, "split"), documents)
        print(f"CoNLL F1 with split antecedents: {score_responses(documents).conll:.2f}")
        targets.check_max("Microseconds per token, split", microseconds, 3)
        documents = list(resolve_narc(pipeline, data, "dev"))
        microseconds = annotate_documents(create_predictor(pipeline, "all"), documents)
        print(f"Microseconds per token, all: {microseconds:.1f}")
        check_scores(targets, "Dev", documents)
    if "cross-validation" in parts:
        documents = list(resolve_narc(pipeline, data, "train"))
        cross_validate(pipeline, documents)
        check_scores(targets, "Cross-validation", documents)
    targets.exit_with_status()
