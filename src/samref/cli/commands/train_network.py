"""`samref train network`."""

import logging
import sys
import time
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from samref.cli import options
from samref.cli.inputs import InputFiles
from samref.errors import require_extra


def train_network(
    inputs: Annotated[
        list[Path],
        Argument(
            metavar="[SETTINGS.toml] [FILE|DIRECTORY]...",
            help="A settings file, annotated files to fine-tune on, or both.",
        ),
    ],
    output: Annotated[
        Path, Option("--output", "-o", help="Directory for the model and its checkpoint.")
    ],
    dev: Annotated[
        list[Path] | None,
        Option(help="Annotated file to score during training, and to hold out; may be repeated."),
    ] = None,
    data: Annotated[
        Path | None, Option(help="Directory of the settings' corpora; by default that of the file.")
    ] = None,
    model: Annotated[str | None, Option(help="Model to fine-tune; by default small.")] = None,
    encoder: Annotated[
        str | None, Option(help="Hub name or directory of a pretrained encoder to start from.")
    ] = None,
    language: Annotated[
        Literal["nb", "nn", "sv"] | None, Option(help="Language of the annotated files.")
    ] = None,
    epochs: Annotated[
        int | None,
        Option(min=1, help="Passes over the data; by default 3, or more if it is small."),
    ] = None,
    float32: Annotated[bool, Option("--float32", help="Export without quantization.")] = False,
    jobs: options.Jobs = None,
) -> None:
    """Train a network, or fine-tune one. The same command resumes an interrupted run."""
    config_paths = [path for path in inputs if path.suffix == ".toml"]
    corpus_paths = [str(path.absolute()) for path in inputs if path not in config_paths]
    if len(config_paths) > 1:
        raise BadParameter(f"expected at most one settings file, got {len(config_paths)}")
    if model and encoder:
        raise BadParameter("--model and --encoder exclude each other")
    if data and not config_paths:
        raise BadParameter("--data has no effect without a settings file")
    if language and not corpus_paths:
        raise BadParameter("--language has no effect without annotated files")
    with require_extra("train", "training"):
        from samref.training import train
        from samref.training.config import CorpusConfig, TrainingConfig, load_training_config

    config = load_training_config(config_paths[0], data) if config_paths else TrainingConfig()
    if corpus_paths:
        files = InputFiles(corpus_paths, None, None, strict=True, annotated=True).files
        languages = [language] if language else []
        config.corpus += [CorpusConfig(path=path, language=languages) for path in files]
    config.dev += [str(path.absolute()) for path in dev or ()]
    config.epochs = epochs or config.epochs
    if model:
        config.base_model, config.encoder = model, ""
    if encoder:
        config.encoder, config.revision = encoder, "main"
    logger = logging.getLogger("samref")
    logger.handlers, logger.propagate = [_StderrHandler()], False
    logger.setLevel(logging.INFO)
    train.train_network(config, output, int8=not float32, jobs=jobs)


class _StderrHandler(logging.Handler):
    """Looks up `sys.stderr` for each record, because a progress bar redirects it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(time.strftime("%H:%M:%S"), record.getMessage(), file=sys.stderr)
