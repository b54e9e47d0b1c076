"""`samref animacy`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

import samref.knowledge
from samref.cli import options
from samref.cli.console import print_messages
from samref.cli.inputs import InputFiles
from samref.cli.output import print_row

if TYPE_CHECKING:
    from samref.knowledge.animacy.lexicon import AnimacyLexicon

animacy_app = typer.Typer(help="Classify nouns as animate or inanimate.")

_OfflineMethod = Annotated[
    Literal["whole", "all-patterns", "low-risk"],
    Option(help="The full method, or only the search patterns."),
]
_LABELS = {True: "animate", False: "inanimate", None: "unknown"}


@animacy_app.command()
def mine(
    files: options.InputPaths = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Knowledge directory to write to.")
    ] = None,
    method: _OfflineMethod = "whole",
    source_format: options.SourceFormat = None,
    language: options.TextLanguage = "auto",
    model: options.ModelName = "small",
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
) -> None:
    """The offline method: list the animate nouns of a corpus, by descending evidence."""
    from samref.knowledge.animacy.index import load_animacy_table
    from samref.knowledge.animacy.lexicon import ANIMACY_FILE
    from samref.knowledge.building import mine_text

    documents = InputFiles(files, source_format, encoding, strict=True).read_analysed(
        language, model, jobs
    )
    with TemporaryDirectory() as scratch:
        directory = output or Path(scratch)
        results = mine_text(documents, directory, ["animacy"])
        print_messages(*results)
        for code, _ in results:
            _print_ranked(load_animacy_table(directory / code / ANIMACY_FILE, code), code, method)


@animacy_app.command("list")
def list_nouns(
    method: _OfflineMethod = "whole",
    language: options.WordLanguage = "nb",
    knowledge: options.KnowledgeDirectory = None,
) -> None:
    """List the animate nouns that have been mined, by descending evidence."""
    _print_ranked(samref.knowledge.Knowledge(language, knowledge).animacy, language, method)


def _print_ranked(lexicon: "AnimacyLexicon", language: str, method: str) -> None:
    for noun in lexicon.ranked(method):
        print_row(noun, language, *lexicon.evidence(noun).get_hit_counts(method))


@animacy_app.command()
def check(
    nouns: Annotated[list[str], Argument(help="Nouns, in any form.")],
    corpus: Annotated[
        list[str] | None, Option(help="File or directory to search instead; may be repeated.")
    ] = None,
    method: Annotated[
        Literal["whole", "all-patterns", "low-risk", "online"] | None,
        Option(help="The method; by default whole, and online with --corpus."),
    ] = None,
    language: options.WordLanguage = "nb",
    knowledge: options.KnowledgeDirectory = None,
    source_format: options.SourceFormat = None,
    model: options.ModelName = "small",
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
) -> None:
    """Print each noun's class, and its animate and inanimate pattern counts."""
    from samref.knowledge.animacy.index import load_or_build_index

    if corpus and (method == "whole" or "-" in corpus):
        raise typer.BadParameter("--corpus takes files, and any method but whole")
    if corpus and knowledge:
        raise typer.BadParameter("--knowledge has no effect with --corpus")
    if not corpus and (source_format or encoding or jobs or model != "small"):
        raise typer.BadParameter(
            "--from, --encoding, --model and --jobs have no effect without --corpus"
        )
    modules = samref.knowledge.Knowledge(language, knowledge)
    if corpus:
        inputs = InputFiles(corpus, source_format, encoding, strict=True)
        documents = inputs.read_analysed(language, model, jobs)
        lexicon = load_or_build_index(
            inputs.files, documents, language, (source_format, encoding, model)
        )
    else:
        lexicon = modules.animacy
    selected_method = method or ("online" if corpus else "whole")
    for noun in nouns:
        lemma = noun if corpus and any(lexicon.evidence(noun)) else modules.lemmatise_noun(noun)
        counts = lexicon.evidence(lemma).get_hit_counts(method or "online")
        print_row(noun, _LABELS[lexicon.is_animate(lemma, selected_method)], *counts)
