"""`samref batch` on real Ray processes, which listen on loopback only."""

import json
import os
import secrets
import signal
import subprocess
import sys
import time

import pytest
from conftest import require_extra_or_skip

from samref.formats import as_json

pytestmark = pytest.mark.ray

CLUSTER_SCRIPT = """
import sys
from ray.cluster_utils import Cluster
from samref.integrations.batch.cluster import offline_node_options
with offline_node_options() as options:
    cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 1, **options})
    cluster.add_node(num_cpus=1, **options)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


@pytest.fixture(autouse=True)
def _require_ray():
    require_extra_or_skip("ray", "ray")


@pytest.fixture(scope="module")
def cluster():
    """A two-node cluster: its address, its process id, and an environment with its token."""
    require_extra_or_skip("ray", "ray")
    environment = os.environ | {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", CLUSTER_SCRIPT], env=environment, **pipes
    ) as process:
        address = process.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        yield address, process.pid, environment
        process.communicate()


def start_batch(*arguments, environment):
    command = [sys.executable, "-m", "samref", "batch", *map(str, arguments)]
    return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)


def get_part_mtimes(directory):
    return {path: path.stat().st_mtime_ns for path in sorted(directory.glob("part-*"))}


def wait_for_parts(process, directory, part_count):
    while len(get_part_mtimes(directory)) < part_count:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)


def find_worker_pids(cluster_pid):
    """Return the process ids of the cluster's shard workers, by their node's process id."""
    listing = subprocess.check_output(["ps", "-eww", "-o", "pid=,ppid=,args="], text=True)
    processes = [line.split(None, 2) for line in listing.splitlines()]
    node_pids = {pid for pid, parent_pid, _ in processes if int(parent_pid) == cluster_pid}
    return {
        parent_pid: int(pid)
        for pid, parent_pid, command in processes
        if parent_pid in node_pids and "ShardWorker" in command
    }


def test_each_row_is_written_once_despite_sigterm_and_a_killed_worker(
    cluster, tmp_path, example_texts, resolver
):
    address, cluster_pid, environment = cluster
    rows = [{"id": n, "text": example_texts["nb"], "padding": "x" * 2000} for n in range(160)]
    source, output = tmp_path / "in.jsonl", tmp_path / "out"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))

    with start_batch(source, output, "--address", address, environment=environment) as process:
        wait_for_parts(process, output, 2)
        process.send_signal(signal.SIGTERM)
        assert "Traceback" not in process.communicate()[1]
    while find_worker_pids(cluster_pid):
        time.sleep(0.1)
    first_parts = get_part_mtimes(output)

    with start_batch(source, output, "--address", address, environment=environment) as process:
        wait_for_parts(process, output, len(first_parts) + 3)
        worker_pids = find_worker_pids(cluster_pid)
        assert len(worker_pids) == 2
        os.kill(min(worker_pids.values()), signal.SIGKILL)
        part_count_at_kill = len(get_part_mtimes(output))
        stderr = process.communicate()[1]
    assert process.returncode == 0, stderr
    parts = get_part_mtimes(output)
    assert "160 rows, 0 with a message" in stderr
    assert f"resumed after {len(first_parts)} of {len(parts)} parts" in stderr
    assert part_count_at_kill < len(parts)
    assert first_parts.items() < parts.items()
    results = [json.loads(line) for path in parts for line in path.read_bytes().splitlines()]
    assert [row["id"] for row in results] == list(range(len(rows)))
    expected = as_json(resolver(example_texts["nb"]))["entities"]
    assert all(row["samref"]["entities"] == expected and row["error"] is None for row in results)


def test_local_ray_prints_only_the_summary(tmp_path):
    import pyarrow as pa
    import pyarrow.parquet as pq

    source, output = tmp_path / "in.parquet", tmp_path / "out.parquet"
    pq.write_table(pa.table({"text": ["Kari kom. Hun lo.", None]}), source)
    with start_batch(source, output, "--jobs", 1, environment=None) as process:
        lines = [line for line in process.communicate()[1].splitlines() if "log level" not in line]
    assert lines == ["samref: 2 rows, 1 with a message in 'error'"]
    assert pq.read_table(output)["samref"][0].as_py()["entities"][0]["name"] == "Kari"
