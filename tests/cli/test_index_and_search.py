import csv
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from conftest import require_extra_or_skip

import samref

pytestmark = pytest.mark.slow

TEXTS = {
    "a.txt": "Ordfører Randi Tveit åpnet skolen i Bergen. Hun var fornøyd.\n\n"
    "– Dette er en stor dag, sier Tveit.",
    "b.txt": "Ola Tveit bor i Oslo. Han kjenner Randi Tveit.",
    "empty.txt": "",
}
# Exits in a transaction whose pages have spilled to the database file.
KILLED_RUN = """
import os, sys
from samref.cli import run_command
from samref.index.writer import IndexWriter

def exit_in_transaction(writer):
    writer._execute("PRAGMA cache_size = 1")
    writer._execute("UPDATE documents SET text = hex(zeroblob(100000))")
    os._exit(9)

IndexWriter.update_links = exit_in_transaction
run_command(sys.argv[1:])
"""


@pytest.fixture
def run(run_cli, monkeypatch, resolver):
    """`run_cli` with an indexed directory of texts. Results have the number of model loads."""
    loads = []
    monkeypatch.setattr(samref, "load", lambda *_, **__: loads.append(1) or resolver)

    def run(*arguments, **keywords):
        loads.clear()
        result = run_cli(*arguments, **keywords)
        result.load_count = len(loads)
        return result

    Path("texts").mkdir()
    for name, text in TEXTS.items():
        Path("texts", name).write_text(text, "utf-8")
    assert "3 documents added" in run("index", "texts", "-o", "archive.db").err
    return run


def search_json(run, *arguments, database="archive.db"):
    result = run("search", database, *arguments, "--to", "json")
    assert result.code == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def read_annotations(path):
    with closing(sqlite3.connect(path)) as connection:
        return [
            connection.execute(
                f"""SELECT documents.name, start_offset, end_offset, entities.name FROM {table}
                JOIN documents ON documents.id = document_id
                LEFT JOIN entities ON entities.id = entity_id ORDER BY 1, 2, 3"""
            ).fetchall()
            for table in ("mentions", "quotations")
        ]


def test_search_finds_pronouns_quotations_and_singletons(run):
    passages = search_json(run, "Randi Tveits")
    assert {passage["document"] for passage in passages} == {"texts/a.txt", "texts/b.txt"}
    for passage in passages:
        text = Path(passage["document"]).read_text("utf-8")
        for span in (passage, *passage["mentions"]):
            assert text[span["start"] : span["end"]] == span["text"]
    assert "[Hun] var fornøyd" in run("search", "archive.db", "Randi").out
    (quotation,) = search_json(run, "Randi Tveit", "--quotes")
    assert quotation["text"].startswith("Dette er en stor dag")
    entities = search_json(run)
    assert [e["name"] for e in entities] == ["Randi Tveit", "Ola Tveit", "Bergen", "Oslo"]
    assert search_json(run, "--id", entities[0]["id"], "--limit", 1) == passages[:1]
    assert run("search", "archive.db").out.splitlines()[1].startswith("Randi Tveit")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (("search", "archive.db", "Tveit"), 1, "'Tveit' matches 2 entities: Randi Tveit"),
        (("search", "archive.db", "Randi Tveidt"), 0, "did you mean Randi Tveit"),
        (("search", "archive.db", "Oslo", "--quotes"), 0, "Oslo has no quotations"),
        (("search", "archive.db", "--id", 2**70), 0, "no entity"),
        (("search", "archive.db", "Oslo", "--id", 1), 2, "mutually exclusive"),
        (("search", "archive.db", "-o", "archive.db"), 2, "input"),
        (("search", "missing.db"), 1, "no such index"),
        (("search", "texts/a.txt"), 1, "not a database"),
        (("index", "texts/a.txt", "-o", "texts/b.txt"), 1, "not a database"),
        (("index", "texts/a.txt", "-o", "texts"), 1, "is a directory"),
    ],
)
def test_failures_are_explained(run, arguments, code, message):
    result = run(*arguments)
    assert (result.code, result.out) == (code, "")
    assert message in result.err
    assert not Path("missing.db").exists()
    assert Path("texts/b.txt").read_text("utf-8") == TEXTS["b.txt"]


def test_second_run_resolves_only_changes(run, monkeypatch):
    Path("moved").mkdir()
    for name in ("texts", "archive.db"):
        shutil.move(name, "moved")
    result = run("index", Path("moved/texts").absolute(), "moved/texts", "-o", "moved/archive.db")
    assert "0 documents added, 0 replaced, 3 unchanged" in result.err
    assert result.load_count == 0
    monkeypatch.chdir("moved")
    Path("texts/b.txt").write_text("Kari Berg bor i Oslo.")
    assert "1 replaced, 2 unchanged" in run("index", "texts", "-o", "archive.db").err
    assert {passage["entity"] for passage in search_json(run, "Tveit")} == {"Randi Tveit"}
    assert "3 replaced" in run("index", "texts", "-o", "archive.db", "--language", "nb").err
    options = "--language", "nb", "--relations", "none"
    assert "3 replaced" in run("index", "texts", "-o", "archive.db", *options).err


