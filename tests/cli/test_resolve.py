import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from helpers import get_chain_texts, make_conllu, parse_conllu

from samref.cli import app
from samref.cli.console import print_messages, show_progress
from samref.formats.dispatch import INPUT_FORMATS
from samref.inference.registry import get_model_directory

TEXT = "Åse Berg kom – til slutt.\r\nHun smilte."
ANNOTATED = make_conllu("""
    # newdoc id = d
    # sent_id = own-1
    # note = mine
    1 Kari egen PROPN X _ _ _ _ Entity=(e7--1|Own=1
    2 Berg _ _ _ _ _ _ _ Entity=(e8--1)e7)
    3 kom Entity=(e9--1)|Bridge=e7<e9
    4 .

    # sent_id = own-2
    1 Hun Entity=(e9--1)
    2 smilte
""")


def parse_rows(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_chains_from_standard_input(run_cli):
    result = run_cli("resolve", stdin=TEXT.encode())
    assert result.out == "stdin (Bokmål)\n  Åse Berg (person)\n    Åse Berg [1] · Hun [2]\n"
    assert (result.code, result.err) == (0, "")


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [TEXT, "ga på under\u00adsøkelse", "å", ""])
def test_text_round_trips_in_common_encodings(run_cli, encoding, text):
    Path("sak.txt").write_bytes(text.encode(encoding))
    (row,) = parse_rows(run_cli("resolve", "sak.txt", "--to", "json"))
    assert (row["id"], row["text"]) == ("sak.txt", text)


def test_json_lines_preserve_ids_and_fields_and_continue_after_invalid_line(run_cli):
    lines = [
        '{"id": 7, "text": "Kari kom.", "avis": "BT"}',
        "",
        "{oops",
        '{"tekst": "x"}',
        '{"text": "Ola\\u2028\\ud83d"}',
    ]
    Path("a.jsonl").write_text("\n".join(lines), "utf-8-sig")
    result = run_cli(
        "resolve", "a.jsonl", "--to", "json", "--language", "nb", "--output", "out.json"
    )
    records = [json.loads(line) for line in Path("out.json").read_text("utf-8").splitlines()]
    assert [(row["id"], row["meta"]) for row in records] == [(7, {"avis": "BT"}), ("a.jsonl:5", {})]
    assert records[1]["text"] == "Ola\u2028\ud83d"
    assert result.code == 1
    assert [line.split(": ")[1] for line in result.err.splitlines()] == [
        "a.jsonl, line 3",
        "a.jsonl, line 4",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("missing.txt", None, "missing.txt: no such file"),
        ("image.txt", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "image.txt: this is a binary file"),
        ("report.odt", b"PK", "report.odt: cannot read .odt files"),
        ("bad.conllu", b"# c\n1\tKari\n", "bad.conllu, line 2: found 2 columns"),
        ("old.conllu", b"# c\n# p\xe5\n1\tKari\n", "old.conllu, line 2: not UTF-8"),
    ],
)
def test_invalid_file_is_reported_and_valid_files_are_written(run_cli, name, content, message):
    Path("valid.txt").write_text(TEXT, "utf-8")
    if content:
        Path(name).write_bytes(content)
    result = run_cli("resolve", "valid.txt", name, "valid.txt", "--to", "json")
    assert (result.code, len(parse_rows(result)), result.err.count("\n")) == (1, 2, 1)
    assert message in result.err


def test_directory_is_read_in_order_and_skipped_files_are_reported(run_cli):
    Path("in/sub").mkdir(parents=True)
    for name in ("in/b.txt", "in/a.txt", "in/sub/c.md", "in/photo.png", "in/.hidden.txt"):
        Path(name).write_text(TEXT, "utf-8")
    result = run_cli("resolve", "in", "--to", "json")
    assert [Path(row["id"]).name for row in parse_rows(result)] == ["a.txt", "b.txt", "c.md"]
    assert result.code == 0
    assert "photo.png" in result.err


@pytest.mark.parametrize(
    "usage", [["--to", "xml"], ["--jobs", "0"], ["--nope"], ["--encoding", "rot13"]]
)
def test_bad_usage_is_one_line_and_exits_with_2(run_cli, usage):
    result = run_cli("resolve", "-", *usage)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)


def test_output_overwrites_no_input_and_is_unchanged_on_failure(run_cli):
    Path("a.txt").write_text("Kari kom.")
    assert run_cli("resolve", ".", "--output", "a.txt").code == 2
    assert run_cli("resolve", "missing.txt", "--output", "a.txt").code == 1
    assert "nowhere" in run_cli("resolve", "a.txt", "--output", "nowhere/out").err
    assert Path("a.txt").read_text() == "Kari kom."
    assert os.listdir() == ["a.txt"]


def test_conllu_keeps_its_columns_and_gets_new_coreference(run_cli):
    result = run_cli("resolve", "--from", "conllu", "--to", "conllu", stdin=ANNOTATED.encode())
    (document,) = parse_conllu(result.out)
    assert get_chain_texts(document) == [["Kari Berg", "Hun"]]
    assert (document.tokens[0].lemma, document.tokens[0].xpos) == ("egen", "X")
    assert all(token.head is not None for token in document.tokens)
    assert all(
        value in result.out for value in ("# note = mine", "own-2", "Own=1", "name=I-person")
    )
    assert "Bridge" not in result.out


