"""The Swedish word space, built in full and as bundled."""

import csv
import json
import sys
from pathlib import Path

from scipy.stats import spearmanr

from benchmarks.common.goals import TargetChecker
from benchmarks.common.timing import measure_process
from samref.knowledge import Knowledge
from samref.knowledge.word_spaces.model import WORD_SPACE_MODELS, WordSpace


def evaluate_swesat(space: WordSpace, model: str, data: Path) -> str:
    """A question is answered if the space knows its word and some alternative."""
    questions = list(map(json.loads, (data / "sv-swesat.jsonl").read_text("utf-8").splitlines()))
    correct = []
    for question in questions:
        scores = [
            space.similarity(question["item"], candidate, model) or 0
            for candidate in question["candidate_answers"]
        ]
        if any(scores):
            correct.append(scores.index(max(scores)) == question["label"])
    accuracy = 100 * sum(correct) / len(correct)
    return f"{accuracy:.1f}% of {len(correct)} answered ({len(questions)} in all)"


def evaluate_supersim(space: WordSpace, model: str, data: Path) -> str:
    with open(data / "sv-supersim.tsv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    known = [row for row in rows if row["word_1"] in space and row["word_2"] in space]
    predicted = [space.similarity(row["word_1"], row["word_2"], model) or 0 for row in known]
    correlation = spearmanr(predicted, [float(row["label"]) for row in known]).statistic
    return f"{correlation:.2f} on {len(known)} of {len(rows)} pairs"


def main(scratch_directory: Path, data: Path, cache: Path) -> None:
    files = sorted(cache.glob("sv-*.conllu"))
    built = measure_process(
        2,
        sys.executable,
        "-m",
        "samref",
        "wordspace",
        "build",
        *files,
        "--output",
        scratch_directory,
    )
    print(f"building took {built.seconds:.0f} s")
    targets = TargetChecker()
    targets.check_max("peak memory in MB", built.peak_memory_mb, 2000)
    for title, knowledge in (
        ("full", Knowledge("sv", scratch_directory)),
        ("bundled", Knowledge("sv")),
    ):
        for model in WORD_SPACE_MODELS:
            results = (
                evaluate(knowledge.word_space, model, data / "lexicons")
                for evaluate in (evaluate_swesat, evaluate_supersim)
            )
            print("{}, {}: SweSAT {}; SuperSim {}".format(title, model, *results))
    targets.exit_with_status()
