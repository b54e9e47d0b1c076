"""How often the memory-based learner makes the same prediction as TiMBL."""

import sys
from collections import Counter
from pathlib import Path

from benchmarks.learners.timbl import (
    SYNTHETIC_NUMERIC_COLUMNS,
    Row,
    count_disagreements,
    generate_parameter_grid,
    generate_synthetic_rows,
    read_rows,
)

TARGET = 99.9
K_VALUES = (1, 2, 3, 11)


def measure_agreement(
    name: str, training: list[Row], test: list[Row], numeric: tuple[int, ...]
) -> float:
    counts: Counter[str] = Counter()
    for parameters in generate_parameter_grid(len(test[0]) - 1, numeric, K_VALUES):
        in_file, alone = count_disagreements(training, test, **parameters)
        counts.update(total=len(test), in_file=in_file, alone=alone)
        counts["other_decays"] += in_file * (parameters["decay"] != "inverse_linear")
        if alone:
            print(f"  {alone} differ: {parameters | {'metric': parameters['metric'][0]}}")
    percentage, in_file_percentage = (
        100 - 100 * counts[key] / counts["total"] for key in ("alone", "in_file")
    )
    print(
        f"{name}: {counts['total']:,} predictions. Rows run alone: {counts['alone']} differ, "
        f"{percentage:.3f}% agree (target {TARGET}). Whole files: {counts['in_file']} differ, "
        f"{in_file_percentage:.3f}% agree; {counts['other_decays']} without inverse linear decay."
    )
    return percentage


def main(data: Path) -> None:
    dimin = [read_rows(data / "timbl" / f"dimin.{part}") for part in ("train", "test")]
    percentages = [measure_agreement("dimin", *dimin, ())]
    generated = generate_synthetic_rows(1, 1500), generate_synthetic_rows(2, 500)
    percentages.append(measure_agreement("generated", *generated, SYNTHETIC_NUMERIC_COLUMNS))
    symbolic = ([[*row[:4], row[-1]] for row in rows] for rows in generated)
    percentages.append(measure_agreement("generated, symbols only", *symbolic, ()))
    sys.exit(min(percentages) < TARGET)
