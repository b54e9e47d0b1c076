"""Standard error: one-line messages, and a progress line when it is a terminal."""

import sys
import threading
import time
from functools import cache
from typing import TYPE_CHECKING

from samref.formats.chains import sanitize_line

if TYPE_CHECKING:
    from rich.progress import Progress

_REFRESH_INTERVAL_SECONDS = 0.2


@cache
def _get_progress_display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    return Progress(
        BarColumn(bar_width=20),
        TextColumn("{task.description}", markup=False),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )


def show_progress(description: str, completed: int = 0, total: int | None = None) -> None:
    """Redraw the progress line. With `total`, it shows the estimated remaining time."""
    if not sys.stderr.isatty():
        return
    display = _get_progress_display()
    task_id = display.task_ids[0] if display.tasks else display.add_task("", total=None)
    display.start()
    display.update(task_id, description=description, completed=completed, total=total, refresh=True)


def clear_progress() -> None:
    if _get_progress_display.cache_info().currsize and _get_progress_display().live.is_started:
        _get_progress_display().stop()


def print_messages(*messages: object) -> None:
    clear_progress()
    for message in messages:
        print(f"samref: {sanitize_line(str(message))}", file=sys.stderr)


class ProgressLine:
    """Thread-safe document and token counts. Runs shorter than the refresh interval show none."""

    def __init__(self) -> None:
        self.document_count = 0
        self._token_count = 0
        self._start_time = self._refresh_time = time.monotonic()
        self._lock = threading.Lock()

    def add_tokens(self, count: int) -> None:
        with self._lock:
            self._token_count += count
            now = time.monotonic()
            if now - self._refresh_time > _REFRESH_INTERVAL_SECONDS:
                self._refresh_time = now
                tokens_per_second = self._token_count / (now - self._start_time)
                show_progress(
                    f"{self.document_count:,} documents, {self._token_count:,} tokens, "
                    f"{tokens_per_second:,.0f} tokens/s"
                )

    def clear(self) -> None:
        with self._lock:
            clear_progress()
