"""`samref names`, and its output formats."""

from collections.abc import Iterable, Iterator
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
from samref.knowledge.names.label_consistency import LABEL_CONSISTENCY_THRESHOLD

if TYPE_CHECKING:
    from samref.knowledge.store import KnowledgeRegistry


def names(
    files: options.InputPaths = None,
    classifier: Annotated[
        Literal["network", "memory", "maxent"], Option(help="The classifier of name types.")
    ] = "network",
    to: Annotated[Literal["json", "conllu", "list"], Option(help="Output format.")] = "json",
    threshold: Annotated[
        float,
        Option(min=0, max=1, help="A name with lower confidence follows its other occurrences."),
    ] = LABEL_CONSISTENCY_THRESHOLD,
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
    """Find names, with their types, people's genders and what acronyms stand for."""
    from samref.pipeline.core import Stages

    inputs = InputFiles(files, source_format, encoding, field_names=(text_field, id_field))
    pipeline = samref.load(model=model, language=language, jobs=jobs, knowledge=knowledge)
    registry = pipeline.components.knowledge_registry
    stages = Stages(
        classify_names=partial(registry.classify_names, classifier=classifier, threshold=threshold)
    )
    documents = pipeline.run(
        inputs.read_for_prediction(reanalyse), stages, inputs.progress.add_tokens
    )
    inputs.write_output(documents, partial(write_names, registry, to), output)


def write_names(
    registry: "KnowledgeRegistry", to: str, documents: Iterable[Document]
) -> Iterator[str]:
    if to == "conllu":
        return write_conllu(documents)
    if to == "json":
        return (
            format_json_line(as_json(document) | {"names": _names_to_json(registry, document)})
            for document in documents
        )
    return format_document_sections(
        documents, lambda document: _format_names(_names_to_json(registry, document)), "no names"
    )


def _names_to_json(registry: "KnowledgeRegistry", document: Document) -> list[dict[str, Any]]:
    knowledge = registry.get_knowledge(document)
    expansions, genders = knowledge.find_acronyms(document), knowledge.genders(document)
    records = []
    for name in document.names or ():
        record = {"start": name.start, "end": name.end, "type": name.type, "text": name.text}
        if name.type == "person" and name.prose in genders:
            record["gender"] = genders[name.prose]
        if name.prose in expansions:
            record["stands_for"] = expansions[name.prose].prose
        records.append(record)
    return records


def _format_names(records: list[dict[str, Any]]) -> Iterable[str]:
    def format_record(record: dict[str, Any]) -> str:
        notes = (record[key] for key in ("type", "gender", "stands_for") if key in record)
        return sanitize_line(f"{record['text']} ({', '.join(notes)})")

    return dict.fromkeys(map(format_record, records))
