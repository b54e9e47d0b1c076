"""Runs the network over documents, batching windows across them, and decodes its outputs."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field

import numpy as np

from samref.analysis.bio_tags import NER_TAGS, OUTSIDE_TAG, decode_bio_tags
from samref.analysis.mention_decoder import decode_mentions
from samref.analysis.mention_heads import assign_mention_heads
from samref.analysis.ner_decoder import compute_name_type_probabilities, decode_ner_tags
from samref.analysis.parser import merge_segment_trees, parse_window
from samref.analysis.tagger import Logits, Tagger
from samref.document import Document, Mention, get_text_order_key
from samref.inference.config import WORD_VECTOR_SIZE
from samref.inference.model import Model, Tensors
from samref.inference.windows import Window, collate_windows, round_up
from samref.languages.identification import identify_language
from samref.linguistics.mention_types import assign_mention_types
from samref.segmentation.quotations import annotate_quotations
from samref.segmentation.sentences import annotate_headline, segment_document


@dataclass(slots=True)
class PendingAnalysis:
    """A document whose windows are being decoded. Each window writes only to its own words."""

    document: Document
    ner_logits: Logits
    ner_tags: list[str]
    mentions: list[Mention] = field(default_factory=list)
    predicted_roots: set[int] = field(default_factory=set)
    futures: list[Future[None]] = field(default_factory=list)


WindowBatch = list[tuple[PendingAnalysis, Window]]


class Analyser:
    """Predicts the annotations that a document lacks: tags, lemmas, trees, names and mentions."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._tagger = Tagger(model.config)

    def submit_documents(
        self, documents: list[Document], executor: Executor, progress: Callable[[int], object]
    ) -> list[PendingAnalysis]:
        """Segment `documents` and submit their windows. `progress` receives token counts."""
        analyses = [_prepare_document(document) for document in documents]
        splitter, max_length = self._model.window_splitter, self._model.config.window
        windows = [
            (analysis, window)
            for analysis in analyses
            for window in splitter.split_into_windows(analysis.document, max_length)
        ]
        for batch in self._batch_by_length(windows):
            future = executor.submit(self._analyse_batch, batch, progress)
            for analysis, _ in batch:
                analysis.futures.append(future)
        return analyses

    def finish_document(self, analysis: PendingAnalysis) -> Document:
        """Wait for the document's windows, and add the annotations that span several."""
        for future in analysis.futures:
            future.result()
        document = analysis.document
        if document.names is None:
            document.names = decode_bio_tags(document, analysis.ner_tags)
            for name in document.names:
                logits = analysis.ner_logits[name.words.start : name.words.stop]
                name.type_probabilities = compute_name_type_probabilities(logits)
        if document.mentions is None:
            document.mentions = sorted(analysis.mentions, key=get_text_order_key)
        merge_segment_trees(document, analysis.predicted_roots)
        if not document.has_mention_heads:
            assign_mention_heads(document, analysis.mentions)
        assign_mention_types(document)
        return document

    def _batch_by_length(self, windows: WindowBatch) -> Iterator[WindowBatch]:
        """A window's padding depends only on its length, so its batch cannot change its result."""
        backend = self._model.backend
        buckets: dict[tuple[int, int], WindowBatch] = defaultdict(list)
        for analysis, window in windows:
            subword_count = round_up(len(window.input_ids), backend.pad_to_multiple_of)
            shape = subword_count, round_up(len(window.words), backend.pad_to_multiple_of)
            buckets[shape].append((analysis, window))
            if (len(buckets[shape]) + 1) * subword_count > backend.max_batch_subwords:
                yield buckets.pop(shape)
        yield from buckets.values()

    def _analyse_batch(self, batch: WindowBatch, progress: Callable[[int], object]) -> None:
        model, windows = self._model, [window for _, window in batch]
        padding_id = model.config.special_token_ids.padding
        outputs = model.analyse_windows(
            collate_windows(windows, padding_id, model.backend.pad_to_multiple_of)
        )
        for row, (analysis, window) in enumerate(batch):
            unpadded = {name: output[row, : len(window.words)] for name, output in outputs.items()}
            self._decode_window(analysis, window, unpadded)
        progress(sum(len(window.words) for window in windows))

    def _decode_window(self, analysis: PendingAnalysis, window: Window, outputs: Tensors) -> None:
        document, offset = analysis.document, window.words.start
        span = slice(offset, window.words.stop)
        tokens = document.tokens[span]
        segments = [slice(s.start - offset, s.stop - offset) for s in window.segments]
        document.word_vectors[span] = outputs["vectors"]
        self._tagger.assign_tags(tokens, outputs["pos"], outputs["morphology"])
        self._tagger.assign_lemmas(tokens, outputs["lemma"])
        roots = parse_window(self._model, tokens, offset, segments, outputs)
        analysis.predicted_roots.update(roots)
        analysis.ner_logits[span] = outputs["ner"]
        analysis.ner_tags[span] = decode_ner_tags(outputs["ner"], segments)
        mentions = decode_mentions(
            outputs["mention"] - self._model.config.mention_threshold,
            outputs["start"],
            outputs["end"],
        )
        analysis.mentions += [
            Mention(
                *document.get_span_fields(range(offset + first, offset + last + 1)), offset + head
            )
            for head, first, last in mentions
        ]


def _prepare_document(document: Document) -> PendingAnalysis:
    if document.language is None and document.text.strip():
        document.language = identify_language(document.text)
    if not document.tokens:
        segment_document(document)
    annotate_headline(document)
    annotate_quotations(document)
    token_count = len(document.tokens)
    document.word_vectors = np.empty((token_count, WORD_VECTOR_SIZE), dtype=np.float16)
    ner_logits = np.zeros((token_count, len(NER_TAGS)), dtype=np.float32)
    return PendingAnalysis(document, ner_logits, [OUTSIDE_TAG] * token_count)
