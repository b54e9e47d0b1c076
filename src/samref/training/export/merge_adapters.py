"""The subprocess that builds a model from its adapters: python -m ... ADAPTERS ENCODER TARGET.

It reports an error as one JSON string on standard output.
"""

import json
import os
import sys
from pathlib import Path

from samref.errors import SamrefError, format_os_error


def _print_progress(message: str) -> None:
    if sys.stderr.isatty():
        print(f"samref: {message}", file=sys.stderr)


def build_merged_model(adapter_directory: Path, encoder_directory: str, target: Path) -> None:
    _print_progress(
        "first use of this model: step 1 of 2, loading its encoder and merging adapters"
    )
    if not sys.stderr.isatty():
        os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    from samref.inference.model import load_tokenizer
    from samref.training.export.adapter_files import load_and_merge_adapters
    from samref.training.export.onnx_export import export_model

    network, config = load_and_merge_adapters(adapter_directory, encoder_directory)
    _print_progress(f"step 2 of 2, exporting it to {target.parent}")
    export_model(network, config, load_tokenizer(adapter_directory), target)


if __name__ == "__main__":
    try:
        build_merged_model(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
    except (SamrefError, OSError) as error:
        print(json.dumps(format_os_error(error) if isinstance(error, OSError) else str(error)))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