def test_documents_are_removed_only_by_an_error_free_prune(run):
    assert run("index", "texts/a.txt", "-o", "archive.db").code == 0
    assert run("index", "texts/a.txt", "missing.txt", "-o", "archive.db", "--prune").code == 1
    assert search_json(run, "Oslo")
    assert "2 documents removed" in run("index", "texts/a.txt", "-o", "archive.db", "--prune").err
    assert not search_json(run, "Oslo")


def test_deleted_row_without_an_id_leaves_no_duplicate(run):
    table, rows = Path("rows.csv"), ["id,text", "7,Kari Berg kom.", ",Ola Lie kom.", ",Eva Ek kom."]
    table.write_text("\n".join(rows))
    run("index", table, "-o", "archive.db")
    table.write_text("\n".join([*rows[:3], "a,malformed,row"]))
    assert run("index", table, "-o", "archive.db").code == 1
    assert search_json(run, "Eva Ek")
    table.write_text("\n".join([rows[0], rows[3]]))
    assert "2 documents removed" in run("index", table, "-o", "archive.db").err
    assert [passage["document"] for passage in search_json(run, "Eva Ek")] == ["rows.csv:2"]
    assert run("search", "archive.db", "Kari Berg").out.startswith("rows.csv, 7: Kari Berg")


def test_equal_ids_and_standard_input_do_not_overwrite(run):
    for name in ("x.jsonl", "y.jsonl"):
        Path(name).write_text('{"id": 1, "text": "Hun bor i Oslo."}\n' * 2)
        assert "2 documents added" in run("index", name, "-o", "archive.db").err
    for text in (b"Han bor i Oslo.", b"De bor i Oslo."):
        assert "1 documents added" in run("index", "-o", "archive.db", stdin=text).err
    assert len(search_json(run, "Oslo")) == 7


@pytest.mark.parametrize("layout", ["json", "jsonl", "stdin", "batch-jsonl", "batch-parquet"])
def test_resolved_input_gives_the_same_index_without_the_model(run, layout):
    output = run("resolve", "texts", "--to", "json").out
    path = Path("-" if layout == "stdin" else f"resolved.{layout}")
    if layout.startswith("batch"):
        rows = [json.loads(line) for line in output.splitlines()]
        rows = [
            {"id": row.pop("id"), "text": row.pop("text"), "year": 2020, "samref": row}
            for row in rows
        ]
        path.mkdir()
        (path / "_MANIFEST").touch()
        if layout == "batch-parquet":
            require_extra_or_skip("ray", "pyarrow")
            import pyarrow as pa
            import pyarrow.parquet as pq

            from samref.integrations.batch.result_schema import RESULT_TYPE

            schema = {"id": pa.string(), "text": pa.string(), "year": pa.int64()}
            table = pa.Table.from_pylist(rows, pa.schema(schema | {"samref": RESULT_TYPE}))
            pq.write_table(table, path / "part-0.parquet")
        else:
            lines = (json.dumps(row | {"error": None}) + "\n" for row in rows)
            (path / "part-0.jsonl").write_text("".join(lines))
    elif layout != "stdin":
        path.write_text(output, "utf-8")
    result = run("index", path, "-o", "second.db", stdin=output.encode())
    assert (result.code, result.load_count) == (0, 0), result.err
    assert read_annotations("second.db") == read_annotations("archive.db")
    (passage,) = search_json(run, "Oslo", database="second.db")
    assert passage["meta"] == ({"year": 2020} if layout.startswith("batch") else {})
    assert "3 unchanged" in run("index", path, "-o", "second.db", stdin=output.encode()).err


def test_missing_parquet_column_is_one_error(run):
    require_extra_or_skip("ray", "pyarrow")
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.table({"body": ["Kari kom.", "Ola kom."]}), "a.parquet")
    result = run("index", "a.parquet", "-o", "archive.db")
    assert (result.code, result.err.count("one of body with --text-field")) == (1, 1)


def test_csv_escapes_formulas(run):
    Path("x.jsonl").write_text('{"id": "=1+1", "text": "- Hun bor i Tromsø."}')
    run("index", "x.jsonl", "-o", "archive.db")
    assert run("search", "archive.db", "Tromsø", "-o", "out.csv").code == 0
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert row["document"] == "'=1+1"
    assert json.loads(row["mentions"]) == [{"start": 12, "end": 18, "text": "Tromsø"}]


def test_killed_run_leaves_a_valid_index_and_resumes(run):
    before = search_json(run, "Oslo")
    Path("more.json").write_text(run("resolve", "texts/b.txt", "--to", "json").out, "utf-8")
    arguments = "index", "more.json", "-o", "archive.db"
    assert subprocess.run([sys.executable, "-c", KILLED_RUN, *arguments]).returncode == 9
    assert Path("archive.db-journal").exists()
    assert search_json(run, "Oslo") == before
    assert "1 documents added" in run(*arguments).err
    assert len(search_json(run, "Oslo")) == 2
