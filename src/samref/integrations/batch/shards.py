"""The interface that the JSON Lines and Parquet shard formats implement, and their shared types."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from samref.errors import SamrefError
from samref.formats.jsonl import get_record_language, get_text_field
from samref.integrations.batch.paths import InputFile
from samref.integrations.error_isolation import InputText

Shard = TypeVar("Shard")


@dataclass(frozen=True)
class ColumnNames:
    text: str = "text"
    result: str = "samref"
    error: str = "error"

    def check_no_collision(self, input_columns: Container[str], location: object) -> None:
        for name, option in ((self.result, "--result-field"), (self.error, "--error-field")):
            if name in input_columns:
                raise SamrefError(
                    f'{location}: the column "{name}" already exists; set another with {option}'
                )

    def get_input_text(self, row: dict[str, Any]) -> InputText:
        return InputText(get_text_field(row, self.text, "the row"), get_record_language(row))


class RowResult(NamedTuple):
    result: dict[str, Any] | None
    error: str | None


class ShardFormat(Protocol[Shard]):
    """A shard is a run of input rows. A part is the same rows with a result and an error column."""

    @property
    def extension(self) -> str: ...

    def split_into_shards(self, files: list[InputFile], shard_size: int) -> Iterator[Shard]:
        """Yield shards of about `shard_size` characters, in input order."""

    def save_shard(self, shard: Shard, path: Path) -> None: ...

    def load_shard(self, path: Path) -> Shard: ...

    def extract_texts(self, shard: Shard) -> Iterator[InputText | SamrefError]:
        """Yield each row's text, or the reason that it has none."""

    def write_part(self, shard: Shard, results: list[RowResult], path: Path) -> None: ...

    def read_errors(self, part_path: Path) -> list[str | None]:
        """Return the error column of a part."""

    def merge_parts(self, part_paths: list[Path], path: Path) -> None: ...
