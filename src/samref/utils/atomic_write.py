"""Atomic writes of files and directories."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from samref.errors import SamrefError


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` unless the block raises."""
    target = path.resolve()
    temporary_path = _make_temporary_path(target)
    try:
        temporary_path.touch(exist_ok=False)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, str(path)) from None
    try:
        if target.exists():
            shutil.copymode(target, temporary_path)
        yield temporary_path
        temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def write_directory_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary directory, which becomes the new or empty `path` on success."""
    target = path.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise SamrefError(f"{path} is in use; expected a new or empty directory")
    temporary_path = _make_temporary_path(target)
    temporary_path.mkdir(parents=True)
    try:
        yield temporary_path
        if not target.exists():
            temporary_path.rename(target)
        else:  # keep the directory: it may be a working directory, or have custom permissions
            for file in temporary_path.iterdir():
                shutil.move(file, target)
    finally:
        shutil.rmtree(temporary_path, ignore_errors=True)


def _make_temporary_path(target: Path) -> Path:
    return target.with_name(f".samref-{uuid4().hex[:12]}.part")
