"""Running resolvers on one analysis of a key, and scoring them and saved responses."""

import time
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace

from samref.analysis.reset import clear_analysis
from samref.comparing.anaphor_metrics import AnaphorResults
from samref.comparing.report import Comparison, SystemResult
from samref.document import Document
from samref.errors import SamrefError
from samref.pipeline.core import Pipeline, run_resolver
from samref.scoring import score_documents
from samref.scoring.alignment import align_documents
from samref.utils.concurrency import create_executor

_WARM_UP_CHARACTERS = 3000


def compare(
    pipeline: Pipeline,
    key: Iterable[Document],
    resolvers: Sequence[str] = (),
    responses: Mapping[str, Iterable[Document]] | None = None,
    *,
    gold_mentions: bool = False,
    keep_analysis: bool = False,
    match: str = "head",
    singletons: bool = False,
) -> Comparison:
    """Score several resolvers and saved responses against one key.

    Args:
        pipeline: Provides the analysis that all resolvers share.
        key: The documents with the gold annotation.
        resolvers: Resolver names, with any settings after a colon.
        responses: Resolved documents by system name.
        gold_mentions: Whether the resolvers get the key's mentions.
        keep_analysis: Whether the resolvers get the key's tags, trees and names.
        match: When two mentions are equal: "head", "partial" or "exact".
        singletons: Whether to count entities with one mention.

    Returns:
        The results of the resolvers, followed by those of the responses.

    Raises:
        SamrefError: If a resolver is unknown, the key has no coreference or the texts differ.
    """
    resolvers_by_name = {name: pipeline.components.create_resolver(name) for name in resolvers}
    keys = _ensure_parsed(pipeline, key)
    if not any(document.entities for document in keys):
        raise SamrefError("the key has no coreference annotation; expected a CorefUD file")

    def score_system(
        name: str, documents: list[Document], speed: float | None = None
    ) -> SystemResult:
        results, sources = AnaphorResults(), ("the key", name)
        report = score_documents(keys, documents, match, singletons, sources=sources)
        for pair in align_documents(keys, documents, sources):
            results.add_document(*pair)
        return SystemResult(name, report, results, speed)

    systems = []
    inputs = [
        _strip_gold_annotations(document, gold_mentions, keep_analysis)
        for document in keys
        if resolvers_by_name
    ]
    start_time = time.perf_counter()
    analysed = list(pipeline.analyse(inputs))
    analysis_seconds = time.perf_counter() - start_time
    word_count = sum(len(document.text.split()) for document in analysed)
    warmup_documents = list(pipeline.analyse(_make_warmup_documents(analysed)))
    with create_executor(pipeline.jobs) as executor:
        for name, resolver in resolvers_by_name.items():
            for document in warmup_documents:
                run_resolver(resolver, document, executor, singletons=True)  # loads its models
            start_time = time.perf_counter()
            for document in analysed:
                run_resolver(resolver, document, executor, singletons=True)
            speed = word_count / (analysis_seconds + time.perf_counter() - start_time)
            systems.append(score_system(name, analysed, speed))
    systems += (
        score_system(name, _ensure_parsed(pipeline, documents))
        for name, documents in (responses or {}).items()
    )
    return Comparison(systems)


def _ensure_parsed(pipeline: Pipeline, documents: Iterable[Document]) -> list[Document]:
    """Predict missing tags and trees, which determine the phrase types."""
    return list(pipeline.analyse(map(replace, documents), predict_mentions=False))


def _make_warmup_documents(documents: list[Document]) -> list[Document]:
    """Return one short document per language."""
    return [
        Document(document.text[:_WARM_UP_CHARACTERS], id=document.id, language=language)
        for language, document in {document.language: document for document in documents}.items()
    ]


def _strip_gold_annotations(key: Document, gold_mentions: bool, keep_analysis: bool) -> Document:
    mentions = key.mentions if gold_mentions else None
    document = deepcopy(
        replace(key, tokens=[], mentions=mentions, entities=[], relations=[], word_vectors=None)
    )
    document.tokens = [replace(token) for token in key.tokens]  # faster than deepcopy
    if not keep_analysis:
        clear_analysis(document)
    return document
