"""A command's input files: reading them, reporting their errors, and writing the output."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import typer

from samref.analysis.reset import clear_analysis
from samref.cli.console import ProgressLine, print_messages
from samref.cli.output import check_output_is_not_input, open_output
from samref.document import Document
from samref.errors import SamrefError
from samref.formats import Writer, read_documents
from samref.formats.dispatch import STDIN_PATH, detect_format, expand_directories, list_source_files


class InputFiles:
    """An invalid file or document is reported and skipped or, with `strict`, ends the command.

    `annotated` accepts only formats with chains. `field_names` are the text and id fields.
    """

    def __init__(
        self,
        paths: list[str] | None,
        source_format: str | None,
        encoding: str | None,
        strict: bool = False,
        annotated: bool = False,
        field_names: tuple[str, str] = ("text", "id"),
    ) -> None:
        if not paths and sys.stdin.isatty():
            raise typer.BadParameter("specify a file or a directory, or pipe text to stdin")
        self._format, self._encoding, self._strict = source_format, encoding, strict
        self._annotated, self._field_names = annotated, field_names
        self.error_count = 0
        self._warn_once = cache(lambda message: print_messages(f"warning: {message}"))
        self.progress = ProgressLine()
        self.files = expand_directories(
            paths or [STDIN_PATH], source_format, annotated, self.report_error
        )

    def check_output_path(self, output: Path | None, *other_inputs: Path | None) -> None:
        """Reject an `output` that is an input file or one of `other_inputs`."""
        input_paths = [
            path for file in self.files for path in list_source_files(file, self._format)
        ]
        check_output_is_not_input(
            output, input_paths + [str(path) for path in other_inputs if path]
        )

    def report_error(self, error: SamrefError) -> None:
        if self._strict:
            raise error
        self.error_count += 1
        print_messages(str(error))

    def read_file(self, file: str, coreference: bool = True) -> Iterator[Document]:
        return read_documents(
            file,
            self._format,
            encoding=self._encoding,
            coreference=coreference,
            text_field=self._field_names[0],
            id_field=self._field_names[1],
            on_error=self.report_error,
            annotated=self._annotated,
        )

    def read_annotated(self) -> Iterator[Document]:
        return (document for file in self.files for document in self.read_file(file))

    def read_for_prediction(
        self, reanalyse: bool, gold_mentions: bool = False
    ) -> Iterator[Document]:
        for file in self.files:
            has_chains = (self._format or detect_format(file)) in ("brat", "json")
            for document in self.read_file(file, gold_mentions):
                if gold_mentions and document.text and not document.tokens:
                    message = f"{file}: --gold-mentions needs a format that marks mentions"
                    self.report_error(SamrefError(message))
                    break
                if gold_mentions:
                    document.mentions = document.mentions or []
                elif has_chains and document.tokens:  # articles in JSON have no tokens
                    self._warn_once("the input's chains are replaced; samref convert keeps them")
                if reanalyse:
                    clear_analysis(document)
                yield document

    def write_output(
        self, documents: Iterable[Document], writer: Writer, output: Path | None
    ) -> None:
        self.check_output_path(output)
        with self.exit_on_errors(), open_output(output) as stream:
            for text in writer(self.track_progress(documents)):
                self.progress.clear()
                stream.write(text)

    def track_progress(self, documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            self.progress.document_count += 1
            yield document
        self.progress.clear()
        if self.error_count and not self.progress.document_count:
            raise typer.Exit(1)  # an existing output file is left unchanged

    @contextmanager
    def exit_on_errors(self) -> Iterator[None]:
        """Exit with code 1 after the block has written its output, if an error was reported."""
        yield
        if self.error_count:
            raise typer.Exit(1)

    def read_analysed(
        self,
        language: str,
        model: str,
        jobs: int | None,
        prepare: Callable[[Document], object] = lambda document: None,
        predict_coreference: bool = True,
    ) -> Iterator[Document]:
        """Yield the documents with their missing annotations predicted, for mining and training."""
        from samref.pipeline.core import ensure_analysed

        def prepare_documents() -> Iterator[Document]:
            for document in self.read_annotated():
                prepare(document)
                yield document

        documents = ensure_analysed(prepare_documents(), model, language, jobs, predict_coreference)
        for document in self.track_progress(documents):
            self.progress.add_tokens(len(document.tokens))
            yield document
