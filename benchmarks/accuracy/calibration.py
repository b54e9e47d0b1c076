"""The precision of links by confidence on the dev sets, and the Platt scaling that fits them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

import samref
from benchmarks.common.dev_sets import DEV_SETS, get_dev_path, read_unannotated
from benchmarks.common.goals import TargetChecker
from samref.document import Document
from samref.formats import read_documents
from samref.resolvers.neural.config import DecoderConfig

BIN_EDGES = (0, 0.5, 0.7, 0.9, 0.99, 1.01)


class JudgedLink(NamedTuple):
    mention_type: str
    confidence: float
    is_correct: bool


def judge_links(key: Iterable[Document], response: Iterable[Document]) -> Iterator[JudgedLink]:
    """A link is correct if the key has both heads in one entity."""
    for gold, document in zip(key, response, strict=True):
        entity_ids = defaultdict(set)
        for entity in gold.entities:
            for mention in entity.mentions:
                entity_ids[mention.head].add(entity.id)
        for mention in document.mentions:
            if mention.antecedent:
                is_correct = bool(entity_ids[mention.head] & entity_ids[mention.antecedent.head])
                yield JudgedLink(mention.kind, mention.confidence, is_correct)


def fit_calibration(
    links: list[JudgedLink], current: dict[str, list[float]]
) -> dict[str, list[float]]:
    """Return the recipe's `calibration` setting. `links` were scaled by `current`."""
    config = DecoderConfig()
    constants = config.must_link_confidence, config.ambiguous_confidence  # not Platt outputs
    links = [link for link in links if link.confidence not in constants]
    fitted = {}
    for mention_type in sorted({link.mention_type for link in links}):
        rows = [link[1:] for link in links if link.mention_type == mention_type]
        confidences, labels = np.array(rows).T
        slope, intercept = current.get(mention_type, (1, 0))
        logits = (logit(confidences.clip(1e-4, 1 - 1e-4)) - intercept) / slope
        model = LogisticRegression(C=100).fit(logits[:, None], labels)
        fitted[mention_type] = [round(model.coef_.item(), 2), round(model.intercept_.item(), 2)]
    return fitted


def main(data: Path, model: str = "small") -> None:
    pipeline, targets = samref.load(model=model), TargetChecker()
    links = []
    for name in DEV_SETS:
        path = get_dev_path(data, name)
        judged = list(judge_links(read_documents(path), pipeline.pipe(read_unannotated(path))))
        precision = fmean(link.is_correct for link in judged if link.confidence >= 0.9)
        targets.check_min(f"{name}: precision at confidence 0.9 or more", 100 * precision, 90)
        links += judged
    for low, high in pairwise(BIN_EDGES):
        if labels := [link.is_correct for link in links if low <= link.confidence < high]:
            print(f"| from {low} | {len(labels):,} | {fmean(labels):.0%} |")
    print("calibration =", fit_calibration(links, pipeline.components.model.config.calibration))
    targets.exit_with_status()
