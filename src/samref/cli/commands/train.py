"""`samref train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from samref.analysis.reset import clear_analysis
from samref.cli import options
from samref.cli.commands.train_network import train_network
from samref.cli.console import print_messages
from samref.cli.inputs import InputFiles
from samref.document import Document
from samref.errors import SamrefError
from samref.learning.training import TuningOptions
from samref.resolvers.settings import parse_settings

_Settings = Annotated[
    list[str] | None, Option("--set", help="A setting, as name=value; may be repeated.")
]
_Search = Annotated[bool, Option("--search", help="Choose the learner's parameters by search.")]
_Folds = Annotated[
    int | None, Option(min=2, help="Report scores from cross-validation by document.")
]

train_app = typer.Typer(help="Train a model on your own data.")
train_app.command("network")(train_network)


def _add_resolver_command(name: str) -> None:
    @train_app.command(name, help=f"Train the {name} resolver on annotated files.")
    def command(
        output: Annotated[Path, Option("--output", "-o", help="Directory for use with --model.")],
        files: options.InputPaths = None,
        settings: _Settings = None,
        search: _Search = False,
        folds: _Folds = None,
        reanalyse: Annotated[
            bool, Option("--reanalyse", help="Predict tags, trees and names, even if given.")
        ] = False,
        language: options.TextLanguage = "auto",
        model: options.ModelName = "small",
        jobs: options.Jobs = None,
        knowledge: options.KnowledgeDirectory = None,
        encoding: options.Encoding = None,
    ) -> None:
        from samref.resolvers.classic import train_resolver

        prepare = clear_analysis if reanalyse else lambda document: None

        inputs = InputFiles(files, None, encoding, strict=True, annotated=True)
        documents = inputs.read_analysed(language, model, jobs, prepare, predict_coreference=False)
        tuning = TuningOptions(search, folds, jobs)
        print_messages(
            *train_resolver(
                name, documents, output, parse_settings(settings or ()), knowledge, tuning
            )
        )


for _name in ("noklestad", "nilsson", "salience"):
    _add_resolver_command(_name)


@train_app.command()
def names(
    output: options.KnowledgeOutput,
    files: options.InputPaths = None,
    learner: Annotated[
        Literal["both", "memory", "maxent"], Option(help="Which classifier to train.")
    ] = "both",
    settings: _Settings = None,
    search: _Search = False,
    folds: _Folds = None,
    language: options.TextLanguage = "auto",
    model: options.ModelName = "small",
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
) -> None:
    """Train the name classifiers on CoNLL-U that marks names with name= in MISC."""
    from samref.knowledge.building import train_name_classifiers

    def disable_name_prediction(document: Document) -> None:
        document.names = document.names or []

    inputs = InputFiles(files, None, encoding, strict=True, annotated=True)
    documents = inputs.read_analysed(language, model, jobs, disable_name_prediction)
    learners = ["memory", "maxent"] if learner == "both" else [learner]
    print_messages(
        *train_name_classifiers(
            documents,
            output,
            learners,
            parse_settings(settings or ()),
            TuningOptions(search, folds, jobs),
        )
    )


@train_app.command()
def attachment(
    output: options.KnowledgeOutput,
    files: options.InputPaths = None,
    method: Annotated[
        Literal["label-free", "treebank"], Option(help="Learn from any text, or from trees.")
    ] = "label-free",
    learner: Annotated[Literal["maxent", "memory", "svm"], Option(help="Learner.")] = "maxent",
    labelling: Annotated[
        Literal["association", "seen"] | None,
        Option(help="How label-free training labels a case; by default association."),
    ] = None,
    settings: _Settings = None,
    search: _Search = False,
    folds: _Folds = None,
    source_format: options.SourceFormat = None,
    language: options.TextLanguage = "auto",
    model: options.ModelName = "small",
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a learner for PP attachment."""
    from samref.knowledge.building import train_attachment_classifier

    def check_trees(document: Document) -> None:
        has_trees = document.tokens and all(token.head is not None for token in document.tokens)
        if method == "treebank" and document.text and not has_trees:
            raise SamrefError(f"{document.id}: no trees; give CoNLL-U with HEAD filled in")

    inputs = InputFiles(files, source_format, encoding, strict=True)
    documents = inputs.read_analysed(language, model, jobs, check_trees)
    print_messages(
        *train_attachment_classifier(
            documents,
            output,
            method,
            learner,
            labelling,
            parse_settings(settings or ()),
            TuningOptions(search, folds, jobs),
        )
    )
