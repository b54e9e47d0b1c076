"""The training loop. A step depends only on the seed and its number, so a run can resume."""

import logging
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from rich.console import Console
from rich.progress import track
from torch.utils.data import DataLoader

from samref.modeling.network import CoreferenceNetwork
from samref.training.checkpoints import CHECKPOINT_FILE, load_checkpoint, save_checkpoint
from samref.training.config import TrainingConfig
from samref.training.cpu_kernels import use_eager_attention, use_int8_gradients
from samref.training.data.batches import BatchDataset
from samref.training.device import DEVICE, HAS_BFLOAT16, HAS_CUDA, use_mixed_precision
from samref.training.losses import LOSS_WEIGHTS, TensorDict, compute_losses

log = logging.getLogger(__name__)

CHECKPOINT_INTERVAL = 4000 if HAS_CUDA else 200
_LOG_INTERVAL = 200
_EVALUATION_COUNT = 5
_WARMUP_RATIO = 0.04
_DECAY_START_RATIO = 0.3
_MAX_GRADIENT_NORM = 2.0


class Trainer:
    def __init__(self, network: CoreferenceNetwork, config: TrainingConfig, jobs: int = 1) -> None:
        self._network, self._config = network.to(DEVICE), config
        # A GPU needs worker processes to collate its batches in time.
        self._loader_worker_count = -(-jobs // 3) if HAS_CUDA and sys.platform == "linux" else 0
        encoder = network.analyser.encoder
        encoder.get_input_embeddings().requires_grad_(config.train_embeddings)
        encoder_parameters = set(encoder.parameters())
        self._trainable = [weight for weight in network.parameters() if weight.requires_grad]
        groups = [
            {"params": [weight for weight in self._trainable if weight in encoder_parameters]},
            {"params": [weight for weight in self._trainable if weight not in encoder_parameters]},
        ]
        self._optimizer = torch.optim.AdamW(
            groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True
        )
        if HAS_BFLOAT16 and config.adapter_rank:
            for weight in encoder_parameters - set(self._trainable):
                weight.data = weight.data.bfloat16()

    def train(
        self, batches: BatchDataset, checkpoint_directory: Path, evaluate: Callable[[], object]
    ) -> None:
        """Run the steps after the checkpoint's. `evaluate` is called before, during and after."""
        start_step = 0
        if (checkpoint_directory / CHECKPOINT_FILE).exists():
            start_step = load_checkpoint(checkpoint_directory, self._network, self._optimizer)
            log.info("resuming after step %d of %d", start_step, len(batches))
        encoder = self._network.analyser.encoder
        if HAS_BFLOAT16 and not (HAS_CUDA or self._config.dropout):
            use_eager_attention(encoder)
        with use_int8_gradients(encoder):
            self._run_evaluation(evaluate)
            self._run_steps(batches, start_step, checkpoint_directory, evaluate)

    def _run_evaluation(self, evaluate: Callable[[], object]) -> None:
        self._network.eval()
        with use_mixed_precision():
            evaluate()
        self._network.train()
        self._network.analyser.encoder.train(self._config.dropout)

    def _run_steps(
        self,
        batches: BatchDataset,
        start_step: int,
        checkpoint_directory: Path,
        evaluate: Callable[[], object],
    ) -> None:
        step_count = len(batches)
        loader = DataLoader(
            batches,
            batch_size=None,
            sampler=range(start_step, step_count),
            num_workers=self._loader_worker_count,
            multiprocessing_context="fork" if self._loader_worker_count else None,
            pin_memory=HAS_CUDA,
        )
        console = Console(stderr=True)
        progress = track(loader, "training", console=console, disable=not console.is_terminal)
        loss_log = _LossLog(step_count)
        for step, batch in enumerate(progress, start_step + 1):
            word_count = int((batch["inputs"]["segment_ids"] >= 0).sum())
            loss_log.add_step(self._run_step(batch, step, step_count), word_count)
            is_last = step == step_count
            if is_last or step % CHECKPOINT_INTERVAL == 0:
                save_checkpoint(checkpoint_directory, self._network, self._optimizer, step)
            is_evaluated = is_last or step % -(-step_count // _EVALUATION_COUNT) == 0
            if is_evaluated or step % _LOG_INTERVAL == 0:
                loss_log.write_report(step)
            if is_evaluated:
                self._run_evaluation(evaluate)

    def _run_step(self, batch: dict[str, TensorDict], step: int, step_count: int) -> TensorDict:
        torch.manual_seed(self._config.seed << 24 | step)
        progress = (step - 0.5) / step_count
        scale = min(progress / _WARMUP_RATIO, 1, (1 - progress) / (1 - _DECAY_START_RATIO))
        rates = self._config.learning_rates
        for group, rate in zip(self._optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * scale
        on_device = {
            name: {key: tensor.to(DEVICE, non_blocking=True) for key, tensor in tensors.items()}
            for name, tensors in batch.items()
        }
        with use_mixed_precision():
            losses = compute_losses(self._network, **on_device)
        if losses:
            weighted = torch.stack([LOSS_WEIGHTS[task] * loss for task, loss in losses.items()])
            torch.autograd.backward(weighted.sum() / self._config.words_per_step)
        torch.nn.utils.clip_grad_norm_(self._trainable, _MAX_GRADIENT_NORM, foreach=True)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return losses


class _LossLog:
    """Accumulates losses and throughput between reports."""

    def __init__(self, total_step_count: int) -> None:
        self._total_step_count = total_step_count
        self._reset()

    def _reset(self) -> None:
        self._losses: TensorDict = {}
        self._word_count, self._step_count, self._start_time = 0, 0, time.monotonic()

    def add_step(self, losses: TensorDict, word_count: int) -> None:
        for task, loss in losses.items():
            self._losses[task] = loss.detach() + self._losses.get(task, 0)
        self._word_count += word_count
        self._step_count += 1

    def write_report(self, step: int) -> None:
        seconds = time.monotonic() - self._start_time
        log.info(
            "step %d of %d, %.0f words/s, %.0f min left; loss a word: %s",
            step,
            self._total_step_count,
            self._word_count / seconds,
            (self._total_step_count - step) * seconds / self._step_count / 60,
            ", ".join(
                f"{task} {loss / self._word_count:.3f}" for task, loss in self._losses.items()
            ),
        )
        self._reset()
