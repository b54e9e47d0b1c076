"""The `samref` command. Commands import their dependencies lazily, for a fast start-up."""

import gc
import io
import os
import signal
import sys
import warnings
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import samref
from samref.cli.commands.animacy import animacy_app
from samref.cli.commands.attach import attach
from samref.cli.commands.batch import batch
from samref.cli.commands.chunk import chunk
from samref.cli.commands.compare import compare
from samref.cli.commands.convert import convert
from samref.cli.commands.index import index
from samref.cli.commands.lookup import acronym, compounds, gender
from samref.cli.commands.mine import mine
from samref.cli.commands.names import names
from samref.cli.commands.resolve import resolve
from samref.cli.commands.score import score
from samref.cli.commands.search import search
from samref.cli.commands.serve import serve
from samref.cli.commands.stats import stats
from samref.cli.commands.train import train_app
from samref.cli.commands.wordspace import wordspace_app
from samref.cli.console import clear_progress, print_messages
from samref.errors import SamrefError, SamrefWarning, format_os_error

_COMMANDS_BY_SECTION = {
    "Main commands": "resolve index search chunk serve batch",
    "Annotation, evaluation and training": "convert score compare stats train",
    "Research tools": "names gender acronym compounds attach animacy wordspace mine",
}


class _SectionedGroup(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, section in _COMMANDS_BY_SECTION.items():
            rows = [(name, self.commands[name].get_short_help_str(200)) for name in section.split()]
            with formatter.section(title):
                formatter.write_dl(rows)


# Typer's rich help shows flags as if they took a <bool>, and wraps choices in a narrow column.
app = typer.Typer(
    cls=_SectionedGroup, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (resolve, index, search, chunk, serve, batch, convert, score, compare, stats):
    app.command()(command)
for tool in (names, gender, acronym, compounds, attach, mine):
    app.command()(tool)
app.add_typer(animacy_app, name="animacy")
app.add_typer(wordspace_app, name="wordspace")
app.add_typer(train_app, name="train")


def _show_version(is_requested: bool) -> None:
    if is_requested:
        print(f"samref {samref.__version__}")
        raise typer.Exit


@app.callback()
def _parse_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Coreference resolution for Norwegian and Swedish."""


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print_messages(f"warning: {message}")


def run_command(arguments: list[str]) -> int:
    """Run a command and return its exit code: 0, 1 for invalid input, or 2 for invalid usage."""
    try:
        with warnings.catch_warnings(action="always", category=SamrefWarning):
            warnings.showwarning = _show_warning
            code = app(arguments or ["--help"], prog_name="samref", standalone_mode=False)
        sys.stdout.flush()
        return (code or 0) if arguments else 2
    except (BrokenPipeError, SystemExit) as error:
        # Typer and rich turn a BrokenPipeError into SystemExit(1).
        if isinstance(error, SystemExit) and not isinstance(error.__context__, BrokenPipeError):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except typer.TyperException as error:
        print_messages(f"{error.format_message()} (see --help)")
        return error.exit_code
    except MemoryError:
        print_messages("out of memory; use smaller inputs or a lower --jobs")
    except SamrefError as error:
        print_messages(str(error))
    except OSError as error:
        print_messages(format_os_error(error))
    finally:
        clear_progress()
    return 1


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    # BLAS is barely used, and starting its threads delays start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The default threshold makes the garbage collector rescan modules and documents too often.
    gc.set_threshold(50_000)
    # Unwind the stack, as on Ctrl-C, so that temporary output files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.exit(run_command(sys.argv[1:]))
