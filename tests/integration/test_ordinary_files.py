"""Formatting variants of a text give the same chains, and input past a limit is rejected."""

import gzip
import json
import os
import re
import signal
import subprocess
import sys
import textwrap
import time
import unicodedata
from pathlib import Path

import pytest
from helpers import get_chain_texts, make_conllu, parse_conllu
from hypothesis import given
from hypothesis import strategies as st

import samref
from samref.limits import MAX_DOCUMENT_LENGTH, MAX_NESTING_DEPTH
from samref.segmentation.sentences import segment_document

CLEAN = """Bakeri åpner ny butikk

Ingrid Moe startet Nordlys Bakeri for tolv år siden. Nå åpner hun en ny butikk i Bodø.

«Jeg gleder meg til åpningen», sier Moe. Broren hennes, Ola Berg, skal lede butikken.

– Han er flink, sier hun om broren.
"""


def make_quote_replacer(opening, closing):
    return lambda text: text.translate({ord("«"): opening, ord("»"): closing})


def wrap_lines(text):
    return "\n\n".join(textwrap.fill(paragraph, 50) for paragraph in text.split("\n\n"))


def add_markdown(text):
    text = text.replace("Ingrid Moe", "**Ingrid Moe**").replace("Ola Berg", "_Ola Berg_")
    text = text.replace("Nordlys Bakeri", "[Nordlys *Bakeri*](https://example.org/a_(b))")
    text = text.replace("butikk\n\n", "butikk\n", 1).replace("\n«", "\n![foto](a.png)\n\n> «")
    return f"---\ntitle: Bakeri\ntags:\n  - mat\n---\n\n# {text}\n---\n"


TRANSFORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "soft hyphens": lambda text: text.replace("butikk", "bu\u00adtikk"),
    "no-break spaces": lambda text: text.replace("Ola ", "Ola\u00a0").replace("– ", "–\u00a0"),
    "wrapped": wrap_lines,
    "wrapped CRLF": lambda text: wrap_lines(text).replace("\n", "\r\n"),
    "blank lines": lambda text: "\n\n" + text.replace("\n\n", "\n \n\n\n"),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "underlined title": lambda text: text.replace("\n\n", "\n======\n\n", 1),
    "Markdown": add_markdown,
    "wrapped Markdown": lambda text: wrap_lines(text).replace("Ingrid Moe", "**Ingrid Moe**"),
    "colours": lambda text: text.replace("Moe", "\x1b[1mMoe\x1b[0m"),
    "hyphen for dash": lambda text: text.replace("–", "-"),
    "two hyphens": lambda text: text.replace("–", "--"),
    **{
        a + b: make_quote_replacer(a, b)
        for a, b in ('""', "“”", "””", "„“", "»»", "»«", "''", "‘’", "’’", "‹›")
    },
    **{a + b: make_quote_replacer(a, b) for a, b in (("<<", ">>"), ("``", "''"), ("« ", " »"))},
}


@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
def test_formatting_does_not_change_chains(resolver, transform):
    def summarize_document(document):
        links = [[(m.words, m.confidence) for m in entity.mentions] for entity in document.entities]
        return links, [quotation.words for quotation in document.quotations]

    document, clean = resolver(transform(CLEAN)), resolver(CLEAN)
    assert summarize_document(document) == summarize_document(clean)
    assert [entity.name for entity in document.entities if entity.type == "person"] == [
        "Ingrid Moe",
        "Ola Berg",
    ]
    assert all(t.text == document.text[t.start : t.end] for t in document.tokens)


@pytest.mark.parametrize(
    "text", ["2 * 3 * 4", "a_b_c og min_fil", "#metoo og nr. #1", "3 > 2", "[1](2)"]
)
def test_markup_lookalikes_remain_tokens(text):
    segment_document(document := samref.Document(text))
    assert "".join(token.text for token in document.tokens) == text.replace(" ", "")


