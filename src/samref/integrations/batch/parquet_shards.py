"""Shards of Parquet. Every column keeps its type."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from samref.errors import SamrefError
from samref.integrations.batch.parquet_input import is_all_null, is_string_type, open_parquet_file
from samref.integrations.batch.paths import InputFile
from samref.integrations.batch.result_schema import RESULT_TYPE
from samref.integrations.batch.shards import ColumnNames, RowResult
from samref.integrations.error_isolation import InputText

_READ_BATCH_SIZE = 256


@dataclass(frozen=True)
class ParquetShardFormat:
    columns: ColumnNames
    extension = ".parquet"

    def split_into_shards(self, files: list[InputFile], shard_size: int) -> Iterator[pa.Table]:
        schemas = [self._read_schema(file) for file in files]
        # A reader takes a dataset's schema from its first file, so a column that is null or absent
        # in one input file gets the type that it has in the others.
        column_types = {self.columns.text: pa.string()}
        for file, schema in zip(files, schemas, strict=True):
            column_types |= dict.fromkeys(file.partition, pa.string())
            column_types |= {field.name: field.type for field in schema if field.type != pa.null()}
        for file, schema in zip(files, schemas, strict=True):
            with _report_corruption(file.path):
                for table in self._split_file(open_parquet_file(file.path), shard_size):
                    yield _fill_columns(table, schema, file, column_types)

    def _read_schema(self, file: InputFile) -> pa.Schema:
        """Validate a file's columns. A text column without values gets the null type."""
        text_column = self.columns.text
        with _report_corruption(file.path):
            reader = pq.ParquetFile(file.path, coerce_int96_timestamp_unit="us")
            schema = reader.schema_arrow
            self.columns.check_no_collision([*schema.names, *file.partition], file.path)
            index = schema.get_field_index(text_column)
            if index >= 0 and is_string_type(schema.field(index).type):
                return schema
            if index >= 0 and is_all_null(reader, text_column):
                return schema.set(index, pa.field(text_column, pa.null()))
        raise SamrefError(f'{file.path}: no string column "{text_column}"; set --text-field')

    def _split_file(self, reader: pq.ParquetFile, shard_size: int) -> Iterator[pa.Table]:
        batches: list[pa.RecordBatch] = []
        byte_count = 0
        for batch in reader.iter_batches(_READ_BATCH_SIZE):
            texts, start = batch[self.columns.text].cast(pa.large_string()), 0
            for stop, length in enumerate(pc.binary_length(texts).to_pylist(), 1):
                byte_count += (length or 0) + 1
                if byte_count >= shard_size:
                    yield pa.Table.from_batches([*batches, batch[start:stop]])
                    batches, byte_count, start = [], 0, stop
            batches.append(batch[start:])
        if byte_count or not reader.metadata.num_rows:
            yield pa.Table.from_batches(batches, reader.schema_arrow)

    def save_shard(self, shard: pa.Table, path: Path) -> None:
        pq.write_table(shard, path)

    def load_shard(self, path: Path) -> pa.Table:
        return pq.ParquetFile(path).read()

    def extract_texts(self, shard: pa.Table) -> Iterator[InputText | SamrefError]:
        names = [name for name in shard.column_names if name in (self.columns.text, "language")]
        for index in range(len(shard)):
            try:
                yield self.columns.get_input_text(
                    {name: shard[name][index].as_py() for name in names}
                )
            except UnicodeError:
                yield SamrefError("the row: invalid UTF-8; convert the column to UTF-8")
            except SamrefError as error:
                yield error

    def write_part(self, shard: pa.Table, results: list[RowResult], path: Path) -> None:
        documents = [row.result for row in results]
        for document in filter(None, documents):
            for entity in document["entities"]:
                if entity.get("known", {}).get("id") is not None:
                    entity["known"]["id"] = str(entity["known"]["id"])
        errors = pa.array([row.error for row in results], pa.string())
        table = shard.append_column(self.columns.result, pa.array(documents, RESULT_TYPE))
        pq.write_table(table.append_column(self.columns.error, errors), path)

    def read_errors(self, part_path: Path) -> list[str | None]:
        return list(pq.ParquetFile(part_path).read([self.columns.error])[0].to_pylist())

    def merge_parts(self, part_paths: list[Path], path: Path) -> None:
        try:
            schemas = [pq.read_schema(part_path) for part_path in part_paths]
            schema = pa.unify_schemas(schemas, promote_options="permissive")
            with pq.ParquetWriter(path, schema) as writer:
                for part_path in part_paths:
                    tables = [schema.empty_table(), self.load_shard(part_path)]
                    writer.write_table(pa.concat_tables(tables, promote_options="permissive"))
        except pa.ArrowException as error:
            raise SamrefError(
                f"the input files have incompatible columns ({error}); use a directory as output"
            ) from error


@contextmanager
def _report_corruption(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise SamrefError(f"{path}: not a readable Parquet file ({error})") from error


def _fill_columns(
    table: pa.Table, schema: pa.Schema, file: InputFile, column_types: dict[str, pa.DataType]
) -> pa.Table:
    """Add the partition columns, and typed nulls for the columns that are null or absent."""
    for name, data_type in column_types.items():
        if name not in schema.names:
            value = pa.scalar(
                file.partition.get(name), pa.string() if name in file.partition else data_type
            )
            table = table.append_column(name, pa.repeat(value, len(table)))
        elif pa.types.is_null(schema.field(index := schema.names.index(name)).type):
            table = table.set_column(index, name, pa.nulls(len(table), data_type))
    return table
