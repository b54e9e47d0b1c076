"""Seconds that each command and Python call takes, on a sentence, an article and 30,000 words.

A command's time includes its start-up. Left out is `train network`, which takes as long as its
settings say.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import samref
from benchmarks.common.timing import SAMPLE_SENTENCE, load_held_out_texts, measure_process
from samref.formats import WRITERS, as_json, from_json, read_documents, save_brat
from samref.knowledge import Knowledge
from samref.resolvers import RESOLVER_NAMES
from samref.scoring import score_documents

SAMREF = sys.executable, "-m", "samref"
ARTICLE_WORD_COUNT = 800
LONG_TEXT_REVIEW_COUNT = 70
EXTENSIONS = {"json": "json", "conllu": "conllu", "conll2012": "conll"}
# FILE is the input's path without its extension, and OUT an output that does not exist.
COMMANDS = [
    *(f"resolve FILE.txt --resolver {name}" for name in RESOLVER_NAMES),
    "resolve FILE.txt --model large",
    "resolve FILE.txt --explain --to html",
    "resolve FILE.txt --relations all",
    "index FILE.jsonl --output OUT",
    "chunk FILE.txt",
    "convert FILE.ann",
    "names FILE.txt --classifier memory",
    "attach FILE.txt --method label-free",
    "score FILE.conllu FILE.conllu --layers --html OUT",
    "compare FILE.conllu --resolver neural",
    "stats FILE.conllu",
    "batch FILE.jsonl OUT",
]
# These need the longest text to learn from.
TRAINING_COMMANDS = [
    *(f"train {name} FILE.conllu -o OUT" for name in ("noklestad", "nilsson", "salience")),
    *(f"train {name} FILE.conllu -o OUT" for name in ("names", "attachment")),
    "mine FILE.conllu -o OUT",
    "animacy mine FILE.conllu",
    "wordspace build FILE.conllu -o OUT",
]
LOOKUPS = [
    "--version",
    "compounds barnehagelærer",
    "gender Kari",
    "acronym NRK 'Norsk rikskringkasting'",
    "animacy check lærer",
    "animacy list",
    "wordspace similar lærer",
]
SPACY = """
import sys, spacy
nlp = spacy.blank("nb")
nlp.add_pipe("samref")
nlp(open(sys.argv[1], encoding="utf-8").read())
"""


def time_call(call: Callable, *arguments: object) -> float:
    start_time = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start_time


def print_row(title: str, times: Iterable[float | None], digits: int = 1) -> None:
    cells = ("|" if value is None else f"{value:.{digits}f} |" for value in times)
    print(f"| `{title}` |", *cells, flush=True)


def time_python_calls(texts: list[str], stems: list[Path]) -> None:
    """Also writes each text in every input format."""

    def time_on_inputs(title: str, call: Callable, inputs: list) -> None:
        call(inputs[1])  # loading shows in the commands' times
        print_row(title, [time_call(call, value) for value in inputs], 3)

    print_row("load()", [time_call(lambda: samref.load()), None, None], 3)
    resolver, documents, knowledge = samref.load(), [], Knowledge("nb")
    time_on_inputs("resolver(text)", lambda text: documents.append(resolver(text)), texts)
    documents = documents[1:]
    for document, stem in zip(documents, stems, strict=True):
        save_brat([document], stem.with_suffix(".ann"))
        for name, extension in EXTENSIONS.items():
            stem.with_suffix(f".{extension}").write_text(
                "".join(WRITERS[name]([document])), "utf-8"
            )
        lines = (json.dumps({"text": part}) + "\n" for part in document.text.split("\f"))
        stem.with_suffix(".jsonl").write_text("".join(lines))
    for extension in ("txt", "jsonl", "ann", *EXTENSIONS.values()):
        files = [stem.with_suffix(f".{extension}") for stem in stems]
        time_on_inputs(
            f"read_documents(FILE.{extension})", lambda file: list(read_documents(file)), files
        )
    for name, writer in WRITERS.items():
        time_on_inputs(
            f"write_{name}", lambda doc, writer=writer: "".join(writer([doc])), documents
        )
    time_on_inputs("from_json(as_json(document))", lambda doc: from_json(as_json(doc)), documents)
    time_on_inputs('document.resolved("all")', lambda doc: doc.resolved("all"), documents)
    time_on_inputs("score_documents", lambda doc: score_documents([doc], [doc]), documents)
    for name in ("genders", "find_acronyms"):
        time_on_inputs(f"knowledge.{name}", getattr(knowledge, name), documents)
    for method in ("parser", "label-free", "treebank"):
        time_on_inputs(
            f"knowledge.attach, {method}", partial(knowledge.attach, method=method), documents
        )
    for classifier in ("network", "memory", "maxent"):
        classify = partial(knowledge.classify_names, classifier=classifier)
        time_on_inputs(f"knowledge.classify_names, {classifier}", classify, documents)


def time_command(command: str, stem: Path) -> float:
    output = stem.with_name("out")
    paths = {"FILE": str(stem), "OUT": str(output)}
    words = [re.sub("FILE|OUT", lambda name: paths[name[0]], w) for w in shlex.split(command)]
    seconds = measure_process(2, *SAMREF, *words).seconds
    shutil.rmtree(output) if output.is_dir() else output.unlink(missing_ok=True)
    return seconds


def time_spacy_component(stem: Path) -> float:
    return measure_process(2, sys.executable, "-c", SPACY, stem.with_suffix(".txt")).seconds


def time_server(stem: Path) -> float:
    """From the start to the first response."""
    body = json.dumps({"text": stem.with_suffix(".txt").read_text("utf-8")})
    start_time = time.perf_counter()
    command = [*SAMREF, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            connection = HTTPConnection(server.stderr.readline().strip().rpartition("/")[2])
            connection.request("POST", "/resolve", body)
            response = connection.getresponse()
            if response.status != 200:
                sys.exit(f"the server returned status {response.status}")
            response.read()
            return time.perf_counter() - start_time
        finally:
            server.terminate()


def main(scratch_directory: Path, data: Path, pattern: str = "") -> None:
    reviews = load_held_out_texts(data)
    article = min(reviews, key=lambda text: abs(len(text.split()) - ARTICLE_WORD_COUNT))
    texts = [SAMPLE_SENTENCE, article, "\n\f\n".join(reviews[:LONG_TEXT_REVIEW_COUNT])]
    stems = [scratch_directory / str(number) for number in range(len(texts))]
    header = "".join(f" {len(text.split()):,} words |" for text in texts)
    print(f"| In Python |{header}\n|{' --- |' * 4}")
    time_python_calls(texts, stems)

    print(f"\n| With start-up |{header}\n|{' --- |' * 4}")
    sizes = dict.fromkeys(COMMANDS, stems) | dict.fromkeys(TRAINING_COMMANDS, stems[2:])
    rows = [
        *(
            (command, partial(time_command, command), selected_stems)
            for command, selected_stems in sizes.items()
        ),
        *((command, partial(time_command, command), stems[:1]) for command in LOOKUPS),
        ("serve", time_server, stems),
        ('nlp.add_pipe("samref")', time_spacy_component, stems),
    ]
    for title, measure, selected_stems in rows:
        if re.search(pattern, title):
            if "large" in title:
                measure(stems[0])  # its first use builds it
            print_row(title, [measure(stem) if stem in selected_stems else None for stem in stems])
