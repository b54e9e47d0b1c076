"""`samref batch`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from samref.cli import options
from samref.cli.console import print_messages, show_progress
from samref.errors import require_extra


def batch(
    source: Annotated[
        Path, Argument(metavar="INPUT", help="A .jsonl or .parquet file, or a directory of them.")
    ],
    output: Annotated[
        Path, Argument(help="A directory for part files, or one file of the same format.")
    ],
    address: Annotated[
        str | None, Option(help="A Ray cluster's address; by default a local Ray is started.")
    ] = None,
    text_field: options.TextField = "text",
    result_field: Annotated[str, Option(help="The column to add for results.")] = "samref",
    error_field: Annotated[str, Option(help="The column to add for errors.")] = "error",
    replace: options.ReplaceMode = None,
    style: options.RewriteStyle = None,
    once: options.RewriteOnce = None,
    named_only: options.NamedOnly = False,
    language: options.TextLanguage = "auto",
    resolver: options.ResolverName = "neural",
    model: options.ModelName = "small",
    singletons: options.Singletons = False,
    relations: options.RelationMode = "split",
    jobs: options.Jobs = None,
    min_confidence: options.MinConfidence = 0,
    entities: options.KnownEntitiesFile = None,
    knowledge: options.KnowledgeDirectory = None,
    device: options.Device = "cpu",
) -> None:
    """Resolve an archive on Ray. Rerun the same command to resume an interrupted job."""
    if len({text_field, result_field, error_field}) < 3:
        raise typer.BadParameter("--text-field, --result-field and --error-field must differ")
    with require_extra("ray", "samref batch", "ray"):
        from samref.integrations.batch.job import BatchJob, BatchSummary, run_batch
        from samref.integrations.batch.shards import ColumnNames

    def report_progress(summary: BatchSummary) -> None:
        show_progress(
            f"{summary.part_count:,} of {summary.shard_count:,} parts, {summary.row_count:,} rows",
            summary.part_count,
            summary.shard_count,
        )

    load_options = {
        "resolver": resolver,
        "model": model,
        "language": language,
        "singletons": singletons,
        "knowledge": knowledge,
        "entities": entities,
        "min_confidence": min_confidence,
        "device": device,
        "relations": relations,
    }
    rewrite_options = {"replace": replace, "style": style, "once": once, "named_only": named_only}
    rewrite_options = {name: value for name, value in rewrite_options.items() if value}
    columns = ColumnNames(text_field, result_field, error_field)
    job = BatchJob(columns, load_options, rewrite_options or None)
    summary = run_batch(source, output, job, address, jobs, report_progress)
    message = (
        f"{summary.row_count:,} rows, {summary.error_count:,} with a message in {error_field!r}"
    )
    if summary.resumed_part_count:
        message += (
            f"; resumed after {summary.resumed_part_count:,} of {summary.shard_count:,} parts"
        )
    print_messages(message)
