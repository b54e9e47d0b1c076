"""`samref wordspace`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import samref.knowledge
from samref.cli import options
from samref.cli.console import print_messages
from samref.cli.inputs import InputFiles
from samref.cli.output import print_row
from samref.errors import SamrefError

wordspace_app = typer.Typer(help="Build and query distributional word spaces.")


@wordspace_app.command()
def build(
    output: options.KnowledgeOutput,
    files: options.InputPaths = None,
    compact: Annotated[
        int | None, Option(min=3, help="Keep only this many words, without their counts.")
    ] = None,
    source_format: options.SourceFormat = None,
    language: options.TextLanguage = "auto",
    model: options.ModelName = "small",
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
) -> None:
    """Build the six models of a word space from a corpus."""
    from samref.knowledge.building import mine_text

    documents = InputFiles(files, source_format, encoding, strict=True).read_analysed(
        language, model, jobs
    )
    print_messages(*mine_text(documents, output, ["word-space"], compact))


@wordspace_app.command()
def similar(
    word: Annotated[str, Argument(help="A noun in any form, or another word's base form.")],
    others: Annotated[
        list[str] | None, Argument(help="Words to compare it with; by default its top ten.")
    ] = None,
    scope: Annotated[
        Literal["window", "document", "both"] | None,
        Option(help="The context: by default window. Both intersects the two top tens."),
    ] = None,
    measure: Annotated[
        Literal["svd", "plain", "mi"] | None,
        Option(help="Cosine after SVD (the default), plain cosine, or mutual information."),
    ] = None,
    synlex: Annotated[
        Path | None, Option(help="SynLex's XML file, to query instead of the word space.")
    ] = None,
    language: options.WordLanguage = "nb",
    knowledge: options.KnowledgeDirectory = None,
) -> None:
    """List the words that are most similar to a word, or compare it with others."""
    if scope == "both" and others:
        raise typer.BadParameter("--scope both lists an intersection, and takes one word")
    if synlex and (scope or measure or knowledge):
        raise typer.BadParameter("--scope, --measure and --knowledge have no effect with --synlex")
    if synlex:
        _print_synonyms(synlex, word, others or [])
        return
    modules = samref.knowledge.Knowledge(language, knowledge)
    space = modules.word_space

    def find_lemma(form: str) -> str:
        noun = modules.lemmatise_noun(form)
        is_other_lemma = modules.compounds.lexicon.get(form.lower(), (0, 0))[1] > 0
        return form if form in space and (is_other_lemma or noun not in space) else noun

    if (lemma := find_lemma(word)) not in space:
        raise SamrefError(
            f"{word}: not in the {language} word space; give its base form, or another --language"
        )
    model = f"{'document' if scope == 'document' else 'window'}-{measure or 'svd'}"
    if others:
        _print_scores(
            [(other, space.similarity(lemma, find_lemma(other), model)) for other in others]
        )
    else:
        allowed = space.intersection(lemma, measure or "svd") if scope == "both" else space
        _print_scores([pair for pair in space.top_ten(lemma, model) if pair[0] in allowed])


def _print_synonyms(path: Path, word: str, others: list[str]) -> None:
    from samref.knowledge.synonyms import SynLex

    synlex, swedish = SynLex(path), samref.knowledge.Knowledge("sv")
    lemma, *other_lemmas = (
        form if synlex.get_synonyms(form) else swedish.lemmatise_noun(form)
        for form in (word, *others)
    )
    levels = [synlex.get_synonymy_level(lemma, other) for other in other_lemmas]
    _print_scores(list(zip(others, levels, strict=True)) or synlex.get_synonyms(lemma))


def _print_scores(rows: list[tuple[str, float | None]] | list[tuple[str, float]]) -> None:
    for word, score in rows:
        print_row(word, "unknown" if score is None else f"{score:.3f}")
