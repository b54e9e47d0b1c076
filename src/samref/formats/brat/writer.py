"""Writing brat's standoff format: every mention as a span, and every chain as an equivalence."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from samref.document import NAME_TYPES, Document, Mention
from samref.errors import SamrefError
from samref.utils.atomic_write import write_atomically, write_directory_atomically
from samref.utils.text_encoding import replace_control_characters

_DEFAULT_SPAN_TYPE = "Mention"
_RELATION_NAMES = {"bridge": "Bridging", "split": "Split_antecedent"}
_FRAGMENT = re.compile(r"\S(?:[^\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")
_UNSAFE_FILENAME_CHARACTERS = re.compile(r"[^\w-]+")
_MAX_FILENAME_LENGTH = 60
_CONFIGURATION = "\n".join(
    [
        "[entities]",
        *(_DEFAULT_SPAN_TYPE, *map(str.title, NAME_TYPES)),
        "[relations]",
        "Coreference\tArg1:<ENTITY>, Arg2:<ENTITY>, <REL-TYPE>:symmetric-transitive",
        *(f"{name}\tArg1:<ENTITY>, Arg2:<ENTITY>" for name in _RELATION_NAMES.values()),
        "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>",
        "[events]",
        "[attributes]\n",
    ]
)


def format_annotations(document: Document) -> str:
    """Return the content of the document's .ann file."""
    ids = {mention: f"T{number}" for number, mention in enumerate(document.mentions or (), 1)}
    types = {mention: entity.type for entity in document.entities for mention in entity.mentions}
    lines = []
    for mention, span_id in ids.items():
        fragments = list(_split_into_fragments(document, mention))
        offsets = ";".join(f"{fragment.start()} {fragment.end()}" for fragment in fragments)
        span_type = (types.get(mention) or _DEFAULT_SPAN_TYPE).title()
        text = " ".join(fragment[0] for fragment in fragments)
        lines.append(f"{span_id}\t{span_type} {offsets}\t{text}")
    for entity in document.entities:
        if len(entity.mentions) > 1:
            lines.append("*\tCoreference " + " ".join(ids[mention] for mention in entity.mentions))
    for number, relation in enumerate(document.relations, 1):
        arguments = f"Arg1:{ids[relation.anaphor]} Arg2:{ids[relation.antecedent.mentions[0]]}"
        lines.append(f"R{number}\t{_RELATION_NAMES[relation.kind]} {arguments}")
    return replace_control_characters("".join(f"{line}\n" for line in lines))


def _split_into_fragments(document: Document, mention: Mention) -> Iterator[re.Match[str]]:
    """A brat fragment cannot contain a line break, so a mention is split at every one."""
    for part in mention.parts or (mention.words,):
        start, end = document.tokens[part[0]].start, document.tokens[part[-1]].end
        yield from _FRAGMENT.finditer(document.text, start, end)


def write_brat(documents: Iterable[Document]) -> Iterator[str]:
    """Serialize the annotations of one document in brat's standoff format.

    Args:
        documents: At most one document. `save_brat` writes several.

    Returns:
        The content of the .ann file.

    Raises:
        SamrefError: If there is more than one document.
    """
    yield from map(format_annotations, _require_single_document(documents))


def _require_single_document(documents: Iterable[Document]) -> list[Document]:
    iterator = iter(documents)
    first = next(iterator, None)
    if next(iterator, None):
        raise SamrefError("brat has two files per document; specify a directory as --output")
    return [first] if first else []


def save_brat(documents: Iterable[Document], path: str | Path) -> None:
    """Write a .ann and a .txt file for every document.

    Args:
        documents: The documents to write.
        path: NAME.ann for one document, or else a new or empty directory.

    Raises:
        SamrefError: If a file exists with other content, or the directory is not empty.
    """
    path = Path(path)
    if path.suffix == ".ann":
        for document in _require_single_document(documents):
            _save_pair(document, path)
        return
    with write_directory_atomically(path) as directory:
        (directory / "annotation.conf").write_text(_CONFIGURATION, "utf-8")
        used_names: set[str] = set()
        for number, document in enumerate(documents, 1):
            stem = PurePath(str(document.id)).name.removesuffix(".txt").removesuffix(".ann")
            name = (
                _UNSAFE_FILENAME_CHARACTERS.sub("_", stem)[:_MAX_FILENAME_LENGTH].strip("_")
                or "document"
            )
            while name.lower() in used_names:
                name = f"{name}-{number}"
            used_names.add(name.lower())
            _save_pair(document, directory / f"{name}.ann")


def _save_pair(document: Document, annotation_path: Path) -> None:
    text_path = annotation_path.with_suffix(".txt")
    text = replace_control_characters(document.text).encode()
    annotations = format_annotations(document).encode()
    original_text = document.text.encode(errors="replace")
    if text_path.exists() and text_path.read_bytes() not in (text, original_text):
        raise SamrefError(
            f"{text_path}: the file exists and is not the document's text in UTF-8, which brat "
            "requires; specify another --output"
        )
    if annotation_path.exists() and annotation_path.read_bytes() not in (annotations, b""):
        raise SamrefError(
            f"{annotation_path}: the file exists with other annotations, which may be "
            "corrections; delete it, or specify another --output"
        )
    if not text_path.exists():
        with write_atomically(text_path) as temporary_path:
            temporary_path.write_bytes(text)
    with write_atomically(annotation_path) as temporary_path:
        temporary_path.write_bytes(annotations)
