"""Decodes labelled dependency trees. A head or relation that a token already has is retained."""

import numpy as np

from samref.analysis.mst import decode_dependency_tree
from samref.document import ROOT, Document, Token
from samref.inference.model import Model, Tensors

_GOLD_ARC_BONUS = 1e5


def parse_window(
    model: Model, tokens: list[Token], offset: int, segments: list[slice], outputs: Tensors
) -> list[int]:
    """Parse each segment of `tokens`, which start at `offset`. Return the predicted roots."""
    arc_logits, vectors = outputs["arc"], outputs["vectors"]
    for index, token in enumerate(tokens):
        if token.head is not None:
            head = token.head - offset
            arc_logits[index, head if 0 <= head < len(tokens) else index] += _GOLD_ARC_BONUS
    heads = [
        segment.start + head
        for segment in segments
        for head in decode_dependency_tree(arc_logits[segment, segment])
    ]
    labels = model.config.relation_labels
    relation_logits = model.score_relations(vectors, vectors[heads])
    relation_logits[:, labels.index("root")] = -np.inf
    roots = []
    for index, (token, head, label_index) in enumerate(
        zip(tokens, heads, relation_logits.argmax(1).tolist(), strict=True)
    ):
        if token.head is None:
            token.head = ROOT if head == index else offset + head
            if head == index:
                roots.append(offset + index)
        if token.relation is None:
            token.relation = "root" if token.head == ROOT else labels[label_index]
    return roots


def merge_segment_trees(document: Document, predicted_roots: set[int]) -> None:
    """A sentence that is longer than a window has a tree for each segment; join their roots."""
    tokens = document.tokens
    for sentence in document.sentences:
        roots = [index for index in sentence.words if tokens[index].head == ROOT]
        if len(roots) > 1:
            roots.sort(key=predicted_roots.__contains__)  # a gold root comes first
            for index in predicted_roots.intersection(roots[1:]):
                tokens[index].head, tokens[index].relation = roots[0], "parataxis"