def test_reanalyse_and_gold_mentions(run_cli):
    options = "--from", "conllu", "--to", "conllu", "--reanalyse", "--gold-mentions"
    (document,) = parse_conllu(run_cli("resolve", *options, stdin=ANNOTATED.encode()).out)
    assert (document.tokens[0].lemma, document.tokens[0].xpos) == ("Kari", None)
    assert [mention.text for mention in document.mentions] == ["Kari Berg", "Berg", "kom", "Hun"]
    assert ["kom", "Hun"] not in get_chain_texts(document)
    assert run_cli("resolve", "--gold-mentions", stdin=b"Kari kom.").code == 1


def test_terminal_escapes_are_removed(run_cli):
    row = json.dumps({"id": "\x1b[2Ja\nb", "text": "Kari kom."})
    assert "\x1b" not in run_cli("resolve", "--from", "jsonl", stdin=row.encode()).out


@pytest.mark.parametrize("file", ["model.json", "tokenizer.json", "labeller.onnx"])
def test_corrupt_model_file_is_named(run_cli, file):
    shutil.copytree(get_model_directory("small"), "model")
    Path("model", file).write_text("{")
    result = run_cli("resolve", "--model", "model")
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert f"model: the model's {file} is missing or corrupt" in result.err


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["resolve", "--jobs", "1", "--to", "json", "--text", "Kari kom. " * 500]],
)
def test_closed_pipe_exits_with_141(arguments):
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [sys.executable, "-m", "samref", *arguments]
    process = subprocess.run(command, stdout=write_end, stderr=subprocess.PIPE)
    os.close(write_end)
    assert (process.returncode, process.stderr) == (141, b"")


def test_text_option_with_rewriting_options(run_cli):
    options = "--to", "text", "--style", "bracket", "--once", "sentence", "--named-only"
    result = run_cli("resolve", "--text", "Åse Berg kom. Hun smilte.", *options)
    assert (result.code, result.out) == (0, "Åse Berg kom. Hun [Åse Berg] smilte.")


def test_rewritten_text_has_no_terminal_escapes(run_cli):
    assert run_cli("resolve", "--text", "Kari kom.\x1b", "--to", "text").out == "Kari kom.\ufffd"


@pytest.mark.parametrize(
    ("arguments", "prefix"),
    [
        (["out.JSON"], "{"),
        (["out.conllu"], "# "),
        (["out.html"], "<!"),
        (["out.txt"], "text (Bokmål)"),
        (["out.json", "--to", "text"], "Åse"),
    ],
)
def test_output_extension_selects_format_unless_given(run_cli, arguments, prefix):
    assert run_cli("resolve", "--text", TEXT, "--language", "nb", "-o", *arguments).code == 0
    assert Path(arguments[0]).read_text("utf-8").startswith(prefix)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--text Hei a.txt", "--text cannot be combined with an input path"),
        ("--text Hei --encoding utf-16", "--text cannot be combined with --encoding"),
        ("a.txt --style bracket", "--style has no effect with --to chains"),
        ("a.txt --named-only -o a.json", "--named-only has no effect with --to json"),
        ("a.txt --explain --to tsv", "--explain has no effect with --to tsv"),
        ("a.txt --singletons --to text", "--singletons has no effect with --to text"),
        ("a.txt --relations all --to text", "--relations all has no effect with --to text"),
        ("a.txt --reanalyse", "--reanalyse has no effect on text input"),
        ("a.txt --text-field body", "--id-field has no effect on text input"),
    ],
)
def test_option_without_effect_is_an_error(run_cli, arguments, message):
    Path("a.txt").write_text(TEXT, "utf-8")
    result = run_cli("resolve", *arguments.split())
    assert result.code == 2
    assert message in result.err


def test_unsupported_output_extension_warns(run_cli):
    result = run_cli("resolve", "--text", TEXT, "-o", "out.csv")
    assert result.code == 0
    assert "no output format has the extension .csv" in result.err
    assert run_cli("resolve", "--text", TEXT, "-o", "out.csv", "--to", "tsv").err == ""


def test_help_lists_every_command_with_the_main_ones_first(run_cli):
    commands = re.findall(r"^  ([a-z]+)  ", run_cli("--help").out, re.MULTILINE)
    assert commands[:4] == ["resolve", "index", "search", "chunk"]
    assert sorted(commands) == sorted(typer.main.get_command(app).commands)
    assert "<bool>" not in run_cli("resolve", "--help").out


def test_source_format_choices_match_the_readers(run_cli):
    (choices,) = re.findall(r"--from <(.*?)>", run_cli("resolve", "--help").out)
    assert sorted(choices.split("|")) == sorted(INPUT_FORMATS)


def test_progress_is_drawn_only_on_a_terminal_and_cleared_before_messages(capsys, monkeypatch):
    show_progress("1 of 2", 1, 2)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    show_progress("1 of 2", 1, 2)
    print_messages("done")
    output = capsys.readouterr().err
    assert "1 of 2" in output
    assert output.endswith("\x1b[2Ksamref: done\n")
