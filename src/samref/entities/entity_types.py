"""Corrects an entity's type by the nouns that describe it: "bedriften" is an organization."""

from collections import Counter

from samref.document import NAME_TYPES, Document
from samref.entities.canonical_names import get_entity_names
from samref.knowledge.mining import get_lowercase_lemma
from samref.knowledge.store import Knowledge
from samref.languages.language import parse_word_set
from samref.linguistics.names import index_names_by_token

#: The classifier's probability that a type needs, for every name of the entity.
_MIN_TYPE_PROBABILITY = 0.25
#: Basic nouns for a company. They seldom stand before a name, so mining can miss them.
_COMPANY_NOUNS = parse_word_set(
    "bedrift virksomhet verksemd foretak føretak konsern firma företag bolag koncern"
)


def correct_entity_types(document: Document, knowledge: Knowledge) -> None:
    """Descriptions decide only where the name classifier is uncertain."""
    names_by_token = index_names_by_token(document)
    for entity in document.entities:
        if entity.type is None or entity.known:
            continue
        heads = (document.tokens[m.head] for m in entity.mentions if m.kind == "description")
        types = [
            "organization"
            if lemma in _COMPANY_NOUNS
            else knowledge.descriptors.get_name_type(lemma)
            for lemma in map(get_lowercase_lemma, heads)
        ]
        if entity.type in types or not any(types):
            continue
        described_type = Counter(filter(None, types)).most_common(1)[0][0]
        column = NAME_TYPES.index(described_type)
        if all(
            name.type_probabilities and name.type_probabilities[column] >= _MIN_TYPE_PROBABILITY
            for name in get_entity_names(document, entity.mentions, names_by_token)
        ):
            entity.type = described_type
