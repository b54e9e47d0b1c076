"""The decoder's constraints, by the names that `DecoderConfig.disable` takes."""

from collections.abc import Callable
from typing import NamedTuple

from samref.errors import check_choice
from samref.resolvers.neural import dialogue_constraints as dialogue
from samref.resolvers.neural import entity_state
from samref.resolvers.neural import syntax_constraints as syntax
from samref.resolvers.neural.config import DecoderConfig
from samref.resolvers.neural.entity_state import EntityState
from samref.resolvers.neural.name_index import NameIndex


class PairConstraint(NamedTuple):
    """Holds for the entities of two mentions that are found before decoding."""

    name: str
    #: What explanations show.
    description: str
    #: In a must-link pair, the first mention takes the entity of the second.
    find_pairs: Callable[[dialogue.Dialogue], syntax.MentionPairs]


class EntityConstraint(NamedTuple):
    """A cannot-link constraint on the attributes that two entities have so far."""

    name: str
    description: str
    is_violated: Callable[[EntityState, EntityState, NameIndex], bool]
    #: A soft constraint scales the probability by `DecoderConfig.soft_penalty`, a hard one by 0.
    is_soft: bool = False


MUST_LINK_PAIRS = (
    PairConstraint("speaker_label", "the same speaker label", dialogue.find_repeated_labels),
    PairConstraint("speaker", "the speaker of the utterance", dialogue.find_speaker_pronouns),
    PairConstraint("vocative", "addressed by name", dialogue.find_vocatives),
    PairConstraint("addressee", "the other party", dialogue.find_addressee_pronouns),
    PairConstraint("reflexive", "a reflexive and its subject", syntax.find_forward_reflexives),
    PairConstraint("cataphora", "a pronoun before its name", syntax.find_cataphors),
)
CANNOT_LINK_PAIRS = (
    PairConstraint("coargument", "subject and object of one verb", syntax.find_coarguments),
    PairConstraint(
        "possessive", "the subject would take a reflexive", syntax.find_nonreflexive_possessives
    ),
    PairConstraint("nesting", "parts of one phrase", syntax.find_nested_mentions),
    PairConstraint("owner", "different owners", syntax.find_contrasting_possessors),
    PairConstraint("adjective", "contrasting adjectives", syntax.find_contrasting_adjectives),
    PairConstraint("participant", "speaker and addressee", dialogue.find_distinct_participants),
)
#: Must-link constraints that apply after decoding, to entities that have no name.
FINAL_PAIRS = (
    PairConstraint("name_head", "the noun in the name", syntax.find_name_heads),
    PairConstraint("recency", "the closest compatible person", syntax.find_recent_people),
)
CANNOT_LINK_ENTITIES = (
    EntityConstraint("full_name", "another person's name", entity_state.have_different_full_names),
    EntityConstraint(
        "main_character", "another frequent name", entity_state.have_different_frequent_names
    ),
    EntityConstraint("gender", "another gender", entity_state.have_different_genders, is_soft=True),
)
#: The must-link constraints between a name and the entity that had it before.
NAME_MATCHES = ("frequent_name", "distant_name", "unnamed_chain")
CONSTRAINT_NAMES = (
    *(c.name for c in (*MUST_LINK_PAIRS, *CANNOT_LINK_PAIRS, *FINAL_PAIRS)),
    *(c.name for c in CANNOT_LINK_ENTITIES),
    *NAME_MATCHES,
    "lookahead",
    "number",
)


def get_enabled_constraints(config: DecoderConfig) -> set[str]:
    disabled = [name for name in config.disable.split("+") if name]
    for name in disabled:
        check_choice("disable", name, CONSTRAINT_NAMES)
    if not config.percolation:
        disabled += [*NAME_MATCHES, *(constraint.name for constraint in CANNOT_LINK_ENTITIES)]
    return set(CONSTRAINT_NAMES).difference(disabled)
