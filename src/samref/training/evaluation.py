"""Runs the pipeline on a model that is in memory, and scores it on dev files."""

import logging
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

from samref.analysis.reset import clear_analysis
from samref.document import Document
from samref.inference.model import Model
from samref.pipeline.core import Stages, load
from samref.pipeline.gold import read_annotated_documents
from samref.scoring import score_documents

log = logging.getLogger(__name__)

_REPORTED_METRICS = ("mentions", "tags", "las", "names")


def predict_documents(model: Model, documents: list[Document], jobs: int) -> Iterator[Document]:
    """Yield the resolved documents, with singletons and word vectors."""
    pipeline = load(model=model, singletons=True, jobs=jobs)
    return pipeline.run(documents, Stages(keep_word_vectors=True))


class DevEvaluator:
    """Predicts each dev file from its tokens and sentences, and logs its scores."""

    def __init__(self, paths: list[str]) -> None:
        self._keys = {path: list(read_annotated_documents(path)) for path in paths}

    def log_scores(self, model: Model) -> None:
        for path, key in self._keys.items():
            documents = deepcopy(key)
            for document in documents:
                clear_analysis(document)
                document.mentions, document.entities = None, []
            report = score_documents(key, list(predict_documents(model, documents, 1)), layers=True)
            scores = report.compute_scores()
            values = [f"CoNLL {report.conll:.1f}"] + [
                f"{name} {scores[name]['f1']:.1f}" for name in _REPORTED_METRICS if name in scores
            ]
            log.info("dev %s: %s", Path(path).name, ", ".join(values))
