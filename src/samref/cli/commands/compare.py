"""`samref compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import samref
from samref.cli import options
from samref.cli.output import check_output_is_not_input, open_output
from samref.pipeline.gold import read_annotated_documents
from samref.resolvers import RESOLVER_NAMES


def compare(
    key: Annotated[str, Argument(help="File with the gold annotation.")],
    resolver: Annotated[
        list[str] | None,
        Option(
            callback=options.validate_resolver_names,
            help=f"{options.RESOLVER_HELP} By default all.",
        ),
    ] = None,
    response: Annotated[
        list[str] | None, Option(help="A file with a system's output. Repeatable.")
    ] = None,
    gold_mentions: options.GoldMentions = False,
    keep_analysis: Annotated[
        bool, Option("--keep-analysis", help="Give the resolvers the key's tags, trees and names.")
    ] = False,
    match: options.MatchMode = "head",
    singletons: options.ScoreSingletons = False,
    picture: Annotated[
        Path | None, Option(help="Write Venn diagrams of the per-anaphor results to this SVG file.")
    ] = None,
    as_json: options.AsJson = False,
    language: options.TextLanguage = "auto",
    model: options.ModelName = "small",
    jobs: options.Jobs = None,
    knowledge: options.KnowledgeDirectory = None,
) -> None:
    """Score several resolvers or responses on one key, in one table."""
    from samref import comparing
    from samref.comparing.venn import render_venn_diagrams

    if picture and picture.suffix.lower() != ".svg":
        raise typer.BadParameter(f"{picture} must end in .svg", param_hint="--picture")
    check_output_is_not_input(picture, [key, *(response or ())])
    comparison = comparing.compare(
        samref.load(model=model, language=language, jobs=jobs, knowledge=knowledge),
        read_annotated_documents(key),
        resolver or (() if response else RESOLVER_NAMES),
        {file: list(read_annotated_documents(file)) for file in response or ()},
        gold_mentions=gold_mentions,
        keep_analysis=keep_analysis,
        match=match,
        singletons=singletons,
    )
    print(json.dumps(comparison.as_json()) if as_json else comparison)
    if picture:
        with open_output(picture) as stream:
            stream.write(render_venn_diagrams(comparison))
