from pathlib import Path

import pytest
from helpers import make_tagged_document

import samref.pipeline.core
from samref.knowledge.animacy.lexicon import PatternIndex

TEXT = "Hun jobber som lege. Han har vært lærer. Før var han en god lærer. Den er en klassiker."


def collect_evidence(*sentences, language="nb"):
    index = PatternIndex()
    index.add_document(make_tagged_document(*sentences, language=language))
    return index.collect_evidence()


@pytest.mark.parametrize(
    ("language", "sentence", "hits"),
    [
        ("nb", "Hun jobber som lege/NOUN", {"all_animate", "low_risk_animate", "online_animate"}),
        ("nb", "Da kunne han ha blitt en god/ADJ lege/NOUN", {"all_animate"}),
        ("nb", "Den er lege/NOUN", {"all_inanimate", "online_inanimate"}),
        ("nb", "Det var den/DET lege/NOUN", set()),
        ("nb", "Hun møtte en lege/NOUN", set()),
        ("sv", "Hon ska arbeta som lege/NOUN", {"all_animate", "low_risk_animate"}),
        ("nn", "Ho er lege/NOUN", set()),  # "ho" may be a thing
        ("nn", "Ho hadde jobba som lege/NOUN", {"all_animate", "low_risk_animate"}),
    ],
)
def test_patterns_count_hits_by_pattern_set(language, sentence, hits):
    evidence = collect_evidence(sentence, language=language).get("lege")
    assert {
        name for name, count in (evidence._asdict() if evidence else {}).items() if count
    } == hits


def test_duplicate_sentence_counts_once():
    evidence = collect_evidence("Hun er lege/NOUN", "hun er lege/NOUN", "Han er lege/NOUN")
    assert evidence["lege"].all_animate == 2


@pytest.mark.parametrize(
    ("language", "animate", "inanimate"),
    [
        ("nb", "lærer mor statsminister drosjesjåfør romfartslege", "bil bord avgjørelse"),
        ("nn", "lærar jente", "bil skule"),
        ("sv", "lärare kvinna minister rymdläkare", "bil beslut"),
    ],
)
def test_bundled_tables_classify_common_nouns(knowledge_by_language, language, animate, inanimate):
    nouns = [*animate.split(), *inanimate.split(), "xqzt"]
    predictions = {noun: knowledge_by_language[language].animacy.is_animate(noun) for noun in nouns}
    expected = dict.fromkeys(animate.split(), True) | dict.fromkeys(inanimate.split(), False)
    assert predictions == expected | {"xqzt": None}


def test_mining_ranks_by_animate_minus_inanimate_hits(run_cli):
    result = run_cli(
        "animacy", "mine", "--method", "all-patterns", "-o", "custom", stdin=TEXT.encode()
    )
    assert result.out == "lærer\tnb\t2\t0\nlege\tnb\t1\t0\n"
    listed = run_cli("animacy", "list", "--method", "low-risk", "--knowledge", "custom")
    bundled = run_cli("animacy", "list", "--method", "low-risk")
    assert set(listed.out.splitlines()) == {*bundled.out.splitlines(), "lege\tnb\t1\t0"}


def test_corpus_index_is_cached_until_content_changes(run_cli, monkeypatch):
    Path("a.txt").write_text(TEXT, "utf-8")
    command = "animacy", "check", "lege", "klassiker", "bil", "--corpus", "a.txt"
    expected = "lege\tanimate\t1\t0\nklassiker\tinanimate\t0\t1\nbil\tunknown\t0\t0\n"
    assert run_cli(*command).out == expected
    with monkeypatch.context() as patch:
        patch.delattr(samref.pipeline.core, "load")
        assert run_cli(*command).out == expected
    Path("a.txt").write_text("Den er en bil.")
    assert run_cli(*command).out.endswith("bil\tinanimate\t0\t1\n")


def test_user_list_overrides_table_and_applies_to_compounds(run_cli):
    Path("custom/nb").mkdir(parents=True)
    Path("custom/nb/animate.txt").write_text("Bil\n")
    lines = run_cli(
        "animacy", "check", "bil", "romfartsbil", "--knowledge", "custom"
    ).out.splitlines()
    assert [line.split("\t")[1] for line in lines] == ["animate", "animate"]
    assert run_cli("animacy", "list", "--knowledge", "custom").out.startswith("bil\t")
