"""The input options of `resolve` and `chunk`: files or `--text`."""

from collections.abc import Iterable

from typer import BadParameter

from samref.cli.inputs import InputFiles
from samref.document import Document
from samref.formats.dispatch import ANNOTATED_FORMATS, STDIN_PATH, detect_format

_DEFAULT_FIELD_NAMES = ("text", "id")
_RECORD_FORMATS = ("json", "jsonl", "csv", "excel")


def open_inputs(
    paths: list[str] | None,
    text: str | None,
    source_format: str | None,
    encoding: str | None,
    field_names: tuple[str, str],
    reanalyse: bool = False,
    gold_mentions: bool = False,
) -> tuple[InputFiles, Iterable[Document]]:
    """Return the inputs and their documents. An option that applies to no input is an error."""
    has_field_names = field_names != _DEFAULT_FIELD_NAMES
    if text is not None:
        file_options = {
            "an input path": paths,
            "--from": source_format,
            "--encoding": encoding,
            "--text-field or --id-field": has_field_names,
            "--reanalyse": reanalyse,
            "--gold-mentions": gold_mentions,
        }
        if conflict := next((name for name, value in file_options.items() if value), None):
            raise BadParameter(f"--text cannot be combined with {conflict}")
        return InputFiles([STDIN_PATH], "text", None), [Document(text, id="text")]
    inputs = InputFiles(paths, source_format, encoding, field_names=field_names)
    if STDIN_PATH in inputs.files and not source_format:  # the format depends on the content
        formats = set()
    else:
        formats = {source_format or detect_format(path) for path in inputs.files}
    fix = f"has no effect on {', '.join(sorted(formats))} input; set the format with --from"
    if formats and reanalyse and formats.isdisjoint(ANNOTATED_FORMATS):
        raise BadParameter(f"--reanalyse {fix}")
    if formats and has_field_names and formats.isdisjoint(_RECORD_FORMATS):
        raise BadParameter(f"--text-field or --id-field {fix}")
    return inputs, inputs.read_for_prediction(reanalyse, gold_mentions)
