import importlib
import importlib.util
import io
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

import samref
from samref.cli import run_command
from samref.knowledge import Knowledge

REPOSITORY_ROOT = Path(__file__).parent.parent
STORED_DIRECTORY = REPOSITORY_ROOT / "tests" / "stored"

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],  # it times the machine, not the code
)
settings.load_profile("quick")


MARKERS_BY_FIXTURE = {
    "browser": "browser",
    "data_directory": "slow",
    "timbl_path": "slow",
    "torch": "slow",
}


@pytest.hookimpl(tryfirst=True)  # before -m deselects
def pytest_collection_modifyitems(items):
    """Mark each test by the fixtures that it uses, directly or through other fixtures."""
    for item in items:
        for fixture_name in MARKERS_BY_FIXTURE.keys() & item.fixturenames:
            item.add_marker(MARKERS_BY_FIXTURE[fixture_name])


def skip_missing_dependency(dependency):
    """Skip the test for a user, and fail it in CI."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{dependency} is missing")
    pytest.skip(f"{dependency} is missing")


@pytest.fixture(scope="session")
def data_directory():
    directory = Path(os.environ.get("SAMREF_DATA", REPOSITORY_ROOT.parent / "shared" / "data"))
    return (
        directory
        if directory.is_dir()
        else skip_missing_dependency("the corpus directory (SAMREF_DATA)")
    )


@pytest.fixture(scope="session")
def timbl_path():
    return shutil.which("timbl") or skip_missing_dependency("timbl")


@pytest.fixture(scope="session")
def torch():
    try:
        importlib.import_module("samref.training.train")
    except ModuleNotFoundError:
        skip_missing_dependency("the train extra")
    return sys.modules["torch"]


def require_extra_or_skip(name, module):
    if not importlib.util.find_spec(module):
        skip_missing_dependency(f"the {name} extra")


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or skip_missing_dependency("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        instance = playwright.chromium.launch(executable_path=chromium)
        yield instance
        instance.close()


@pytest.fixture
def page(browser):
    """A tab that fails the test if a script throws or the page's policy blocks something."""
    tab, problems = browser.new_page(), []
    tab.on("pageerror", problems.append)
    tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
    yield tab
    tab.close()
    assert problems == []


@pytest.fixture(scope="session")
def resolver():
    return samref.load()


@pytest.fixture(scope="session")
def knowledge_by_language():
    return {code: Knowledge(code) for code in ("nb", "nn", "sv")}


@pytest.fixture(scope="session")
def example_texts():
    names = {"nb": "bokmal", "nn": "nynorsk", "sv": "svenska"}
    return {
        code: (REPOSITORY_ROOT / "examples" / f"{name}.txt").read_text("utf-8")
        for code, name in names.items()
    }


@pytest.fixture
def run_cli(capsys, monkeypatch, tmp_path):
    """Runs a command in an empty directory."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def invoke(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        code = run_command([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return invoke
