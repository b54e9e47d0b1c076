"""Times a subprocess, and loads the texts to time it on."""

import gzip
import json
import os
import subprocess
import sys
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

MIN_WORD_COUNT = 100_000
SAMPLE_SENTENCE = "Kari Berg kom sent, men hun smilte."


class ProcessMeasurement(NamedTuple):
    seconds: float
    peak_memory_mb: float
    stdout: str


def measure_process(core_count: int, *command: object) -> ProcessMeasurement:
    cpu_ids = sorted(os.sched_getaffinity(0))[:core_count]
    start_time = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, cpu_ids),
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return ProcessMeasurement(time.perf_counter() - start_time, usage.ru_maxrss / 1024, output)


def load_held_out_texts(data: Path) -> list[str]:
    """Return the last reviews, which the recipes exclude."""
    with gzip.open(data / "text" / "no-reviews.jsonl.gz") as file:
        lines = deque(file, maxlen=1000)
    texts: list[str] = []
    while sum(len(text.split()) for text in texts) < MIN_WORD_COUNT:
        texts.append(json.loads(lines.pop())["text"])
    return texts
