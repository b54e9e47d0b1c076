"""A novel as one document, memory over many documents, and odd text.

The parts are novels, many and odd. All are run by default; of the large model, only one novel.
"""

import json
import re
import shutil
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.common.goals import TargetChecker
from benchmarks.common.novels import read_novel, truncate_words
from benchmarks.common.timing import ProcessMeasurement, load_held_out_texts, measure_process
from samref.formats import read_documents, write_html

WORD_COUNT = 100_000
#: Novels that the student's recipe excludes: the main character, then others to keep apart.
NOVELS = {
    "NOR0074": ("Staali", "Aslak", "Gunhild", "Torbjørg", "Torgeir", "Olav"),
    "NOR0068": ("Torkild", "Rose", "fru Wegner", "Aksel", "Doris", "Betzy", "Ivar"),
    "SWE1256126": ("Micaela", "Gaetano", "Elisa", "Falco", "Giannita", "Ferrante"),
}
MANY_DOCUMENTS_PROGRAM = """
import json, resource, sys, samref
texts = json.load(open(sys.argv[1]))
for count, _ in enumerate(samref.load(model=sys.argv[2]).pipe(texts), 1):
    if count % 2500 == 0:
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""
ODD_TEXTS = {
    "no punctuation": "Kari og mannen hennes ",
    "one word": "abcdefghij" * 2,
    "a table of numbers": "1 204,5\t17\t3 000\t12.4\n",
    "emoji": "😀👍🏽 🇳🇴 ",
    "right to left": "שלום עולם مرحبا بالعالم ",
    "unclosed marks": "«a ( *b _c [d ",
}


def time_viewer(output: Path) -> None:
    page = output.with_suffix(".html")
    page.write_text("".join(write_html(read_documents(output))), "utf-8")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        steps = {
            "open": lambda: tab.goto(page.as_uri()),
            "first touch": lambda: tab.locator("nav button").nth(1).dispatch_event("click"),
            "longest chain": lambda: tab.locator("nav button").first.dispatch_event("click"),
        }
        for title, step in steps.items():
            start_time = time.perf_counter()
            step()
            tab.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            print(f"viewer, {title}: {time.perf_counter() - start_time:.2f} s")


def time_resolve(directory: Path, model: str, text: str) -> ProcessMeasurement:
    (source := directory / "in.txt").write_text(text, "utf-8")
    command = sys.executable, "-m", "samref", "resolve", source, "--to", "json"
    return measure_process(
        2, *command, "-o", directory / "out.json", "--model", model, "--singletons"
    )


def check_characters(targets: TargetChecker, output: Path, names: tuple[str, ...]) -> None:
    """Report each name's completeness and purity in its largest entity."""
    document = json.loads(output.read_bytes())
    entities = document["entities"]
    mentions = [(e["id"], mention["text"]) for e in entities for mention in e["mentions"]]
    counts = {}
    for name in names:
        # Old spelling has capitals on nouns, and "Staalis Liv" is his life, not him.
        matches_name = re.compile(rf"(?i:(don |donna )?{name})(s| [A-Z]\w+)?").fullmatch
        counts[name] = Counter(entity for entity, text in mentions if matches_name(text))
    for name, entity_counts in counts.items():
        entity, count = entity_counts.most_common(1)[0]
        completeness = 100 * count / entity_counts.total()
        purity = 100 * count / sum(other[entity] for other in counts.values())
        if name == names[0]:
            targets.check_min(
                f"completeness of {name}, {entity_counts.total()} mentions",
                completeness,
                95,
            )
            targets.check_min("its purity, in per cent", purity, 95)
            written = list(re.finditer(rf"\b{name}s?\b", document["text"]))
            spans = next(e["mentions"] for e in entities if e["id"] == entity)
            covered_count = sum(
                any(m["start"] <= w.start() < m["end"] for m in spans) for w in written
            )
            print(f"of all {len(written)} occurrences: {covered_count / len(written):.0%}")
        else:
            print(f"{name}: {completeness:.0f}% complete, {purity:.0f}% pure")


def measure_novels(targets: TargetChecker, directory: Path, data: Path, model: str) -> None:
    startup_seconds = time_resolve(directory, model, "Kari kom. Hun lo.").seconds
    for number, (prefix, names) in enumerate(NOVELS.items()):
        text = read_novel(data, prefix, WORD_COUNT)
        tenth = time_resolve(directory, model, truncate_words(text, len(text.split()) // 10))
        full = time_resolve(directory, model, text)
        print(f"{prefix}: {len(text.split()):,} words in {full.seconds:.1f} s")
        targets.check_max("peak memory in MB", full.peak_memory_mb, 1000)
        ratio = (full.seconds - startup_seconds) / (tenth.seconds - startup_seconds)
        targets.check_max("time without start-up, to a tenth's", ratio, 12)
        check_characters(targets, directory / "out.json", names)
        if model == "large":
            return
        if number == 0:
            time_viewer(directory / "out.json")


def measure_many_documents(targets: TargetChecker, directory: Path, data: Path, model: str) -> None:
    sentences = re.split(r"(?<=\.)\s+", " ".join(load_held_out_texts(data)))
    texts = [f"Nr{n}. {sentences[n % len(sentences)]} {sentences[-n // 3]}" for n in range(10_000)]
    (source := directory / "many.json").write_text(json.dumps(texts))
    output = measure_process(
        2, sys.executable, "-Wignore", "-c", MANY_DOCUMENTS_PROGRAM, source, model
    ).stdout
    peaks = list(map(float, output.split()))
    print("peak MB after each 2,500 documents:", *(f"{peak:.0f}" for peak in peaks))
    targets.check_max("the last, to the second", peaks[-1] / peaks[1], 1.05)


def measure_odd_text(targets: TargetChecker, directory: Path, _data: Path, model: str) -> None:
    for title, unit in ODD_TEXTS.items():
        short, long = (
            time_resolve(directory, model, unit * (n // len(unit))) for n in (25_000, 100_000)
        )
        print(
            f"{title}: 100,000 characters in {long.seconds:.1f} s and {long.peak_memory_mb:.0f} MB"
        )
        targets.check_max("time, to a quarter's", long.seconds / short.seconds, 4.5)


def main(
    scratch_directory: Path, data: Path, model: str = "small", parts: Sequence[str] = ()
) -> None:
    targets, measurements = (
        TargetChecker(),
        {"novels": measure_novels, "many": measure_many_documents, "odd": measure_odd_text},
    )
    for part in parts or (["novels"] if model == "large" else measurements):
        measurements[part](targets, scratch_directory, data, model)
    targets.exit_with_status()
