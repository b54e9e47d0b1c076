"""`samref score`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from samref.cli import options
from samref.cli.output import check_output_is_not_input, open_output
from samref.formats.chains import sanitize_line
from samref.pipeline.gold import read_annotated_documents
from samref.viewer import write_comparison


def score(
    key: Annotated[str, Argument(help="File with the gold annotation.")],
    response: Annotated[str, Argument(help="File to score, or - for CoNLL-U on standard input.")],
    match: options.MatchMode = "head",
    singletons: options.ScoreSingletons = False,
    layers: Annotated[
        bool,
        Option("--layers", help="Also score tokens, sentences, tags, lemmas, trees and names."),
    ] = False,
    errors: Annotated[
        bool, Option("--errors", help="List every difference from the key, with its context.")
    ] = False,
    as_json: options.AsJson = False,
    html: Annotated[
        Path | None, Option(help="Write the key and the response side by side to this HTML file.")
    ] = None,
) -> None:
    """Score a response against a key."""
    from samref.scoring import score_documents
    from samref.scoring.differences import list_errors

    check_output_is_not_input(html, [key, response])
    keys, responses = list(read_annotated_documents(key)), list(read_annotated_documents(response))
    report = score_documents(keys, responses, match, singletons, layers, sources=(key, response))
    if html:
        with open_output(html) as stream:
            stream.writelines(write_comparison(keys, responses, singletons, match))
    records = list_errors(keys, responses, match, singletons) if errors else []
    if as_json:
        print(json.dumps(report.as_json() | ({"errors": records} if errors else {})))
        return
    for record in records:
        print(*_format_error(record), sep="\n", end="\n\n")
    print(report)


def _format_error(error: dict[str, Any]) -> Iterator[str]:
    from samref.scoring.differences import DIFFERENCE_KINDS

    location = sanitize_line(f"{error['document']}, sentence {error['sentence']}")
    yield f"{location}: {error['kind']}. {DIFFERENCE_KINDS[error['kind']]}"
    yield f"  {sanitize_line(error['context'])}"
    for side in ("key", "response"):
        if mention := error[side]:
            head = f" with head {mention['head']}" if error["kind"] == "head" else ""
            line = f"[{mention['text']}]{head} in entity {mention['entity']}, {mention['name']}"
            yield f"  {side + ':':<10}{sanitize_line(line)}"
