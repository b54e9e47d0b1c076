"""Plain-text tables."""

from collections.abc import Iterable, Sequence

_MAX_TABLE_WIDTH = 10_000  # cells are never wrapped or truncated to fit a terminal


def format_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], *, markdown: bool = False
) -> str:
    """Left-align the first column and right-align the others. Cells are not parsed as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.MARKDOWN if markdown else None, pad_edge=markdown, safe_box=False)
    for index, title in enumerate(header):
        table.add_column(Text(title), justify="right" if index else "left")
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console(width=_MAX_TABLE_WIDTH, force_jupyter=False)
    lines = (
        "".join(segment.text for segment in line) for line in console.render_lines(table, pad=False)
    )
    return "\n".join(line.rstrip() for line in lines).strip("\n")
