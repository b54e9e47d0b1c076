"""Copies the files that the spaCy component's options refer to into a saved pipeline."""

import json
import shutil
from pathlib import Path
from typing import Any

from samref.errors import SamrefError, check_format_version
from samref.inference.registry import BUNDLED_MODEL_NAMES
from samref.resolvers.settings import parse_settings

ASSETS_FORMAT_VERSION = 1
_INDEX_FILE = "assets.json"
_RESOLVER_MODEL = "resolver-model"  # the directory in a resolver's "model=" setting


def find_asset_paths(options: dict[str, Any]) -> dict[str, Path]:
    """Return the absolute paths that the arguments of `samref.load` refer to, by asset name."""
    values = {name: options[name] for name in ("entities", "knowledge", "model")}
    values[_RESOLVER_MODEL] = _split_resolver_description(options["resolver"])[1].get("model")
    return {
        name: Path(value).absolute()
        for name, value in values.items()
        if isinstance(value, str | Path)
        and not (name.endswith("model") and str(value).partition(":")[0] in BUNDLED_MODEL_NAMES)
    }


def apply_asset_paths(options: dict[str, Any], paths: dict[str, Path | None]) -> dict[str, Any]:
    """Return `options` with the given paths. An option whose path is None is left out."""
    options = options | paths
    if _RESOLVER_MODEL in options:
        name, settings = _split_resolver_description(options["resolver"])
        overrides = settings | {"model": options.pop(_RESOLVER_MODEL)}
        assignments = (f"{key}={value}" for key, value in overrides.items() if value is not None)
        options["resolver"] = f"{name}:{','.join(assignments)}"
    return {name: value for name, value in options.items() if value is not None}


def _split_resolver_description(description: str) -> tuple[str, dict[str, str]]:
    name, _, settings = description.partition(":")
    return name, parse_settings([settings])


def save_assets(paths: dict[str, Path], directory: Path) -> None:
    """Copy each asset into `directory`, replacing an earlier copy."""
    directory = directory.resolve()
    directory.mkdir(parents=True, exist_ok=True)
    filenames = {}
    for name, source in paths.items():
        target = directory / (name if source.is_dir() else name + source.suffix)
        filenames[name] = target.name
        if source.resolve() == target:  # saving to the directory that it was loaded from
            continue
        if target.is_relative_to(source.resolve()) or source.resolve().is_relative_to(target):
            raise SamrefError(f"{name}={str(source)!r} overlaps {target}; save to another path")
        if source.is_dir():
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(source, target)
        else:
            shutil.copyfile(source, target)
    index = {"version": ASSETS_FORMAT_VERSION, "files": filenames}
    (directory / _INDEX_FILE).write_text(json.dumps(index) + "\n", "utf-8")


def load_asset_paths(directory: Path) -> dict[str, Path]:
    """Return the paths of the copies. A pipeline saved by Samref 0.2.0 has none."""
    index_path = directory / _INDEX_FILE
    if not index_path.exists():
        return {}
    index = json.loads(index_path.read_text("utf-8"))
    check_format_version(index_path, "asset index", index["version"], ASSETS_FORMAT_VERSION)
    return {name: directory.absolute() / filename for name, filename in index["files"].items()}
