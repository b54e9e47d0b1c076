"""`samref attach`, and its output formats."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

import samref
from samref.cli import options
from samref.cli.inputs import InputFiles
from samref.document import Document
from samref.formats.chains import format_document_sections, sanitize_line
from samref.formats.conllu.writer import write_conllu
from samref.formats.json.writer import as_json, format_json_line

if TYPE_CHECKING:
    from samref.knowledge.attachment.classifier import Attachment


Attacher = Callable[[Document], list["Attachment"]]

_MISC_PREFIX = "Attach="


def attach(
    files: options.InputPaths = None,
    method: Annotated[
        Literal["parser", "label-free", "treebank"],
        Option(help="How ambiguous phrases are attached."),
    ] = "parser",
    to: Annotated[Literal["list", "json", "conllu"], Option(help="Output format.")] = "list",
    source_format: options.SourceFormat = None,
    output: options.OutputFile = None,
    language: options.TextLanguage = "auto",
    model: options.ModelName = "small",
    jobs: options.Jobs = None,
    reanalyse: options.Reanalyse = False,
    knowledge: options.KnowledgeDirectory = None,
    encoding: options.Encoding = None,
    text_field: options.TextField = "text",
    id_field: options.IdField = "id",
) -> None:
    """Attach each prepositional phrase to a verb or a noun."""
    inputs = InputFiles(files, source_format, encoding, field_names=(text_field, id_field))
    pipeline = samref.load(model=model, language=language, jobs=jobs, knowledge=knowledge)
    writer = partial(
        write_attachments,
        partial(pipeline.components.knowledge_registry.attach_phrases, method=method),
        to,
    )
    documents = pipeline.pipe(inputs.read_for_prediction(reanalyse), inputs.progress.add_tokens)
    inputs.write_output(documents, writer, output)


def write_attachments(attach: Attacher, to: str, documents: Iterable[Document]) -> Iterator[str]:
    if to == "conllu":
        return write_conllu(
            _annotate_attachments(document, attach(document)) for document in documents
        )
    if to == "json":
        return (
            format_json_line(
                as_json(document)
                | {
                    "attachments": [
                        _attachment_to_json(document, attachment) for attachment in attach(document)
                    ]
                }
            )
            for document in documents
        )
    return format_document_sections(
        documents,
        lambda document: (
            _format_attachment(document, attachment) for attachment in attach(document)
        ),
        "no prepositional phrases",
    )


def _annotate_attachments(document: Document, attachments: list["Attachment"]) -> Document:
    annotations = {
        attachment.phrase.preposition: (_MISC_PREFIX + attachment.site,)
        for attachment in attachments
    }
    for word, token in enumerate(document.tokens):
        others = (item for item in token.misc if not item.startswith(_MISC_PREFIX))
        token.misc = (*others, *annotations.get(word, ()))
    return document


def _attachment_to_json(document: Document, attachment: "Attachment") -> dict[str, Any]:
    span, head = document.span(attachment.phrase.words), document.tokens[attachment.head]
    return {
        "start": span.start,
        "end": span.end,
        "text": span.text,
        "position": attachment.phrase.position,
        "site": attachment.site,
        "head": [head.start, head.end],
    }


def _format_attachment(document: Document, attachment: "Attachment") -> str:
    phrase, head = attachment.phrase, document.tokens[attachment.head]
    text = document.span(phrase.words).text
    return sanitize_line(f"{text} → {head.text} ({attachment.site}; {phrase.position})")
