"""The Ray actor that turns shards into parts."""

import os
import warnings
from typing import Any
from uuid import uuid4

import samref
from samref.document import Document
from samref.errors import SamrefError, SamrefWarning
from samref.formats import as_json
from samref.integrations.batch.output_directory import OutputDirectory
from samref.integrations.batch.shards import RowResult, ShardFormat
from samref.integrations.error_isolation import InputText, resolve_with_error_isolation


class ShardWorker:
    """Loads the model once, and uses one CPU."""

    def __init__(
        self,
        directory: OutputDirectory,
        shard_format: ShardFormat[Any],
        load_options: dict[str, Any],
        rewrite_options: dict[str, Any] | None,
    ) -> None:
        warnings.simplefilter("ignore", SamrefWarning)  # foreign text has the language "other"
        self._directory = directory
        self._shard_format = shard_format
        self._rewrite_options = rewrite_options
        self._pipeline = samref.load(**load_options, jobs=1)

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        """Process the shards whose indices are in the column "item", and return the batch."""
        for index in batch["item"]:
            self._process_shard(int(index))
        return batch

    def _process_shard(self, index: int) -> None:
        if not self._directory.path.exists():
            raise SamrefError(
                f"{self._directory.path}: every node must see the output at this path"
            )
        self._directory.record_attempt(index)
        shard_path = self._directory.get_shard_path(index)
        shard = self._shard_format.load_shard(shard_path)
        rows = list(self._shard_format.extract_texts(shard))
        inputs = [row for row in rows if isinstance(row, InputText)]
        documents = resolve_with_error_isolation(self._pipeline, inputs)
        results = [
            self._create_result(next(documents) if isinstance(row, InputText) else row)
            for row in rows
        ]
        temporary_path = shard_path.with_suffix(f".{uuid4().hex}")
        self._shard_format.write_part(shard, results, temporary_path)
        with temporary_path.open("rb+") as file:
            os.fsync(file.fileno())  # otherwise a power failure can leave an empty part
        temporary_path.replace(self._directory.get_part_path(index))

    def _create_result(self, document: Document | Exception) -> RowResult:
        try:
            if isinstance(document, Exception):
                raise document
            result = as_json(document)
            del result["id"], result["text"], result["meta"]
            if self._rewrite_options is not None:
                result["resolved"] = document.resolved(**self._rewrite_options)
        except SamrefError as error:
            return RowResult(None, str(error))
        except Exception as error:
            return RowResult(None, f"internal error on this text: {error!r}")
        return RowResult(result, None)
