"""The plain-text listing: every entity, followed by its mentions and their sentence numbers."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from samref.document import Document, Mention
from samref.languages import LANGUAGES
from samref.linguistics.explanations import describe_candidates
from samref.linguistics.relations import describe_relation, group_relations_by_anaphor

_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f]")


def sanitize_line(text: str) -> str:
    """Collapse whitespace, and replace the control characters that a terminal would interpret."""
    return _CONTROL_CHARACTER.sub("\ufffd", " ".join(text.split()))


def format_document_sections(
    documents: Iterable[Document],
    format_lines: Callable[[Document], Iterable[str]],
    empty_message: str,
) -> Iterator[str]:
    """Yield one section per document: its id and language, and its indented lines."""
    for index, document in enumerate(documents):
        language = LANGUAGES.get(document.language or "")
        label = language.name if language else "other language" if document.tokens else "empty"
        separator = "\n" if index else ""
        title = f"{separator}{sanitize_line(str(document.id))} ({label})\n"
        lines = list(format_lines(document)) or [empty_message]
        yield title + "".join(f"  {line}\n" for line in lines)


def write_chains(documents: Iterable[Document]) -> Iterator[str]:
    """Format documents as a listing of their entities, relations and any explanations.

    Args:
        documents: Resolved documents.

    Returns:
        An iterator of one string per document.
    """
    return format_document_sections(documents, _format_chains, "no chains")


def _format_chains(document: Document) -> Iterator[str]:
    starts = [sentence.words.start for sentence in document.sentences]
    for entity in document.entities:
        yield sanitize_line(entity.name) + (f" ({entity.type})" if entity.type else "")
        yield "  " + " · ".join(_format_mention(mention, starts) for mention in entity.mentions)
        for mention in entity.mentions:
            if mention.antecedent and mention.explanation:
                yield from _format_explanation(mention, starts)
    if document.relations:
        yield "Relations:"
    for anaphor, relations in group_relations_by_anaphor(document).items():
        targets: dict[str, list[str]] = {}
        for relation in relations:
            name = relation.antecedent.name or relation.antecedent.mentions[0].prose
            targets.setdefault(describe_relation(relation), []).append(name)
        for verb, names in targets.items():
            description = sanitize_line(f"{verb} {' + '.join(names)}")
            yield f"  {_format_mention(anaphor, starts)} {description}"


def _format_explanation(anaphor: Mention, starts: list[int]) -> Iterator[str]:
    """List all candidates, with the features of the chosen ones and all salience points."""
    confidence = "" if anaphor.confidence is None else f", confidence {anaphor.confidence:.2f}"
    yield f"  {_format_mention(anaphor, starts)}{confidence}:"
    for description in describe_candidates(anaphor):
        verdict = sanitize_line(description.verdict)
        yield f"    {_format_mention(description.candidate, starts)}: {verdict}"
        if description.is_chosen or verdict.endswith("points)"):
            yield from (f"      {sanitize_line(feature)}" for feature in description.features)
        yield from (f"      {sanitize_line(neighbour)}" for neighbour in description.neighbours)


def _format_mention(mention: Mention, starts: list[int]) -> str:
    return f"{sanitize_line(mention.prose)} [{bisect_right(starts, mention.head)}]"
