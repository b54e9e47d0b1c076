"""`samref mine`."""

from typing import Annotated

import typer
from typer import Option

from samref.cli import options
from samref.cli.console import print_messages
from samref.cli.inputs import InputFiles


def mine(
    output: options.KnowledgeOutput,
    files: options.InputPaths = None,
    part: Annotated[
        list[str] | None,
        Option(
            help="lexicon, gazetteer, first-names, descriptions, animacy, attachment or "
            "word-space; may be repeated. By default all; the last two from 500,000 tokens."
        ),
    ] = None,
    source_format: options.SourceFormat = None,
    language: options.TextLanguage = "auto",
    model: options.ModelName = "small",
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
) -> None:
    """Mine knowledge from a corpus, to add to the bundled knowledge."""
    from samref.knowledge.building import KNOWLEDGE_COMPONENTS, mine_text

    if unknown := set(part or ()) - set(KNOWLEDGE_COMPONENTS):
        raise typer.BadParameter(
            f"--part must be one of {', '.join(KNOWLEDGE_COMPONENTS)}, got {min(unknown)!r}"
        )
    documents = InputFiles(files, source_format, encoding, strict=True).read_analysed(
        language, model, jobs
    )
    print_messages(*mine_text(documents, output, part or None))
