"""The latency of a short request while other clients are slow, send long texts or disconnect."""

import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from benchmarks.common.goals import TargetChecker
from benchmarks.common.server import send_text, start_server, time_request
from benchmarks.common.timing import SAMPLE_SENTENCE, load_held_out_texts

CLIENT_COUNT = 32
LONG_TEXT_LENGTH = 210_000
READ_TIMEOUT = 3
SHUTDOWN_TIMEOUT = 5


def measure_latency_ms(port: int) -> float:
    return 1000 * time_request(port, SAMPLE_SENTENCE)[0]


def start_stalled_upload(port: int) -> HTTPConnection:
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("POST", "/resolve", "{", {"Content-Length": "1000"})
    return connection


def check_long_text(targets: TargetChecker, port: int, long_text: str) -> None:
    latencies = []
    with ThreadPoolExecutor(1) as executor:
        long_request = executor.submit(time_request, port, long_text)
        while not long_request.done():
            time.sleep(0.1)
            latencies.append(measure_latency_ms(port))
    print(f"a text of {len(long_text):,} characters took {long_request.result()[0]:.1f} s")
    targets.check_max("beside it, median ms", median(latencies), 100)
    targets.check_max("beside it, maximum ms", max(latencies), 1000)


def check_stalled_uploads(targets: TargetChecker, port: int) -> None:
    start_time = time.perf_counter()
    uploads = [start_stalled_upload(port) for _ in range(CLIENT_COUNT)]
    latency = median(measure_latency_ms(port) for _ in range(20))
    targets.check_max(f"beside {CLIENT_COUNT} stalled uploads, median ms", latency, 100)
    statuses = [upload.getresponse().status for upload in uploads]
    targets.check_min("stalled uploads that got 408", statuses.count(408), CLIENT_COUNT)
    targets.check_max("seconds until then", time.perf_counter() - start_time, READ_TIMEOUT + 1)


def check_disconnects(targets: TargetChecker, port: int, long_text: str) -> None:
    """The abandoned texts have the size class of the measured one, so they are ahead of it."""
    text = long_text[:2500]
    idle_seconds = time_request(port, text)[0]
    connections = [send_text(port, long_text[:20_000]) for _ in range(CLIENT_COUNT)]
    time.sleep(0.2)
    for connection in connections:
        connection.close()
    extra_ms = 1000 * (time_request(port, text)[0] - idle_seconds)
    targets.check_max(f"after {CLIENT_COUNT} clients disconnected, extra ms", extra_ms, 500)


def main(data: Path) -> None:
    corpus_text, targets = "\n\n".join(load_held_out_texts(data)), TargetChecker()
    options = f"--read-timeout={READ_TIMEOUT}", f"--shutdown-timeout={SHUTDOWN_TIMEOUT}"
    with start_server("--jobs=1", *options) as (process, port):
        print(f"idle server, median ms: {median(measure_latency_ms(port) for _ in range(20)):.0f}")
        check_long_text(targets, port, corpus_text[:LONG_TEXT_LENGTH])
        check_stalled_uploads(targets, port)
        check_disconnects(targets, port, corpus_text)
        connections = [start_stalled_upload(port), send_text(port, corpus_text)]
        time.sleep(0.5)
        start_time = time.perf_counter()
        process.terminate()
        process.wait()
        seconds = time.perf_counter() - start_time
        description = "seconds to exit with a stalled upload and a running text"
        targets.check_max(description, seconds, SHUTDOWN_TIMEOUT + 1.5)
        for connection in connections:
            connection.close()
    targets.exit_with_status()
