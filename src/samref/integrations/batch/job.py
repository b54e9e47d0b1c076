"""Runs a batch job: splits the input into shards, and has Ray turn each into a part file.

A part is renamed into place when it is complete, so retrying a shard is idempotent, and a resumed
job skips the shards whose parts exist.
"""

import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import samref
from samref.errors import SamrefError
from samref.inference.registry import get_model_directory
from samref.integrations.batch import paths
from samref.integrations.batch.cluster import map_shards
from samref.integrations.batch.jsonl_shards import JsonlShardFormat
from samref.integrations.batch.output_directory import OutputDirectory, compute_checksum
from samref.integrations.batch.parquet_shards import ParquetShardFormat
from samref.integrations.batch.shards import ColumnNames, ShardFormat
from samref.integrations.batch.worker import ShardWorker
from samref.utils.atomic_write import write_atomically

_SHARD_FORMATS: dict[str, Callable[[ColumnNames], ShardFormat[Any]]] = {
    "jsonl": JsonlShardFormat,
    "parquet": ParquetShardFormat,
}
# Sizes are in characters. Small shards keep every CPU busy until the end of the job.
_TARGET_SHARD_COUNT, _MIN_SHARD_SIZE, _MAX_SHARD_SIZE = 64, 20_000, 1_000_000


@dataclass(frozen=True)
class BatchJob:
    """The settings that determine the output."""

    columns: ColumnNames = field(default_factory=ColumnNames)
    #: The arguments of `samref.load`.
    load_options: dict[str, Any] = field(default_factory=dict)
    #: The arguments of `Document.resolved`, or None to omit the rewritten text.
    rewrite_options: dict[str, Any] | None = None


@dataclass
class BatchSummary:
    """The counts include the parts that an earlier run completed."""

    shard_count: int = 0
    part_count: int = 0
    resumed_part_count: int = 0
    row_count: int = 0
    error_count: int = 0
    sample_error: str | None = None

    def add_part(self, errors: list[str | None]) -> None:
        self.part_count += 1
        self.row_count += len(errors)
        self.error_count += len(errors) - errors.count(None)
        self.sample_error = self.sample_error or next(filter(None, errors), None)


def run_batch(
    source: Path,
    output: Path,
    job: BatchJob,
    address: str | None = None,
    jobs: int | None = None,
    progress: Callable[[BatchSummary], object] = lambda summary: None,
) -> BatchSummary:
    """Resolve every row of `source` into `output`. If every row fails, nothing is written."""
    paths.check_local_path(source)
    paths.check_local_path(output)
    files, input_format = paths.find_input_files(source)
    paths.check_output_path(output, source, files, input_format)
    shard_format = _SHARD_FORMATS[input_format](job.columns)
    load_options = _make_paths_absolute(job.load_options)
    # Validates the options and builds the model once. The driver may have no GPU.
    samref.load(**{name: value for name, value in load_options.items() if name != "device"})

    is_single_file = paths.detect_format(output) is not None
    parts_path = output.with_name(f".{output.name}.parts") if is_single_file else output
    directory = OutputDirectory(parts_path.absolute(), shard_format.extension)
    summary = BatchSummary()
    with directory.acquire_lock(_create_manifest(files, job, load_options)):
        pending_indices = _save_pending_shards(files, shard_format, directory, summary)
        if pending_indices:
            arguments = (directory, shard_format, load_options, job.rewrite_options)
            device = load_options.get("device", "cpu")
            for index in map_shards(ShardWorker, arguments, pending_indices, address, jobs, device):
                summary.add_part(shard_format.read_errors(directory.get_part_path(index)))
                progress(summary)
        all_rows_failed = 0 < summary.row_count == summary.error_count
        if all_rows_failed:
            directory.remove_parts()
        elif is_single_file:
            with write_atomically(output) as temporary_path:
                shard_format.merge_parts(directory.list_parts(), temporary_path)
    if is_single_file:
        shutil.rmtree(directory.path)
    if all_rows_failed:
        raise SamrefError(
            f"all {summary.row_count:,} rows failed, so {output} was not written; "
            f"{summary.sample_error}"
        )
    return summary


def _save_pending_shards(
    files: list[paths.InputFile],
    shard_format: ShardFormat[Any],
    directory: OutputDirectory,
    summary: BatchSummary,
) -> list[int]:
    """Save the shards that have no part and return their indices. Count the others in `summary`."""
    shard_size = sum(file.path.stat().st_size for file in files) // _TARGET_SHARD_COUNT
    shard_size = min(max(shard_size, _MIN_SHARD_SIZE), _MAX_SHARD_SIZE)
    pending_indices = []
    for index, shard in enumerate(shard_format.split_into_shards(files, shard_size)):
        summary.shard_count += 1
        if directory.get_part_path(index).exists():
            summary.add_part(shard_format.read_errors(directory.get_part_path(index)))
            summary.resumed_part_count += 1
        else:
            shard_format.save_shard(shard, directory.get_shard_path(index))
            directory.reset_attempts(index)
            pending_indices.append(index)
    return pending_indices


def _make_paths_absolute(load_options: dict[str, Any]) -> dict[str, Any]:
    """A worker's working directory can differ from the driver's."""
    if load_options.get("model", "small") != "small":
        load_options = load_options | {"model": get_model_directory(load_options["model"])}
    return {
        name: value.absolute() if isinstance(value, Path) else value
        for name, value in load_options.items()
    }


def _create_manifest(
    files: list[paths.InputFile], job: BatchJob, load_options: dict[str, Any]
) -> dict[str, Any]:
    """Return what must be unchanged for a job to resume. Files are compared by checksum."""
    return {
        "inputs": [compute_checksum(file.path) for file in files],
        "partitions": [file.partition for file in files],
        "columns": asdict(job.columns),
        "rewriting": job.rewrite_options,
        **{
            name: compute_checksum(value) if isinstance(value, Path) else value
            for name, value in load_options.items()
        },
    }
