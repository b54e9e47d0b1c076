"""The theses' resolvers."""

import time
from collections.abc import Sequence
from pathlib import Path

import samref
from benchmarks.common.goals import TargetChecker
from benchmarks.common.timing import load_held_out_texts
from samref.comparing import compare
from samref.comparing.report import PRIMARY_PRONOUN_LABEL
from samref.formats import read_documents
from samref.resolvers import RESOLVER_NAMES

COMBINED_BASELINE = "string-match:pronouns=recency"
RESOLVERS = (*RESOLVER_NAMES, "noklestad:preset=thesis", "nilsson:linking=closest-first")


def measure_accuracy(data: Path, targets: TargetChecker) -> None:
    pipeline = samref.load()
    for name in ("nb", "nn", "sv", "no-fiction"):
        key = list(read_documents(data / "coref" / f"{name}-dev.conllu"))
        predicted, gold = (
            {
                metrics["name"]: metrics
                for metrics in compare(pipeline, key, names, gold_mentions=gold_mentions).metrics
            }
            for names, gold_mentions in (
                (RESOLVERS, False),
                (("nilsson", COMBINED_BASELINE), True),
            )
        )
        print(
            f"\n{name}, {predicted['neural']['pronouns'][PRIMARY_PRONOUN_LABEL]['cases']} pronouns"
        )
        for resolver, metrics in predicted.items():
            pronouns = "{accuracy:.1f} ({interval[0]:.0f}–{interval[1]:.0f})".format_map(
                metrics["pronouns"][PRIMARY_PRONOUN_LABEL]
            )
            print(
                f"{resolver}: CoNLL {metrics['conll']:.1f}, "
                f"MUC {metrics['muc']['f1']:.1f}, pronouns {pronouns}"
            )
        print("gold mentions, MUC:", *(f"{k} {v['muc']['f1']:.1f}" for k, v in gold.items()))
        accuracies = {
            resolver: metrics["pronouns"][PRIMARY_PRONOUN_LABEL]["accuracy"]
            for resolver, metrics in predicted.items()
        }
        if name != "no-fiction":
            targets.check_min(
                "noklestad over recency", accuracies["noklestad"] - accuracies["recency"], 6
            )
        if name == "nb":
            for resolver, target in (("noklestad", 72), ("salience", 58), ("centering", 45)):
                targets.check_min(resolver, accuracies[resolver], target)
        if name in ("nb", "sv"):
            targets.check_min("nilsson, gold mentions", gold["nilsson"]["muc"]["f1"], 70)


def measure_speed(data: Path, targets: TargetChecker) -> None:
    """On one core, after a first text has loaded the models."""
    first, *texts = load_held_out_texts(data)[:70]
    words = sum(len(text.split()) for text in texts)
    print(f"\n{words:,} words, as {len(texts)} documents and as one")
    seconds = {}
    for name in RESOLVER_NAMES:
        resolver = samref.load(name, language="nb", jobs=1)
        resolver(first)
        for shape, inputs in (("many", texts), ("one", ["\n\n".join(texts)])):
            started = time.perf_counter()
            for _ in resolver.pipe(inputs):
                pass
            seconds[name, shape] = time.perf_counter() - started
            targets.check_min(
                f"{name}, {shape}, to neural", seconds["neural", shape] / seconds[name, shape], 0.5
            )


def main(data: Path, parts: Sequence[str] = ("accuracy", "speed")) -> None:
    targets = TargetChecker()
    for part in parts:
        {"accuracy": measure_accuracy, "speed": measure_speed}[part](data, targets)
    targets.exit_with_status()
