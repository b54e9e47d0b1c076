"""Mining into a knowledge directory, and reading one."""

import gzip
from pathlib import Path

import pytest
from conftest import STORED_DIRECTORY
from helpers import format_conllu, make_tagged_document

import samref
from samref.knowledge import Knowledge
from samref.knowledge.building import mine_text
from samref.knowledge.merging import merge_animacy_tables
from samref.knowledge.names.gender import GENDER_FILE, GENDERS
from samref.knowledge.tables import write_table

pytestmark = pytest.mark.slow

STORED = STORED_DIRECTORY / "knowledge-v1"
MINERS = [["mine"], ["animacy", "mine"], ["wordspace", "build"], ["train", "attachment"]]


def read_files(directory):
    return {path: path.read_bytes() for path in Path(directory).glob("*/*")}


@pytest.mark.parametrize("text", ["", "Ja, det regner ikke."])
@pytest.mark.parametrize("miner", MINERS)
def test_miner_without_data_reports_cause_and_writes_nothing(run_cli, miner, text):
    assert run_cli("animacy", "mine", "-o", "custom", stdin=b"Hun jobber som lege.").code == 0
    before = read_files("custom")
    result = run_cli(*miner, "--output", "custom", stdin=text.encode())
    assert (result.code, result.err.count("\n"), read_files("custom")) == (1, 1, before)
    assert ("give more text" if text else "the input is empty") in result.err


def test_missing_input_stops_miner_before_writing(run_cli):
    Path("a.txt").write_text("Hun jobber som lege.")
    result = run_cli("animacy", "mine", "a.txt", "gone.txt", "--output", "custom")
    assert (result.code, Path("custom").exists()) == (1, False)


def test_analysed_input_gives_same_tables_without_network(
    run_cli, resolver, example_texts, monkeypatch
):
    text = example_texts["nb"] * 5 + "Hun jobber som lege."
    Path("a.txt").write_text(text, "utf-8")
    Path("a.conllu").write_text(format_conllu([resolver(text)]), "utf-8")
    parts = "--part", "lexicon", "--part", "first-names", "--part", "animacy"
    assert run_cli("mine", "a.txt", *parts, "--output", "custom").code == 0
    from_text = read_files("custom")
    monkeypatch.delattr("samref.pipeline.core.Pipeline")
    assert run_cli("mine", "a.conllu", *parts, "--output", "custom").code == 0
    assert len(from_text) == 3
    assert read_files("custom") == from_text


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("nb/lemmas.tsv.gz", b"oops", "corrupt"),
        ("nb/lemmas.tsv.gz", gzip.compress(b"# samref table 9\nword\n"), "upgrade Samref"),
        ("nb/animal.txt", b"hund", "list name must be one of"),
        ("nouns.txt", b"hund", "expected a subdirectory nb, nn or sv"),
        ("nb/nouns.txt", b"\x00\x01\x02", "binary file"),
    ],
)
def test_invalid_directory_is_reported(run_cli, file, content, message):
    Path("custom", file).parent.mkdir(parents=True)
    Path("custom", file).write_bytes(content)
    result = run_cli("compounds", "barnebok", "--knowledge", "custom")
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert message in result.err


def test_unanalysed_document_is_rejected(knowledge_by_language):
    with pytest.raises(samref.SamrefError, match="analysed"):
        knowledge_by_language["nb"].attach(samref.Document("Hun så toppen av fjellet."))


def test_version_1_files_open():
    stored = Knowledge("nb", STORED)
    assert stored.compounds.head("zorkeblip") == "blip"
    assert stored.first_names.gender("Zork") == "male"
    assert stored.animacy.is_animate("blip")
    assert stored.gazetteer.get_match_features("Zorkia")[2] == "whole-most"
    assert stored.word_space.best_match("hund", "window-plain") in ("katt", "hest", "ku", "sau")


def test_small_corpus_adds_to_bundled_knowledge(tmp_path, knowledge_by_language):
    sentences = ["Hun jobber som zorker/NOUN", "lærer/NOUN romfartslege/NOUN bil/NOUN"] * 6
    with pytest.warns(samref.SamrefWarning) as caught:
        mine_text([make_tagged_document(*sentences)], tmp_path)
    assert any("word-space is skipped" in str(warning.message) for warning in caught)
    assert not list(tmp_path.glob("nb/*.npz"))
    combined = Knowledge("nb", tmp_path)
    assert combined.compounds.head("barnebok") == "bok"
    bundled_count = knowledge_by_language["nb"].compounds.lexicon["bil"][0]
    assert combined.compounds.lexicon["bil"][0] == bundled_count + 6
    nouns = "zorker", "lærer", "romfartslege", "mor", "bil"
    assert [combined.animacy.is_animate(noun) for noun in nouns] == [True, True, True, True, False]


@pytest.mark.parametrize("language", ["nb", "nn"])
def test_mined_gender_votes_are_summed_with_bundled_votes(tmp_path, language):
    (tmp_path / language).mkdir()
    write_table(tmp_path / language / GENDER_FILE, GENDERS, {"zork": (0, 1), "anne": (0, 1)})
    first_names = Knowledge(language, tmp_path).first_names
    assert [first_names.gender(name) for name in ("Zork", "Anne", "Kari")] == [
        "male",
        "female",
        "female",
    ]


def test_animacy_probability_comes_from_larger_corpus():
    small, large = (
        {"ulv": (90, 9, 1, 0, 0, 0, 0, 0)},
        {"ulv": (20, 2, 1, 0, 0, 0, 0, 0), "bil": (0, 99, 0, 0, 0, 0, 0, 0)},
    )
    assert merge_animacy_tables(small, large)["ulv"] == (20, 11, 2, 0, 0, 0, 0, 0)
    assert merge_animacy_tables(large, small) == merge_animacy_tables(small, large)


@pytest.mark.parametrize(
    "command",
    [
        "animacy check bil --corpus a.txt --knowledge custom",
        "animacy check bil --encoding utf-8",
        "wordspace similar bil --synlex a.xml --measure mi",
        "train attachment a.txt -o custom --method treebank --labelling seen",
        "train attachment a.txt -o custom --set k=3",
        "train names a.txt -o custom --learner memory --set k=3 --search",
        "train noklestad a.txt -o custom --set learner=svm,k=3",
        "train noklestad a.txt -o custom --set det=false,det_k=3",
        "train noklestad a.txt -o custom --set features=1+2,attachment=treebank",
        "train nilsson a.txt -o custom --set alpha=2",
        "train salience a.txt -o custom --folds 5",
    ],
)
def test_option_without_effect_is_an_error(run_cli, command):
    Path("a.txt").write_text("Hun jobber som lege.")
    result = run_cli(*command.split())
    assert result.code != 0
    assert "no effect" in result.err
