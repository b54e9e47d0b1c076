"""Expletives, names in mentions, coordinations and the parts of a person's name."""

import pytest
from helpers import make_parsed_document

from samref.linguistics.mention_corrections import correct_predicted_mentions
from samref.linguistics.names import get_mention_name, index_names_by_token, parse_person_name
from samref.resolvers.attributes import build_mention_attributes


@pytest.mark.parametrize(
    ("phrase", "name", "number"),
    [
        (
            "Møre/PROPN/0/root//location og/CCONJ/3/cc//location Romsdal/PROPN/1/conj//location",
            "Møre og Romsdal",
            "",
        ),
        ("Eva/PROPN/0/root//person og/CCONJ/3/cc Per/PROPN/1/conj//person", None, "Plur"),
        ("lege/NOUN/0/root Moe/PROPN/1/flat//person og/CCONJ/4/cc jeg/PRON/1/conj", None, "Plur"),
        ("legen/NOUN/0/root ,/PUNCT/3/punct Moe/PROPN/1/appos//person", "Moe", ""),
    ],
)
def test_name_and_number_agree_on_coordination(knowledge_by_language, phrase, name, number):
    document = make_parsed_document(f"[{phrase}]")
    actual = get_mention_name(document, document.mentions[0], index_names_by_token(document))
    (attributes,) = build_mention_attributes(document, knowledge_by_language["nb"])
    assert (actual and actual.text, attributes.number) == (name, number)


@pytest.mark.parametrize(
    ("relation", "verb", "count"),
    [("expl", "komme", 0), ("nsubj", "snø", 0), ("nsubj", "brenne", 1)],
)
def test_expletive_is_not_a_mention(relation, verb, count):
    document = make_parsed_document(f"[Det/PRON/2/{relation}] {verb}/VERB/0/root")
    correct_predicted_mentions(document)
    assert len(document.mentions) == count


def test_person_name_is_split_into_title_given_names_and_surname():
    name = parse_person_name(["Fru", "Eva", "Marie", "Moe"])
    assert (name.title, name.given_names, name.surname) == ("fru", ("Eva", "Marie"), "Moe")
    assert parse_person_name(["Kung"]) == (("Kung",), "")
