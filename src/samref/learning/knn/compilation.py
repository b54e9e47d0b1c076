"""Compiling Numba functions, with an on-disk cache where one is writable."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

_FunctionT = TypeVar("_FunctionT", bound=Callable[..., Any])


def jit_cached(function: _FunctionT, **options: Any) -> _FunctionT:
    try:
        return cast(_FunctionT, njit(cache=True, **options)(function))
    except RuntimeError:  # Numba found no writable cache directory, so each process compiles
        return cast(_FunctionT, njit(**options)(function))
