"""The entities during decoding, and the links that have formed them."""

from dataclasses import dataclass

from samref.resolvers.attributes import MentionAttributes
from samref.resolvers.neural.config import DecoderConfig
from samref.resolvers.neural.constraints import CANNOT_LINK_ENTITIES, get_enabled_constraints
from samref.resolvers.neural.entity_state import EntityState, create_entity_states
from samref.resolvers.neural.name_index import NameIndex

EntityWeights = dict[EntityState, float]


@dataclass(slots=True)
class LinkDecision:
    anaphor: int
    antecedent: int
    #: The network's probability of the antecedent's entity, given the cannot-link constraints.
    probability: float
    #: The description of the constraint that made the link, if one did.
    constraint: str = ""
    #: Whether the link is a guess: from a name that several people share, or by recency.
    is_ambiguous: bool = False


class EntityTracker:
    """Starts with one entity for each mention. Mentions are referred to by index."""

    def __init__(self, rows: list[MentionAttributes], config: DecoderConfig) -> None:
        self.rows, self.config = rows, config
        self.enabled = get_enabled_constraints(config)
        self.names = NameIndex(rows, config)
        self.decisions: list[LinkDecision] = []
        self._constraints = [c for c in CANNOT_LINK_ENTITIES if c.name in self.enabled]
        self._states = create_entity_states(rows, self.names)

    def get_entity(self, mention: int) -> EntityState:
        state = self._states[mention]
        return state.find_root() if state.parent else state

    def add_conflict(self, first: int, second: int, description: str) -> None:
        first_entity, second_entity = self.get_entity(first), self.get_entity(second)
        first_entity.conflicts[second_entity] = second_entity.conflicts[first_entity] = description

    def find_violation(self, first: EntityState, second: EntityState) -> tuple[str, float] | None:
        """Return the description and the penalty factor of the first violated constraint."""
        if first.known and second.known:
            return None if first.known is second.known else ("another known entity", 0)
        if second in first.conflicts:
            return first.conflicts[second], 0
        if first.may_conflict_with(second):
            for _, description, is_violated, is_soft in self._constraints:
                if is_violated(first, second, self.names):
                    return description, self.config.soft_penalty if is_soft else 0
        return None

    def can_link(self, first: int, second: int) -> bool:
        entities = self.get_entity(first), self.get_entity(second)
        return entities[0] is not entities[1] and self.find_violation(*entities) is None

    def add_link(self, decision: LinkDecision) -> None:
        """Merge two entities. The link is moved to the first mention of the later one."""
        earlier, later = self.get_entity(decision.antecedent), self.get_entity(decision.anaphor)
        if later.first_mention < earlier.first_mention:
            earlier, later = later, earlier
            decision.antecedent = earlier.first_mention
        decision.anaphor = later.first_mention
        if decision.antecedent > decision.anaphor:
            decision.antecedent = earlier.first_mention
        self.decisions.append(decision)
        earlier.merge(later)
