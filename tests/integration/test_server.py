"""The HTTP API, on servers that these tests start on loopback."""

import json
import queue
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from conftest import require_extra_or_skip

from samref.document import Relation
from samref.formats import as_json

pytestmark = pytest.mark.slow

TEXT = "Kari Berg kom. «Hemmelig», sa hun."
STALLED_UPLOAD = b"POST /resolve HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"
# `samref serve` with a pipeline that never returns.
BLOCKED_SERVER_SCRIPT = """
import threading, samref, samref.cli
from unittest import mock
samref.load = lambda *_, **__: mock.Mock(pipe=lambda *_, **__: threading.Event().wait())
samref.cli.main()
"""


@pytest.fixture(scope="module", autouse=True)
def _require_fastapi():
    require_extra_or_skip("serve", "fastapi")


@contextmanager
def start_server_process(*options, program=("-m", "samref")):
    command = [sys.executable, *program, "serve", "--port", "0", *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield process, client
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def client():
    """A client of the real command, which must log nothing but its URL."""
    with start_server_process("--max-bytes", "5000", "--read-timeout", "2") as (process, client):
        yield client
        process.terminate()
        assert process.stdout.read() == ""


class BlockingPipeline:
    """Blocks on a text that starts with "block" until `released` is set, and fails on TEXT."""

    def __init__(self):
        self.released = threading.Event()
        self.started_texts, self.ended_texts = queue.Queue(), queue.Queue()

    def pipe(self, documents, progress):
        (document,) = documents
        self.started_texts.put(document.text)
        try:
            while document.text.startswith("block") and not self.released.wait(0.01):
                progress(1)
        finally:
            self.ended_texts.put(document.text)
        if document.text == TEXT:
            raise ValueError(document.text)
        return documents


@pytest.fixture
def blocking_server():
    """A pipeline and a client of its server, which has one worker and a queue of one."""
    import uvicorn

    from samref.integrations.server.app import create_app

    pipeline = BlockingPipeline()
    app = create_app(pipeline, worker_count=1, max_queue=1)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as executor:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        executor.submit(server.run, [listener])
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            yield pipeline, client
        pipeline.released.set()
        server.should_exit = True


def send_bytes(client, data):
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60)
    connection.sendall(data)
    return connection


def send_text(client, text):
    """Return the connection without reading the response."""
    body = json.dumps({"text": text})
    headers = f"POST /resolve HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    return send_bytes(client, (headers + body).encode())


def read_status(connection):
    return int(connection.recv(4096).split()[1])


def wait_for_request_count(client, expected):
    deadline = time.monotonic() + 60
    while client.get("/health").json()["requests"] != expected:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_concurrent_responses_equal_the_pipeline_output(client, resolver, example_texts):
    from samref.integrations.server.schema import ResolveResponse

    texts = [TEXT, *example_texts.values()] * 8
    with ThreadPoolExecutor(16) as pool:
        actual = list(pool.map(lambda t: client.post("/resolve", json={"text": t}).json(), texts))
    assert actual == list(map(as_json, resolver.pipe(texts)))
    responses = [ResolveResponse.model_validate(fields, extra="forbid") for fields in actual]
    assert responses[0].quotations[0].speaker.name == "Kari Berg"


def test_response_schema_describes_relations(resolver):
    from samref.integrations.server.schema import ResolveResponse

    document = resolver(TEXT)
    (entity,) = document.entities
    document.relations = [Relation("split", entity.mentions[1], entity)]
    response = ResolveResponse.model_validate(as_json(document), extra="forbid")
    assert response.relations[0].anaphor == (entity.id, 1)


def test_id_language_and_extra_fields_are_returned(client):
    body = {"text": TEXT, "id": 7, "language": "nn", "avis": "BT", "replace": "all"}
    fields = client.post("/resolve?Hemmelig", json=body).json()
    assert (fields["id"], fields["language"], fields["meta"]) == (7, "nn", {"avis": "BT"})


def test_body_is_json_whatever_its_content_type(client):
    headers = {"content-type": "application/x-www-form-urlencoded"}
    response = client.post("/rewrite", content=json.dumps({"text": TEXT}), headers=headers)
    assert response.json()["resolved"].endswith("sa Kari Berg.")


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"style": "bracket"}, "sa hun [Kari Berg]."), ({"once": "paragraph"}, "sa hun.")],
)
def test_rewriting_options_are_applied(client, options, expected):
    response = client.post("/rewrite", json={"text": TEXT, **options})
    assert response.json()["resolved"].endswith(expected)


def test_view_explains_links_on_request(client):
    plain_page = client.post("/view", json={"text": TEXT}).text
    explained_page = client.post("/view", json={"text": TEXT, "explain": True}).text
    assert len(explained_page) > len(plain_page) > len(TEXT)


