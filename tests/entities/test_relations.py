"""Split antecedents and bridging."""

import numpy as np
import pytest
from helpers import format_conllu, get_chain_texts, make_parsed_document, parse_conllu
from udtools import Validator

import samref
from samref.document import Link
from samref.entities.clustering import cluster_mentions
from samref.entities.relations.bridging import BridgingModel, load_bridging_model
from samref.entities.relations.predictor import RelationPredictor
from samref.entities.relations.split import SplitModel
from samref.errors import SamrefError

MEETING = "[Kari/PROPN/2/nsubj//person] møtte/VERB/0/root [Ola/PROPN/2/obj//person]"
DEPARTURE = "[De/PRON/2/nsubj] gikk/VERB/0/root"


@pytest.fixture(scope="module")
def bridging_resolver(resolver):
    return samref.load(model=resolver.components.model, relations="all", jobs=1)


def get_relation_texts(document, kind="split"):
    relations = (relation for relation in document.relations if relation.kind == kind)
    return [(relation.anaphor.text, relation.antecedent.name) for relation in relations]


def predict_splits(resolver, sentences, links=(), null_weight=-10, min_confidence=0):
    """Use a model that prefers any allowed set to none. A link is (anaphor, antecedent, p)."""
    document = make_parsed_document(*sentences)
    mentions = document.mentions
    links = [Link(mentions[anaphor], mentions[antecedent], p) for anaphor, antecedent, p in links]
    cluster_mentions(document, links, singletons=False)
    components = resolver.components
    predictor = RelationPredictor("split", components.model, components.knowledge_registry)
    predictor.split_model = SplitModel({"null": null_weight, "class=group": -10})
    predictor.annotate_document(document, links, False, min_confidence)
    return document


def test_unlisted_antecedents_get_id_zero_and_a_name(resolver):
    document = predict_splits(resolver, [MEETING, DEPARTURE])
    assert document.entities == []
    antecedents = [relation.antecedent for relation in document.relations]
    assert [(e.id, e.name, e.type) for e in antecedents] == [
        (0, "Kari", "person"),
        (0, "Ola", "person"),
    ]


def test_link_to_one_person_is_replaced_by_split_antecedents(resolver):
    document = predict_splits(resolver, [MEETING, DEPARTURE, DEPARTURE], [(2, 1, 0.9), (3, 2, 0.9)])
    assert get_relation_texts(document) == [("De", "Kari"), ("De", "Ola")]
    assert get_chain_texts(document) == [["De", "De"]]
    assert document.mentions[2].antecedent is None


def test_anaphors_with_equal_members_become_one_entity(resolver):
    document = predict_splits(resolver, [MEETING, DEPARTURE, DEPARTURE])
    assert get_chain_texts(document) == [["De", "De"]]
    assert [relation.anaphor for relation in document.relations] == [document.mentions[2]] * 2


def test_confident_link_to_a_plural_is_preserved(resolver):
    sentences = [MEETING, "[Barna/NOUN/2/nsubj/Number=Plur] kom/VERB/0/root", DEPARTURE]
    document = predict_splits(resolver, sentences, [(3, 2, 0.9)])
    assert document.relations == []
    assert get_chain_texts(document) == [["Barna", "De"]]


@pytest.mark.parametrize(
    "sentence",
    [
        "[De/PRON/3/nsubj tre/NUM/1/nummod] gikk/VERB/0/root",
        "[Vi/PRON/2/nsubj] gikk/VERB/0/root",
        "[Dere/PRON/2/nsubj] gikk/VERB/0/root",
        "[De/PRON/4/nsubj] som/PRON/3/nsubj kom/VERB/1/acl gikk/VERB/0/root",
        "[De/DET/2/det andre/ADJ/3/nsubj] gikk/VERB/0/root",
    ],
)
def test_anaphor_that_cannot_denote_the_pair_gets_no_antecedents(resolver, sentence):
    assert predict_splits(resolver, [MEETING, sentence]).relations == []


def test_two_mentions_of_one_entity_are_not_two_antecedents(resolver):
    assert predict_splits(resolver, [MEETING, DEPARTURE], [(1, 0, 0.9)]).relations == []


