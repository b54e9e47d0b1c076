"""Encodes a training example as plain arrays, which are fast to store, load and batch."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
from safetensors.numpy import load_file

from samref.document import Document, Mention, Quotation, Sentence, Token, get_text_order_key
from samref.inference.model import Tensors
from samref.inference.windows import Int64Array
from samref.knowledge.store import KnowledgeRegistry
from samref.resolvers.neural.candidates import build_candidate_block, select_candidates
from samref.resolvers.neural.markable_table import MarkableTable
from samref.training.data.examples import IGNORE_INDEX, TrainingExample

#: The arrays of a block of anaphors. Block n of a passage stores each as "FIELD.n".
BLOCK_FIELDS = ("token_indices", "span_length_buckets", "pair_features", "gold_antecedent_mask")
# Unannotated nouns and pronouns are sampled as mentions, to imitate false positives.
_NEGATIVE_MENTION_PROBABILITY = 0.3
_KNOWLEDGE_REGISTRY = KnowledgeRegistry()


@dataclass
class EncodedPassage:
    token_count: int
    #: The arrays, or the file that holds them.
    source: Tensors | Path

    def load(self) -> Tensors:
        return load_file(self.source) if isinstance(self.source, Path) else self.source


def tensorize_example(example: TrainingExample) -> Tensors:
    """Return the text, the targets of each annotated task, and any blocks of anaphors."""
    document = example.document
    words = json.dumps([token.text for token in document.tokens])
    quotations = [(span.words.start, span.words.stop) for span in document.quotations]
    arrays: Tensors = {
        "text": np.frombuffer(words.encode(), dtype=np.uint8),
        "sentence_ends": np.array([sentence.words.stop for sentence in document.sentences]),
        "quotations": np.array(quotations, dtype=np.int64),
    }
    labels = example.labels | {"arc": example.heads}
    arrays |= {task: ids for task, ids in labels.items() if (ids != IGNORE_INDEX).any()}
    if example.ner_tag_mask is not None:
        arrays["ner"] = example.ner_tag_mask
    if document.word_vectors is not None:
        arrays["vectors"] = document.word_vectors
    if (spans := example.mention_spans) is not None:
        arrays["start"], arrays["end"], entity_ids = spans.transpose(2, 0, 1).copy()
        arrays["mention"] = (entity_ids != IGNORE_INDEX).astype(np.int64)
        for index, block in enumerate(_build_blocks(document, spans)):
            arrays |= {f"{name}.{index}": array for name, array in block.items()}
    return arrays


def restore_document(arrays: Tensors) -> Document:
    """Return a document with only what window splitting needs."""
    document = Document("")
    document.tokens = [Token(word, 0, 0) for word in json.loads(arrays["text"].tobytes())]
    boundaries = [0, *arrays["sentence_ends"].tolist()]
    document.sentences = [Sentence(range(start, stop)) for start, stop in pairwise(boundaries)]
    document.quotations = [
        Quotation(range(start, stop), 0, 0, "", "") for start, stop in arrays["quotations"].tolist()
    ]
    return document


def _build_blocks(document: Document, spans: Int64Array) -> Iterator[Tensors]:
    entity_by_mention: dict[Mention, int] = {}
    random = Random(len(spans))
    for head, (token, slots) in enumerate(zip(document.tokens, spans.tolist(), strict=True)):
        slots = [slot for slot in slots if slot[2] != IGNORE_INDEX]
        is_candidate = not slots and token.pos in ("NOUN", "PRON")
        if is_candidate and random.random() < _NEGATIVE_MENTION_PROBABILITY:
            slots = [(head, head, -head - 1)]  # a singleton
        for first, last, entity_id in slots:
            mention = Mention(*document.get_span_fields(range(first, last + 1)), head=head)
            entity_by_mention[mention] = entity_id
    if not entity_by_mention:
        return
    mentions = sorted(entity_by_mention, key=get_text_order_key)
    entity_ids = np.array([entity_by_mention[mention] for mention in mentions])
    knowledge = _KNOWLEDGE_REGISTRY.get_knowledge(document)
    table = MarkableTable(replace(document, mentions=mentions), knowledge)
    for anaphors, candidates in select_candidates(table):
        block = build_candidate_block(table, anaphors, candidates)
        is_coreferent = entity_ids[anaphors, None] == entity_ids[candidates]
        yield {
            "token_indices": block.token_indices,
            "span_length_buckets": block.span_length_buckets,
            "pair_features": block.features,
            "gold_antecedent_mask": is_coreferent & (candidates < anaphors[:, None]),
        }
