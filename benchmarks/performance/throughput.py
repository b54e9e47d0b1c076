"""The pipeline's speed as a ratio to peers in the same run, on Linux with two idle cores."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from benchmarks.common.goals import TargetChecker
from benchmarks.common.timing import SAMPLE_SENTENCE, load_held_out_texts, measure_process

RUN_COUNT = 3
#: The numbers of documents for the main comparison and for the slow systems.
DOCUMENT_COUNT, SLOW_DOCUMENT_COUNT = 80, 8
HAS_VNNI = "vnni" in Path("/proc/cpuinfo").read_text()
SPACY_RATIO_TARGET = 1.0 if HAS_VNNI else 0.65

# Each program prints its seconds for the texts, without loading.
PROGRAM = """
import json, sys, time
{setup}
texts = [json.loads(line)["text"] for line in open(sys.argv[1])]
start_time = time.perf_counter()
for result in {results}: pass
print(time.perf_counter() - start_time)
"""
SPACY = PROGRAM.format(
    setup='import spacy; nlp = spacy.load("nb_core_news_md")',
    results="nlp.pipe(texts, batch_size=16)",
)
SAMREF = PROGRAM.format(
    setup="import samref; resolver = samref.load(model=sys.argv[2])", results="resolver.pipe(texts)"
)
# The encoder of Stanza's coreference model, alone: an upper bound on Stanza's speed.
XLMR_LARGE = PROGRAM.format(
    setup="""
import torch, transformers
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
torch.set_grad_enabled(False)
name, revision = "FacebookAI/xlm-roberta-large", "c23d21b0620b635a76227c604d44e43a9f0ee389"
tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
encoder = transformers.AutoModel.from_pretrained(name, revision=revision, dtype=torch.float32)
""",
    results="(encoder(window[None]) for text in texts"
    " for window in torch.tensor(tokenizer(text).input_ids).split(512))",
)


def write_texts(path: Path, texts: list[str]) -> Path:
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path


def measure_speeds(texts: list[str], commands: dict[str, tuple], run_count: int) -> dict:
    """Return median words per second. The commands alternate, so that they share any noise."""
    word_count = sum(len(text.split()) for text in texts)
    rounds = [
        {name: float(measure_process(*command).stdout) for name, command in commands.items()}
        for _ in range(run_count)
    ]
    speeds = {name: word_count / median(times[name] for times in rounds) for name in commands}
    print(f"{word_count:,} words in {len(texts)} documents")
    for name, speed in speeds.items():
        print(f"  {name}: {speed:,.0f} words/s, {speed / speeds['spaCy']:.3f} of spaCy", flush=True)
    return speeds


def main(
    scratch_directory: Path,
    data: Path,
    spacy_python: str = sys.executable,
    other_models: Sequence[str] = (),
) -> None:
    texts, targets = load_held_out_texts(data), TargetChecker()
    samref, spacy = (sys.executable, "-c", SAMREF), (spacy_python, "-c", SPACY)
    sentence = write_texts(scratch_directory / "sentence.jsonl", [SAMPLE_SENTENCE])

    path = write_texts(scratch_directory / "texts.jsonl", texts[:DOCUMENT_COUNT])
    commands = {
        "spaCy": (1, *spacy, path),
        **{model: (1, *samref, path, model) for model in ("small", *other_models)},
        "two cores": (2, *samref, path, "small"),
    }
    speeds = measure_speeds(texts[:DOCUMENT_COUNT], commands, RUN_COUNT)
    targets.check_min("one core, to spaCy", speeds["small"] / speeds["spaCy"], SPACY_RATIO_TARGET)
    targets.check_min("two cores, to one", speeds["two cores"] / speeds["small"], 1.7)

    measure_process(2, *samref, sentence, "large")  # its first use builds it
    path = write_texts(path, texts[:SLOW_DOCUMENT_COUNT])
    commands = {
        "spaCy": (1, *spacy, path),
        **{model: (1, *samref, path, model) for model in ("small", "large")},
        "XLM-R large": (1, sys.executable, "-c", XLMR_LARGE, path),
    }
    measure_speeds(texts[:SLOW_DOCUMENT_COUNT], commands, run_count=1)

    resolve = sys.executable, "-m", "samref", "resolve", "-o", scratch_directory / "output.json"
    for name, content in (("all documents", texts), ("as one document", ["\n\n".join(texts)])):
        measurement = measure_process(2, *resolve, write_texts(path, content))
        print(f"samref resolve on two cores, {name}: {measurement.seconds:.1f} s")
        targets.check_max("peak memory in MB", measurement.peak_memory_mb, 600)
    samref_seconds, spacy_seconds = (
        median(measure_process(1, *command, sentence).seconds for _ in range(5))
        for command in (resolve, spacy)
    )
    print(f"one sentence from a cold start: {samref_seconds:.2f} s; spaCy {spacy_seconds:.2f} s")
    targets.check_max("cold start, to spaCy's", samref_seconds / spacy_seconds, 1)
    targets.exit_with_status()
