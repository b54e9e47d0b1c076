"""Steady-state throughput of spaCy, the server and Ray, as a ratio to `Pipeline.pipe`."""

import json
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import quantiles

import spacy

import samref
from benchmarks.common.goals import TargetChecker
from benchmarks.common.server import start_server, time_request
from benchmarks.common.timing import load_held_out_texts
from samref.formats import as_json
from samref.integrations.batch.job import BatchJob, run_batch

CLIENT_COUNT = 16

#: Words per second, and the JSON `entities` of each text if the interface returns them.
Measurement = tuple[float, list[list[dict]] | None]


def count_words(texts: list[str]) -> int:
    return sum(len(text.split()) for text in texts)


def measure_pipe(texts: list[str]) -> Measurement:
    pipeline = samref.load()
    pipeline.warm_up()
    start_time = time.perf_counter()
    documents = list(pipeline.pipe(texts))
    speed = count_words(texts) / (time.perf_counter() - start_time)
    return speed, [as_json(document)["entities"] for document in documents]


def measure_spacy(texts: list[str]) -> Measurement:
    nlp = spacy.blank("nb")
    nlp.add_pipe("samref")
    nlp("Kari kom. Hun lo.")
    start_time = time.perf_counter()
    for _ in nlp.pipe(texts):
        pass
    return count_words(texts) / (time.perf_counter() - start_time), None


def measure_requests(port: int, texts: list[str]) -> Measurement:
    start_time = time.perf_counter()
    with ThreadPoolExecutor(CLIENT_COUNT) as clients:
        latencies, bodies = zip(*clients.map(partial(time_request, port), texts), strict=True)
    seconds, percentiles = time.perf_counter() - start_time, quantiles(latencies, n=100)
    print(
        f"  {len(texts)} texts of {count_words(texts) // len(texts)} words: "
        f"{len(texts) / seconds:.0f} per second; median {1000 * percentiles[49]:.0f} ms, "
        f"99th percentile {1000 * percentiles[98]:.0f} ms"
    )
    return count_words(texts) / seconds, [json.loads(body)["entities"] for body in bodies]


def measure_server(texts: list[str]) -> Measurement:
    lines = [line for text in texts for line in text.splitlines() if line.strip()]
    with start_server() as (_, port):
        measure_requests(port, lines[:1000])
        return measure_requests(port, texts)


def measure_ray(texts: list[str], scratch_directory: Path) -> Measurement:
    """The time is measured from the second part, which excludes Ray's start-up."""
    source, output = scratch_directory / "in.jsonl", scratch_directory / "out"
    source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    start_time = time.time()
    run_batch(source, output, BatchJob())
    rows_by_part = {
        path: list(map(json.loads, path.read_bytes().splitlines()))
        for path in sorted(output.glob("part-*"))
    }
    _, second_part, *later_parts = sorted(rows_by_part, key=lambda path: path.stat().st_mtime)
    word_count = count_words([row["text"] for path in later_parts for row in rows_by_part[path]])
    warm_time = second_part.stat().st_mtime
    print(f"  the first two parts were complete after {warm_time - start_time:.0f} s")
    entities = [row["samref"]["entities"] for rows in rows_by_part.values() for row in rows]
    return word_count / (later_parts[-1].stat().st_mtime - warm_time), entities


def main(
    scratch_directory: Path, data: Path, parts: Sequence[str] = ("spacy", "server", "ray")
) -> None:
    texts, targets = load_held_out_texts(data), TargetChecker()
    measure_by_interface = {
        "spacy": measure_spacy,
        "server": measure_server,
        "ray": partial(measure_ray, scratch_directory=scratch_directory),
    }
    baseline_speed, expected = measure_pipe(texts)
    for interface in parts:
        speed, actual = measure_by_interface[interface](texts)
        description = f"{interface}: {speed:,.0f} words per second, to pipe's {baseline_speed:,.0f}"
        targets.check_min(description, speed / baseline_speed, 0.8)
        if actual is not None:
            mismatch_count = sum(a != b for a, b in zip(actual, expected, strict=True))
            targets.check_max("documents with different entities", mismatch_count, 0)
    targets.exit_with_status()
