"""The settings of the entity decoder."""

from dataclasses import dataclass

from samref.resolvers.neural.candidates import CANDIDATE_WINDOW
from samref.resolvers.settings import ResolverSettings


@dataclass(frozen=True)
class DecoderConfig(ResolverSettings):
    #: The constraints to switch off, separated by "+".
    disable: str = ""
    #: If False, every constraint on an entity's names and gender is switched off.
    percolation: bool = True
    #: The factor on the probability of an entity that violates a soft constraint.
    soft_penalty: float = 0.1
    #: The factor on a pronoun's antecedent of another number, which may be a collective noun.
    number_penalty: float = 0.3
    #: The confidence of a link that a must-link constraint makes without the network's support.
    must_link_confidence: float = 0.9
    #: The maximum confidence of a link from a name that several people share, or by recency.
    ambiguous_confidence: float = 0.5
    #: The number of mentions that makes a name frequent.
    frequent_name_count: int = 12
    #: The distance in mentions after which any name joins its entity.
    distant_name_distance: int = CANDIDATE_WINDOW
    #: A full name is ignored if one of its words occurs alone this many times as often.
    rare_variant_ratio: int = 50
    #: The probability above which a matched name also merges an unnamed entity.
    merge_threshold: float = 0.5
