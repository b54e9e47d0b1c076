"""The neural resolver: scores antecedents from the analyser's word vectors, and decodes links."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from math import exp, log

from samref.document import Document, Link, Mention
from samref.errors import check_choice
from samref.inference.model import Model
from samref.knowledge.store import KnowledgeRegistry
from samref.resolvers.neural.candidates import build_candidate_block, select_candidates
from samref.resolvers.neural.config import DecoderConfig
from samref.resolvers.neural.constraints import get_enabled_constraints
from samref.resolvers.neural.decoder import (
    MIN_PROBABILITY,
    AntecedentScores,
    EntityDecoder,
)
from samref.resolvers.neural.entity_tracker import LinkDecision
from samref.resolvers.neural.explanations import explain_link
from samref.resolvers.neural.linguistic_features import FEATURE_GROUPS
from samref.resolvers.neural.markable_table import MarkableTable
from samref.resolvers.neural.pair_features import PAIR_FEATURES, Array

_PARALLEL_MENTION_COUNT = 2000
_MAX_PROBABILITY = 1 - 1e-4


@dataclass(frozen=True)
class NeuralSettings(DecoderConfig):
    #: The groups of linguistic features to ablate, separated by "+".
    without: str = ""


class NeuralResolver:
    def __init__(
        self,
        model: Model,
        knowledge_registry: KnowledgeRegistry,
        settings: NeuralSettings,
        explain: bool = False,
    ) -> None:
        self._model, self._knowledge_registry = model, knowledge_registry
        self._settings, self._explain = settings, explain
        get_enabled_constraints(settings)  # validates `disable` at load time
        self._ablated_groups = [group for group in settings.without.split("+") if group]
        for group in self._ablated_groups:
            check_choice("without", group, FEATURE_GROUPS)
        if model.backend.pair_feature_count == len(PAIR_FEATURES):  # no linguistic features
            self._ablated_groups = list(FEATURE_GROUPS)

    def predict_links(self, document: Document, executor: Executor) -> list[Link]:
        if len(document.mentions or ()) < 2:
            return []
        return self.decode_links(document, *self.score_antecedents(document, executor))

    def score_antecedents(
        self, document: Document, executor: Executor
    ) -> tuple[MarkableTable, list[AntecedentScores]]:
        table = MarkableTable(document, self._knowledge_registry.get_knowledge(document))
        # The executor's queue holds the next documents' windows, so only a long document uses it.
        map_blocks = executor.map if table.mention_count > _PARALLEL_MENTION_COUNT else map
        blocks = map_blocks(partial(self._score_block, document, table), select_candidates(table))
        return table, list(chain.from_iterable(blocks))

    def decode_links(
        self, document: Document, table: MarkableTable, scores: list[AntecedentScores]
    ) -> list[Link]:
        decoder = EntityDecoder(document, table, scores, self._settings)
        links = []
        for decision in decoder.decode_links():
            anaphor = table.rows[decision.anaphor].mention
            antecedent = table.rows[decision.antecedent].mention
            links.append(Link(anaphor, antecedent, self._compute_confidence(decision, anaphor)))
            if self._explain:
                anaphor.explanation = list(
                    explain_link(
                        decision, scores[decision.anaphor], decoder, table, self._ablated_groups
                    )
                )
        return links

    def _score_block(
        self, document: Document, table: MarkableTable, indices: tuple[Array, Array]
    ) -> list[AntecedentScores]:
        block = build_candidate_block(table, *indices, self._ablated_groups)
        top_k_indices, probabilities = self._model.score_antecedents(
            document.word_vectors.take(block.token_indices, axis=0),
            block.span_length_buckets,
            block.features,
        )
        probabilities = probabilities[:, 1:]  # column 0 is the probability of a new entity
        is_likely = probabilities > MIN_PROBABILITY
        scores: list[AntecedentScores] = [{} for _ in range(len(probabilities))]
        for row, candidate, probability in zip(
            is_likely.nonzero()[0].tolist(),
            block.candidates[top_k_indices[is_likely]].tolist(),
            probabilities[is_likely].tolist(),
            strict=True,
        ):
            scores[row][candidate] = probability
        return scores

    def _compute_confidence(self, decision: LinkDecision, anaphor: Mention) -> float:
        """Apply Platt scaling to the log odds, then the bounds that constraints set."""
        slope, intercept = self._model.config.calibration.get(anaphor.kind or "", (1, 0))
        probability = min(max(decision.probability, 1 - _MAX_PROBABILITY), _MAX_PROBABILITY)
        confidence = 1 / (1 + exp(-slope * log(probability / (1 - probability)) - intercept))
        if decision.constraint:
            confidence = max(confidence, self._settings.must_link_confidence)
        if decision.is_ambiguous:
            confidence = min(confidence, self._settings.ambiguous_confidence)
        return confidence
