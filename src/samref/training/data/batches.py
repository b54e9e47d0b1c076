"""Collates and augments each step's passages, as a function of the seed and the step number."""

import numpy as np
from torch.utils.data import Dataset

from samref.inference.config import ModelConfig
from samref.inference.model import Tensors
from samref.inference.windows import Int64Array, Window, WindowSplitter, collate_windows
from samref.resolvers.neural.candidates import ANTECEDENT_FEATURES
from samref.resolvers.neural.linguistic_features import FEATURE_GROUPS
from samref.training.config import TrainingConfig
from samref.training.data.examples import IGNORE_INDEX
from samref.training.data.schedule import plan_steps
from samref.training.data.tensorize import BLOCK_FIELDS, EncodedPassage, restore_document

_POINTER_TASKS = ("arc", "start", "end")
#: Each task's target for an unlabelled word: every NER tag is allowed, and no real vector is 0.
_TARGET_PADDING = {"ner": True, "vectors": 0} | dict.fromkeys(
    ("pos", "morphology", "lemma", "relation", "mention", *_POINTER_TASKS), IGNORE_INDEX
)
# Short windows prepare the network for short texts.
_SHORT_WINDOW_PROBABILITY = 0.14
_SHORT_WINDOW_RATIOS = (0.15, 0.4)
_MIN_WINDOW_LENGTH = 32
# oneDNN compiles its kernels for every new tensor shape.
_PAD_TO_MULTIPLE_OF = 16
# Each group of linguistic features is dropped at random, so that it can be ablated at inference.
_FEATURE_DROPOUT = 0.15
_GROUP_COLUMNS = [list(map(ANTECEDENT_FEATURES.index, group)) for group in FEATURE_GROUPS.values()]


def has_targets(passage: Tensors) -> bool:
    return not _TARGET_PADDING.keys().isdisjoint(passage)


class BatchDataset(Dataset[dict[str, Tensors]]):
    """For each step: the analyser's `inputs`, its `targets`, and the `blocks` of anaphors."""

    def __init__(
        self,
        corpora: list[list[EncodedPassage]],
        model_config: ModelConfig,
        splitter: WindowSplitter,
        config: TrainingConfig,
    ) -> None:
        self._steps = plan_steps(corpora, config)
        self._model_config, self._splitter, self._config = model_config, splitter, config

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, step: int) -> dict[str, Tensors]:
        config = self._config
        random = np.random.default_rng([config.seed, step, 2])
        passages = [passage.load() for passage in self._steps[step]]
        # A random window length moves the window boundaries between epochs.
        is_short = random.random() < _SHORT_WINDOW_PROBABILITY
        low, high = _SHORT_WINDOW_RATIOS if is_short else (config.min_window_ratio, 1)
        length = max(int(self._model_config.window * random.uniform(low, high)), _MIN_WINDOW_LENGTH)
        windows_by_passage = [
            self._splitter.split_into_windows(
                restore_document(passage), length, lowercase=random.random() < config.lower_case
            )
            for passage in passages
        ]
        inputs = self._collate_inputs(
            [w for windows in windows_by_passage for w in windows], random
        )
        # For each passage, the indices of its words in the flattened batch.
        ends = np.cumsum([windows[-1].words.stop for windows in windows_by_passage])
        word_indices = np.split(np.flatnonzero(inputs["segment_ids"] >= 0), ends[:-1])
        return {
            "inputs": inputs,
            "targets": _collate_targets(passages, word_indices, inputs["segment_ids"].shape),
            "blocks": _collate_blocks(passages, word_indices, random),
        }

    def _collate_inputs(self, windows: list[Window], random: np.random.Generator) -> Tensors:
        special = self._model_config.special_token_ids
        inputs = collate_windows(windows, special.padding, _PAD_TO_MULTIPLE_OF)
        input_ids = inputs["input_ids"]
        is_text = ~np.isin(input_ids, [special.start, special.end, special.padding])
        input_ids[is_text & (random.random(input_ids.shape) < self._config.masking)] = special.mask
        return inputs


def _collate_targets(
    passages: list[Tensors], word_indices: list[Int64Array], shape: tuple[int, ...]
) -> Tensors:
    """Return a row for each position in the batch. Pointers are relative to their window."""
    window_count, window_length = shape
    targets: Tensors = {}
    for passage, indices in zip(passages, word_indices, strict=True):
        for task in _TARGET_PADDING.keys() & passage.keys():
            values = passage[task]
            if task in _POINTER_TASKS:
                target_window, position = np.divmod(indices[values.clip(0)], window_length)
                is_same_window = (indices // window_length == target_window.T).T
                values = np.where((values >= 0) & is_same_window, position, IGNORE_INDEX)
            if task not in targets:
                size = window_count * window_length, *values.shape[1:]
                targets[task] = np.full(size, _TARGET_PADDING[task], dtype=values.dtype)
            targets[task][indices] = values
    return targets


def _collate_blocks(
    passages: list[Tensors], word_indices: list[Int64Array], random: np.random.Generator
) -> Tensors:
    """Blocks are left-padded, because the anaphors are the last of the candidates."""
    blocks = []
    for passage, indices in zip(passages, word_indices, strict=True):
        for index in range(sum(key.startswith("token_indices.") for key in passage)):
            block = {name: passage[f"{name}.{index}"] for name in BLOCK_FIELDS}
            blocks.append(block | {"token_indices": indices[block["token_indices"]]})
    if not blocks:
        return {}
    batch: Tensors = {}
    for name in BLOCK_FIELDS:
        arrays = [block[name] for block in blocks]
        shape = len(arrays), *np.max([array.shape for array in arrays], 0)
        batch[name] = np.zeros(shape, dtype=arrays[0].dtype)
        for padded, array in zip(batch[name], arrays, strict=True):
            padded[tuple(slice(-size, None) for size in array.shape)] = array
    for features in batch["pair_features"]:
        for columns in _GROUP_COLUMNS:
            for column in columns if random.random() < _FEATURE_DROPOUT else ():
                features[:, :, column] = 0
    return batch
