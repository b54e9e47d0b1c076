"""`samref batch` with its worker in this process. test_batch_ray.py runs it on Ray."""

import json
import math
import os
from datetime import datetime
from pathlib import Path

import pytest
from conftest import require_extra_or_skip

import samref
from samref.document import Relation
from samref.entities.relations.predictor import RelationPredictor
from samref.errors import SamrefError
from samref.formats import as_json

TEXT = "Kari Berg kom. «Ja», sa hun."


@pytest.fixture(autouse=True)
def _run_worker_in_process(monkeypatch, resolver):
    require_extra_or_skip("ray", "ray")

    def map_shards(worker_class, worker_arguments, shard_indices, *_):
        worker = worker_class(*worker_arguments)
        for index in shard_indices:
            yield from worker({"item": [index]})["item"]

    monkeypatch.setattr("samref.integrations.batch.job.map_shards", map_shards)
    monkeypatch.setattr(samref, "load", lambda **options: resolver)


@pytest.fixture
def pa():
    import pyarrow.parquet

    return pyarrow


def write_jsonl(path, *rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def write_parquet(path, columns, **options):
    import pyarrow.parquet

    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.table(columns), path, **options)


def remove_nulls(value):
    if isinstance(value, dict):
        return {key: remove_nulls(item) for key, item in value.items() if item is not None}
    return list(map(remove_nulls, value)) if isinstance(value, list) else value


