"""The `compare` and `stats` commands."""

import json
import math
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import make_conllu

from samref.comparing.venn import _compute_layout


def make_story(*entities):
    """Kari, Ola, Hun, henne and Han, in these entities."""
    kari, ola, she, her, he = (f"Entity=(e{entity}--1)" for entity in entities)
    return make_conllu(f"""
        # newdoc
        1 Kari Kari PROPN _ _ 2 nsubj _ {kari}|name=B-person
        2 ser se VERB _ _ 0 root _ _
        3 Ola Ola PROPN _ _ 2 obj _ {ola}|name=B-person
        4 . . PUNCT _ _ 2 punct _ _

        1 Hun hun PRON _ _ 2 nsubj _ {she}
        2 ler le VERB _ _ 0 root _ _
        3 . . PUNCT _ _ 2 punct _ _

        1 Det det PRON _ _ 2 expl _ _
        2 gleder glede VERB _ _ 0 root _ _
        3 henne hun PRON _ _ 2 obj _ {her}
        4 . . PUNCT _ _ 2 punct _ _

        1 Han han PRON _ _ 2 nsubj _ {he}
        2 går gå VERB _ _ 0 root _ _
    """)


KEY = make_story(1, 2, 1, 1, 2)


@pytest.fixture
def arguments(run_cli):
    Path("key.conllu").write_text(KEY * 2, "utf-8")
    Path("wrong.conllu").write_text(make_story(1, 2, 2, 2, 3) * 2, "utf-8")
    return (
        "key.conllu",
        "--language",
        "nb",
        "--response",
        "key.conllu",
        "--response",
        "wrong.conllu",
    )


def test_compare_reports_pronoun_accuracy_and_pair_metrics(run_cli, arguments):
    perfect, wrong = json.loads(run_cli("compare", *arguments, "--json").out)["systems"]
    assert (perfect["conll"], perfect["pronouns"]["han/hun/den"]["accuracy"]) == (100, 100)
    # Only "henne" has the correct antecedent. The key has 4 pairs, the response 3, and 1 matches.
    assert wrong["pronouns"]["han/hun"] == {"cases": 6, "accuracy": 33.33, "interval": [9.68, 70.0]}
    assert wrong["pairs"]["definite pronoun"] == {"recall": 25, "precision": 33.33, "f1": 28.57}
    assert {k: v for k, v in wrong["anaphors"]["definite pronoun"].items() if v} == {
        "recall error": 2,
        "precision error + recall error": 2,
        "resolved + precision error + recall error": 2,
    }
    assert wrong["p_values"]["pronouns"] == 2 / 2**4


@pytest.mark.slow
def test_resolvers_and_responses_share_one_table(run_cli, arguments):
    resolvers = "--resolver", "neural", "--resolver", "string-match:pronouns=recency"
    _, header, conll, *rest = run_cli("compare", *arguments, *resolvers).out.splitlines()
    assert header.split() == [
        "neural",
        "string-match:pronouns=recency",
        "key.conllu",
        "wrong.conllu",
    ]
    assert conll.split()[2] == conll.split()[4] == "100.0"
    assert rest[0].startswith("  p, against the first")
    assert len(rest[-1].removeprefix("Words a second").split()) == 2


@pytest.mark.slow
def test_resolvers_do_not_receive_gold_chains(run_cli):
    Path("odd.conllu").write_text(make_story(1, 2, 2, 2, 1), "utf-8")
    options = "--json", "--gold-mentions", "--keep-analysis", "--language", "nb"
    systems = json.loads(run_cli("compare", "odd.conllu", *options).out)["systems"]
    assert len(systems) == 7
    assert all(system["pronouns"]["han/hun"]["accuracy"] < 34 for system in systems)


@pytest.mark.slow
def test_svg_escapes_system_names(run_cli, arguments):
    Path("<b>&.conllu").write_text(KEY * 2, "utf-8")
    assert (
        run_cli("compare", *arguments, "--response", "<b>&.conllu", "--picture", "venn.svg").code
        == 0
    )
    texts = [node.text for node in ElementTree.parse("venn.svg").iterfind(".//{*}text")]
    assert {"<b>&.conllu: name", "resolved: 6", "recall error: 6"} <= set(texts)


def test_venn_areas_equal_the_counts():
    counts = Counter({("resolved",): 60, ("resolved", "recall error"): 40, ("recall error",): 60})
    (x, y, radius), _, (other_x, other_y, _) = _compute_layout(counts)
    angle = math.acos(math.dist((x, y), (other_x, other_y)) / 2 / radius)
    assert math.pi * radius**2 == pytest.approx(100)
    assert radius**2 * (2 * angle - math.sin(2 * angle)) == pytest.approx(40)


def test_key_without_chains_is_rejected(run_cli):
    Path("plain.conllu").write_text(make_conllu("1 Kari\n2 kom"))
    assert (
        "has no coreference annotation"
        in run_cli("compare", "plain.conllu", "--language", "nb").err
    )


def test_stats_counts_gold_annotations(run_cli, arguments):
    tables = json.loads(run_cli("stats", "wrong.conllu", "--json").out)["tables"]
    assert tables["Size"]["chains"] == {"count": 2}
    assert tables["Mentions by phrase type"]["name"] == {"single": 2, "initial": 2, "subsequent": 0}
    assert tables["Uses of det"]["no mention"] == {"count": 2}
    distances = json.loads(run_cli("stats", "key.conllu", "--json").out)["tables"]
    by_distance = distances["Distance from a pronoun to its antecedent"].values()
    assert [row["all"] for row in by_distance] == [0, 4, 0, 2]


def test_stats_predicts_annotations_for_raw_text(run_cli):
    lines = run_cli("stats", stdin=b"Kari Berg kom. Hun smilte.").out.splitlines()
    assert ["person", "1", "100.0%"] in [line.split() for line in lines]
