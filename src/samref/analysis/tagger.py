"""Decodes parts of speech, morphology and lemmas. A value that a token already has is retained."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from samref.analysis.lemma_rules import LemmaRule
from samref.document import Token
from samref.inference.config import ModelConfig
from samref.languages.normalization import normalize_nfc

Logits = NDArray[Any]

MASK_VALUE = -1e4


class Tagger:
    def __init__(self, config: ModelConfig) -> None:
        self._pos_ids = {label: index for index, label in enumerate(config.pos_labels)}
        self._pos_columns, self._morphology_columns = np.array(config.tag_pairs).T
        morphology = [None if label == "_" else label for label in config.morphology_labels]
        self._tags = [
            (config.pos_labels[pos], morphology[index]) for pos, index in config.tag_pairs
        ]
        self._lemma_rules = [LemmaRule(*fields) for fields in config.lemma_rules]

    def assign_tags(self, tokens: list[Token], pos: Logits, morphology: Logits) -> None:
        """Decode the part of speech and the morphology jointly, so that they are compatible."""
        logits = pos.take(self._pos_columns, 1) + morphology.take(self._morphology_columns, 1)
        for index, token in enumerate(tokens):
            if token.pos and token.pos in self._pos_ids:
                logits[index, self._pos_columns != self._pos_ids[token.pos]] += MASK_VALUE
        for token, tag_index in zip(tokens, logits.argmax(1).tolist(), strict=True):
            predicted_pos, predicted_features = self._tags[tag_index]
            token.pos = token.pos or predicted_pos
            token.features = token.features or predicted_features

    def assign_lemmas(self, tokens: list[Token], logits: Logits) -> None:
        """Apply the highest-scoring edit rule that matches each word."""
        rules = self._lemma_rules
        for row, (token, best) in enumerate(zip(tokens, logits.argmax(1).tolist(), strict=True)):
            if token.lemma is None:
                word = normalize_nfc(token.text)
                token.lemma = rules[best].apply(word) or next(
                    filter(None, (rules[index].apply(word) for index in np.argsort(-logits[row]))),
                    token.text,
                )
