import csv
import json

import pytest
from helpers import format_conllu, make_conllu, parse_conllu

from samref import SamrefError, SamrefWarning, __version__
from samref.formats import read_documents
from samref.scoring import score_documents
from samref.scoring.differences import list_errors

KEY = make_conllu("""
    # newdoc id = a
    1 EUs EU PROPN _ _ 2 nmod:poss _ Entity=(e1--2(e2--1)|name=B-ORG
    2 leder leder NOUN _ _ 3 nsubj _ Entity=e1)
    3 kom komme VERB _ _ 0 root _ _

    1 Hun hun PRON _ _ 2 nsubj _ Entity=(e1--1)
    2 smilte smile VERB _ _ 0 root _ _
""")
HEAD_ONLY = KEY.replace("(e1--2(e2--1)", "(e2--1)").replace("=e1)", "=(e1--1)")


def test_scores_equal_the_official_scorer(data_directory):
    key, response = (
        list(read_documents(data_directory / "scoring" / f"{n}.conllu"))
        for n in ("key", "response")
    )
    with open(data_directory / "scoring" / "expected.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == 36
    for row in rows:
        report = score_documents(key, response, row["match"], row["singletons"] == "yes")
        expected = {name: float(row[name]) for name in ("recall", "precision", "f1")}
        assert report.as_json()[row["metric"]] == expected, row


@pytest.mark.parametrize("singletons", [False, True])
def test_key_scores_100_against_itself(singletons):
    scores = score_documents(
        parse_conllu(KEY), parse_conllu(KEY), singletons=singletons, layers=True
    ).as_json()
    assert scores.pop("conll") == 100
    assert scores.pop("settings")["singletons"] is singletons
    assert {"muc", "blanc", "mentions", "tokens", "tags", "lemmas", "las", "names"} < set(scores)
    assert {value for metric in scores.values() for value in metric.values()} == {100}


@pytest.mark.parametrize(("match", "muc"), [("head", 100), ("partial", 100), ("exact", 0)])
def test_head_only_mention_matches_except_in_exact_mode(match, muc):
    assert (
        score_documents(parse_conllu(KEY), parse_conllu(HEAD_ONLY), match).as_json()["muc"]["f1"]
        == muc
    )


def test_different_segmentations_are_aligned_by_characters():
    response = make_conllu("""
        # newdoc id = a.txt
        1 EU EU PROPN _ _ 3 nmod _ Entity=(e1--3|SpaceAfter=No
        2 s s X _ _ 1 dep _ _
        3 leder lede NOUN _ _ 4 nsubj:pass _ Entity=e1)
        4 kom komme VERB _ _ 0 root _ _
        5 Hun hun PRON _ _ 6 nsubj _ Entity=(e1--1)
        6 smilte smile VERB _ _ 4 conj _ _
    """)
    scores = score_documents(
        parse_conllu(KEY), parse_conllu(response), "exact", layers=True
    ).as_json()
    assert scores["conll"] == 100
    recalls = {
        layer: scores[layer]["recall"]
        for layer in ("tokens", "sentences", "lemmas", "las", "names")
    }
    assert recalls == {"tokens": 80, "sentences": 0, "lemmas": 60, "las": 60, "names": 0}


def test_document_order_is_ignored():
    other = KEY.replace("id = a", "id = b").replace("smilte", "lo")
    assert score_documents(parse_conllu(KEY + other), parse_conllu(other + KEY)).conll == 100


def test_text_mismatch_error_names_the_location():
    with pytest.raises(SamrefError, match=r'sentence 2 has "smilte".*sentence 2 has "smiler"'):
        score_documents(parse_conllu(KEY), parse_conllu(KEY.replace("\tsmilte", "\tsmiler")))
    with pytest.raises(SamrefError, match="the response: document b of the key is missing"):
        score_documents(
            parse_conllu(KEY + make_conllu("# newdoc id = b\n1 Hei")), parse_conllu(KEY)
        )


def test_score_command_prints_scores_and_settings(run_cli, tmp_path):
    (tmp_path / "key.conllu").write_text(KEY)
    result = run_cli(
        "score", "key.conllu", "-", "--json", "--match", "exact", stdin=HEAD_ONLY.encode()
    )
    scores = json.loads(result.out)
    assert scores.pop("settings") == {
        "match": "exact",
        "singletons": False,
        "documents": 1,
        "samref": __version__,
    }
    assert list(scores) == ["conll", "muc", "bcub", "ceafe", "ceafm", "blanc", "lea", "mentions"]
    assert scores["conll"] == 25
    assert "head match, without singletons" in run_cli("score", "key.conllu", "key.conllu").out


def make_document(*annotations):
    """One token per argument, in the entities that it lists, followed by any relations."""
    rows = []
    for number, annotation in enumerate(annotations, 1):
        entities, _, relations = annotation.partition("|")
        brackets = "".join(f"(e{entity}--1)" for entity in entities)
        misc = "|".join(filter(None, [brackets and f"Entity={brackets}", relations]))
        rows.append(f"{number} w{number} {misc}")
    return parse_conllu(make_conllu("\n".join(rows)))


def test_blanc_keeps_a_half_that_only_the_response_has():
    # Links: 2 of the key's 6, both correct. Non-links: none in the key, 4 in the response.
    scores = score_documents(make_document(*"1111"), make_document(*"1122")).as_json()
    assert scores["blanc"] == {"recall": 16.67, "precision": 50, "f1": 25}


def test_blanc_omits_a_half_that_neither_side_has():
    scores = score_documents(make_document(*"111"), make_document("1", "1", "")).as_json()
    assert scores["blanc"] == {"recall": 33.33, "precision": 100, "f1": 50}


def test_duplicate_mention_is_looked_up_in_its_last_entity():
    with pytest.warns(SamrefWarning, match="the response: duplicate mentions .*'w3'"):
        report = score_documents(make_document(*"11122"), make_document("1", "1", "12", "2", "2"))
    scores = report.as_json()
    assert scores["mentions"] == {"recall": 100, "precision": 100, "f1": 100}
    assert scores["muc"] == {"recall": 66.67, "precision": 75, "f1": 70.59}
    assert scores["ceafe"]["f1"] == 90  # (1 + 2 * 2 / 5) / 2


def test_relations_are_scored_per_link_through_entities():
    key = make_document("1", "2", "1", "3|SplitAnte=e1<e3,e2<e3", "3", "4|Bridge=e1<e4", "5")
    response = make_document(
        "7", "8", "7", "9", "9|SplitAnte=e7<e9", "4|Bridge=e7<e4", "5|Bridge=e8<e5"
    )
    report = score_documents(key, response)
    assert report.as_json()["split"] == {"recall": 50, "precision": 100, "f1": 66.67}
    assert report.as_json()["bridge"] == {"recall": 100, "precision": 50, "f1": 66.67}
    assert "split antecedents" in str(report)
    response[0].entities = [e for e in response[0].entities if len(e.mentions) > 1]
    assert score_documents(key, response).as_json() == report.as_json()


def test_relations_that_the_key_lacks_are_not_scored():
    response = make_document("1", "1", "2|Bridge=e1<e2")
    assert "bridge" not in score_documents(make_document(*"112"), response).as_json()


def test_errors_are_listed_in_text_order_with_context(run_cli, tmp_path):
    (tmp_path / "key.conllu").write_text(format_conllu(make_document(*"112233", "")))
    response = format_conllu(make_document(*"11113", "", "3")).encode()
    errors = json.loads(
        run_cli("score", "key.conllu", "-", "--errors", "--json", stdin=response).out
    )
    assert [(error["kind"], error["context"]) for error in errors["errors"]] == [
        ("merged", "w1 w2 [w3] w4 w5 w6 w7"),
        ("missed", "w1 w2 w3 w4 w5 [w6] w7"),
        ("extra", "w1 w2 w3 w4 w5 w6 [w7]"),
    ]
    lines = run_cli("score", "key.conllu", "-", "--errors", stdin=response).out.splitlines()
    assert ", sentence 1: merged. The key links it to no earlier mention" in lines[0]
    assert lines[2:4] == ["  key:      [w3] in entity 2, w3", "  response: [w3] in entity 1, w1"]


@pytest.mark.parametrize(
    ("response", "match", "expected"),
    [
        (HEAD_ONLY, "head", []),
        (HEAD_ONLY, "exact", ["span"]),
        (KEY.replace("(e1--2", "(e1--1"), "head", ["head"]),
        (KEY.replace("(e1--2", "(e1--1"), "exact", []),
    ],
    ids=range(4),
)
def test_errors_follow_the_match_mode(response, match, expected):
    errors = list_errors(parse_conllu(KEY), parse_conllu(response), match, singletons=False)
    assert [error["kind"] for error in errors] == expected


def test_documents_with_equal_word_forms_are_paired_despite_multiword_tokens():
    rows = "1 zu Entity=(e1--1)\n2 dem Entity=(e1--1)"
    key, response = (parse_conllu(make_conllu(text)) for text in (f"1-2 zum\n{rows}", rows))
    assert score_documents(key, response).conll == 100
