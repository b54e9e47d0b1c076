"""User-facing errors and warnings, and the checks that raise them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.util import find_spec


class SamrefError(ValueError):
    """Invalid input. The one-line message names the parameter or file, the value and the fix."""


class SamrefWarning(UserWarning):
    """The operation succeeded, but its result may be unreliable."""


def check_choice(parameter: str, value: object, choices: Collection[object]) -> None:
    """Raise `SamrefError` unless `value` is one of `choices`, which are strings or None."""
    if not isinstance(value, str | None) or value not in choices:
        expected = ", ".join(map(str, choices))
        raise SamrefError(f"{parameter} must be one of {expected}, got {value!r}")


def check_format_version(path: object, file_type: str, version: object, max_version: int) -> None:
    """Raise `SamrefError` unless `version` is an integer from 1 to `max_version`."""
    if version not in range(1, max_version + 1):
        raise SamrefError(
            f"{path}: the {file_type} has format version {version!r}, and this release reads "
            f"up to {max_version}; upgrade Samref"
        )


def format_os_error(error: OSError) -> str:
    """Return one line with the file name, the cause and the fix."""
    if not error.filename:
        return error.strerror or str(error)
    fix = "its permissions" if isinstance(error, PermissionError) else "the path"
    return f"{error.filename}: {(error.strerror or 'cannot be opened').lower()}; check {fix}"


@contextmanager
def require_extra(extra: str, feature: str, *modules: str) -> Iterator[None]:
    """Report a failed import as a missing `extra`. `modules` are located but not imported."""
    try:
        for name in modules:
            if not find_spec(name):
                raise ModuleNotFoundError(name=name)
        yield
    except ModuleNotFoundError as error:
        raise SamrefError(
            f"{feature} needs {error.name}; install the {extra} extra: pip install '.[{extra}]'"
        ) from error
