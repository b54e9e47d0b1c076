"""Starts a local Ray instance or connects to a cluster, and runs the workers on it."""

import logging
import math
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

from samref.errors import SamrefError, require_extra
from samref.utils.concurrency import get_cpu_count

# Ray reads these when it is imported or started.
_QUIET_ENVIRONMENT = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_DISABLE_PROGRESS_BARS": "1"}
_LOOPBACK_ENVIRONMENT = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_MODE": "token"}
_OBJECT_STORE_BYTES = 100_000_000  # only shard indices pass through it
# One worker's Python code cannot saturate a GPU, but each holds a copy of the model on it.
_MAX_WORKERS_PER_GPU = 4


@contextmanager
def offline_node_options(gpu_count: int = 0) -> Iterator[dict[str, Any]]:
    """Yield options for a local Ray node that makes no request to a cloud metadata service.

    Start the node inside the `with` block. Ray has two sources of such requests:

    - The API server process, which starts even with `include_dashboard=False`. It then runs only
      the usage statistics module, which queries the metadata services even when reporting is
      disabled. Ray has no option to omit the process, so its launcher is patched out.
    - TPU detection, on a host that has TPU device files. A TPU count of 0 skips it.
    """
    with mock.patch("ray._private.node.Node.start_api_server"):
        yield {
            "num_gpus": gpu_count,
            "resources": {"TPU": 0},
            "include_dashboard": False,
            "object_store_memory": _OBJECT_STORE_BYTES,
        }


@contextmanager
def connect_to_ray(
    address: str | None, jobs: int | None, device: str
) -> Iterator[dict[str, float]]:
    """Yield the cluster's resources. A local instance listens on loopback and requires a token."""
    os.environ.update(_QUIET_ENVIRONMENT)
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # or it logs a false alarm as an error
    is_local = not address or address == "local"  # Ray starts a new instance for "local"
    gpu_count = _count_local_gpus() if is_local and device == "cuda" else 0
    if is_local:
        os.environ.update(_LOOPBACK_ENVIRONMENT, RAY_AUTH_TOKEN=secrets.token_hex(32))
    import ray

    log_options: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if is_local:
            with offline_node_options(gpu_count) as node_options:
                ray.init("local", num_cpus=jobs or get_cpu_count(), **node_options, **log_options)
        else:
            ray.init(address, **log_options)
    except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise SamrefError(
            f"{address or 'Ray'}: cannot connect: {reason}; check --address"
        ) from error
    try:
        import ray.data

        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        # The detectors only log, and the one for hanging tasks blocks without an API server.
        ray.data.DataContext.get_current().issue_detectors_config.detectors = []
        yield ray.cluster_resources()
    finally:
        ray.shutdown()


def _count_local_gpus() -> int:
    with require_extra("cuda", "--device cuda"):
        import torch
    if not torch.cuda.is_available():
        raise SamrefError("--device cuda: this machine has no CUDA GPU; use --device cpu")
    return torch.cuda.device_count()


def plan_workers(resources: dict[str, float], max_workers: int, device: str) -> tuple[int, float]:
    """Return the number of workers, and the fraction of a GPU that each reserves."""
    worker_count = min(max_workers, max(int(resources.get("CPU", 1)), 1))
    if device == "cpu":
        return worker_count, 0
    gpu_count = int(resources.get("GPU", 0))
    if not gpu_count:
        raise SamrefError("--device cuda: the Ray cluster has no GPU; use --device cpu")
    worker_count = min(worker_count, gpu_count * _MAX_WORKERS_PER_GPU)
    workers_per_gpu = math.ceil(worker_count / gpu_count)
    return worker_count, 100 // workers_per_gpu / 100  # rounded down, so that the sum is at most 1


def map_shards(
    worker_class: type,
    worker_arguments: tuple[Any, ...],
    shard_indices: list[int],
    address: str | None,
    jobs: int | None,
    device: str,
) -> Iterator[int]:
    """Run a pool of `worker_class` actors over the shards, and yield each completed index."""
    with connect_to_ray(address, jobs, device) as resources:
        import ray.data
        import ray.exceptions

        shard_count = len(shard_indices)
        max_workers = min(jobs or shard_count, shard_count)
        worker_count, gpu_fraction = plan_workers(resources, max_workers, device)
        shards = ray.data.from_items(shard_indices, override_num_blocks=shard_count)
        completed_shards = shards.map_batches(
            worker_class,
            batch_size=None,
            fn_constructor_args=worker_arguments,
            compute=ray.data.ActorPoolStrategy(size=worker_count, max_tasks_in_flight_per_actor=2),
            num_cpus=1,
            num_gpus=gpu_fraction,
        )
        try:
            for batch in completed_shards.iter_batches(batch_size=None, prefetch_batches=0):
                yield from batch["item"].tolist()
        except ray.exceptions.RayError as error:
            reason = str(getattr(error, "cause", error)).strip().splitlines()[-1]
            raise SamrefError(f"a worker failed: {reason}; rerun the command to resume") from error
