"""CPU count and thread pools. Threads suffice, since the network runs outside the GIL."""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

_Result = TypeVar("_Result")

_CGROUP_DIRECTORY = Path("/sys/fs/cgroup")
# The files that hold the CPU quota and its period, in cgroup v2 and in v1.
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def get_cpu_count() -> int:
    """Return the number of CPUs that the affinity mask and a container's CPU quota allow."""
    # joblib.cpu_count reads the same files, but importing it adds 40 ms to every command.
    has_affinity = hasattr(os, "sched_getaffinity")
    cpu_count = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    for filenames in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # no such file, or the quota is "max"
            content = " ".join((_CGROUP_DIRECTORY / name).read_text() for name in filenames)
            quota, period = map(int, content.split())
            if quota > 0:
                return min(cpu_count, math.ceil(quota / period))
    return cpu_count


class _InlineExecutor(Executor):
    def submit(self, task: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        future: Future[_Result] = Future()
        future.set_result(task(*args, **kwargs))
        return future


@contextmanager
def create_executor(jobs: int) -> Iterator[Executor]:
    """Yield an executor with `jobs` threads. Pending tasks are cancelled on exit."""
    executor = _InlineExecutor() if jobs == 1 else ThreadPoolExecutor(jobs)
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)
