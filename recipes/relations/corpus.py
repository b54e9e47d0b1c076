"""NARC's documents, each with the pipeline's own mentions and chains."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import samref
from samref.analysis.reset import clear_analysis
from samref.document import Document, Entity
from samref.entities.relations.context import RelationContext
from samref.formats import read_documents
from samref.pipeline.core import Pipeline, Stages


class ResolvedDocument(NamedTuple):
    key: Document
    #: That of the response, which has the same tokens as `key`.
    context: RelationContext


def load_pipeline(model: str = "small") -> Pipeline:
    return samref.load(model=model, singletons=True, relations="none")


def resolve_documents(pipeline: Pipeline, documents: list[Document]) -> Iterator[RelationContext]:
    for document in pipeline.run(documents, Stages(keep_word_vectors=True)):
        yield RelationContext(
            document, pipeline.components.knowledge_registry.get_knowledge(document)
        )


def resolve_narc(pipeline: Pipeline, data: Path, part: str) -> Iterator[ResolvedDocument]:
    """Resolve the "train" or "dev" documents of both Norwegian standards, from gold tokens."""
    for language in ("nb", "nn"):
        path = data / "coref" / f"{language}-{part}.conllu"
        documents = list(read_documents(path, coreference=False))
        for document in documents:
            clear_analysis(document)
        yield from map(
            ResolvedDocument, read_documents(path), resolve_documents(pipeline, documents)
        )


def index_entities_by_head(key: Document) -> dict[int, Entity]:
    """Of a coordination and its first conjunct, which share a head, the conjunct is indexed."""
    pairs = [(mention, entity) for entity in key.entities for mention in entity.mentions]
    pairs.sort(key=lambda pair: -len(pair[0].words))
    return {mention.head: entity for mention, entity in pairs}
