import os

import pytest

from samref.utils import concurrency


@pytest.mark.parametrize(
    ("cgroup_files", "expected"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000\n"}, 8),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "10000 100000\n"}, 1),
        ({"cpu.max": "6400000 100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
    ],
)
def test_cpu_count_respects_cgroup_quota(monkeypatch, tmp_path, cgroup_files, expected):
    (tmp_path / "cpu").mkdir()
    for filename, content in cgroup_files.items():
        (tmp_path / filename).write_text(content)
    monkeypatch.setattr(concurrency, "_CGROUP_DIRECTORY", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(8), raising=False)
    assert concurrency.get_cpu_count() == expected
