"""A batch job's output directory: the manifest, the pending shards and the completed parts."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

import samref
from samref.errors import SamrefError
from samref.utils.atomic_write import write_atomically

MANIFEST_FORMAT_VERSION = 1

# Dataset readers ignore names that start with an underscore or a period.
_MANIFEST_FILE, _WORK_DIRECTORY = "_MANIFEST", ".work"
_MAX_ATTEMPTS = 8


class OutputDirectory:
    def __init__(self, path: Path, extension: str) -> None:
        self.path, self._extension = path, extension

    def get_part_path(self, index: int) -> Path:
        return self.path / f"part-{index:07}{self._extension}"

    def list_parts(self) -> list[Path]:
        return sorted(self.path.glob("part-*"))

    def remove_parts(self) -> None:
        for path in (*self.list_parts(), self.path / _MANIFEST_FILE):
            path.unlink()

    def get_shard_path(self, index: int) -> Path:
        return self.path / _WORK_DIRECTORY / f"{index}.shard"

    def _get_attempts_path(self, index: int) -> Path:
        return self.get_shard_path(index).with_suffix(".attempts")

    def reset_attempts(self, index: int) -> None:
        self._get_attempts_path(index).write_bytes(b"")

    def record_attempt(self, index: int) -> None:
        """Limit the retries of a shard that kills its worker: Ray itself retries forever."""
        with self._get_attempts_path(index).open("ab") as file:
            if file.tell() >= _MAX_ATTEMPTS:
                raise SamrefError(f"shard {index} killed {_MAX_ATTEMPTS} workers; use fewer --jobs")
            file.write(b".")

    @contextmanager
    def acquire_lock(self, manifest: dict[str, Any]) -> Iterator[None]:
        """Lock the directory for a new job, or for resuming one that has the same `manifest`."""
        has_other_files = self.path.is_file() or any(
            entry.name != _WORK_DIRECTORY for entry in self.path.glob("*")
        )
        if has_other_files and not (self.path / _MANIFEST_FILE).exists():
            raise SamrefError(f"{self.path}: already exists; expected a new or empty directory")
        (self.path / _WORK_DIRECTORY).mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path / _WORK_DIRECTORY / "lock", timeout=0):
                self._write_manifest(manifest)
                yield
                shutil.rmtree(self.path / _WORK_DIRECTORY, ignore_errors=True)
        except Timeout as error:
            raise SamrefError(f"{self.path}: locked by another job; wait until it ends") from error

    def _write_manifest(self, manifest: dict[str, Any]) -> None:
        manifest = {"version": MANIFEST_FORMAT_VERSION, "samref": samref.__version__, **manifest}
        path = self.path / _MANIFEST_FILE
        if self.list_parts():
            self._check_resumable(json.loads(path.read_text("utf-8")), manifest)
        with write_atomically(path) as temporary_path:
            temporary_path.write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")

    def _check_resumable(self, old_manifest: dict[str, Any], manifest: dict[str, Any]) -> None:
        for key in old_manifest | manifest:
            old, new = old_manifest.get(key), manifest.get(key)
            if old != new:
                change = "changed" if isinstance(new, list) else f"was {old!r} and is now {new!r}"
                raise SamrefError(f"cannot resume in {self.path}: {key} {change}; use a new output")


def compute_checksum(path: Path) -> str:
    """Return the SHA-256 of a file, or of all the files in a directory."""
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
