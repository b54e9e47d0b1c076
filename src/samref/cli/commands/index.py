"""`samref index`."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

import samref
from samref.analysis.reset import clear_analysis
from samref.cli import options
from samref.cli.console import print_messages
from samref.cli.inputs import InputFiles
from samref.document import Document
from samref.errors import SamrefError
from samref.formats.dispatch import STDIN_PATH, detect_format

if TYPE_CHECKING:
    from samref.index.updating import InputDocument

# Their chains lack names and types, so they are resolved again, as by `samref resolve`.
_CORPUS_FORMATS = ("conllu", "conll2012", "brat")


def index(
    output: Annotated[
        Path, Option("--output", "-o", help="The SQLite file to create or to update.")
    ],
    files: options.InputPaths = None,
    prune: Annotated[
        bool, Option("--prune", help="Remove indexed documents that are not among the inputs.")
    ] = False,
    source_format: options.SourceFormat = None,
    language: options.TextLanguage = "auto",
    resolver: options.ResolverName = "neural",
    model: options.ModelName = "small",
    device: options.Device = "cpu",
    jobs: options.Jobs = None,
    reanalyse: options.Reanalyse = False,
    min_confidence: options.MinConfidence = 0,
    relations: options.RelationMode = "split",
    entities: options.KnownEntitiesFile = None,
    knowledge: options.KnowledgeDirectory = None,
    encoding: options.Encoding = None,
    text_field: options.TextField = "text",
    id_field: options.IdField = "id",
) -> None:
    """Index the entities and quotations of documents, for samref search.

    Unchanged documents are skipped, so the same command updates an index or resumes a run.
    """
    from samref.index import Index
    from samref.index.resolved_input import expand_batch_output
    from samref.index.schema import translate_errors
    from samref.index.updating import IndexUpdate

    if str(output) == STDIN_PATH:
        raise BadParameter("an index cannot go to standard output", param_hint="--output")
    paths = [part for path in files or () for part in expand_batch_output(path)]
    inputs = InputFiles(paths, source_format, encoding, field_names=(text_field, id_field))
    inputs.check_output_path(output, entities)
    reader = _InputReader(inputs, source_format, (text_field, id_field), output, reanalyse)

    @cache
    def load_pipeline() -> "samref.Pipeline":
        return samref.load(
            resolver,
            model,
            language,
            device=device,
            jobs=jobs,
            knowledge=knowledge,
            min_confidence=min_confidence,
            entities=entities,
            relations=relations,
        )

    def resolve_documents(documents: Iterable[Document]) -> Iterable[Document]:
        return load_pipeline().pipe(documents, inputs.progress.add_tokens)

    # An edited entity list changes the results. Of a directory, only the name is compared.
    settings = [resolver, Path(model).name, language, reanalyse, float(min_confidence), relations]
    settings.append(entities and hashlib.sha256(entities.read_bytes()).hexdigest())
    settings.append(knowledge and knowledge.resolve().name)
    with Index(output) as archive, translate_errors(output):
        update = IndexUpdate(archive.connection, repr(settings))
        update.add_inputs(reader.read_inputs(), resolve_documents)
        inputs.progress.clear()
        if prune and not inputs.error_count:
            removed_count = update.remove_absent_documents()
        else:
            removed_count = update.remove_absent_rows(reader.complete_sources)
        summary = update.summary
        with inputs.exit_on_errors():
            print_messages(
                f"{output}: {summary.added:,} documents added, {summary.replaced:,} replaced, "
                f"{summary.unchanged:,} unchanged"
            )
            if removed_count or (prune and not inputs.error_count):
                print_messages(f"{output}: {removed_count:,} documents removed")


class _InputReader:
    def __init__(
        self,
        inputs: InputFiles,
        source_format: str | None,
        field_names: tuple[str, str],
        output: Path,
        reanalyse: bool,
    ) -> None:
        self._inputs, self._format, self._field_names = inputs, source_format, field_names
        self._base_directory, self._reanalyse = output.resolve().parent, reanalyse
        #: The files that were read without an error.
        self.complete_sources: list[str] = []

    def read_inputs(self) -> Iterator["InputDocument"]:
        """Yield each document with an identity that does not depend on the working directory."""
        from samref.index.updating import InputDocument

        for file, source in self._list_sources():
            error_count = self._inputs.error_count
            for document, is_resolved in self._read_file(file):
                self._inputs.progress.document_count += 1
                local_id = None
                if isinstance(document.id, str) and file != STDIN_PATH:
                    local_id = document.id.removeprefix(file)
                elif str(document.id).partition(":")[0] == "stdin":
                    document.id = ""  # the next text on standard input must not replace this one
                yield InputDocument(document, source, local_id, is_resolved)
            if source and self._inputs.error_count == error_count:
                self.complete_sources.append(source)

    def _list_sources(self) -> Iterable[tuple[str, str]]:
        """Return each file once, with its path relative to the database."""
        file_by_source: dict[str, str] = {}
        for file in self._inputs.files:
            source = "" if file == STDIN_PATH else self._make_relative(Path(file))
            file_by_source.setdefault(source, file)
        return ((file, source) for source, file in file_by_source.items())

    def _make_relative(self, path: Path) -> str:
        path = path.parent.resolve() / path.name
        if path.anchor == self._base_directory.anchor:  # Windows has no paths between drives
            path = Path(os.path.relpath(path, self._base_directory))
        return path.as_posix()

    def _read_file(self, file: str) -> Iterator[tuple[Document, bool]]:
        """Yield each document, and whether it is already resolved."""
        from samref.index.resolved_input import parse_resolved_row, read_parquet_rows

        rows: Iterable[Document | SamrefError]
        if self._format is None and file.lower().endswith(".parquet"):
            rows = read_parquet_rows(file, *self._field_names)
        else:
            is_corpus = (self._format or detect_format(file)) in _CORPUS_FORMATS
            rows = self._inputs.read_file(file, coreference=not is_corpus)
        for row in rows:
            try:
                if isinstance(row, SamrefError):
                    raise row
                resolved = row if row.mentions is not None else parse_resolved_row(row, file)
            except SamrefError as error:
                self._inputs.report_error(error)
                continue
            if resolved is None and self._reanalyse:
                clear_analysis(row)
            yield resolved or row, resolved is not None
