"""Runs one benchmark. It prints each measurement, and exits with 1 if a target is missed."""

import argparse
import inspect
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

Option = tuple[str, dict[str, Any]]  # the flag, and the keyword arguments of add_argument


class Benchmark(NamedTuple):
    #: Its `main` takes `data`, the options by name, and optionally `scratch_directory`.
    module: str
    summary: str
    options: tuple[Option, ...] = ()


def create_cache_option(required: bool = True) -> Option:
    description = "the directory of analysed text that `make knowledge` fills"
    return "--cache", {"type": Path, "metavar": "DIR", "required": required, "help": description}


def create_parts_option(*choices: str) -> Option:
    return "--parts", {"nargs": "+", "choices": choices, "help": "run only these parts"}


MODEL: Option = ("--model", {"help": "small (the default), large or a model directory"})
SPACY_PYTHON: Option = ("--spacy-python", {"help": "a Python that has nb_core_news_md"})
OTHER_MODELS: Option = (
    "--other-models",
    {"nargs": "+", "metavar": "MODEL", "help": "time these too"},
)
PATTERN: Option = ("--pattern", {"help": "time only the commands that match"})

BENCHMARKS = {
    "dev-scores": Benchmark(
        "accuracy.dev_scores",
        "a model's scores on the dev sets",
        (MODEL, create_parts_option("tokens", "raw", "case")),
    ),
    "segmentation": Benchmark("accuracy.segmentation", "token and sentence F1 of the segmenter"),
    "language-identification": Benchmark(
        "accuracy.language_identification", "accuracy and speed of language identification"
    ),
    "speakers": Benchmark("accuracy.speakers", "precision and recall of quotation speakers"),
    "ablations": Benchmark("accuracy.ablations", "scores without each feature group", (MODEL,)),
    "calibration": Benchmark("accuracy.calibration", "link precision by confidence", (MODEL,)),
    "rewriting": Benchmark("accuracy.rewriting", "errors and coverage of rewritten text", (MODEL,)),
    "rewriting-links": Benchmark(
        "accuracy.rewriting_links", "rewritten pronouns against the keys, by threshold", (MODEL,)
    ),
    "fine-tuning": Benchmark("accuracy.fine_tuning", "default fine-tuning on two documents"),
    "decoder": Benchmark("accuracy.decoder", "what each constraint of the decoder adds", (MODEL,)),
    "cases": Benchmark("accuracy.cases", "short inputs that are easy to get wrong", (MODEL,)),
    "cross-document": Benchmark(
        "accuracy.cross_document",
        "precision and recall of the index's links",
        (
            MODEL,
            (
                "--resolved",
                {
                    "type": Path,
                    "metavar": "FILE",
                    "help": "cache the resolved sample in this JSON file",
                },
            ),
        ),
    ),
    "retrieval": Benchmark(
        "accuracy.retrieval", "BM25 recall of name queries over chunks", (MODEL,)
    ),
    "archive": Benchmark(
        "performance.archive",
        "indexing speed, search latency and memory",
        (create_parts_option("search", "indexing"),),
    ),
    "relations": Benchmark(
        "accuracy.relations",
        "split antecedents and bridging",
        (MODEL, create_parts_option("dev", "cross-validation")),
    ),
    "thesis-resolvers": Benchmark(
        "accuracy.thesis_resolvers",
        "accuracy and speed of the theses' resolvers",
        (create_parts_option("accuracy", "speed"),),
    ),
    "claims": Benchmark(
        "accuracy.claims",
        "the theses' claims, with every variant retrained",
        (create_cache_option(), create_parts_option("noklestad", "nilsson")),
    ),
    "throughput": Benchmark(
        "performance.throughput",
        "speed and memory, compared with spaCy",
        (SPACY_PYTHON, OTHER_MODELS),
    ),
    "long-documents": Benchmark(
        "performance.long_documents",
        "time and memory on novels, many documents and odd text",
        (MODEL, create_parts_option("novels", "many", "odd")),
    ),
    "interfaces": Benchmark(
        "performance.interfaces",
        "throughput of spaCy, the server and Ray",
        (create_parts_option("spacy", "server", "ray"),),
    ),
    "server-latency": Benchmark(
        "performance.server_latency", "the server with slow, long and disconnecting clients"
    ),
    "commands": Benchmark("performance.commands", "seconds for each command", (PATTERN,)),
    "names": Benchmark("knowledge.names", "the name classifiers on the dev sets"),
    "name-cross-validation": Benchmark(
        "knowledge.name_cross_validation",
        "the name classifiers in ten folds",
        (create_cache_option(),),
    ),
    "lexical": Benchmark("knowledge.lexical", "compound heads, first-name gender and acronyms"),
    "attachment": Benchmark(
        "knowledge.attachment",
        "PP attachment; with --cache, each learner is also retrained",
        (create_cache_option(required=False),),
    ),
    "animacy": Benchmark("knowledge.animacy", "the bundled animacy tables"),
    "word-spaces": Benchmark(
        "knowledge.word_spaces", "the Swedish word space", (create_cache_option(),)
    ),
    "learner-speed": Benchmark("learners.speed", "the memory-based learner's speed against TiMBL"),
    "timbl-agreement": Benchmark("learners.timbl_agreement", "its agreement with TiMBL"),
}


def create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    subparsers = parser.add_subparsers(dest="name", metavar="NAME", required=True)
    for name, benchmark in BENCHMARKS.items():
        subparser = subparsers.add_parser(
            name,
            help=benchmark.summary,
            description=benchmark.summary,
            argument_default=argparse.SUPPRESS,
        )
        subparser.add_argument(
            "--data", type=Path, metavar="DIR", required=True, help="the corpus directory"
        )
        for flag, keywords in benchmark.options:
            subparser.add_argument(flag, **keywords)
    return parser


def main() -> None:
    parser = create_parser()
    arguments = vars(parser.parse_args())
    if not arguments["data"].is_dir():
        parser.error(f"--data {arguments['data']} is not a directory")
    run_benchmark = import_module(f"benchmarks.{BENCHMARKS[arguments.pop('name')].module}").main
    with TemporaryDirectory() as scratch_directory:
        if "scratch_directory" in inspect.signature(run_benchmark).parameters:
            arguments["scratch_directory"] = Path(scratch_directory)
        run_benchmark(**arguments)


if __name__ == "__main__":
    main()
