"""Finding input files, and reading articles from JSON and JSON Lines."""

import json
from pathlib import Path

import pytest

from samref.errors import SamrefWarning
from samref.formats import WRITERS, read_documents, write_json
from samref.formats.dispatch import expand_directories, raise_error

ARTICLES = [{"id": 1, "text": "Kari kom.", "avis": "BT"}, {"id": 2, "text": "Åse lo."}]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_file(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    errors = []
    return list(read_documents(name, on_error=errors.append)), list(map(str, errors))


def list_files(*paths):
    return [Path(file).as_posix() for file in expand_directories(paths, None, False, raise_error)]


def test_symlink_loop_is_entered_once():
    Path("in/sub").mkdir(parents=True)
    Path("other").mkdir()
    Path("in/a.txt").touch()
    Path("other/b.txt").touch()
    Path("in/sub/loop").symlink_to("..")
    Path("in/link").symlink_to("../other")
    assert list_files("in") == ["in/a.txt", "in/link/b.txt"]


def test_wildcards_are_expanded_unless_the_name_exists():
    for name in ("a.txt", "b.txt", "[a].txt"):
        Path(name).touch()
    assert list_files("?.txt", "[a].txt", "*.md") == ["a.txt", "b.txt", "[a].txt", "*.md"]


def test_mixed_directory_includes_documents_but_not_samref_output():
    names = ["a.csv", "a.docx", "a.html", "a.json", "a.pdf", "a.srt", "a.txt", "a.vtt", "a.xlsx"]
    for name in [*names, "~$a.docx"]:
        Path(name).touch()
    for name in ("json", "tsv", "html"):
        Path(f"out.{name}").write_text("".join(WRITERS[name](read_documents("a.txt"))), "utf-8")
    with pytest.warns(SamrefWarning, match="skipped 3 .*out.html"):
        assert list_files(".") == names


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"text": "Bj\xf8rn"}', "not UTF-8 text (byte 0xf8 at offset 12"),
        (b'{"text": "cut', "not valid JSON"),
        (b"\x00\x00\x00\x00", ""),
        (b'{"text": 3}', 'no string in "text"'),
        (b'{"text": "", "a": ' + b"[" * 200 + b"]" * 200 + b"}", "more than 100 levels"),
    ],
)
def test_invalid_line_does_not_lose_later_lines(name, line, message):
    first, last = (json.dumps(article).encode() for article in ARTICLES)
    documents, (error,) = read_file(name, b"\n".join([first, line, last]))
    assert [document.id for document in documents] == [1, 2]
    assert error.startswith(f"{name}, line 2")
    assert message in error


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("value", [ARTICLES, {"count": 2, "articles": ARTICLES}])
def test_json_array_gives_one_document_per_article(value, indent):
    documents, errors = read_file("a.json", json.dumps(value, indent=indent))
    assert [(document.id, document.text, document.meta) for document in documents] == [
        (1, "Kari kom.", {"avis": "BT"}),
        (2, "Åse lo.", {}),
    ]
    assert errors == []


def test_language_field_sets_the_language():
    values = ["nn", "sv-SE", "NOB", "no", "en", None, 3]
    lines = (json.dumps({"text": "", "language": value}) for value in values)
    documents, _ = read_file("a.jsonl", "\n".join(lines))
    assert [document.language for document in documents] == ["nn", "sv", "nb", *[None] * 4]
    assert [document.meta["language"] for document in documents] == values


def test_json_lines_on_stdin_are_detected_and_keep_their_language(run_cli):
    lines = (json.dumps(article | {"language": "nn"}) for article in ARTICLES)
    result = run_cli("resolve", "--to", "json", stdin="\n".join(lines).encode())
    rows = map(json.loads, result.out.splitlines())
    assert [(row["id"], row["language"]) for row in rows] == [(1, "nn"), (2, "nn")]


def test_non_finite_numbers_are_written_as_null():
    documents, _ = read_file("a.jsonl", '{"text": "NaN", "a": [NaN, 1.5], "b": 1e400}')
    with pytest.warns(SamrefWarning, match="infinite"):
        row = json.loads("".join(write_json(documents)))
    assert (row["text"], row["meta"]) == ("NaN", {"a": [None, 1.5], "b": None})
