"""The configuration of a training run, and its TOML file."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from samref.errors import SamrefError

_Count = Annotated[int, Field(ge=0)]
_Probability = Annotated[float, Field(ge=0, le=1)]


class _StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class CorpusConfig(_StrictModel):
    path: str
    format: Literal["conllu", "ud1", "names", "text", "taught"] = "conllu"
    #: The language of the documents, or with several codes, identify it. "taught" filters by it.
    language: list[Literal["nb", "nn", "sv"]] = []
    #: The sampling ratio of an epoch: 0.5 is a random half, and 2 is the whole corpus twice.
    share: float = Field(default=1.0, ge=0)
    #: The sampling ratio of the final epochs, if it differs.
    final_share: float | None = Field(default=None, ge=0)
    #: For "taught": the number of words to pseudo-label, and id patterns of texts to exclude.
    words: int = Field(default=100_000, ge=1)
    exclude: list[str] = []
    #: For "names": the word and tag columns, and the name types that each tag pattern allows.
    columns: list[_Count] = Field(default=[0, 1], min_length=2, max_length=2)
    tags: dict[str, list[str]] = {}


class TrainingConfig(_StrictModel):
    corpus: list[CorpusConfig] = []
    #: CoNLL-U files whose sentences are excluded from training, in every corpus.
    held_out: list[str] = []
    #: Annotated files that are scored during training. They are held out too.
    dev: list[str] = []

    #: The hub name or directory of a pretrained encoder. Without it, `base_model` is fine-tuned.
    encoder: str = ""
    revision: str = "main"
    base_model: str = "small"
    #: The size to prune the encoder's vocabulary to; 0 retains all of it.
    vocabulary: _Count = 0
    #: With a rank, the encoder is frozen, and LoRA adapters are trained on its top layers.
    adapter_rank: _Count = 0
    adapter_layers: int = Field(default=10, ge=1)
    #: Structured pruning: layer numbers from 1, and attention heads and feed-forward units a layer.
    keep_layers: list[int] = []
    keep_heads: _Count = 0
    keep_units: _Count = 0
    #: The number of top layers that run on words instead of subwords.
    word_layers: _Count = 0
    #: The model that pseudo-labels the "taught" corpora.
    teacher: str = ""

    window: int = Field(default=256, ge=32)
    #: Window lengths are sampled from this fraction of `window` upwards.
    min_window_ratio: _Probability = 0.8
    #: By default 3, or more if the corpus is too small to give enough steps.
    epochs: int | None = Field(default=None, ge=1)
    final_epochs: _Count = 1
    words_per_step: int = Field(default=700, ge=1)
    #: Peak learning rates; 0 selects the default.
    encoder_rate: float = Field(default=0, ge=0)
    head_rate: float = Field(default=0, ge=0)
    #: The probability of masking a subword, and of lower-casing a passage.
    masking: _Probability = 0.05
    lower_case: _Probability = 0
    #: Whether the encoder's dropout is on, and whether its subword embeddings are trained.
    dropout: bool = False
    train_embeddings: bool = False
    seed: _Count = 1

    #: Values for the exported `ModelConfig`, which take no part in training.
    calibration: dict[str, list[float]] | None = None
    mention_threshold: float | None = None
    antecedent_top_k: int | None = Field(default=None, ge=1)

    @property
    def learning_rates(self) -> tuple[float, float]:
        """Those of the encoder and of the heads."""
        scale = 1 if self.encoder else 0.2
        return self.encoder_rate or 2e-4 * scale, self.head_rate or 1e-3 * scale

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        for corpus in self.corpus:
            if corpus.format == "taught" and not (self.teacher and corpus.language):
                raise ValueError(f"{corpus.path}: format 'taught' needs a teacher and a language")
        for name in ("keep_layers", "keep_heads", "keep_units", "train_embeddings"):
            if self.adapter_rank and getattr(self, name):
                raise ValueError(f"adapter_rank freezes the encoder, so it excludes {name}")
        return self


#: The settings that change only the export, so that a finished run need not train again.
EXPORT_SETTINGS = {"calibration", "mention_threshold", "antecedent_top_k"}
_PATH_LISTS = ("held_out", "dev")


def load_training_config(path: Path, data_directory: Path | None = None) -> TrainingConfig:
    """Paths are relative to `data_directory`; without one, or after "./", to the TOML file."""
    try:
        return TrainingConfig.model_validate(_read_table(path, data_directory))
    except ValidationError as error:
        raise SamrefError(f"{path}: {_format_validation_error(error)}") from error


def _format_validation_error(error: ValidationError) -> str:
    problem = error.errors()[0]
    name = " ".join(str(part + 1) if isinstance(part, int) else part for part in problem["loc"])
    if problem["type"] == "extra_forbidden":
        model = CorpusConfig if len(problem["loc"]) > 1 else TrainingConfig
        return f"unknown setting {name}; expected one of {', '.join(model.model_fields)}"
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    if problem["type"] == "missing":
        return f"{name} is required"
    return f"{name}: {problem['msg']}, got {problem['input']!r}"


def _read_table(
    path: Path, data_directory: Path | None, including_paths: tuple[Path, ...] = ()
) -> dict[str, Any]:
    """Return the file's settings over those of the file that it includes, with both's corpora."""

    def resolve_path(name: object) -> object:
        if not isinstance(name, str):
            return name  # validation reports it
        directory = path.parent if name.startswith("./") else data_directory or path.parent
        return str(directory.absolute() / name)

    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise SamrefError(f"{path}: not a TOML file: {error}") from error
    if path.resolve() in including_paths:
        raise SamrefError(f"{path}: the file includes itself")
    included = {}
    if name := table.pop("include", None):
        chain = (*including_paths, path.resolve())
        included = _read_table(path.parent / str(name), data_directory, chain)
    for key in ("corpus", *_PATH_LISTS):
        values = table.get(key, [])
        if not isinstance(values, list):
            raise SamrefError(f"{path}: {key} must be an array, got {values!r}")
        for value in values:
            if isinstance(value, dict) and "path" in value:
                value["path"] = resolve_path(value["path"])
        table[key] = [*included.get(key, ()), *map(resolve_path, values)]
    return included | table
