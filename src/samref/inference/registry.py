"""Resolves a model name to a directory. A model stored as LoRA adapters is built on first use."""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

from samref.errors import SamrefError, require_extra
from samref.inference.config import (
    ADAPTERS_FILE,
    BUNDLED_MODELS_DIRECTORY,
    CONFIG_FILE,
    MODEL_FORMAT_VERSION,
)
from samref.utils.cache import get_cache_directory
from samref.version import __version__

BUNDLED_MODEL_NAMES = ("small", "large")
_BUILD_DEPENDENCIES = ("onnx", "onnxscript", "safetensors", "torch", "transformers")
_BUILD_MODULE = "samref.training.export.merge_adapters"


def get_model_directory(model: str | Path) -> Path:
    """`model` is a bundled model's name, "large:ENCODER_DIRECTORY", or a directory."""
    encoder_directory = ""
    if isinstance(model, str) and model.startswith("large:"):
        model, _, encoder_directory = model.partition(":")
    directory = BUNDLED_MODELS_DIRECTORY / model if model in BUNDLED_MODEL_NAMES else Path(model)
    if not directory.is_dir():
        raise SamrefError(
            f"{model}: no such model; use {', '.join(BUNDLED_MODEL_NAMES)} or a directory "
            "written by 'samref train'"
        )
    if (directory / ADAPTERS_FILE).exists():
        return _get_or_build_model(directory, encoder_directory)
    return directory


def _get_or_build_model(adapter_directory: Path, encoder_directory: str) -> Path:
    """The build is atomic, and a file lock lets one process at a time run it."""
    digest = hashlib.sha256(f"{__version__} {MODEL_FORMAT_VERSION}".encode())
    for filename in (ADAPTERS_FILE, CONFIG_FILE):
        digest.update((adapter_directory / filename).read_bytes())
    target = get_cache_directory() / f"{adapter_directory.name}-{digest.hexdigest()[:16]}"
    if target.exists():
        return target
    if encoder_directory and not Path(encoder_directory).is_dir():
        raise SamrefError(
            f"{encoder_directory}: no such directory; expected the encoder's files there"
        )
    with require_extra("large", "the first use of this model", *_BUILD_DEPENDENCIES):
        from filelock import FileLock

    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.exists():
            temporary_path = Path(f"{target}.part")  # fixed, to replace what a killed build left
            try:
                _build_in_subprocess(adapter_directory, encoder_directory, temporary_path)
                temporary_path.rename(target)
            finally:
                shutil.rmtree(temporary_path, ignore_errors=True)
    return target


def _build_in_subprocess(adapter_directory: Path, encoder_directory: str, target: Path) -> None:
    """A subprocess releases the gigabytes that torch allocates when it exits."""
    arguments = [str(adapter_directory), encoder_directory, str(target)]
    result = subprocess.run(
        [sys.executable, "-P", "-m", _BUILD_MODULE, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        check=False,
    )
    if result.returncode:
        last_line = result.stdout.rstrip().rpartition(b"\n")[2]
        if last_line.startswith(b'"'):
            raise SamrefError(json.loads(last_line))
        raise SamrefError(
            f"{adapter_directory}: the model build exited with status {result.returncode}; "
            "it needs 3 GB of memory"
        )
