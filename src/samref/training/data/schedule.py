"""Assigns passages to training steps, as a function of the seed alone."""

from collections.abc import Iterator

import numpy as np

from samref.training.config import TrainingConfig
from samref.training.data.tensorize import EncodedPassage

_DEFAULT_EPOCHS = 3
#: Without `epochs`, a small corpus is repeated until it gives this many steps.
MIN_DEFAULT_STEPS = 60
# Short passages get separate, smaller steps, because a batch is padded to its longest window.
_SHORT_PASSAGE_LENGTH = 80  # tokens
_SHORT_STEP_RATIO = 0.2


def plan_steps(
    corpora: list[list[EncodedPassage]], config: TrainingConfig
) -> list[list[EncodedPassage]]:
    """Return the passages of each step. An epoch samples each corpus and shuffles the result."""
    epoch_count = config.epochs
    if epoch_count is None:
        steps_per_epoch = len(_plan_epochs(corpora, config, 1))
        epoch_count = max(_DEFAULT_EPOCHS, -(-MIN_DEFAULT_STEPS // max(steps_per_epoch, 1)))
    return _plan_epochs(corpora, config, epoch_count)


def _plan_epochs(
    corpora: list[list[EncodedPassage]], config: TrainingConfig, epoch_count: int
) -> list[list[EncodedPassage]]:
    orders = [
        np.random.default_rng([config.seed, index, 1]).permutation(len(passages))
        for index, passages in enumerate(corpora)
    ]
    cursors = [0] * len(corpora)
    steps: list[list[EncodedPassage]] = []
    for epoch in range(epoch_count):
        sampled: list[EncodedPassage] = []
        for index, (corpus, passages) in enumerate(zip(config.corpus, corpora, strict=True)):
            ratio = corpus.share
            if epoch >= epoch_count - config.final_epochs and corpus.final_share is not None:
                ratio = corpus.final_share
            count = max(1, round(ratio * len(passages))) if ratio and passages else 0
            positions = np.arange(cursors[index], cursors[index] + count)
            sampled += [passages[n] for n in orders[index].take(positions, mode="wrap")]
            cursors[index] += count
        order = np.random.default_rng([config.seed, epoch]).permutation(len(sampled))
        steps += _group_into_steps([sampled[n] for n in order], config.words_per_step)
    return steps


def _group_into_steps(
    passages: list[EncodedPassage], words_per_step: int
) -> Iterator[list[EncodedPassage]]:
    step_sizes = {False: words_per_step, True: words_per_step * _SHORT_STEP_RATIO}
    pending: dict[bool, list[EncodedPassage]] = {False: [], True: []}
    token_counts = {False: 0, True: 0}
    for passage in passages:
        is_short = passage.token_count < _SHORT_PASSAGE_LENGTH
        pending[is_short].append(passage)
        token_counts[is_short] += passage.token_count
        if token_counts[is_short] >= step_sizes[is_short]:
            yield pending[is_short]
            pending[is_short], token_counts[is_short] = [], 0
    yield from filter(None, pending.values())
