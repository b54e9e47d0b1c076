"""Every resolver from raw text: resolving, explaining, training and loading."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import STORED_DIRECTORY
from helpers import format_conllu, get_chain_texts, make_conllu, parse_conllu

import samref
from samref.formats import as_json
from samref.learning import load_learner
from samref.resolvers import RESOLVER_NAMES

pytestmark = pytest.mark.filterwarnings("ignore::samref.SamrefWarning")

TEXTS = {
    "nb": "Kari Berg kom til byen i går. Hun var ikke sulten. Kari Berg dro hjem.",
    "nn": "Kari Berg kom til byen i går. Ho var ikkje svolten. Kari Berg drog heim.",
    "sv": "Anna Berg kom till staden i går. Hon var inte hungrig. Anna Berg åkte hem.",
}
COUNTERINTUITIVE_CHAINS = make_conllu("""
    # newdoc
    1 Ola Entity=(e1--1)
    2 kjøper
    3 bilen Entity=(e2--1)
    4 .

    1 Han Entity=(e2--1)
    2 ler
    3 .
""")


@pytest.fixture(scope="module", params=RESOLVER_NAMES)
def named_resolver(request):
    return request.param, samref.load(request.param, explain=True)


@pytest.mark.slow
@pytest.mark.parametrize("language", TEXTS)
def test_simple_case_is_resolved_and_explained(named_resolver, language):
    name, resolver = named_resolver
    document = resolver(TEXTS[language])
    first, second = document.entities[0].mentions[:2]
    assert document.language == language
    if name != "recency":  # which may stop at the town or the day
        assert first.start == 0
        assert second.kind == ("name" if name == "string-match" else "pronoun")
    chosen = [
        record.candidate for record in second.explanation if record.verdict.startswith("chosen")
    ]
    assert second.antecedent in chosen


@pytest.mark.slow
def test_explain_does_not_change_chains(named_resolver, example_texts):
    name, resolver = named_resolver
    texts = ["", "Hun.", "She saw him.", "Kari og mannen hennes " * 60, *example_texts.values()]
    documents = list(resolver.pipe(texts))
    assert list(map(get_chain_texts, documents)) == list(
        map(get_chain_texts, samref.load(name).pipe(texts))
    )
    for entity in (entity for document in documents for entity in as_json(document)["entities"]):
        assert all(
            mention.get("antecedent", -1) < index
            for index, mention in enumerate(entity["mentions"])
        )
    assert len(parse_conllu(format_conllu(documents))) == len(texts) - 1


def test_explanation_has_verdicts_features_and_neighbours(run_cli):
    text = b"Kari kom med huset. Hun lo."
    options = "--resolver", "noklestad", "--explain", "--language", "nb"
    output = json.loads(run_cli("resolve", *options, "--to", "json", stdin=text).out)
    dropped, chosen = output["entities"][0]["mentions"][1]["explanation"]
    assert (dropped["text"], dropped["verdict"]) == ("huset", "dropped: gender filter")
    assert (len(chosen["features"]), chosen["features"]["concatenated lemmas"]) == (13, "hun+kari")
    assert set(chosen["nearest"][0]) == {"distance", "corefers", "differs"}
    stdout = run_cli("resolve", *options, stdin=text).out
    assert all(
        expected in stdout
        for expected in ("huset [1]: dropped", "person name: yes", "training instance")
    )
    assert (
        "boost pronoun: 0"
        in run_cli("resolve", "--resolver", "salience", "--explain", stdin=text).out
    )
    assert run_cli("resolve", "--explain", "--to", "conllu").code == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *(("noklestad", f"learner={learner}") for learner in ("memory", "maxent", "svm")),
        ("nilsson", "pronoun_classifiers=one,features=complete,k=1"),
        ("nilsson", "learner=maxent"),
        ("salience", "sentences=1"),
    ],
)
def test_training_learns_annotated_chains(run_cli, name, settings):
    Path("custom.conllu").write_text(COUNTERINTUITIVE_CHAINS * 60, "utf-8")
    command = (
        "train",
        name,
        "custom.conllu",
        "--set",
        settings,
        "--language",
        "nb",
        "--output",
        "custom",
    )
    assert run_cli(*command).code == 0
    text = "Ola kjøper bilen. Han ler."
    assert get_chain_texts(samref.load(name, language="nb")(text)) == [["Ola", "Han"]]
    assert get_chain_texts(samref.load(name, "custom", "nb")(text)) == [["bilen", "Han"]]
    assert get_chain_texts(samref.load(f"{name}:model=custom", language="nb")(text)) == [
        ["bilen", "Han"]
    ]


@pytest.mark.parametrize("name", ["noklestad", "nilsson", "salience"])
def test_training_without_annotated_chains_is_an_error(run_cli, name):
    Path("plain.conllu").write_text(make_conllu("1 Kari\n2 kom\n3 .\n\n1 Hun\n2 lo"))
    result = run_cli("train", name, "plain.conllu", "--language", "nb", "--output", "custom")
    assert (result.code, Path("custom").exists()) == (1, False)
    assert "give CorefUD files" in result.err


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ("noklestad:serch=3", "got 'serch'"),
        ("noklestad:search=0", "must be a positive integer"),
        ("noklestad:selection=worst", "one of closest-first, best-first, cf-ranked"),
        ("noklestad:backup", "name=value"),
        ("noklestad:learner=svm", "fixed in training"),
        ("noklestad:model=.", "has no noklestad model"),
        ("nilsson:names=far", "accessibility or a number"),
        ("recency:k=1", "has no settings"),
        ("neural:k=1", "got 'k'"),
        ("nilsson:preset=best-muc", "fixed in training"),
        ("noklestad:preset=best", "preset must be one of thesis"),
    ],
)
def test_invalid_settings_are_rejected(run_cli, description, message):
    result = run_cli("resolve", "--resolver", description, stdin=b"Kari kom.")
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert message in result.err


STORED = STORED_DIRECTORY / "resolvers-v1"


@pytest.mark.parametrize("name", ["noklestad", "nilsson", "salience"])
def test_version_1_directories_open(name):
    assert get_chain_texts(samref.load(name, STORED, "nb")("Ola kjøper bilen. Han ler.")) == [
        ["bilen", "Han"]
    ]


@pytest.mark.parametrize(
    ("content", "message"), [("{", "corrupt"), ('{"version": 9}', "upgrade Samref")]
)
def test_invalid_model_file_is_reported(run_cli, content, message):
    shutil.copytree(STORED, "custom")
    Path("custom/nb/salience.json").write_text(content)
    result = run_cli(
        "resolve", "--resolver", "salience", "--model", "custom", stdin=TEXTS["nb"].encode()
    )
    assert result.code == 1
    assert "salience.json" in result.err and message in result.err


def test_synlex_on_a_model_without_it_is_rejected():
    with pytest.raises(samref.SamrefError, match="both training and resolving"):
        samref.load("nilsson:synlex=a.xml")(TEXTS["nb"])


def test_learner_settings_search_and_folds_reach_classifiers(run_cli):
    Path("custom.conllu").write_text(COUNTERINTUITIVE_CHAINS * 4, "utf-8")
    command = "train", "noklestad", "custom.conllu", "--language", "nb", "-o", "custom", "--jobs", 1
    result = run_cli(*command, "--set", "learner=svm,kernel=rbf,C=2.5", "--folds", 2)
    assert "2-fold accuracy 100.0%" in result.err
    parameters = load_learner("custom/nb/noklestad-han-hun.npz").get_params()
    assert (parameters["kernel"], parameters["C"]) == ("rbf", 2.5)
    result = run_cli(*command, "--set", "learner=maxent", "--search")
    assert f"selected C={load_learner('custom/nb/noklestad-han-hun.npz').C}" in result.err
