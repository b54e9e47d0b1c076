"""The output of every resolver and format, compared with the files in tests/data/golden.

After an intended change, run `make golden` and review the diff. The texts must have no near ties,
because int8 scores differ slightly between processors with and without VNNI.
"""

import os
import re

import pytest
from conftest import REPOSITORY_ROOT

import samref
from samref.formats import WRITERS
from samref.languages import LANGUAGES
from samref.resolvers import RESOLVER_NAMES

GOLDEN_DIRECTORY = REPOSITORY_ROOT / "tests" / "data" / "golden"
CONFIDENCE_TOLERANCE = 0.05
#: Confidences are the only decimal numbers in the output, since the texts have none.
CONFIDENCE_PATTERN = re.compile(r"\b[01]\.\d+\b")


def resolve_texts(pipeline):
    documents = [
        samref.Document((GOLDEN_DIRECTORY / "input" / f"{code}.txt").read_text("utf-8"), id=code)
        for code in LANGUAGES
    ]
    return list(pipeline.pipe(documents))


def format_links(document):
    """One line for each entity, with each anaphor's antecedent offset and confidence."""
    for entity in document.entities:
        mentions = (
            f"{mention.text}@{mention.start}"
            + (
                f" -> {mention.antecedent.start} {mention.confidence:.2f}"
                if mention.antecedent
                else ""
            )
            for mention in entity.mentions
        )
        yield f"{document.id} {entity.name}: {', '.join(mentions)}\n"


def assert_matches_golden_file(actual, relative_path):
    path = GOLDEN_DIRECTORY / relative_path
    if os.environ.get("SAMREF_UPDATE_GOLDEN") == "1":
        path.write_text(actual, "utf-8", newline="")
        pytest.skip(f"updated {relative_path}")
    expected = path.read_bytes().decode()
    assert CONFIDENCE_PATTERN.sub("#", actual) == CONFIDENCE_PATTERN.sub("#", expected)
    actual_confidences, expected_confidences = (
        [float(number) for number in CONFIDENCE_PATTERN.findall(output)]
        for output in (actual, expected)
    )
    assert actual_confidences == pytest.approx(expected_confidences, abs=CONFIDENCE_TOLERANCE)


@pytest.fixture(scope="module")
def documents(resolver):
    return resolve_texts(resolver)


@pytest.mark.parametrize("resolver_name", RESOLVER_NAMES)
def test_resolver_links_match_golden_file(resolver_name):
    documents = resolve_texts(samref.load(resolver_name))
    output = "".join(line for document in documents for line in format_links(document))
    assert_matches_golden_file(output, f"resolvers/{resolver_name}.txt")


@pytest.mark.parametrize("format_name", WRITERS)
def test_format_output_matches_golden_file(documents, format_name):
    # A brat file holds one document.
    batches = [[document] for document in documents] if format_name == "brat" else [documents]
    output = "".join(chunk for batch in batches for chunk in WRITERS[format_name](batch))
    if format_name == "html":
        output = output[output.index("<main>") :]  # without the static style sheet and script
    assert_matches_golden_file(output, f"formats/{format_name}.txt")