@pytest.mark.parametrize(("min_confidence", "relation_count"), [(0.7, 2), (0.75, 0)])
def test_min_confidence_applies_to_the_probability(resolver, min_confidence, relation_count):
    document = predict_splits(resolver, [MEETING, DEPARTURE], [], -1, min_confidence)  # p = 0.73
    assert len(document.relations) == relation_count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kari møtte Ola. De gikk hjem.", "Kari møtte Ola. Kari og Ola gikk hjem."),
        (
            "Ola køyrde Kari heim. Dei sa ingenting.",
            "Ola køyrde Kari heim. Ola og Kari sa ingenting.",
        ),
        ("Anna mötte Erik. De gick hem.", "Anna mötte Erik. Anna och Erik gick hem."),
        (
            "Kari møtte Ola og Per. De gikk hjem.",
            "Kari møtte Ola og Per. Kari, Ola og Per gikk hjem.",
        ),
    ],
)
def test_rewriting_names_all_members_by_default(resolver, text, expected):
    assert resolver(text).resolved() == expected


@pytest.mark.parametrize(
    ("text", "anaphor", "members"),
    [
        ("Jeg så deg i går. Vi burde ha snakket sammen.", "Vi", ["Jeg", "deg"]),
        ("Per slo Pål i tennis. De to er gamle rivaler.", "De to", ["Per", "Pål"]),
        ("Kari skrev til Ola. Begge var syke.", "Begge", ["Kari", "Ola"]),
        ("Anna skrev till Erik. Båda var sjuka.", "Båda", ["Anna", "Erik"]),
        ("Kari og Ola kom. De gikk hjem.", "De", []),
        ("Kari ga Ola to epler. De var røde.", "De", []),
        ("Ola fortalte Kari om foreldrene sine. De bor i Spania.", "De", []),
        ("Kari ringte banken. De svarte ikke.", "De", []),
    ],
)
def test_bundled_model_predicts_expected_members(resolver, text, anaphor, members):
    assert get_relation_texts(resolver(text)) == [(anaphor, member) for member in members]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kari kjøpte et hus. Taket var lekk.", ("Taket", "et hus")),
        ("Ola kjøpte eit hus. Taket var lekk.", ("Taket", "eit hus")),
        ("Han köpte en dator. Tangentbordet fungerade inte.", ("Tangentbordet", "en dator")),
    ],
)
def test_bridging_is_predicted_only_on_request(resolver, bridging_resolver, text, expected):
    assert get_relation_texts(bridging_resolver(text), "bridge") == [expected]
    assert resolver(text).relations == []


def test_min_confidence_drops_bridging_links(resolver):
    pipeline = samref.load(model=resolver.components.model, relations="all", min_confidence=1)
    assert pipeline("Kari kjøpte et hus. Taket var lekk.").relations == []


def test_relations_none_predicts_nothing(resolver):
    pipeline = samref.load(model=resolver.components.model, relations="none")
    assert pipeline("Kari møtte Ola. De gikk hjem.").relations == []


def test_unknown_mode_is_rejected(resolver):
    with pytest.raises(SamrefError, match=r"relations.*split"):
        samref.load(model=resolver.components.model, relations="bridge")


def test_bridging_rejects_another_vector_space(resolver):
    weights = dict(load_bridging_model().weights)
    weights["probe"] = np.roll(weights["probe"], 1, axis=1)
    with pytest.raises(SamrefError, match="use relations='split'"):
        BridgingModel(weights).check_vector_space(resolver.components.model)


@pytest.mark.parametrize("text", ["", ".", "Taket.", "Det regner."])
def test_text_without_candidates_has_no_relations(bridging_resolver, text):
    assert bridging_resolver(text).relations == []


def test_relations_pass_the_ud_validator_and_round_trip(bridging_resolver, tmp_path):
    document = bridging_resolver(
        "Kari møtte Ola. De gikk hjem. Begge var trøtte. Kari kjøpte et hus. Taket var lekk."
    )
    path = tmp_path / "relations.conllu"
    path.write_text(format_conllu([document]), "utf-8")
    assert Validator(lang="ud", level=2, check_coref=True).validate_files([str(path)]).passed()
    (restored,) = parse_conllu(path.read_text("utf-8"))
    assert get_relation_texts(restored) == [("De", "Kari"), ("De", "Ola")]
    assert ("Taket", "et hus") in get_relation_texts(restored, "bridge")
