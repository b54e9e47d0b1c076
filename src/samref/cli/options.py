"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from samref.resolvers import RESOLVER_NAMES

RESOLVER_HELP = (
    f"{', '.join(RESOLVER_NAMES)}; settings follow a colon, as in noklestad:backup=false."
)


def validate_resolver_names(value: Any) -> Any:
    for specification in [value] if isinstance(value, str) else value or ():
        if (name := specification.partition(":")[0]) not in RESOLVER_NAMES:
            raise typer.BadParameter(f"expected one of {', '.join(RESOLVER_NAMES)}, got {name!r}")
    return value


def _validate_encoding(name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
    except LookupError as error:
        raise typer.BadParameter(f"expected a text encoding such as utf-8, got {name!r}") from error
    return name


InputPaths = Annotated[
    list[str] | None,
    Argument(metavar="PATH", help="Files, directories, or - for standard input (the default)."),
]
InputText = Annotated[
    str | None, Option("--text", help="Process this text instead of files or standard input.")
]
SourceFormat = Annotated[
    Literal[
        "text",
        "jsonl",
        "json",
        "csv",
        "excel",
        "html",
        "docx",
        "pdf",
        "srt",
        "vtt",
        "conllu",
        "conll2012",
        "brat",
    ]
    | None,
    Option("--from", help="Input format; by default inferred from the extension."),
]
Encoding = Annotated[str | None, Option(callback=_validate_encoding, help="Encoding of the input.")]
OutputFile = Annotated[
    Path | None, Option("--output", "-o", help="Output file; by default standard output.")
]
TextLanguage = Annotated[
    Literal["auto", "nb", "nn", "sv"], Option(help="Language; auto detects it per document.")
]
WordLanguage = Annotated[Literal["nb", "nn", "sv"], Option(help="Language of the words.")]
ModelName = Annotated[str, Option(help="small, large, or a model directory.")]
Device = Annotated[
    Literal["cpu", "cuda"], Option(help="Device of the network; cuda requires the cuda extra.")
]
Jobs = Annotated[int | None, Option(min=1, help="Number of CPU cores; by default all.")]
Reanalyse = Annotated[
    bool, Option("--reanalyse", help="Keep only the tokens and sentences of annotated input.")
]
KnowledgeDirectory = Annotated[
    Path | None, Option("--knowledge", help="Directory of custom mined files and word lists.")
]
KnowledgeOutput = Annotated[
    Path, Option("--output", "-o", help="Output directory, for use with --knowledge.")
]
GoldMentions = Annotated[
    bool, Option("--gold-mentions", help="Keep the mention spans and heads of annotated input.")
]
MatchMode = Annotated[
    Literal["head", "partial", "exact"], Option(help="Criterion for matching two mentions.")
]
ScoreSingletons = Annotated[
    bool, Option("--singletons", help="Count entities that have a single mention.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]
OutputFormat = Annotated[
    Literal["chains", "json", "tsv", "conllu", "conll2012", "brat", "html", "text", "edits"] | None,
    Option(help="Output format; by default inferred from the extension of --output."),
]
ResolverName = Annotated[str, Option(callback=validate_resolver_names, help=RESOLVER_HELP)]
Singletons = Annotated[
    bool, Option("--singletons", help="Include entities that have a single mention.")
]
MinConfidence = Annotated[float, Option(min=0, max=1, help="Drop links with a lower confidence.")]
RelationMode = Annotated[
    Literal["split", "all", "none"],
    Option(help="Predict split antecedents (split), bridging too (all), or neither (none)."),
]
ReplaceMode = Annotated[
    Literal["pronouns", "all"] | None,
    Option(help="Rewrite pronouns (the default), or descriptions and short names too."),
]
RewriteStyle = Annotated[
    Literal["replace", "bracket"] | None,
    Option(help='Replace the mention (the default), or append the name: "hun [Kari Berg]".'),
]
RewriteOnce = Annotated[
    Literal["sentence", "paragraph"] | None,
    Option(help="Do not rewrite an entity that is already named in this unit."),
]
NamedOnly = Annotated[
    bool, Option("--named-only", help="Rewrite only entities that have a proper name.")
]
KnownEntitiesFile = Annotated[
    Path | None, Option("--entities", help="JSON or CSV list of names, aliases, types and genders.")
]
TextField = Annotated[str, Option(help="Field or column that holds the text.")]
IdField = Annotated[str, Option(help="Field or column that holds the document id.")]
