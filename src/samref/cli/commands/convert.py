"""`samref convert`."""

from typer import BadParameter

import samref
from samref.cli import options
from samref.cli.inputs import InputFiles
from samref.cli.output_spec import create_output_spec
from samref.document import Document
from samref.formats.dispatch import ANNOTATED_FORMATS
from samref.formats.singletons import list_related_mentions

# Formats for reading, in which singletons are shown only on request.
_DISPLAY_FORMATS = ("chains", "html", "text", "edits")


def convert(
    files: options.InputPaths = None,
    to: options.OutputFormat = None,
    source_format: options.SourceFormat = None,
    output: options.OutputFile = None,
    language: options.TextLanguage = "auto",
    model: options.ModelName = "small",
    singletons: options.Singletons = False,
    jobs: options.Jobs = None,
    replace: options.ReplaceMode = None,
    style: options.RewriteStyle = None,
    once: options.RewriteOnce = None,
    named_only: options.NamedOnly = False,
    encoding: options.Encoding = None,
) -> None:
    """Convert annotated files to another format, keeping their mentions and chains."""
    output_spec = create_output_spec(
        to,
        output,
        default_format="conllu",
        replace=replace,
        style=style,
        once=once,
        named_only=named_only,
    )
    if source_format not in (None, *ANNOTATED_FORMATS):
        raise BadParameter(f"--from {source_format} holds no chains; use samref resolve")
    inputs = InputFiles(files, source_format, encoding, annotated=True)
    inputs.check_output_path(output)
    documents = samref.load(model=model, language=language, jobs=jobs).keep_chains(
        inputs.read_annotated()
    )
    if output_spec.format in _DISPLAY_FORMATS and not singletons:
        documents = map(_drop_singletons, documents)
    output_spec.write(inputs, documents)


def _drop_singletons(document: Document) -> Document:
    """Known entities, and singletons that a relation links, are retained."""
    related = set(list_related_mentions(document))
    document.entities = [
        entity
        for entity in document.entities
        if len(entity.mentions) > 1 or entity.known or entity.mentions[0] in related
    ]
    document.link_annotations()
    return document
