"""Running TiMBL, the reference for the memory-based learner, and generating data to compare on."""

import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from samref.learning import MemoryBasedClassifier

Row = list[str]  # the features, then the class

_METRICS = {"overlap": "O", "mvdm": "M", "jeffrey": "J", "numeric": "N"}
_WEIGHTINGS = ("none", "gain_ratio", "information_gain", "chi_squared", "shared_variance")
_DECAYS = {None: "Z", "inverse_distance": "ID", "inverse_linear": "IL", "exponential": "ED:{}"}

#: The columns of `generate_synthetic_rows` that hold numbers.
SYNTHETIC_NUMERIC_COLUMNS = (4, 5, 6)


def format_timbl_options(
    k: int = 1,
    metric: str | list[str] = "overlap",
    weighting: str = "gain_ratio",
    decay: str | None = None,
    threshold: int = 1,
    alpha: float = 1.0,
) -> list[str]:
    if isinstance(metric, str):
        metrics = _METRICS[metric]
    else:
        others = [f"{_METRICS[m]}{n}" for n, m in enumerate(metric, 1) if m != metric[0]]
        metrics = ":".join([_METRICS[metric[0]], *others])
    weights, votes = _WEIGHTINGS.index(weighting), _DECAYS[decay].format(alpha)
    return [f"-k{k}", f"-m{metrics}", f"-w{weights}", f"-d{votes}", f"-L{threshold}"]


def run_timbl(
    training: list[Row], test: list[Row] | None, *options: str, **parameters: Any
) -> tuple[list[str], float]:
    """Return TiMBL's predictions and its reported seconds. `test=None` runs leave-one-out."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for file, rows in (("train", training), ("test", test or [])):
            (directory / file).write_text("".join(" ".join(row) + "\n" for row in rows), "utf-8")
        files = ["-f", "train", "-t", "test" if test else "leave_one_out", "-o", "out"]
        command = ["timbl", *files, "-F", "Columns", *format_timbl_options(**parameters), *options]
        log = subprocess.run(
            command, cwd=directory, capture_output=True, text=True, check=True
        ).stdout
        lines = (directory / "out").read_text("utf-8").splitlines()
    return [line.split(" ")[len(training[0])] for line in lines], float(
        re.findall(r"Seconds taken: (\S+)", log)[0]
    )


def count_disagreements(training: list[Row], test: list[Row], **parameters: Any) -> tuple[int, int]:
    """Count predictions that differ from TiMBL's: in one file, and with each row run alone.

    After its first tie in a file, TiMBL keeps an empty neighbour slot at infinite distance, which
    turns inverse linear decay off for later rows. So a row that differs is rerun alone.
    """
    learner = MemoryBasedClassifier(**parameters).fit(*split_features_and_labels(training))
    predictions = learner.predict(split_features_and_labels(test)[0])
    reference, _ = run_timbl(training, test, **parameters)
    differing = [index for index, label in enumerate(reference) if label != predictions[index]]
    isolated_count = sum(
        run_timbl(training, [test[n]], **parameters)[0][0] != predictions[n] for n in differing
    )
    return len(differing), isolated_count


def split_features_and_labels(rows: list[Row]) -> tuple[list[Row], list[str]]:
    return [row[:-1] for row in rows], [row[-1] for row in rows]


def generate_parameter_grid(
    n_features: int, numeric: tuple[int, ...], k_values: tuple[int, ...]
) -> Iterator[dict[str, Any]]:
    """Every metric, threshold, weighting, k and decay."""
    metrics = [("overlap", 1), ("mvdm", 1), ("mvdm", 3), ("jeffrey", 1), ("jeffrey", 3)]
    for (metric, threshold), weighting, k, decay in product(
        metrics, _WEIGHTINGS, k_values, _DECAYS
    ):
        column_metrics = [
            "numeric" if column in numeric else metric for column in range(n_features)
        ]
        yield {
            "metric": column_metrics,
            "threshold": threshold,
            "weighting": weighting,
            "k": k,
            "decay": decay,
        }


def generate_synthetic_rows(seed: int, count: int) -> list[Row]:
    """Noisy rows with few values (for ties), rare values (often unseen) and numbers."""
    rng = random.Random(seed)
    rows = []
    for _ in range(count):
        small = [rng.randrange(size) for size in (2, 3, 6)]
        word = int(rng.paretovariate(0.6))
        numbers = [rng.randrange(5), rng.randrange(-3, 12), round(rng.gauss(0, 10)) / 10]
        signal = small[0] + small[1] + (word % 3 == 0) + (numbers[0] > 2) + (numbers[2] > 0)
        label = rng.randrange(4) if rng.random() < 0.3 else signal // 2
        rows.append([*(f"v{value}" for value in (*small, word)), *map(str, numbers), "ABCD"[label]])
    return rows


def read_rows(path: Path) -> list[Row]:
    return [line.split(",") for line in path.read_text("utf-8").split()]
