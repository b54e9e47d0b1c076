"""The defaults make no network request. Each command runs in a loopback-only network namespace."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import require_extra_or_skip, skip_missing_dependency

import samref

# After the command, print the namespace's IP counters.
NAMESPACE_SCRIPT = 'ip link set lo up && "$@" && grep ^Ip: /proc/net/snmp'
IN_NAMESPACE = ["unshare", "--map-root-user", "--net", "sh", "-c", NAMESPACE_SCRIPT, "sh"]


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def run_isolated(home):
    """Runs Python with the given arguments. Returns its output lines and unroutable send count."""
    if not shutil.which("unshare") or subprocess.run([*IN_NAMESPACE, "true"]).returncode:
        skip_missing_dependency("a network namespace (unshare and ip)")
    # Nothing else is inherited: ONNX Runtime disables telemetry when it sees a variable such as CI.
    environment = {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(Path(samref.__file__).parent.parent),
        "HOME": str(home),
        "XDG_CACHE_HOME": str(home / "cache"),
    }

    def run(*arguments, **variables):
        command = [*IN_NAMESPACE, sys.executable, *arguments]
        output = subprocess.check_output(command, env=environment | variables, text=True)
        *lines, names, values = output.splitlines()
        counters = dict(zip(names.split(), values.split(), strict=True))
        return lines, int(counters["OutNoRoutes"])

    return run


def list_files(directory):
    return [path for path in directory.rglob("*") if path.is_file()]


def test_namespace_counts_connection_attempts(run_isolated):
    code = "import socket; socket.socket().connect_ex(('192.0.2.1', 80))"  # reserved by RFC 5737
    assert run_isolated("-c", code) == ([], 1)


def test_resolving_leaves_no_telemetry(run_isolated, home):
    code = "import samref; print(samref.load()('Kari kom. Hun lo.').entities[0].name)"
    assert run_isolated("-c", code) == (["Kari"], 0)
    assert list_files(home) == []


@pytest.mark.slow
def test_telemetry_is_disabled_before_onnxruntime_is_imported(run_isolated):
    require_extra_or_skip("train", "onnxscript")
    code = """
import os, sys
def report_import(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(report_import)
import samref.training.export.onnx_export, samref.inference.onnx_backend
"""
    assert run_isolated("-c", code) == (["1"], 0)


def test_users_telemetry_setting_is_kept(run_isolated):
    code = "import os, samref; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert run_isolated("-c", code, ORT_DISABLE_TELEMETRY="0") == (["0"], 0)


@pytest.mark.ray
def test_local_ray_makes_no_request_and_leaves_no_telemetry(run_isolated, home, tmp_path):
    require_extra_or_skip("ray", "ray")
    source, output = tmp_path / "in.jsonl", tmp_path / "out"
    source.write_text('{"text": "Kari kom. Hun lo."}')
    _, unroutable_count = run_isolated("-m", "samref", "batch", source, output, "--jobs", "1")
    (part,) = output.glob("part-*")
    assert '"entities"' in part.read_text()
    assert unroutable_count == 0
    assert list_files(home) == []


@pytest.mark.ray
def test_local_ray_skips_tpu_detection(run_isolated):
    require_extra_or_skip("ray", "ray")
    code = """
from unittest import mock
from ray._private.accelerators import TPUAcceleratorManager
from ray._private.resource_and_label_spec import ResourceAndLabelSpec
from samref.integrations.batch.cluster import offline_node_options
with (
    mock.patch.object(TPUAcceleratorManager, "get_current_node_num_accelerators", return_value=4),
    offline_node_options() as options,
):
    spec = ResourceAndLabelSpec(resources=options["resources"])
    print(spec.resolve(is_head=True, node_ip_address="127.0.0.1").resources.get("TPU"))
"""
    assert run_isolated("-c", code) == (["0"], 0)
