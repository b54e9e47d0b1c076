"""The threads that resolve requests. Each size class of text has a separate pool."""

import asyncio
import logging
import traceback
from bisect import bisect_left
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor

from fastapi import HTTPException

import samref
from samref.document import Document

logger = logging.getLogger(__name__)

# Upper bounds in characters, about 0.1, 1 and 10 seconds of work. The last class is unbounded.
_SIZE_CLASS_BOUNDS = (2_000, 20_000, 200_000)


class WorkerPools:
    """A text waits only for texts of its size class. The OS shares the CPUs between the classes."""

    def __init__(self, worker_count: int) -> None:
        pool_count = len(_SIZE_CLASS_BOUNDS) + 1
        self._pools = [ThreadPoolExecutor(worker_count) for _ in range(pool_count)]

    async def resolve_document(
        self, pipeline: samref.Pipeline, document: Document, render: Callable[[Document], str]
    ) -> bytes:
        """Return the response body. Cancellation drops a queued text and stops a running one."""
        # Emptied on cancellation, which also frees the text while the task is in the pool's queue.
        active_task = [(document, render)]

        def raise_if_cancelled(token_count: int) -> None:
            if not active_task:
                raise CancelledError

        def run_pipeline() -> bytes:
            document, render = active_task[0]
            (document,) = pipeline.pipe([document], progress=raise_if_cancelled)
            return render(document).encode(errors="backslashreplace")

        pool = self._pools[bisect_left(_SIZE_CLASS_BOUNDS, len(document.text))]
        try:
            return await asyncio.wrap_future(pool.submit(run_pipeline))
        except Exception as error:  # its message may quote the text, so only the stack is logged
            stack = "".join(traceback.format_tb(error.__traceback__))
            logger.error("%s\n%s", type(error).__name__, stack)
            raise HTTPException(500, "internal error on this text; please report it") from None
        finally:
            active_task.clear()
