"""`samref chunk`."""

from functools import partial
from typing import Annotated

from typer import Option

import samref
from samref.cli import options
from samref.cli.input_spec import open_inputs
from samref.formats.resolved_text import write_chunks


def chunk(
    files: options.InputPaths = None,
    text: options.InputText = None,
    max_words: Annotated[
        int, Option(min=1, help="Maximum words per chunk; a longer sentence is not split.")
    ] = 200,
    output: options.OutputFile = None,
    language: options.TextLanguage = "auto",
    min_confidence: options.MinConfidence = 0,
    relations: options.RelationMode = "split",
    entities: options.KnownEntitiesFile = None,
    model: options.ModelName = "small",
    resolver: options.ResolverName = "neural",
    knowledge: options.KnowledgeDirectory = None,
    device: options.Device = "cpu",
    jobs: options.Jobs = None,
    source_format: options.SourceFormat = None,
    encoding: options.Encoding = None,
    text_field: options.TextField = "text",
    id_field: options.IdField = "id",
) -> None:
    """Split texts into self-contained chunks for retrieval, as JSON Lines."""
    inputs, documents = open_inputs(files, text, source_format, encoding, (text_field, id_field))
    inputs.check_output_path(output, entities)
    pipeline = samref.load(
        resolver,
        model,
        language,
        jobs=jobs,
        knowledge=knowledge,
        min_confidence=min_confidence,
        entities=entities,
        device=device,
        relations=relations,
    )
    documents = pipeline.pipe(documents, inputs.progress.add_tokens)
    inputs.write_output(documents, partial(write_chunks, max_words=max_words), output)