@given(
    st.lists(
        st.sampled_from([*"*_`#>[]()!\\-= \n'å.", "Kari", "\r\n", "**", "](a.b)", "\n# "]),
        max_size=25,
    )
)
def test_markup_preserves_offsets_and_words(fragments):
    segment_document(document := samref.Document("".join(fragments)))
    edges = [edge for token in document.tokens for edge in (token.start, token.end)]
    assert edges == sorted(edges)
    assert all(t.text.strip() and t.text == document.text[t.start : t.end] for t in document.tokens)
    assert [word for sentence in document.sentences for word in sentence.words] == [
        *range(len(edges) // 2)
    ]
    if "](" not in document.text and "```" not in document.text:
        assert sum(token.text.count("Kari") for token in document.tokens) == fragments.count("Kari")


@pytest.mark.parametrize("transform", [str.upper, str.lower])
def test_single_case_text_keeps_main_chain(resolver, transform):
    document = resolver(
        transform("Ingrid Moe startet et bakeri for tolv år siden. Nå åpner hun en ny butikk.")
    )
    assert get_chain_texts(document) == [[transform("Ingrid Moe"), transform("hun")]]


def test_json_lines_accept_custom_field_names(run_cli):
    line = json.dumps({"nr": 7, "body": "Kari kom.", "text": "kort"}).encode()
    options = "resolve", "--from", "jsonl", "--to", "json", "--id-field", "nr"
    row = json.loads(run_cli(*options, "--text-field", "body", stdin=line).out)
    assert (row["id"], row["text"], row["meta"]) == (7, "Kari kom.", {"text": "kort"})
    assert "--text-field" in run_cli(*options, "--text-field", "tekst", stdin=line).err


@pytest.mark.slow
@pytest.mark.parametrize(
    "content",
    [
        b"<!DOCTYPE html><p>Kari",
        b"\xef\xbb\xbf<html>",
        b"{\\rtf1 Kari}",
        b"%PDF-1.4",
        b"PK\x03\x04\x14\x00",
    ],
)
def test_markup_and_binary_content_is_rejected_as_text(run_cli, content):
    result = run_cli("resolve", stdin=content)
    assert (result.code, "extract its text" in result.err) == (1, True)


def test_overlong_document_is_rejected_and_others_are_read(run_cli, resolver):
    long_text = "a " * (MAX_DOCUMENT_LENGTH // 2 + 1)
    Path("a.jsonl").write_text(json.dumps({"text": long_text}) + '\n{"text": "Kari kom."}')
    Path("b.txt.gz").write_bytes(gzip.compress(long_text.encode() * 5, compresslevel=1))
    result = run_cli("resolve", "a.jsonl", "b.txt.gz", "--to", "json")
    assert (result.code, result.out.count("\n"), result.err.count("split it up")) == (1, 1, 2)
    with pytest.raises(samref.SamrefError, match="at most 10,000,000 characters"):
        resolver(long_text)


def test_excessive_nesting_is_rejected():
    def make_nested_mentions(depth):
        return make_conllu(f"1 a Entity={'(e1' * depth}\n2 b Entity={'e1)' * depth}")

    assert (
        len(parse_conllu(make_nested_mentions(MAX_NESTING_DEPTH))[0].mentions) == MAX_NESTING_DEPTH
    )
    with pytest.raises(samref.SamrefError, match=r"line 1: more than \d+ mentions are nested"):
        parse_conllu(make_nested_mentions(MAX_NESTING_DEPTH + 1))


@pytest.mark.slow
@pytest.mark.parametrize(("signal_number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_interrupt_preserves_old_output_without_traceback(tmp_path, signal_number, code):
    (tmp_path / "out").write_text("old")
    command = [sys.executable, "-m", "samref", "resolve", "-o", tmp_path / "out"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while process.poll() is None and len(os.listdir(tmp_path)) < 2:
            time.sleep(0.02)
        time.sleep(0.1)
        process.send_signal(signal_number)
        assert (process.wait(60), process.stderr.read()) == (code, b"")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"out": "old"}


def test_language_warning_omits_document_text(resolver):
    with pytest.warns(samref.SamrefWarning) as caught:
        resolver("The mayor came late, and she said that the trains had not been running.")
    assert not re.search("mayor", str(caught[0].message))
