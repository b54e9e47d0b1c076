from samref.utils.tables import format_table


def test_columns_are_aligned_and_cells_stay_literal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "10")
    monkeypatch.setenv("FORCE_COLOR", "1")
    table = format_table(["", "F1"], [["[bold]a[/] :smile:", "1.0"], ["  b", "100.0"]])
    assert table.splitlines() == [
        "                       F1",
        "[bold]a[/] :smile:    1.0",
        "  b                 100.0",
    ]


def test_markdown_table_has_a_header_rule():
    table = format_table(["name", "F1"], [["a", "1.0"]], markdown=True)
    assert table.splitlines() == ["| name |  F1 |", "|------|-----|", "| a    | 1.0 |"]
