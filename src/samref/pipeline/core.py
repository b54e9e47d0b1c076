"""`load`, and the stages from input to entities."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from samref.analysis.analyser import Analyser, PendingAnalysis
from samref.document import Document, Link
from samref.entities.canonical_names import assign_canonical_names
from samref.entities.clustering import cluster_mentions
from samref.entities.entity_types import correct_entity_types
from samref.entities.quote_attribution import attribute_quotations
from samref.entities.relations.predictor import RelationPredictor
from samref.errors import SamrefError, SamrefWarning, check_choice
from samref.languages import LANGUAGE_CODES, LANGUAGES, OTHER_LANGUAGE
from samref.limits import check_document_length
from samref.linguistics.mention_corrections import correct_predicted_mentions
from samref.linguistics.mention_types import assign_mention_types
from samref.pipeline.components import PipelineComponents
from samref.resolvers import Resolver
from samref.segmentation.quotations import annotate_quotations
from samref.segmentation.sentences import annotate_headline, make_pretokenized_document
from samref.utils.concurrency import create_executor, get_cpu_count

if TYPE_CHECKING:
    from samref.entities.known import KnownEntityMatcher, KnownEntitySource
    from samref.inference.model import Model

PipelineInput = str | Sequence[Sequence[str]] | Document
ProgressCallback = Callable[[int], object]

# The limits of one batch of documents, per worker thread.
_BATCH_CHARACTERS_PER_JOB = 15_000
_BATCH_DOCUMENTS_PER_JOB = 128


@dataclass(frozen=True)
class PipelineOptions:
    resolver: str
    language: str | None
    singletons: bool
    jobs: int
    min_confidence: float
    known_entities: "KnownEntityMatcher | None"
    relations: str


@dataclass(frozen=True)
class Stages:
    """Selects and replaces stages for one call of `Pipeline.run`. The defaults are `pipe`'s."""

    #: If False, a document without mentions gets an empty list.
    predict_mentions: bool = True
    #: Replaces the stage that assigns a type to each name.
    classify_names: Callable[[Document], object] | None = None
    #: The documents to resolve and cluster. The others keep their entities.
    resolve: Literal["all", "unannotated", "none"] = "all"
    #: Whether entities that the input brought get names, types and quotations.
    describe_entities: bool = True
    keep_word_vectors: bool = False


