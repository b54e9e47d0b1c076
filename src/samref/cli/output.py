"""Output streams: standard output, or a file that is written atomically."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

import typer

from samref.formats.chains import sanitize_line
from samref.formats.dispatch import STDIN_PATH
from samref.utils.atomic_write import write_atomically


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    if path.is_dir():
        raise typer.BadParameter(f"{path} is a directory; expected a file", param_hint="--output")
    is_device = path.exists() and not path.is_file()
    with (
        nullcontext(path) if is_device else write_atomically(path) as target,
        open(target, "w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream


def print_row(*cells: object) -> None:
    print("\t".join(sanitize_line(str(cell)) for cell in cells))


def check_output_is_not_input(path: Path | None, inputs: list[str]) -> None:
    if path and path.is_file() and any(_is_same_file(path, source) for source in inputs):
        raise typer.BadParameter(
            f"{path} is also an input; specify another file", param_hint="--output"
        )


def _is_same_file(path: Path, source: str) -> bool:
    try:
        return os.path.samestat(path.stat(), os.stat(0 if source == STDIN_PATH else source))
    except OSError:
        return False
