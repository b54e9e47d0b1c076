"""The files of a model directory, and its configuration."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from samref.errors import SamrefError, check_format_version
from samref.inference.migration import migrate_config

MODEL_FORMAT_VERSION = 3
CONFIG_FILE = "model.json"
TOKENIZER_FILE = "tokenizer.json"
ADAPTERS_FILE = "adapters.safetensors"
BUNDLED_MODELS_DIRECTORY = Path(__file__).parent.parent / "models"
#: The dimension of a word vector, in every model.
WORD_VECTOR_SIZE = 384


@dataclass
class SpecialTokenIds:
    start: int
    end: int
    padding: int
    unknown: int
    mask: int


@dataclass
class ModelConfig:
    """The architecture, label sets and decoding hyperparameters of a model."""

    #: The encoder's transformers configuration.
    encoder: dict[str, Any]
    #: The maximum number of subwords in one encoder pass.
    window: int
    special_token_ids: SpecialTokenIds
    pos_labels: list[str]
    morphology_labels: list[str]
    #: The pairs of indices into `pos_labels` and `morphology_labels` that occur in training.
    tag_pairs: list[tuple[int, int]]
    relation_labels: list[str]
    #: The fields of each `LemmaRule`.
    lemma_rules: list[tuple[bool, str, str, str]]
    #: The number of top encoder layers that run on words instead of subwords.
    word_layers: int = 0
    #: The number of attention heads in each layer after pruning; 0 if none was pruned.
    attention_heads: int = 0
    #: The logit above which a word heads a mention.
    mention_threshold: float = -0.4
    #: The number of candidates that the coarse antecedent scorer passes to the fine one.
    antecedent_top_k: int = 12
    #: For each mention type, the slope and intercept of Platt scaling.
    calibration: dict[str, list[float]] = field(default_factory=dict)
    #: Whether the exporter bounded the sum of each pair of adjacent int8 weights, so that 16-bit
    #: accumulation cannot overflow. If False, loading probes the model for overflow.
    weights_bounded_in_pairs: bool = False

    def save(self, directory: Path) -> None:
        content = json.dumps({"version": MODEL_FORMAT_VERSION, **asdict(self)}, ensure_ascii=False)
        (directory / CONFIG_FILE).write_text(content + "\n", encoding="utf-8")

    @classmethod
    def load(cls, directory: Path) -> "ModelConfig":
        try:
            content = json.loads((directory / CONFIG_FILE).read_bytes())
            version = content.pop("version")
            check_format_version(directory, "model", version, MODEL_FORMAT_VERSION)
            content = migrate_config(content)
            content["special_token_ids"] = SpecialTokenIds(**content["special_token_ids"])
            for key in ("lemma_rules", "tag_pairs"):
                content[key] = list(map(tuple, content[key]))
            return cls(**content)
        except SamrefError:
            raise
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise make_corrupt_model_error(directory, CONFIG_FILE) from error


def make_corrupt_model_error(directory: Path, filename: str) -> SamrefError:
    return SamrefError(
        f"{directory}: the model's {filename} is missing or corrupt; copy or train it again"
    )
