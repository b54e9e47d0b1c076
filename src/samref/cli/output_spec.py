"""The output options of `resolve` and `convert`: format, path and rewriting options."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from typer import BadParameter

from samref.cli.console import print_messages
from samref.cli.inputs import InputFiles
from samref.document import Document
from samref.formats import WRITERS, save_brat

REWRITING_FORMATS = ("text", "edits")
# .txt is absent: chains and rewritten text are both plain text.
_FORMAT_BY_EXTENSION = {
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".tsv": "tsv",
    ".conllu": "conllu",
    ".conll": "conll2012",
    ".conll2012": "conll2012",
    ".ann": "brat",
    ".html": "html",
    ".htm": "html",
}


_UNSUPPORTED_EXTENSIONS = (
    ".csv",
    ".xlsx",
    ".xls",
    ".parquet",
    ".xml",
    ".docx",
    ".pdf",
    ".db",
    ".gz",
    ".zip",
)


@dataclass(frozen=True)
class OutputSpec:
    format: str
    path: Path | None
    rewriting_options: dict[str, Any]

    def write(self, inputs: InputFiles, documents: Iterable[Document]) -> None:
        if self.format == "brat" and self.path and str(self.path) != "-":
            with inputs.exit_on_errors():
                save_brat(inputs.track_progress(documents), self.path)
        else:
            writer = partial(WRITERS[self.format], **self.rewriting_options)
            inputs.write_output(documents, writer, self.path)


def create_output_spec(
    to: str | None, path: Path | None, default_format: str, **rewriting_options: Any
) -> OutputSpec:
    """Select the format by `to`, then by the extension of `path`, then `default_format`."""
    extension = path.suffix.lower() if path else ""
    output_format = to or _FORMAT_BY_EXTENSION.get(extension, default_format)
    if not to and extension in _UNSUPPORTED_EXTENSIONS:
        print_messages(
            f"warning: no output format has the extension {extension}, so {path} gets "
            f"uncompressed {output_format}; select a format with --to"
        )
    given_options = {name: value for name, value in rewriting_options.items() if value}
    if given_options and output_format not in REWRITING_FORMATS:
        flag = "--" + next(iter(given_options)).replace("_", "-")
        raise BadParameter(f"{flag} has no effect with --to {output_format}; use text or edits")
    return OutputSpec(output_format, path, given_options)
