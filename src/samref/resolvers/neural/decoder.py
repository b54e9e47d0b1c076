"""Constrained decoding: from antecedent probabilities to links, left to right."""

from collections import defaultdict

from samref.document import Document
from samref.languages.pronouns import ANIMATE, INANIMATE, MIXED
from samref.resolvers.neural.config import DecoderConfig
from samref.resolvers.neural.constraints import CANNOT_LINK_PAIRS, FINAL_PAIRS, MUST_LINK_PAIRS
from samref.resolvers.neural.dialogue_constraints import Dialogue
from samref.resolvers.neural.entity_state import EntityState
from samref.resolvers.neural.entity_tracker import EntityTracker, EntityWeights, LinkDecision
from samref.resolvers.neural.markable_table import MarkableTable
from samref.resolvers.neural.name_matcher import NameMatcher

#: Candidates with a lower probability are not decoded.
MIN_PROBABILITY = 0.002

#: One anaphor's probability of each candidate, by mention index. The remainder is a new entity's.
AntecedentScores = dict[int, float]


class EntityDecoder:
    """Each mention joins the entity whose mentions have the highest total probability."""

    def __init__(
        self,
        document: Document,
        table: MarkableTable,
        scores: list[AntecedentScores],
        config: DecoderConfig,
    ) -> None:
        self.tracker = EntityTracker(table.rows, config)
        #: For each anaphor, the description of the constraint that each candidate violated.
        self.violations: dict[int, dict[int, str]] = defaultdict(dict)
        self._rows, self._scores, self._config = table.rows, scores, config
        self._enabled = self.tracker.enabled
        self._dialogue = Dialogue(document, table)
        self._name_matcher = NameMatcher(self.tracker)
        #: The mentions that a must-link constraint has assigned to another mention's entity.
        self._bound_mentions: set[int] = set()
        #: The later mentions that each mention cannot be linked to.
        self._rivals: dict[int, list[int]] = defaultdict(list)

    def decode_links(self) -> list[LinkDecision]:
        """Return one link for each mention but the first of its entity."""
        self._apply_pair_constraints()
        names = self.tracker.names.names
        for anaphor, candidates in enumerate(self._scores):
            is_named = anaphor in names or self._rows[anaphor].mention.known
            if (candidates or is_named) and anaphor not in self._bound_mentions:
                self._decode_mention(anaphor)
            if is_named:
                self._name_matcher.add_mention(anaphor)
        self._apply_final_constraints()
        return self.tracker.decisions

    def _apply_pair_constraints(self) -> None:
        for name, description, find_pairs in CANNOT_LINK_PAIRS:
            for first, second in find_pairs(self._dialogue) if name in self._enabled else ():
                if first != second:
                    self.tracker.add_conflict(first, second, description)
                    self._rivals[min(first, second)].append(max(first, second))
        for name, description, find_pairs in MUST_LINK_PAIRS:
            for mention, target in find_pairs(self._dialogue) if name in self._enabled else ():
                if mention not in self._bound_mentions and self.tracker.can_link(mention, target):
                    self._bound_mentions.add(mention)
                    antecedent, anaphor = sorted((mention, target))
                    probability = self._scores[anaphor].get(antecedent, 0)
                    decision = LinkDecision(anaphor, antecedent, probability, description)
                    self.tracker.add_link(decision)

    def _apply_final_constraints(self) -> None:
        tracker = self.tracker
        for name, description, find_pairs in FINAL_PAIRS:
            for mention, target in find_pairs(self._dialogue) if name in self._enabled else ():
                entity = tracker.get_entity(mention)
                is_guess = name == "recency"
                if entity.is_named or (is_guess and entity.first_mention < mention):
                    continue
                if tracker.can_link(mention, target):
                    tracker.add_link(LinkDecision(mention, target, 0, description, is_guess))

    def _decode_mention(self, anaphor: int) -> None:
        tracker = self.tracker
        entity = tracker.get_entity(anaphor)
        weights, best_candidates, new_entity_weight = self._weigh_entities(anaphor, entity)
        total = sum(weights.values()) + new_entity_weight
        name = tracker.names.names.get(anaphor)
        is_ambiguous = name is not None and tracker.names.is_ambiguous(name)
        match = self._name_matcher.find_match(anaphor, weights) if entity.is_named else None
        if match is None:
            selected = self._select_entity(anaphor, weights, new_entity_weight)
        else:
            state = tracker.get_entity(match)
            if state is not entity:
                antecedent, weight = best_candidates.get(state, match), weights.get(state, 0)
                tracker.add_link(
                    LinkDecision(anaphor, antecedent, weight / total, "the same name", is_ambiguous)
                )
            selected = self._name_matcher.find_unnamed_chain(anaphor, weights)
        if selected is not None:
            antecedent, weight = best_candidates[selected], weights[selected]
            tracker.add_link(LinkDecision(anaphor, antecedent, weight / total, "", is_ambiguous))

    def _weigh_entities(
        self, anaphor: int, entity: EntityState
    ) -> tuple[EntityWeights, dict[EntityState, int], float]:
        """Return the constrained weights, each entity's best candidate, and a new one's weight."""
        tracker, candidates = self.tracker, self._scores[anaphor]
        if entity.first_mention < anaphor:
            candidates = self._expand_bound_candidates(candidates, entity)
        weights: EntityWeights = {}
        best_candidates: dict[EntityState, int] = {}
        for candidate, probability in candidates.items():
            state = tracker.get_entity(candidate)
            if state not in weights or probability > candidates[best_candidates[state]]:
                best_candidates[state] = candidate
            weights[state] = weights.get(state, 0) + probability
        weights.pop(entity, None)
        new_entity_weight = max(1 - sum(weights.values()), MIN_PROBABILITY)
        pronoun = self._rows[anaphor].pronoun
        is_third_person = pronoun and pronoun.group in (ANIMATE, INANIMATE, MIXED)
        number = pronoun.number if pronoun and is_third_person and "number" in self._enabled else ""
        for state in weights:
            violation = tracker.find_violation(entity, state)
            candidate_number = self._rows[best_candidates[state]].number
            if not violation and number and candidate_number not in ("", number):
                violation = "another number", self._config.number_penalty
            if violation:
                self.violations[anaphor][best_candidates[state]], penalty = violation
                weights[state] *= penalty
        return weights, best_candidates, new_entity_weight

    def _expand_bound_candidates(
        self, candidates: AntecedentScores, entity: EntityState
    ) -> AntecedentScores:
        """A candidate that is already in `entity` passes its probability to its own candidates."""
        expanded: AntecedentScores = defaultdict(float, candidates)
        for bound in sorted(candidates, reverse=True):
            if self.tracker.get_entity(bound) is entity:
                weight = expanded.pop(bound)
                for candidate, probability in self._scores[bound].items():
                    expanded[candidate] += weight * probability
        return expanded

    def _select_entity(
        self, anaphor: int, weights: EntityWeights, new_entity_weight: float
    ) -> EntityState | None:
        """Return the most probable entity, with its weight updated, or None for a new entity."""
        eligible = {state: w for state, w in weights.items() if w > new_entity_weight}
        if not eligible:
            return None
        if anaphor not in self._rivals or "lookahead" not in self._enabled:
            return max(eligible, key=eligible.__getitem__)
        # A later mention that cannot corefer with the anaphor competes for the same entities.
        for rival in self._rivals[anaphor]:
            if candidates := self._scores[rival]:
                total = max(1 - candidates.get(anaphor, 0), MIN_PROBABILITY)
                rival_weights: EntityWeights = defaultdict(float)
                for candidate, probability in candidates.items():
                    rival_weights[self.tracker.get_entity(candidate)] += probability / total
                for state in eligible:
                    eligible[state] *= max(1 - rival_weights[state], MIN_PROBABILITY)
        best = max(eligible, key=eligible.__getitem__)
        # Against a new entity, that competition counts only as a soft constraint.
        weight = max(eligible[best], self._config.soft_penalty * weights[best])
        if weight <= new_entity_weight:
            return None
        weights[best] = (
            eligible[best] * sum(map(weights.__getitem__, eligible)) / sum(eligible.values())
        )
        return best
