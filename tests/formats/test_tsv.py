"""TSV output."""

import csv
import io
import json


def test_tsv_has_one_row_per_mention_and_escapes_formulas(run_cli):
    lines = [{"id": name, "text": "Kari Berg kom. Hun smilte."} for name in ('=SUM("a")', "b\tc")]
    result = run_cli(
        "resolve",
        "--from",
        "jsonl",
        "--to",
        "tsv",
        stdin="\n".join(map(json.dumps, lines)).encode(),
    )
    rows = list(csv.DictReader(io.StringIO(result.out), delimiter="\t"))
    assert [row["document"] for row in rows] == ['\'=SUM("a")'] * 2 + ["b c"] * 2
    expected = {"kind": "pronoun", "head": "Hun", "function": "nsubj", "antecedent": "1"}
    assert [row["entity_type"] for row in rows] == ["person"] * 4
    assert rows[1] == rows[1] | expected | {
        "antecedent_text": "Kari Berg",
        "sentence_distance": "1",
    }
    assert rows[0]["antecedent"] == ""