def test_invalid_lines_get_an_error_and_valid_lines_are_copied_verbatim(run_cli):
    lines = [
        b'{"text": "Kari kom. Hun lo.", "n": 1.10}',
        b"{oops",
        b"",
        b"{ }",
        b'{"text": "p\xe5"}',
        b"[1]",
    ]
    Path("in.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(lines))
    result = run_cli("batch", "in.jsonl", "out")
    assert (result.code, result.err) == (0, "samref: 5 rows, 4 with a message in 'error'\n")
    (part_path,) = Path("out").glob("part-*")
    rows = read_jsonl(part_path)
    assert '"n": 1.10' in part_path.read_text("utf-8")
    assert [bool(row["samref"]) for row in rows] == [True, False, False, False, False]
    assert [bool(row["error"]) for row in rows] == [False, True, True, True, True]
    assert rows[1]["line"] == "{oops"


def test_non_finite_numbers_become_null(run_cli):
    note = 'NaN \\" Infinity'
    write_jsonl("in.jsonl", {"text": "Ja.", "note": note, "n": [math.nan, -math.inf]})
    run_cli("batch", "in.jsonl", "out.jsonl")
    (row,) = read_jsonl("out.jsonl")
    assert (row["note"], row["n"]) == (note, [None, None])


def test_row_language_and_rewriting_options_are_used(run_cli, pa):
    write_jsonl("in.jsonl", {"text": TEXT, "language": "sv-SE"})
    write_parquet("in.parquet", {"text": [TEXT], "language": ["nn"]})
    run_cli("batch", "in.jsonl", "out.jsonl")
    run_cli("batch", "in.parquet", "out.parquet", "--style", "bracket")
    assert read_jsonl("out.jsonl")[0]["samref"]["language"] == "sv"
    result = pa.parquet.read_table("out.parquet")["samref"][0].as_py()
    assert result["language"] == "nn"
    assert result["resolved"].endswith("hun [Kari Berg].")


def test_exception_in_one_text_does_not_affect_other_rows(run_cli, resolver, monkeypatch):
    original_pipe = type(resolver).pipe

    def failing_pipe(self, documents):
        documents = list(documents)
        if any(document.text == "Nei." for document in documents):
            raise RuntimeError("simulated")
        return original_pipe(self, documents)

    monkeypatch.setattr(type(resolver), "pipe", failing_pipe)
    write_jsonl("in.jsonl", {"text": "Ja."}, {"text": "Nei."}, {"text": "Jo."})
    run_cli("batch", "in.jsonl", "out.jsonl")
    assert ["simulated" in str(row["error"]) for row in read_jsonl("out.jsonl")] == [0, 1, 0]


@pytest.mark.parametrize("source", ["in.jsonl", "in.parquet"])
def test_resumed_job_counts_earlier_rows_and_errors(run_cli, source):
    texts = [None, "Ja." + " " * 20_000, None, "Nei."]
    write_jsonl("in.jsonl", *({"text": text} for text in texts))
    write_parquet("in.parquet", {"text": texts})
    run_cli("batch", source, "out")
    max(Path("out").glob("part-*")).unlink()
    expected = "samref: 4 rows, 2 with a message in 'error'; resumed after 1 of 2 parts\n"
    assert run_cli("batch", source, "out").err == expected
    assert (
        "singletons was False and is now True"
        in run_cli("batch", source, "out", "--singletons").err
    )


def test_resume_is_refused_after_a_partition_is_renamed(run_cli):
    write_jsonl("in/year=2020/a.jsonl", {"text": "Ja."})
    run_cli("batch", "in", "out")
    Path("in/year=2020").rename("in/year=2021")
    assert "partitions changed" in run_cli("batch", "in", "out").err


@pytest.mark.parametrize("output", ["out", "out.jsonl"])
def test_job_whose_rows_all_fail_exits_with_1_and_keeps_the_output(run_cli, output):
    write_jsonl("in.jsonl", {"body": "Ja."}, {"body": "Nei."})
    Path("out.jsonl").write_text("earlier results")
    result = run_cli("batch", "in.jsonl", output)
    assert result.code == 1
    assert "all 2 rows failed" in result.err
    assert "--text-field" in result.err
    assert Path("out.jsonl").read_text() == "earlier results"
    assert run_cli("batch", "in.jsonl", output, "--text-field", "body").code == 0


def test_underscore_files_and_symlinked_directories_are_read_once(run_cli):
    for path in ("in/_a.jsonl", "in/_b/c.jsonl", "elsewhere/d.jsonl", "in/_temporary/e.jsonl"):
        write_jsonl(path, {"text": "Ja.", "id": path})
    Path("in/_SUCCESS").touch()
    Path("in/link").symlink_to("../elsewhere")
    Path("in/loop").symlink_to(".")
    result = run_cli("batch", "in", "out.jsonl")
    ids = [row["id"] for row in read_jsonl("out.jsonl")]
    assert ids == ["in/_a.jsonl", "in/_b/c.jsonl", "elsewhere/d.jsonl"]
    assert f"skipped 1 of the files, such as {Path('in/_temporary/e.jsonl')}" in result.err
    assert "is inside it" in run_cli("batch", "in", "elsewhere/out").err


@pytest.mark.parametrize("extension", ["jsonl", "parquet"])
def test_partition_columns_come_only_from_directories_below_the_input(run_cli, pa, extension):
    for directory in ("by=Troms%C3%B8", "by=__HIVE_DEFAULT_PARTITION__"):
        path = f"run=7/{directory}/a.{extension}"
        if extension == "jsonl":
            write_jsonl(path, {"text": "Ja."})
        else:
            write_parquet(path, {"text": ["Ja."]})
    output = f"out.{extension}"
    run_cli("batch", Path("run=7").absolute(), output)
    rows = read_jsonl(output) if extension == "jsonl" else pa.parquet.read_table(output).to_pylist()
    assert [row["by"] for row in rows] == ["Tromsø", None]
    assert list(rows[0]) == ["text", "by", "samref", "error"]


def test_parquet_holds_relations(run_cli, pa, monkeypatch):
    def add_relation(self, document, *_):
        (entity,) = document.entities
        document.relations = [Relation("bridge", entity.mentions[1], entity, "part")]

    monkeypatch.setattr(RelationPredictor, "annotate_document", add_relation)
    write_parquet("in.parquet", {"text": [TEXT]})
    run_cli("batch", "in.parquet", "out")
    (relation,) = pa.parquet.read_table("out")["samref"][0].as_py()["relations"]
    assert relation == {"kind": "bridge", "anaphor": [1, 1], "antecedent": 1, "label": "part"}
    assert (
        "relations was 'split'" in run_cli("batch", "in.parquet", "out", "--relations", "all").err
    )


def test_parquet_keeps_column_types_and_holds_the_whole_json_document(run_cli, pa, resolver):
    columns = {
        "body": [TEXT, None, ""],
        "number": [2**62 + 1, None, 3],
        "day": pa.array([1, 2, 3], pa.date32()),
        "tags": [["a"], [], None],
    }
    write_parquet("in/a.parquet", columns)
    Path("in/_manifest.json").write_text("{}")
    run_cli("batch", "in", "out.parquet", "--text-field", "body", "--replace", "pronouns")
    table = pa.parquet.read_table("out.parquet")
    assert table.select(list(columns)).equals(pa.table(columns))
    first_row, second_row, _ = table.to_pylist()
    expected = as_json(resolver(TEXT)) | {"resolved": "Kari Berg kom. «Ja», sa Kari Berg."}
    del expected["id"], expected["text"], expected["meta"]
    assert remove_nulls(first_row["samref"]) == remove_nulls(expected)
    assert (first_row["error"], second_row["samref"]) == (None, None)
    assert '"body"' in second_row["error"]
    assert sorted(os.listdir()) == ["in", "out.parquet"]


@pytest.mark.parametrize("output", ["out", "out.parquet"])
@pytest.mark.parametrize("null_type", ["null", "double"])
def test_all_null_file_does_not_break_the_dataset(run_cli, pa, output, null_type):
    write_parquet("in/a.parquet", {"text": pa.nulls(1, pa.type_for_alias(null_type)), "n": [None]})
    write_parquet("in/b.parquet", {"text": ["Ja."], "n": [5], "tags": [["x"]]})
    assert "2 rows, 1 with a message" in run_cli("batch", "in", output).err
    actual = pa.parquet.read_table(output, columns=["text", "n", "tags"]).to_pydict()
    assert actual == {"text": [None, "Ja."], "n": [None, 5], "tags": [None, ["x"]]}


def test_spark_timestamps_keep_their_values(run_cli, pa):
    times = [datetime(9999, 12, 31, 23, 59, 59, 999_999), datetime(1, 1, 1), None]
    columns = {"text": ["Ja."] * 3, "end": times, "nested": [{"ends": [time]} for time in times]}
    write_parquet("in.parquet", columns, flavor="spark", store_schema=False)
    run_cli("batch", "in.parquet", "out.parquet")
    assert pa.parquet.read_table("out.parquet", columns=list(columns)).to_pydict() == columns


def test_int96_nanoseconds_are_kept_or_refused(run_cli, pa):
    columns = {"text": ["Ja."], "start": pa.array([1_000_000_001], pa.timestamp("ns"))}
    write_parquet("in.parquet", columns, flavor="spark")
    run_cli("batch", "in.parquet", "out.parquet")
    assert pa.parquet.read_table("out.parquet", columns=list(columns)).equals(pa.table(columns))
    write_parquet("in.parquet", columns | {"end": [datetime(9999, 12, 31)]}, flavor="spark")
    assert "microsecond precision" in run_cli("batch", "in.parquet", "out.parquet").err


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("missing.jsonl", "out", "missing.jsonl: no such file"),
        ("in.jsonl", "in.jsonl", "the output is the input"),
        ("in.jsonl", "out.parquet", "a file that ends in .jsonl"),
        ("in.jsonl", "used", "expected a new or empty directory"),
        ("in.jsonl", "out", 'line 1: the column "error" already exists'),
        ("in.jsonl", "s3://bucket/out", "s3:// URIs are not supported"),
        ("mock://bucket/in.jsonl", "out", "mock:// URIs are not supported"),
        ("corrupt.parquet", "out", "not a readable Parquet file"),
        ("numbers.parquet", "out", 'no string column "text"'),
        ("used", "out", "expected either .jsonl or .parquet"),
    ],
)
def test_invalid_paths_and_columns_are_refused(run_cli, source, output, message):
    write_jsonl("in.jsonl", {"text": "Ja.", "error": 0})
    write_parquet("numbers.parquet", {"text": [1]})
    Path("corrupt.parquet").write_text("PAR1")
    write_jsonl("used/notes.txt")
    result = run_cli("batch", source, output)
    assert (result.code, message in result.err) == (1, True), result.err
    assert not Path("s3:").exists()


@pytest.mark.parametrize(
    ("resources", "device", "expected"),
    [
        ({"CPU": 16, "GPU": 1}, "cpu", (10, 0)),
        ({"CPU": 16, "GPU": 1}, "cuda", (4, 0.25)),
        ({"CPU": 6, "GPU": 2}, "cuda", (6, 0.33)),
        ({"CPU": 2, "GPU": 4}, "cuda", (2, 1)),
    ],
)
def test_workers_share_the_gpus(resources, device, expected):
    from samref.integrations.batch.cluster import plan_workers

    assert plan_workers(resources, 10, device) == expected
    with pytest.raises(SamrefError, match="has no GPU"):
        plan_workers({"CPU": 4}, 10, "cuda")
