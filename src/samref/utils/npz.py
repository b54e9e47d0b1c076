"""The file format of estimators and word spaces: an .npz archive with a JSON header."""

import json
import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from samref.errors import SamrefError, check_format_version
from samref.utils.atomic_write import write_atomically

ArrayDict = dict[str, NDArray[Any]]

FORMAT_VERSION = 1


def write_npz(path: Path, header: dict[str, Any], arrays: ArrayDict) -> None:
    text = json.dumps({"version": FORMAT_VERSION, **header}, default=_to_json_value)
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        encoded = np.frombuffer(text.encode(), dtype=np.uint8)
        # Column-major order compresses better, because a column's values are similar.
        by_column = {name: np.asarray(array, order="F") for name, array in arrays.items()}
        np.savez_compressed(file, allow_pickle=False, header=encoded, **by_column)


def _to_json_value(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else list(value)


def read_npz(path: Path, file_type: str) -> tuple[dict[str, Any], ArrayDict]:
    with path.open("rb") as file:
        try:
            stored = dict(np.load(file, allow_pickle=False))
            arrays = {name: np.asarray(array, order="C") for name, array in stored.items()}
            header = json.loads(arrays.pop("header").tobytes())
            version = header["version"]
        except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
            raise make_corrupt_file_error(path, file_type) from error
    check_format_version(path, file_type, version, FORMAT_VERSION)
    return header, arrays


def make_corrupt_file_error(path: Path, file_type: str) -> SamrefError:
    return SamrefError(f"{path}: not a saved {file_type}, or corrupt; copy or train it again")
