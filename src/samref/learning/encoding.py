"""Row validation, and integer encoding of categorical values."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, count, cycle
from numbers import Real
from operator import getitem
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from samref.errors import SamrefError

Rows = Sequence[Sequence[Any]]
CodeArray = NDArray[np.int32]
FloatArray = NDArray[np.float64]

UNSEEN_CODE = -1


def convert_to_rows(table: Any) -> Rows:
    """Convert a list, an array or a data frame to a list of rows."""
    if issparse(table):
        raise SamrefError("sparse input is not supported; expected rows of strings and numbers")
    if hasattr(table, "__array__"):
        array = np.asarray(table)
        if array.dtype.kind == "c":
            raise SamrefError("Complex data not supported; expected rows of strings and numbers")
        table = array.tolist()
    if isinstance(table, str) or not isinstance(table, Sequence | Iterator):
        raise SamrefError(f"the rows are of type {type(table).__name__}; expected a list of rows")
    rows = list(table)
    for index, row in enumerate(rows):
        if type(row) not in (list, tuple) and not _is_row(row):
            raise SamrefError(
                f"row {index} is {row!r}, not a list of values. Reshape your data as [row]"
            )
    return rows


def _is_row(row: Any) -> bool:
    return hasattr(row, "__len__") and not isinstance(row, str | bytes | Mapping | set)


@lru_cache(maxsize=4096, typed=True)
def convert_to_symbol(value: Any) -> str:
    """Convert a value to a string, so that 3, 3.0 and "3" are the same category."""
    is_integer = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value) if is_integer else value)


class _ColumnVocabulary(dict[Any, int]):
    """Maps a column's values to codes. While `is_growing`, a new value gets the next code."""

    is_growing = False

    def __missing__(self, value: Any) -> int:
        if not self.is_growing:
            return (
                UNSEEN_CODE
                if not self or type(value) is str
                else self.get(convert_to_symbol(value), UNSEEN_CODE)
            )
        return self.setdefault(value if type(value) is str else convert_to_symbol(value), len(self))


class RowEncoder:
    """Encodes the values of each categorical column in order of first occurrence in training."""

    def __init__(self, categories: list[list[str]], numeric: Collection[int]) -> None:
        self.categories = categories
        self.numeric_columns = sorted(numeric)
        self._columns = [_ColumnVocabulary(zip(values, count())) for values in categories]

    @classmethod
    def fit_encode(
        cls, rows: Rows, numeric: Collection[int]
    ) -> tuple["RowEncoder", CodeArray, FloatArray]:
        """Return an encoder fitted on `rows`, and the encoded rows."""
        check_row_lengths(rows, len(rows[0]), "the first row has")
        encoder = cls([[] for _ in rows[0]], numeric)
        for index, column in enumerate(encoder._columns):
            column.is_growing = index not in numeric
        codes, numbers = encoder.encode(rows)
        return cls([list(column) for column in encoder._columns], numeric), codes, numbers

    def encode(self, rows: Rows) -> tuple[CodeArray, FloatArray]:
        """Return the codes of all columns (UNSEEN_CODE if numeric) and the numeric values."""
        shape = len(rows), len(self._columns)
        code_iterator = map(getitem, cycle(self._columns), chain.from_iterable(rows))
        try:
            codes = np.fromiter(code_iterator, np.int32, shape[0] * shape[1])
        except TypeError as error:
            raise _make_unhashable_error(rows) from error
        numbers = [
            _parse_number(row[column], index, column)
            for index, row in enumerate(rows)
            for column in self.numeric_columns
        ]
        return codes.reshape(shape), np.array(numbers).reshape(len(rows), len(self.numeric_columns))

    def decode(self, codes: CodeArray, numbers: FloatArray) -> list[str | float]:
        """Convert one encoded training row back to categories and numbers."""
        floats = iter(numbers.tolist())
        return [
            next(floats) if code == UNSEEN_CODE else values[code]
            for values, code in zip(self.categories, codes.tolist(), strict=True)
        ]


def check_row_lengths(rows: Rows, n_features: int, reference: str) -> None:
    for index, row in enumerate(rows):
        if len(row) != n_features:
            raise SamrefError(
                f"row {index} has {len(row)} values, but {reference} {n_features}; "
                "all rows must have the same features"
            )


def _parse_number(value: Any, row: int, column: int) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise SamrefError(
            f"row {row}, column {column} is numeric but holds {value!r}; "
            "use a finite number, or make the column categorical"
        )
    return number


def _make_unhashable_error(rows: Rows) -> TypeError:
    row, column, value = next(
        (row, column, value)
        for row, values in enumerate(rows)
        for column, value in enumerate(values)
        if not isinstance(value, str | Real | np.generic | None)
    )
    return TypeError(
        f"row {row}, column {column} holds a {type(value).__name__}; "
        "an argument must be a string or a number"
    )
