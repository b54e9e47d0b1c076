"""`samref resolve`."""

from typing import Annotated

from typer import BadParameter, Option

import samref
from samref.cli import options
from samref.cli.input_spec import open_inputs
from samref.cli.output_spec import REWRITING_FORMATS, create_output_spec


def resolve(
    files: options.InputPaths = None,
    text: options.InputText = None,
    to: options.OutputFormat = None,
    output: options.OutputFile = None,
    language: options.TextLanguage = "auto",
    replace: options.ReplaceMode = None,
    style: options.RewriteStyle = None,
    once: options.RewriteOnce = None,
    named_only: options.NamedOnly = False,
    singletons: options.Singletons = False,
    explain: Annotated[
        bool, Option("--explain", help="Explain each link, in the formats chains, json and html.")
    ] = False,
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
    reanalyse: options.Reanalyse = False,
    gold_mentions: options.GoldMentions = False,
) -> None:
    """Find coreference chains, or rewrite texts with names in place of pronouns."""
    output_spec = create_output_spec(
        to, output, "chains", replace=replace, style=style, once=once, named_only=named_only
    )
    no_effect = f"has no effect with --to {output_spec.format}"
    if explain and output_spec.format not in ("chains", "json", "html"):
        raise BadParameter(f"--explain {no_effect}; use chains, json or html")
    if singletons and output_spec.format in REWRITING_FORMATS:
        raise BadParameter(f"--singletons {no_effect}; remove it")
    if relations == "all" and output_spec.format in ("tsv", "conll2012", *REWRITING_FORMATS):
        raise BadParameter(f"--relations all {no_effect}; use json, conllu, brat or html")
    inputs, documents = open_inputs(
        files, text, source_format, encoding, (text_field, id_field), reanalyse, gold_mentions
    )
    inputs.check_output_path(output, entities)
    pipeline = samref.load(
        resolver,
        model,
        language,
        singletons=singletons,
        jobs=jobs,
        knowledge=knowledge,
        explain=explain,
        min_confidence=min_confidence,
        entities=entities,
        device=device,
        relations=relations,
    )
    output_spec.write(inputs, pipeline.pipe(documents, inputs.progress.add_tokens))
