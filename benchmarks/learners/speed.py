"""The memory-based learner's speed beside TiMBL's, one core each."""

import time
import tracemalloc
from pathlib import Path
from random import Random

from benchmarks.common.goals import TargetChecker
from benchmarks.common.narc_rows import build_attachment_rows, build_name_rows, build_pair_rows
from benchmarks.learners.timbl import run_timbl, split_features_and_labels
from samref.formats import read_documents
from samref.learning import MemoryBasedClassifier

SHAPES = {
    "PP attachment": (build_attachment_rows, {}),
    "names": (build_name_rows, {"metric": "mvdm", "k": 11}),
    "mention pairs": (build_pair_rows, {}),
}
MAX_TRAINING_ROWS = 100_000
TEST_ROWS = 1000


def main(data: Path) -> None:
    train, dev = (
        [
            document
            for code in ("nb", "nn")
            for document in read_documents(data / f"coref/{code}-{part}.conllu")
        ]
        for part in ("train", "dev")
    )
    targets = TargetChecker()
    for name, (build_rows, parameters) in SHAPES.items():
        training = [row for document in train for row in build_rows(document)][:MAX_TRAINING_ROWS]
        test = Random(0).sample(
            [row for document in dev for row in build_rows(document)], TEST_ROWS
        )
        reference, timbl_seconds = run_timbl(training, test, **parameters)
        (X, y), (rows, _) = split_features_and_labels(training), split_features_and_labels(test)
        MemoryBasedClassifier(**parameters).fit(X[:100], y[:100]).predict(
            rows[:1]
        )  # loads the kernels

        timestamps = [time.perf_counter()]
        learner = MemoryBasedClassifier(**parameters).fit(X, y)
        timestamps.append(time.perf_counter())
        predictions = learner.predict(rows)
        timestamps.append(time.perf_counter())
        for row in rows:
            learner.predict([row])
        timestamps.append(time.perf_counter())
        fit_seconds, batch_seconds, single_seconds = (
            timestamps[n + 1] - timestamps[n] for n in range(3)
        )
        tracemalloc.start()
        MemoryBasedClassifier(**parameters).fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()

        values = max(len(set(column)) for column in zip(*X, strict=True))
        print(
            f"\n{name}: {len(X):,} rows, {len(X[0])} features, up to {values:,} values; "
            f"fitting takes {fit_seconds:.2f} s and {peak / 1e6:.0f} MB\n"
            f"rows a second: TiMBL {TEST_ROWS / timbl_seconds:,.0f}, "
            f"Samref {TEST_ROWS / batch_seconds:,.0f}, "
            f"one at a time {TEST_ROWS / single_seconds:,.0f}; "
            f"{sum(predictions == reference)} of {TEST_ROWS} predictions agree"
        )
        targets.check_min("to TiMBL", timbl_seconds / batch_seconds, 10)
        targets.check_min("one at a time, to TiMBL", timbl_seconds / single_seconds, 10)
    targets.exit_with_status()