@pytest.mark.parametrize("route", ["/resolve", "/rewrite"])
def test_foreign_text_gets_a_warning(client, route):
    text = "The mayor came late, and she said that the trains had not been running."
    fields = client.post(route, json={"text": text}).json()
    assert fields["language"] == "other"
    assert "Norwegian or Swedish" in fields["warnings"][0]


def test_openapi_describes_every_status(client):
    operation = client.get("/openapi.json").json()["paths"]["/resolve"]["post"]
    assert set(operation["responses"]) == {"200", "408", "413", "422", "503"}


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        pytest.param(b"", 422, "JSON object", id="empty"),
        pytest.param(b"Kari kom.", 422, "JSON object", id="plain-text"),
        pytest.param(b"[]", 422, "JSON object", id="array"),
        pytest.param(b'{"text": "\xe5"}', 422, "UTF-8", id="latin-1"),
        pytest.param(b"[" * 4000, 422, "JSON object", id="deep-nesting"),
        pytest.param(b'{"text": 1}', 422, "text:", id="number"),
        pytest.param(b'{"text": "", "language": "da"}', 422, "language:", id="language"),
        pytest.param(b'{"text": "", "score": [NaN]}', 422, "score:", id="nan"),
        pytest.param(b" " * 5001, 413, "--max-bytes=5000", id="too-large"),
        pytest.param([b" " * 3000] * 2, 413, "--max-bytes=5000", id="too-large-chunked"),
    ],
)
def test_invalid_request_gets_a_one_line_reason(client, body, status, message):
    response = client.post("/resolve", content=body if isinstance(body, bytes) else iter(body))
    assert response.status_code == status
    assert message in response.json()["detail"]


def test_stalled_connections_time_out(client):
    with (
        send_bytes(client, STALLED_UPLOAD) as stalled_body,
        send_bytes(client, STALLED_UPLOAD[:30]) as stalled_headers,
        send_bytes(client, b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n") as reused,
    ):
        assert read_status(reused) == 200
        reused.sendall(STALLED_UPLOAD[:30])
        assert read_status(stalled_body) == 408
        assert stalled_headers.recv(4096) == b""
        assert b"HTTP" not in reused.makefile("rb").read()
    wait_for_request_count(client, 0)


def test_uploads_count_towards_the_queue_limit(blocking_server):
    _, client = blocking_server
    with send_bytes(client, STALLED_UPLOAD), send_text(client, "block"):
        wait_for_request_count(client, 2)
        response = client.post("/resolve", json={"text": "Ja."})
        assert (response.status_code, response.headers["retry-after"]) == (503, "1")
    wait_for_request_count(client, 0)
    assert client.post("/resolve", json={"text": "Ja."}).status_code == 200


def test_disconnect_drops_a_queued_text_and_stops_a_running_one(blocking_server):
    pipeline, client = blocking_server
    with send_text(client, "block"):
        assert pipeline.started_texts.get(timeout=60) == "block"
        with send_text(client, "queued"):
            wait_for_request_count(client, 2)
        wait_for_request_count(client, 1)
    assert pipeline.ended_texts.get(timeout=60) == "block"
    client.post("/resolve", json={"text": "Ja."})
    assert list(pipeline.started_texts.queue) == ["Ja."]


def test_short_text_does_not_wait_for_a_long_one(blocking_server):
    pipeline, client = blocking_server
    with send_text(client, "block" * 1000) as long_request:
        pipeline.started_texts.get(timeout=60)
        assert client.post("/resolve", json={"text": "Ja."}).status_code == 200
        pipeline.released.set()
        assert read_status(long_request) == 200


def test_internal_error_is_logged_without_the_text(blocking_server, caplog):
    _, client = blocking_server
    assert client.post("/resolve", json={"text": TEXT}).status_code == 500
    assert "ValueError" in caplog.text
    assert "Hemmelig" not in caplog.text


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT])
def test_shutdown_is_bounded_despite_a_stalled_upload_and_a_busy_worker(signal_number):
    program = ("-c", BLOCKED_SERVER_SCRIPT)
    with (
        start_server_process("--shutdown-timeout", "0", program=program) as (process, client),
        send_bytes(client, STALLED_UPLOAD) as upload,
        send_text(client, "Ja.") as running_request,
    ):
        wait_for_request_count(client, 2)
        process.send_signal(signal_number)
        assert (read_status(upload), read_status(running_request)) == (503, 503)
        assert process.wait(20) == 128 + signal_number
        assert "Traceback" not in process.stdout.read()


def test_port_in_use_is_reported(client, run_cli):
    result = run_cli("serve", "--port", client.base_url.port)
    assert (result.code, "use another --host or --port" in result.err) == (1, True)
