"""Starts `samref serve` on loopback, and sends requests to it."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection


@contextmanager
def start_server(*options: str) -> Iterator[tuple[subprocess.Popen, int]]:
    """Yield the server's process and port."""
    command = [sys.executable, "-m", "samref", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, int(process.stderr.readline().rpartition(":")[2])
        finally:
            process.terminate()


def send_text(port: int, text: str) -> HTTPConnection:
    """Send a request without reading the response."""
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("POST", "/resolve", json.dumps({"text": text}))
    return connection


def time_request(port: int, text: str) -> tuple[float, bytes]:
    """Return the latency in seconds, and the response body."""
    start_time = time.perf_counter()
    with closing(send_text(port, text)) as connection:
        response = connection.getresponse()
        if response.status != 200:
            sys.exit(f"the server responded with status {response.status}")
        body = response.read()
    return time.perf_counter() - start_time, body
