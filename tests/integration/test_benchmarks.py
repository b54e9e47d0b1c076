"""The benchmarks' entry point. The benchmarks themselves are too slow to run here."""

import inspect
import subprocess
import sys
from importlib import import_module

import pytest
from conftest import REPOSITORY_ROOT, require_extra_or_skip

from benchmarks.__main__ import BENCHMARKS, create_parser


@pytest.mark.slow
@pytest.mark.parametrize("name", BENCHMARKS)
def test_options_match_parameters_of_main(name):
    if name == "interfaces":
        require_extra_or_skip("spacy", "spacy")
        require_extra_or_skip("ray", "ray")
    benchmark = BENCHMARKS[name]
    command_line = [name, "--data", "corpora"]
    for flag, keywords in benchmark.options:
        command_line += [flag, keywords.get("choices", ["value"])[0]]
    arguments = vars(create_parser().parse_args(command_line))
    parameters = inspect.signature(import_module(f"benchmarks.{benchmark.module}").main).parameters
    assert arguments.keys() - {"name"} == parameters.keys() - {"scratch_directory"}


def test_missing_data_directory_is_a_usage_error(tmp_path):
    command = [sys.executable, "-m", "benchmarks", "animacy", "--data", tmp_path / "missing"]
    result = subprocess.run(command, cwd=REPOSITORY_ROOT, capture_output=True, text=True)
    assert result.returncode == 2
    assert "missing is not a directory" in result.stderr
