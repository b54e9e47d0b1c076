"""Splits labelled documents into passages, with a target for each task of the network."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from samref.analysis.bio_tags import NER_TAGS
from samref.analysis.lemma_rules import LemmaRule
from samref.document import (
    ROOT,
    Document,
    Mention,
    Quotation,
    Sentence,
    Token,
    index_entities_by_mention,
)
from samref.inference.config import ModelConfig
from samref.inference.windows import Int64Array
from samref.languages.normalization import normalize_nfc
from samref.modeling.network import MAX_MENTIONS_PER_HEAD
from samref.training.data.corpora import LabelledDocument

IGNORE_INDEX = -100
_MAX_COREFERENCE_PASSAGE_LENGTH = 1500  # words
_MAX_PASSAGE_LENGTH = 500


@dataclass
class TrainingExample:
    """A passage. Targets have one row for each word, with IGNORE_INDEX where there is no label.

    The document of a pseudo-labelled passage has the teacher's word vectors.
    """

    document: Document
    labels: dict[str, Int64Array]  # pos, morphology, lemma and relation
    heads: Int64Array  # the root is its own head
    ner_tag_mask: NDArray[np.bool_] | None  # [words, tags]: whether the tag is allowed
    mention_spans: Int64Array | None  # [words, MAX_MENTIONS_PER_HEAD, 3]: first, last, entity id

    @property
    def tasks(self) -> list[str]:
        tasks = [task for task, ids in self.labels.items() if (ids != IGNORE_INDEX).any()]
        optional = {"names": self.ner_tag_mask, "chains": self.mention_spans}
        return tasks + [task for task, targets in optional.items() if targets is not None]


def get_lemma_rule(token: Token) -> LemmaRule | None:
    if not token.lemma:
        return None
    return LemmaRule.from_pair(normalize_nfc(token.text), normalize_nfc(token.lemma))


def get_morphology_labels(document: Document) -> list[str | None]:
    """A tagged word without features has the label "_", if any word in `document` has features."""
    is_annotated = any(token.features for token in document.tokens)
    return [(t.features or "_") if is_annotated and t.pos else None for t in document.tokens]


def make_examples(labelled: LabelledDocument, config: ModelConfig) -> Iterator[TrainingExample]:
    document = labelled.document
    tokens = document.tokens
    labels = {
        "pos": _encode_labels([token.pos for token in tokens], config.pos_labels),
        "morphology": _encode_labels(get_morphology_labels(document), config.morphology_labels),
        "lemma": _encode_labels(list(map(get_lemma_rule, tokens)), config.lemma_rules),
        "relation": _encode_labels([token.relation for token in tokens], config.relation_labels),
    }
    heads = np.array(
        [
            IGNORE_INDEX if token.head is None else index if token.head == ROOT else token.head
            for index, token in enumerate(tokens)
        ]
    )
    tag_mask = None
    if (allowed_tags := labelled.allowed_ner_tags) is not None:
        rows = {tags: [tag in tags for tag in NER_TAGS] for tags in set(allowed_tags)}
        tag_mask = np.array([rows[tags] for tags in allowed_tags])
    spans = None if document.mentions is None else _encode_mention_spans(document)

    for sentences in _split_into_passages(labelled):
        start = sentences[0].words.start
        passage = slice(start, sentences[-1].words.stop)
        yield TrainingExample(
            document=_slice_document(document, sentences),
            labels={task: ids[passage] for task, ids in labels.items()},
            heads=_shift_indices(heads[passage], start),
            ner_tag_mask=None if tag_mask is None else tag_mask[passage],
            mention_spans=None
            if spans is None
            else _shift_indices(spans[passage], (start, start, 0)),
        )


def _encode_labels(values: Sequence[object], label_set: Sequence[object]) -> Int64Array:
    ids = {label: index for index, label in enumerate(label_set)}
    return np.array([ids.get(value, IGNORE_INDEX) for value in values])


def _shift_indices(indices: Int64Array, offset: int | tuple[int, ...]) -> Int64Array:
    return np.where(indices == IGNORE_INDEX, IGNORE_INDEX, indices - np.array(offset))


def _encode_mention_spans(document: Document) -> Int64Array:
    """Each head's mentions, shortest first. A discontinuous one is reduced to its head's part."""
    mentions_by_head: dict[int, dict[range, Mention]] = defaultdict(dict)
    entities = index_entities_by_mention(document)
    sentence_spans = [sentence.words for sentence in document.sentences for _ in sentence.words]
    for mention in sorted(entities, key=lambda mention: len(entities[mention].mentions)):
        part, sentence = mention.head_part, sentence_spans[mention.head]
        words = range(max(part.start, sentence.start), min(part.stop, sentence.stop))
        mentions_by_head[mention.head][words] = mention
    spans = np.full((len(document.tokens), MAX_MENTIONS_PER_HEAD, 3), IGNORE_INDEX)
    for head, mentions in mentions_by_head.items():
        for slot, words in enumerate(sorted(mentions, key=len)[:MAX_MENTIONS_PER_HEAD]):
            spans[head, slot] = words.start, words.stop - 1, entities[mentions[words]].id
    return spans


def _split_into_passages(labelled: LabelledDocument) -> Iterator[list[Sentence]]:
    """Yield runs of similar length, without the held-out sentences."""
    document = labelled.document
    has_chains = document.mentions is not None
    max_length = _MAX_COREFERENCE_PASSAGE_LENGTH if has_chains else _MAX_PASSAGE_LENGTH
    length = len(document.tokens) / -(-len(document.tokens) // max_length)
    passage: list[Sentence] = []
    for sentence, is_trained in zip(document.sentences, labelled.train_mask, strict=True):
        if passage and (not is_trained or sentence.words.start - passage[0].words.start >= length):
            yield passage
            passage = []
        if is_trained:
            passage.append(sentence)
    if passage:
        yield passage


def _slice_document(document: Document, sentences: list[Sentence]) -> Document:
    start, stop = sentences[0].words.start, sentences[-1].words.stop

    def shift_range(words: range) -> range:
        return range(max(words.start, start) - start, min(words.stop, stop) - start)

    def shift_head(token: Token) -> Token:
        head = token.head
        return replace(token, head=head if head is None or head == ROOT else head - start)

    tokens = list(map(shift_head, document.tokens[start:stop]))
    passage = Document(document.text, language=document.language, tokens=tokens)
    if document.word_vectors is not None:
        passage.word_vectors = document.word_vectors[start:stop]
    passage.sentences = [Sentence(shift_range(s.words), s.opens_paragraph) for s in sentences]
    quoted = (shift_range(quotation.words) for quotation in document.quotations)
    passage.quotations = [Quotation(*passage.get_span_fields(words)) for words in quoted if words]
    if document.names is not None:
        names = (name for name in document.names if start <= name.words.start < stop)
        passage.names = [replace(name, words=shift_range(name.words)) for name in names]
    return passage
