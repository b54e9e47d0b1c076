"""Opens Parquet files as Spark, Hive and pandas write them, without changing their values."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from samref.errors import SamrefError


def open_parquet_file(path: Path) -> pq.ParquetFile:
    """Read INT96 timestamps as microseconds, unless one has nanosecond digits.

    pyarrow's default, nanoseconds, silently overflows outside the years 1677 to 2262.
    """
    file = pq.ParquetFile(path, coerce_int96_timestamp_unit="us")
    leaves = (file.schema.column(index) for index in range(len(file.schema)))
    int96_paths = [leaf.path for leaf in leaves if leaf.physical_type == "INT96"]
    columns = [
        name
        for name in file.schema_arrow.names
        if any(f"{leaf_path}.".startswith(f"{name}.") for leaf_path in int96_paths)
    ]
    if not columns:
        return file
    nanosecond_file = pq.ParquetFile(path, coerce_int96_timestamp_unit="ns")
    has_nanoseconds = overflows = False
    for microseconds, nanoseconds in zip(
        _read_timestamps(file, columns), _read_timestamps(nanosecond_file, columns), strict=True
    ):
        has_nanoseconds |= bool((microseconds * 1000 != nanoseconds).any())  # both wrap alike
        overflows |= bool((microseconds != nanoseconds // 1000).any())
    if has_nanoseconds and overflows:
        raise SamrefError(
            f"{path}: no Arrow type holds both nanoseconds and years outside 1677 to 2262; "
            f"write {', '.join(columns)} with microsecond precision"
        )
    return nanosecond_file if has_nanoseconds else file


def _read_timestamps(file: pq.ParquetFile, columns: list[str]) -> Iterator[np.ndarray]:
    for batch in file.iter_batches(columns=columns):
        for array in batch.columns:
            yield from _flatten_timestamps(array)


def _flatten_timestamps(array: pa.Array) -> Iterator[np.ndarray]:
    if pa.types.is_timestamp(array.type):
        yield array.drop_null().cast(pa.int64()).to_numpy()
    elif pa.types.is_nested(array.type):
        for child in array.flatten() if pa.types.is_struct(array.type) else [array.values]:
            yield from _flatten_timestamps(child)


def is_all_null(file: pq.ParquetFile, column: str) -> bool:
    return all(
        batch[column].null_count == len(batch) for batch in file.iter_batches(columns=[column])
    )


def is_string_type(data_type: pa.DataType) -> bool:
    """Whether it is any of Arrow's string types, dictionary-encoded or not."""
    return "string" in str(data_type) and not pa.types.is_nested(data_type)
