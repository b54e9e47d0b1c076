"""Whether default fine-tuning learns two documents, and what it costs on a dev set."""

import time
from pathlib import Path

import samref
from benchmarks.common.dev_sets import get_dev_path, read_unannotated
from benchmarks.common.goals import TargetChecker
from samref.cli import run_command
from samref.formats import read_documents, write_conllu
from samref.scoring import score_documents


def score_model(model: str | Path, path: Path) -> float:
    response = samref.load(model=model).pipe(read_unannotated(path))
    return score_documents(read_documents(path), response).conll


def main(scratch_directory: Path, data: Path) -> None:
    corpus = read_documents(data / "coref" / "sv-written-train.conllu")  # unseen by the model
    documents = sorted(corpus, key=lambda document: len(document.tokens))[-2:]
    train_path, model = scratch_directory / "train.conllu", scratch_directory / "model"
    train_path.write_text("".join(write_conllu(documents)), "utf-8")
    start_time = time.perf_counter()
    run_command(["train", "network", str(train_path), "--output", str(model)])
    token_count = sum(len(document.tokens) for document in documents)
    print(f"{token_count} tokens, {time.perf_counter() - start_time:.0f} s with the export")
    targets = TargetChecker()
    before, after = (score_model(name, train_path) for name in ("small", model))
    targets.check_min(f"CoNLL F1 on the two documents, from {before:.1f}", after, 95)
    before, after = (score_model(name, get_dev_path(data, "sv")) for name in ("small", model))
    targets.check_min(f"CoNLL F1 on sv-dev, from {before:.1f}", after, before - 2)
    targets.exit_with_status()
