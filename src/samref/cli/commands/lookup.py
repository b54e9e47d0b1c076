"""`samref compounds`, `gender` and `acronym`, which look up single words."""

from typing import Annotated

import typer
from typer import Argument

import samref.knowledge
from samref.cli import options
from samref.cli.output import print_row


def compounds(
    nouns: Annotated[list[str], Argument(help="Nouns, in any form.")],
    language: options.WordLanguage = "nb",
    knowledge: options.KnowledgeDirectory = None,
) -> None:
    """Find the heads of compound nouns."""
    modules = samref.knowledge.Knowledge(language, knowledge)
    for noun in nouns:
        print_row(noun, modules.compounds.head(modules.lemmatise_noun(noun)))


def gender(
    names: Annotated[list[str], Argument(help="First names or full names.")],
    language: options.WordLanguage = "nb",
    knowledge: options.KnowledgeDirectory = None,
) -> None:
    """Look up the natural gender of first names."""
    first_names = samref.knowledge.Knowledge(language, knowledge).first_names
    for name in names:
        print_row(name, first_names.gender(name) or "unknown")


def acronym(
    letters: Annotated[str, Argument(metavar="ACRONYM", help="Two to five capitals.")],
    names: Annotated[list[str], Argument(help="Names that it may stand for.")],
    language: options.WordLanguage = "nb",
    knowledge: options.KnowledgeDirectory = None,
) -> None:
    """Check which names an acronym can stand for."""
    from samref.knowledge.names.acronyms import parse_acronym

    if not parse_acronym(letters):
        raise typer.BadParameter(f"ACRONYM must be two to five capitals, got {letters!r}")
    modules = samref.knowledge.Knowledge(language, knowledge)
    for name in names:
        print_row(name, "yes" if modules.is_acronym(letters, name) else "no")
