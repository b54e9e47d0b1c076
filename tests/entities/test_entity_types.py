"""Descriptions decide an entity's type only if the name classifier is uncertain."""

import pytest
from helpers import link_mentions, make_parsed_document

from samref.entities.entity_types import correct_entity_types


@pytest.mark.parametrize(
    ("noun", "organization_probability", "expected"),
    [("selskap", 0.4, "organization"), ("selskap", 0.05, "location"), ("by", 0.4, "location")],
)
def test_description_overrides_uncertain_name_type(
    knowledge_by_language, noun, organization_probability, expected
):
    document = make_parsed_document("[Fjordly/PROPN/0/root//location]", f"[{noun}/NOUN/0/root]")
    probabilities = [0, organization_probability, 1 - organization_probability, 0, 0, 0]
    document.names[0].type_probabilities = probabilities
    correct_entity_types(link_mentions(document, (0, 1)), knowledge_by_language["nb"])
    assert document.entities[0].type == expected
