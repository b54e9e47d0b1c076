import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from conftest import REPOSITORY_ROOT

from samref.inference.config import BUNDLED_MODELS_DIRECTORY


@pytest.mark.parametrize(
    ("directory", "max_megabytes"),
    [("small", 45), ("large", 15), ("knowledge", 15), ("resolvers", 10)],
)
def test_bundled_files_are_within_size_limits(directory, max_megabytes):
    files = filter(Path.is_file, (BUNDLED_MODELS_DIRECTORY / directory).rglob("*"))
    assert 0 < sum(file.stat().st_size for file in files) <= max_megabytes * 1_000_000


@pytest.mark.slow
def test_wheel_resolves_text_outside_the_checkout(tmp_path):
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        REPOSITORY_ROOT,
    ]
    subprocess.run(build, check=True, capture_output=True)
    (wheel_path,) = tmp_path.glob("*.whl")
    assert wheel_path.stat().st_size < 100_000_000
    with ZipFile(wheel_path) as wheel:
        wheel.extractall(tmp_path)
    code = (
        "import samref; print(samref.__file__, samref.load()('Kari kom. Hun lo.').entities[0].name)"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert output == f"{tmp_path / 'samref' / '__init__.py'} Kari\n"
    assert (tmp_path / "samref" / "models" / "MODEL_CARD.md").exists()
