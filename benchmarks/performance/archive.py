"""Indexing speed relative to `pipe`, and search latency and memory on a synthetic archive."""

import json
import random
import sys
import time
from collections.abc import Callable, Iterator
from itertools import accumulate, product
from pathlib import Path

import samref
from benchmarks.common.goals import TargetChecker
from benchmarks.common.timing import load_held_out_texts, measure_process
from samref.index import Index
from samref.index.records import (
    Annotations,
    DocumentRecord,
    MentionRecord,
    NameRecord,
    QuotationRecord,
)
from samref.index.schema import write_transaction
from samref.index.writer import IndexWriter

DOCUMENT_COUNT = 100_000
NAMES_PER_DOCUMENT = 4
BATCH_SIZE = 5000
TIMED_TEXT_COUNT = 40
GIVEN_NAMES = ("Kari", "Ola", "Randi", "Per", "Ingrid", "Lars", "Anne", "Erik", "Eva", "Nils")
SYLLABLES = [consonant + vowel for consonant, vowel in product("bdgklmnrtv", "aeiouy")]
SURNAMES = [f"{a}{b}land".title() for a, b in product(SYLLABLES, repeat=2)]
#: In descending order of frequency.
PEOPLE = [f"{given_name} {surname}" for given_name in GIVEN_NAMES for surname in SURNAMES]
FILLER = "Saken skal behandles i neste uke. " * 6 + "\n"
# VmHWM is reset by exec, whereas ru_maxrss would include this process's memory.
PEAK_MEMORY_SCRIPT = """
import sys
from samref.cli import run_command
status = run_command(sys.argv[1:])
print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])
sys.exit(status)
"""


def generate_documents(count: int) -> Iterator[tuple[DocumentRecord, Annotations]]:
    """Each paragraph has a Zipf-distributed person, two pronouns and a quotation."""
    generator = random.Random(0)
    weights = list(accumulate(1 / rank for rank in range(1, len(PEOPLE) + 1)))
    for number in range(count):
        text, annotations = "", Annotations({}, [])
        for person in generator.choices(PEOPLE, cum_weights=weights, k=NAMES_PER_DOCUMENT):
            name, sentence = NameRecord(person, "person"), f"{person} sa «Ja» da hun tok sin tur."
            start, end = len(text), len(text) + len(sentence)
            for word, kind in ((person, "name"), ("hun", "pronoun"), ("sin", "pronoun")):
                offset = start + sentence.index(word)
                mention = MentionRecord(offset, offset + len(word), word, kind, start, end)
                annotations.chains.setdefault(name, []).append(mention)
            offset = start + sentence.index("Ja")
            speaker = start, start + len(person), person
            quotation = QuotationRecord(offset, offset + 2, "Ja", "speech", 1.0, *speaker)
            annotations.quotations.append((name, quotation))
            text += f"{sentence} {FILLER}"
        yield DocumentRecord(str(number), number, "", "nb", "", "", "{}", text), annotations


def build_archive(path: Path, count: int) -> None:
    documents = generate_documents(count)
    with Index(path) as index:
        for _ in range(count // BATCH_SIZE):
            with write_transaction(index.connection):
                writer = IndexWriter(index.connection)
                for _ in range(BATCH_SIZE):
                    writer.insert_document(None, *next(documents))
                writer.update_links()


def measure_seconds(function: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def check_search(checker: TargetChecker, path: Path) -> None:
    with Index(path) as index:
        queries = {
            "the most mentioned entities": index.list_entities,
            "the first 100 passages of the most frequent name": lambda: index.search(
                PEOPLE[0], limit=100
            ),
            "all passages of the 100th name": lambda: index.search(PEOPLE[99]),
            "all quotations of the 100th name": lambda: index.search(PEOPLE[99], quotes=True),
            "all passages of a rare name in the genitive": lambda: index.search(f"{PEOPLE[9999]}s"),
            "the candidates for a surname": lambda: index.find_entities(SURNAMES[0]),
            "the candidates for a first name": lambda: index.find_entities(GIVEN_NAMES[0]),
        }
        for description, query in queries.items():
            seconds = measure_seconds(query)
            checker.check_max(f"ms for {description} ({len(query()):,})", 1000 * seconds, 100)
        passage_count = len(index.search(PEOPLE[0]))
        seconds = measure_seconds(lambda: index.search(PEOPLE[0]))
        print(
            f"ms for all {passage_count:,} passages of the most frequent name: {seconds * 1e3:.0f}"
        )


def check_memory(checker: TargetChecker, small: Path, large: Path, texts_path: Path) -> None:
    command = sys.executable, "-c", PEAK_MEMORY_SCRIPT
    for description, make_arguments in {
        "search": lambda path: ("search", path, PEOPLE[0], "-o", path.with_suffix(".json")),
        "index": lambda path: ("index", texts_path, "-o", path),
    }.items():
        small_mb, large_mb = (
            int(measure_process(1, *command, *make_arguments(path)).stdout) / 1024
            for path in (small, large)
        )
        print(f"peak MB of {description}: {small_mb:.0f} and {large_mb:.0f}")
        checker.check_max(
            f"{description}: memory ratio of the two archives", large_mb / small_mb, 1.1
        )


def check_indexing_speed(checker: TargetChecker, texts: list[str], path: Path) -> None:
    """The best of two alternating runs each, after a warm-up."""
    resolver = samref.load()
    with Index(path) as index:
        index.add_documents(resolver.pipe(texts[:3]))
        pipe_seconds, index_seconds = [], []
        for run in range(2):
            documents = (samref.Document(text, id=f"{run}-{n}") for n, text in enumerate(texts))
            pipe_seconds.append(measure_seconds(lambda: sum(1 for _ in resolver.pipe(texts))))
            start_time = time.perf_counter()
            index.add_documents(resolver.pipe(documents))
            index_seconds.append(time.perf_counter() - start_time)
    checker.check_min("indexing speed / pipe speed", min(pipe_seconds) / min(index_seconds), 0.9)


def main(
    data: Path, scratch_directory: Path, parts: tuple[str, ...] = ("search", "indexing")
) -> None:
    checker, texts = TargetChecker(), load_held_out_texts(data)[:TIMED_TEXT_COUNT]
    if "search" in parts:
        small, large = scratch_directory / "small.db", scratch_directory / "large.db"
        build_archive(small, DOCUMENT_COUNT // 10)
        build_archive(large, DOCUMENT_COUNT)
        texts_path = scratch_directory / "texts.jsonl"
        texts_path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts[:5]))
        check_memory(checker, small, large, texts_path)
        check_search(checker, large)
    if "indexing" in parts:
        check_indexing_speed(checker, texts, scratch_directory / "timed.db")
    checker.exit_with_status()
