"""The percentage of the inputs in cases/texts.jsonl that are processed correctly, by kind.

A case is correct if its language and each of its given results are. The directory `cases` is
beside the corpus directory.
"""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import samref
from benchmarks.common.goals import TargetChecker
from samref.document import Document


def find_errors(case: dict[str, Any], document: Document) -> Iterator[tuple[str, object]]:
    """Yield the name and the actual value of each result that differs from the expected one."""
    actual = {
        "language": document.language,
        "chains": sorted(
            [m.text for m in entity.mentions]
            for entity in document.entities
            if len(entity.mentions) > 1
        ),
        "resolved": document.resolved(),
        "sentences": [sentence.text for sentence in document.sentences],
        "tokens": [token.text for token in document.tokens],
    }
    for field, value in actual.items():
        if field in case and value != (sorted(case[field]) if field == "chains" else case[field]):
            yield field, value


def has_wrong_edit(document: Document, expected: str) -> bool:
    """Whether an edit is absent from `expected`. A pronoun that is left alone is only a miss."""
    for edit in document.edits():
        before = document.text[: edit.start].split(" ")[-2:]
        after = document.text[edit.end :].split(" ")[:2]
        left_context, right_context = " ".join(before), " ".join(after)
        contexts = (left_context + edit.replacement, edit.replacement + right_context)
        if not any(context in expected for context in contexts if context != edit.replacement):
            return True
    return False


def main(data: Path, model: str = "small") -> None:
    lines = (data.parent / "cases" / "texts.jsonl").read_text("utf-8").splitlines()
    cases = list(map(json.loads, lines))
    documents = samref.load(model=model, jobs=1).pipe(case["text"] for case in cases)
    correct_counts: Counter[str] = Counter()
    wrong_rewrite_count = language_error_count = 0
    for case, document in zip(cases, documents, strict=True):
        errors = dict(find_errors(case, document))
        correct_counts[case["kind"]] += not errors
        language_error_count += errors.keys() == {"language"}
        wrong_rewrite_count += "resolved" in errors and has_wrong_edit(document, case["resolved"])
        for field, value in errors.items():
            print(f"{case['kind']}: {case['text']!r}\n  {field}: {value}, expected {case[field]}")
    kind_counts = Counter(case["kind"] for case in cases)
    print(", ".join(f"{kind} {correct_counts[kind]}/{n}" for kind, n in kind_counts.items()))
    print(f"cases in which only the language is wrong: {language_error_count}")
    targets = TargetChecker()
    targets.check_min("percentage of correct cases", 100 * correct_counts.total() / len(cases), 90)
    targets.check_max("cases with a wrong rewrite", wrong_rewrite_count, 0)
    targets.exit_with_status()