class Pipeline:
    """Resolves texts. Create one with `load`. It is thread-safe."""

    def __init__(
        self, components: PipelineComponents, resolver: Resolver, options: PipelineOptions
    ) -> None:
        self.components = components
        self.jobs = options.jobs
        self._analyser = Analyser(components.model)
        self._resolver = resolver
        self._options = options
        self._relation_predictor = RelationPredictor(
            options.relations, components.model, components.knowledge_registry
        )

    def __call__(self, text: PipelineInput) -> Document:
        """Resolve one text.

        Args:
            text: A string, a list of sentences that are each a list of tokens, or a `Document`,
                which is modified in place.

        Returns:
            The document with its analysis and entities.

        Raises:
            SamrefError: If `text` has another type, or exceeds the maximum length.
        """
        (document,) = self.pipe([text])
        return document

    def pipe(
        self, texts: Iterable[PipelineInput], progress: ProgressCallback | None = None
    ) -> Iterator[Document]:
        """Resolve many texts lazily, in batches.

        Args:
            texts: Strings, lists of tokenized sentences, or documents.
            progress: Called from any thread with the number of newly analysed tokens.

        Returns:
            An iterator over the resolved documents, in input order.

        Raises:
            SamrefError: At an invalid item, after all preceding documents have been yielded.
        """
        return self.run(texts, Stages(), progress)

    def analyse(
        self, texts: Iterable[PipelineInput], predict_mentions: bool = True
    ) -> Iterator[Document]:
        """Predict the missing tags, trees, names and mentions, without resolving.

        Args:
            texts: As for `pipe`.
            predict_mentions: If False, only the input's mentions are used.

        Returns:
            An iterator over the documents, with word vectors and their entities unchanged.
        """
        stages = Stages(
            predict_mentions, resolve="none", describe_entities=False, keep_word_vectors=True
        )
        return self.run(texts, stages)

    def resolve_unannotated(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Like `pipe`, but a document that has entities keeps them."""
        return self.run(documents, Stages(resolve="unannotated"))

    def keep_chains(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Predict the missing annotations, except mentions and chains.

        Args:
            documents: Annotated documents, as from `samref.formats.read_documents`.

        Returns:
            An iterator over the documents, whose entities have names and types.
        """
        return self.run(documents, Stages(predict_mentions=False, resolve="none"))

    def run(
        self,
        texts: Iterable[PipelineInput],
        stages: Stages,
        progress: ProgressCallback | None = None,
    ) -> Iterator[Document]:
        """Like `pipe`, with the selected `stages`."""
        options = self._options
        classify_names = stages.classify_names or self.components.knowledge_registry.classify_names
        with create_executor(self.jobs) as executor:
            for analysis in self._submit_batches(texts, executor, progress):
                document = analysis.document
                if document.mentions is None and not stages.predict_mentions:
                    document.mentions = []
                predicts_mentions = document.mentions is None
                self._analyser.finish_document(analysis)
                if predicts_mentions:
                    correct_predicted_mentions(document)
                _warn_if_unsupported_language(document)
                classify_names(document)
                if options.known_entities:
                    options.known_entities.annotate_document(document, predicts_mentions)
                if stages.resolve == "all" or (
                    stages.resolve == "unannotated" and not document.entities
                ):
                    self._resolve(document, executor)
                else:
                    document.link_annotations()
                    if stages.describe_entities:
                        _describe_gold_entities(document)
                if not stages.keep_word_vectors:
                    document.word_vectors = None
                yield document

    def with_explanations(self) -> "Pipeline":
        """Return a pipeline that shares this one's model, and fills `Mention.explanation`."""
        resolver = self.components.create_resolver(self._options.resolver, explain=True)
        return Pipeline(self.components, resolver, self._options)

    def warm_up(self) -> None:
        """Load each language's resources now, instead of at its first text."""
        for code, language in LANGUAGES.items():
            pronoun = min(language.feminine_pronouns).title()
            self(Document(f"Kari Berg kom. {pronoun} sov.", language=code))

    def _resolve(self, document: Document, executor: Executor) -> None:
        singletons, min_confidence = self._options.singletons, self._options.min_confidence
        links = run_resolver(self._resolver, document, executor, singletons, min_confidence)
        self._relation_predictor.annotate_document(document, links, singletons, min_confidence)
        correct_entity_types(document, self.components.knowledge_registry.get_knowledge(document))

    def _submit_batches(
        self, texts: Iterable[PipelineInput], executor: Executor, progress: ProgressCallback | None
    ) -> Iterator[PendingAnalysis]:
        """Segment and analyse. The next batch is submitted before the current one is yielded."""
        if isinstance(texts, str):
            raise SamrefError("texts must be an iterable of texts, got a str; call resolver(text)")
        pending: list[PendingAnalysis] = []
        for batch, error in self._read_batches(texts):
            previous = pending
            pending = self._analyser.submit_documents(batch, executor, progress or (lambda _: None))
            yield from previous
            if error:
                yield from pending
                raise error
        yield from pending

    def _read_batches(
        self, texts: Iterable[PipelineInput]
    ) -> Iterator[tuple[list[Document], Exception | None]]:
        """An exception is yielded with the documents that precede it, so that none is lost."""
        batch: list[Document] = []
        character_count = 0
        try:
            for text in texts:
                document = _to_document(text)
                check_document_length(document.text, document.id or "a text")
                document.language = self._options.language or document.language
                if document.language is not None:
                    check_choice("Document.language", document.language, LANGUAGE_CODES)
                batch.append(document)
                character_count += len(document.text)
                if (
                    character_count >= _BATCH_CHARACTERS_PER_JOB * self.jobs
                    or len(batch) >= _BATCH_DOCUMENTS_PER_JOB * self.jobs
                ):
                    yield batch, None
                    batch, character_count = [], 0
        except Exception as error:
            yield batch, error
        else:
            yield batch, None


def run_resolver(
    resolver: Resolver,
    document: Document,
    executor: Executor,
    singletons: bool,
    min_confidence: float = 0,
) -> list[Link]:
    """Resolve and cluster an analysed document, replacing its entities, and return the links."""
    for mention in document.mentions or ():
        mention.explanation = []
    links = resolver.predict_links(document, executor)
    cluster_mentions(document, links, singletons, min_confidence)
    return links


def _warn_if_unsupported_language(document: Document) -> None:
    if document.language == OTHER_LANGUAGE:
        name = "a text" if document.id == "" else document.id  # logs must not contain user text
        message = f"{name}: this does not look like Norwegian or Swedish; its chains are unreliable"
        warnings.warn(message, SamrefWarning, stacklevel=3)


def _describe_gold_entities(document: Document) -> None:
    unnamed = [entity for entity in document.entities if entity.name == entity.mentions[0].text]
    assign_canonical_names(document, unnamed)
    if not document.has_quotations:
        attribute_quotations(document)


def _to_document(text: PipelineInput) -> Document:
    if isinstance(text, Document):
        return text
    if isinstance(text, str):
        return Document(text)
    if isinstance(text, list | tuple):
        return make_pretokenized_document(text)
    raise SamrefError(
        "text must be a string, a Document or a list of sentences that are each a list of tokens, "
        f"got {type(text).__name__}"
    )


def load(
    resolver: str = "neural",
    model: "str | Path | Model" = "small",
    language: str | None = "auto",
    *,
    singletons: bool = False,
    jobs: int | None = None,
    knowledge: str | Path | None = None,
    explain: bool = False,
    min_confidence: float = 0,
    entities: "KnownEntitySource | None" = None,
    device: str = "cpu",
    relations: str = "split",
) -> Pipeline:
    """Load a pipeline.

    Args:
        resolver: A resolver's name, with optional settings: "noklestad:selection=best-first".
        model: The name of a bundled model, such as "small" or "large", or a model directory.
        language: "nb", "nn" or "sv" for every text. With "auto", a `Document` keeps its own
            `language`, and the language of any other text is identified.
        singletons: Whether to list entities that have one mention.
        jobs: The number of worker threads; by default the number of available cores.
        knowledge: A directory of custom word lists and mined files.
        explain: Whether to fill `Mention.explanation` with the candidates and their scores.
        min_confidence: Links and relations with a lower confidence are dropped.
        entities: Known entities, or the path of a file that lists them.
        device: "cpu" runs the network in ONNX Runtime, and "cuda" in torch on a GPU.
        relations: "split" predicts split antecedents, "all" bridging too, and "none" neither.

    Returns:
        The pipeline. Call it with one text, or use its `pipe` for many.

    Raises:
        SamrefError: If an argument is invalid, or the model cannot be loaded on `device`.
    """
    if language is not None:
        check_choice("language", language, ("auto", *LANGUAGES))
    if jobs is not None and jobs < 1:
        raise SamrefError(f"jobs must be at least 1, got {jobs}")
    if not 0 <= min_confidence <= 1:
        raise SamrefError(f"min_confidence must be from 0 to 1, got {min_confidence}")
    matcher = None
    if entities is not None:
        from samref.entities.known import KnownEntityMatcher

        matcher = KnownEntityMatcher(entities)
    components = PipelineComponents(model, knowledge, device)
    options = PipelineOptions(
        resolver=resolver,
        language=None if language == "auto" else language,
        singletons=singletons,
        jobs=jobs or get_cpu_count(),
        min_confidence=min_confidence,
        known_entities=matcher,
        relations=relations,
    )
    return Pipeline(components, components.create_resolver(resolver, explain), options)


def ensure_analysed(
    documents: Iterable[Document],
    model: str | Path = "small",
    language: str | None = "auto",
    jobs: int | None = None,
    predict_coreference: bool = True,
) -> Iterator[Document]:
    """Predict only the missing annotations. The model is loaded only if a document needs it."""
    get_pipeline = cache(partial(load, model=model, language=language, jobs=jobs))
    stages = Stages(predict_coreference, resolve="unannotated" if predict_coreference else "none")

    def is_analysed(document: Document) -> bool:
        document.language = document.language if language in ("auto", None) else language
        return (
            document.language is not None
            and (document.mentions is not None or not predict_coreference)
            and document.has_mention_heads
            and all(t.lemma and t.pos and t.head is not None for t in document.tokens)
        )

    for is_complete, group in groupby(documents, is_analysed):
        annotate = _annotate_layout if is_complete else partial(get_pipeline().run, stages=stages)
        yield from annotate(group)


def _annotate_layout(documents: Iterable[Document]) -> Iterator[Document]:
    for document in documents:
        annotate_headline(document)
        annotate_quotations(document)
        assign_mention_types(document)
        document.link_annotations()
        yield document
