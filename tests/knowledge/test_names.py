import json
from pathlib import Path

import pytest
from helpers import format_conllu, make_tagged_document, parse_conllu

from samref.document import NAME_TYPES
from samref.knowledge import Knowledge
from samref.knowledge.names.classifier import build_name_training_set
from samref.knowledge.names.features import extract_name_features, get_gazetteer_matches
from samref.knowledge.names.gazetteers import Gazetteer
from samref.knowledge.names.label_consistency import enforce_label_consistency

TEXT = "Kari Berg jobber i Norsk Hydro. Hun bor i Bergen, og Berg trives der."


def get_name_types(document):
    return [(name.text, name.type) for name in document.names]


def test_name_features_match_expected_row():
    document = make_tagged_document(
        "Hun/PRON bor/VERB/bo på/ADP Nedre/PROPN//B-location Eiker/PROPN//I-location"
    )
    for token, head, relation in zip(
        document.tokens, (1, -1, 3, 1, 3), ("nsubj", "root", "case", "obl", "flat"), strict=True
    ):
        token.head, token.relation = head, relation
    gazetteer = Gazetteer({"øvre eiker": (0, 1, 9, 0, 0, 0)})
    assert extract_name_features(document, gazetteer) == [
        [
            *("Nedre Eiker", "bor", "på", "-", "-"),
            *("nedre eiker", "bo", "på", "-", "-"),
            *("False", "True"),
            *("none", "none", "part-most", "none", "none", "none"),
            *("2", "nedre", "eiker", "-", "-", "-", "-", "-", "iker"),
            *("complement", "på", "ADP", "VERB"),
        ]
    ]


def test_name_does_not_cross_sentence_boundary():
    assert get_name_types(make_tagged_document("Hamar///I-location", "Voss///I-location")) == [
        ("Hamar", "location"),
        ("Voss", "location"),
    ]


def test_training_row_holds_out_its_document_from_gazetteer():
    alone, shared = (
        make_tagged_document("Hamar///B-location"),
        [make_tagged_document("Voss///B-location")] * 2,
    )
    rows, _ = build_name_training_set([alone, *shared], Gazetteer(), [get_gazetteer_matches])
    assert [row[2] for row in rows] == ["none", "whole-most", "whole-most"]


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [(0, "PPLL"), (0.9, "PPPL"), (1, "PPPP")],
)
def test_document_centred_step_follows_threshold(threshold, expected):
    document = make_tagged_document(*["Berg///B-other"] * 3, "BERGS///B-other")
    for name, person in zip(document.names, (1, 1, 0.4, 0.05), strict=True):
        name.type_probabilities = [person, 0, 1 - person, 0, 0, 0]
    enforce_label_consistency(document.names, threshold)
    assert "".join(name.type[0].upper() for name in document.names) == expected


@pytest.mark.slow
@pytest.mark.parametrize("classifier", ["network", "memory", "maxent"])
@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Kari Berg jobber i Telenor og bor i Bergen.", "nb"),
        ("Kari Berg arbeider i Statoil og bur i Bergen, seier ho.", "nn"),
        ("Anna Lindqvist arbetar på Volvo och bor i Malmö.", "sv"),
    ],
)
def test_every_classifier_types_names_in_every_language(run_cli, classifier, text, language):
    options = "--classifier", classifier, "--to", "conllu", "--language", language
    (document,) = parse_conllu(run_cli("names", *options, stdin=text.encode()).out)
    assert [name.type for name in document.names] == list(NAME_TYPES[:3])


def test_json_has_genders_and_acronym_expansions(run_cli):
    text = "Erik Holm arbetar på Finansinspektionen (FI). Holm säger att FI ska granska banken."
    names = json.loads(run_cli("names", stdin=text.encode()).out)["names"]
    assert all(text[name["start"] : name["end"]] == name["text"] for name in names)
    assert {name["text"]: name.get("gender", name.get("stands_for")) for name in names} == {
        "Erik Holm": "male",
        "Holm": "male",
        "Finansinspektionen": None,
        "FI": "Finansinspektionen",
    }


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_user_list_overrides_name_and_entity_types(run_cli, encoding):
    Path("custom/nb").mkdir(parents=True)
    Path("custom/nb/work.txt").write_text("# bøker\r\n\r\nKari  Berg\r\n", encoding)
    listed = run_cli("names", "--to", "list", "--knowledge", "custom", stdin=TEXT.encode()).out
    assert "Kari Berg (work)" in listed
    assert "Bergen (location)" in listed
    resolved = run_cli("resolve", "--knowledge", "custom", stdin=b"Kari Berg kom. Hun smilte.")
    assert "Kari Berg (work)" in resolved.out


def test_training_uses_annotated_types_only(run_cli, resolver):
    annotated = [
        make_tagged_document(f"Vi leste Bergen///B-work og {name}///B-event") for name in "ABCD"
    ]
    Path("custom.conllu").write_text(
        format_conllu([*annotated, make_tagged_document("Kari Berg bor i Oslo")])
    )
    result = run_cli("train", "names", "custom.conllu", "--output", "custom")
    assert (result.code, result.err) == (0, "samref: nb: memory and maxent learned from 8 names\n")
    document = resolver("Vi leste Bergen og sov.")
    Knowledge("nb", "custom").classify_names(document, "maxent")
    assert get_name_types(document) == [("Bergen", "work")]


def test_training_without_annotated_names_is_an_error(run_cli):
    Path("plain.conllu").write_text(format_conllu([make_tagged_document("Kari Berg bor i Oslo")]))
    result = run_cli("train", "names", "plain.conllu", "--output", "custom")
    assert (result.code, Path("custom").exists()) == (1, False)
    assert "name=" in result.err
