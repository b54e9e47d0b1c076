"""What each constraint of the entity decoder adds, on the dev sets and on novels.

The network runs once. Its scores are then decoded with one constraint disabled at a time.
"""

import re
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

import samref
from benchmarks.common.dev_sets import DEV_SETS, get_dev_path, print_row, read_unannotated
from benchmarks.common.novels import read_novel
from samref.document import Document
from samref.entities.clustering import cluster_mentions
from samref.formats import read_documents
from samref.resolvers.neural.constraints import CONSTRAINT_NAMES
from samref.scoring import score_documents

NOVEL_WORD_COUNT = 30_000
#: Novels that the long-document benchmark does not use, with names of distinct characters.
NOVELS = {
    "NOR0002": ("Ory", "Riber", "Halfdan"),
    "NOR0007": ("Otto", "Henrik", "Marta", "Einar"),
    "NOR0009": ("Karsten", "Cecilie", "Marthe", "Nella"),
    "SWE11729834": ("Edith", "Knut", "Irma", "Dina", "Ivar"),
}


class ScoredCorpus:
    """Analysed documents with their antecedent scores."""

    def __init__(self, pipeline: samref.Pipeline, documents: Iterable[Document]) -> None:
        self._components, self.documents = pipeline.components, list(documents)
        resolver = self._components.create_resolver("neural")
        with ThreadPoolExecutor(1) as executor:
            self._scored = [
                (document, *resolver.score_antecedents(document, executor))
                for document in self.documents
                if document.mentions
            ]

    def decode(self, settings: str) -> list[Document]:
        resolver = self._components.create_resolver(f"neural:{settings}")
        for document, table, scores in self._scored:
            cluster_mentions(document, resolver.decode_links(document, table, scores), True)
        return self.documents


def score_characters(novels: list[Document]) -> tuple[float, float]:
    """Return the percentage of a name's mentions in its main entity, and that entity's purity."""
    completeness, purity = [], []
    for document, names in zip(novels, NOVELS.values(), strict=True):
        counts = [
            Counter(m.entity for m in document.mentions if re.fullmatch(f"{name}s?", m.text))
            for name in names
        ]
        for name_counts in counts:
            entity, count = name_counts.most_common(1)[0]
            completeness.append(100 * count / name_counts.total())
            purity.append(100 * count / sum(other[entity] for other in counts))
    return mean(completeness), mean(purity)


def print_ablations(
    keys: list[list[Document]], corpora: list[ScoredCorpus], novels: ScoredCorpus
) -> None:
    print("| Disabled |", " | ".join((*DEV_SETS, "Mean", "Completeness", "Purity")), "|")
    for label in ("nothing", "everything", *CONSTRAINT_NAMES):
        disabled = {"nothing": "", "everything": "+".join(CONSTRAINT_NAMES)}.get(label, label)
        settings = f"disable={disabled}"
        scores = [
            score_documents(key, corpus.decode(settings)).conll
            for key, corpus in zip(keys, corpora, strict=True)
        ]
        print_row(label, [*scores, mean(scores), *score_characters(novels.decode(settings))])


def main(data: Path, model: str = "small") -> None:
    pipeline = samref.load(model=model)
    paths = [get_dev_path(data, name) for name in DEV_SETS]
    keys = [list(read_documents(path)) for path in paths]
    corpora = [ScoredCorpus(pipeline, pipeline.analyse(read_unannotated(path))) for path in paths]
    texts = [read_novel(data, prefix, NOVEL_WORD_COUNT) for prefix in NOVELS]
    print_ablations(keys, corpora, ScoredCorpus(pipeline, pipeline.analyse(texts)))
