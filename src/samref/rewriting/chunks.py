"""Splitting a document into chunks that name every named entity that they refer to."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from samref.document import Chunk, Document, Edit, Entity, Mention, Name
from samref.errors import SamrefError
from samref.languages.pronouns import DEICTIC
from samref.linguistics.names import get_nominative_form
from samref.rewriting.edits import MentionRewriter, apply_edits
from samref.rewriting.referents import Referent

_MAX_HEADING_WORDS = 12
_SENTENCE_END = re.compile(r"[.!?…]\W*$")

ChunkMention = tuple[Mention, Referent]


def split_into_chunks(document: Document, max_words: int) -> list[Chunk]:
    """See `Document.chunks`."""
    if max_words < 1:
        raise SamrefError(f"max_words must be at least 1, got {max_words}")
    if document.text.strip() and not document.sentences and not document.markup_spans:
        raise SamrefError("chunks requires sentences; resolve the document with samref.load()")
    rewriter = MentionRewriter(document)
    spans = list(_find_chunk_spans(document, max_words))
    starts = [start for start, _ in spans]
    mentions: list[list[ChunkMention]] = [[] for _ in spans]
    for mention, referent in rewriter.iterate_mentions():
        mentions[bisect(starts, document.tokens[mention.head].start) - 1].append(
            (mention, referent)
        )
    names: list[list[Name]] = [[] for _ in spans]
    for name in document.names or ():
        names[bisect(starts, name.start) - 1].append(name)
    chunks = []
    for index, (start, end) in enumerate(spans):
        edits, present_names = _name_referents(rewriter, mentions[index], start, end)
        resolved = apply_edits(document.text, edits, start, end)
        entities = _list_entities(document, mentions[index], names[index], present_names)
        chunks.append(Chunk(index, start, end, document.text[start:end], resolved, entities))
    return chunks


def _find_chunk_spans(document: Document, max_words: int) -> Iterator[tuple[int, int]]:
    """Pack whole paragraphs greedily, and the sentences of a paragraph that exceeds `max_words`."""
    chunk_start = chunk_end = word_count = 0
    units = _find_unit_spans(document, max_words)
    for start, end in _attach_headings(document.text, units, max_words):
        unit_word_count = len(document.text[start:end].split())
        if word_count and word_count + unit_word_count > max_words:
            yield _strip_span(document.text, chunk_start, chunk_end)
            chunk_start, word_count = start, 0
        chunk_end, word_count = end, word_count + unit_word_count
    if word_count:
        yield _strip_span(document.text, chunk_start, chunk_end)


def _find_unit_spans(document: Document, max_words: int) -> Iterator[tuple[int, int]]:
    """Yield spans that cover the text. Markup such as "## " stays with the following sentence."""
    text, tokens = document.text, document.tokens
    paragraphs = [[0]]  # the offsets at which their sentences start
    for sentence in document.sentences:
        if sentence.words and (first := sentence.words.start):
            previous_end = tokens[first - 1].end
            gap = text[previous_end : tokens[first].start]
            closing_markup = "" if not gap or gap[0].isspace() else gap.split()[0]
            if sentence.opens_paragraph:
                paragraphs.append([])
            paragraphs[-1].append(previous_end + len(closing_markup))
    for starts, (end, *_) in pairwise([*paragraphs, [len(text)]]):
        if len(text[starts[0] : end].split()) <= max_words:
            yield starts[0], end
        else:
            yield from pairwise([*starts, end])


def _attach_headings(
    text: str, spans: Iterator[tuple[int, int]], max_words: int
) -> list[tuple[int, int]]:
    """Join a short span without final punctuation to the next span, if both fit in a chunk."""
    joined_spans: list[tuple[int, int]] = []
    follows_heading = False
    for start, end in spans:
        if follows_heading and len(text[joined_spans[-1][0] : end].split()) <= max_words:
            joined_spans[-1] = joined_spans[-1][0], end
        else:
            joined_spans.append((start, end))
        words = text[start:end].split()
        follows_heading = 0 < len(words) <= _MAX_HEADING_WORDS and not _SENTENCE_END.search(
            words[-1]
        )
    return joined_spans


def _strip_span(text: str, start: int, end: int) -> tuple[int, int]:
    segment = text[start:end]
    return end - len(segment.lstrip()), start + len(segment.rstrip())


def _name_referents(
    rewriter: MentionRewriter, mentions: list[ChunkMention], start: int, end: int
) -> tuple[list[Edit], set[str]]:
    """Edit one mention of each referent whose full name the chunk lacks.

    Returns the edits, and the lower-case names that the chunk contains after them.
    """
    present_names = {(rewriter.get_name(mention) or "").lower() for mention, _ in mentions}
    edits: list[Edit] = []
    for mention, referent in mentions:
        names = {name.lower() for _, name in _get_named_referents(referent)}
        if names <= present_names:
            continue
        edit = _name_mention(rewriter, mention, referent)
        if edit is None or not (edits[-1].end if edits else start) <= edit.start < edit.end <= end:
            continue
        edits.append(edit)
        present_names.update(name for name in names if name in edit.replacement.lower())
    return edits, present_names


def _name_mention(rewriter: MentionRewriter, mention: Mention, referent: Referent) -> Edit | None:
    """Descriptions and acronyms are search terms too, so they get the name in brackets."""
    head = range(mention.head, mention.head + 1)
    names = ", ".join(name for _, name in _get_named_referents(referent))
    if mention.kind == "pronoun":
        pronoun = rewriter.pronouns.get_pronoun(mention.head)
        if pronoun and pronoun.group == DEICTIC:
            return rewriter.append_bracket(mention, names, head)
        edit = rewriter.rewrite_pronoun(mention, "replace", named_only=True)
        return edit or rewriter.rewrite_pronoun(mention, "bracket", named_only=True)
    if short_name := rewriter.get_name(mention):
        is_part = set(short_name.split()) <= set(names.split())
        return rewriter.rewrite_phrase(mention, "replace" if is_part else "bracket")
    return rewriter.append_bracket(
        mention, names, mention.words if mention.kind == "name" else head
    )


def _get_named_referents(referent: Referent) -> list[tuple[Referent, str]]:
    referents = [referent] if referent.name else referent.members
    return [(member, member.name) for member in referents if member.name]


def _list_entities(
    document: Document, mentions: list[ChunkMention], names: list[Name], present_names: set[str]
) -> list[Entity]:
    """List each name once, in text order. A name outside every entity gets the id 0."""
    entries: list[tuple[int, Entity]] = []
    name_forms: set[str] = set()
    for mention, referent in mentions:
        for member, name in _get_named_referents(referent):
            if name.lower() in present_names:
                entity = replace(member.entity, name=name, type=member.name_type)
                entries.append((mention.start, entity))
                name_forms.update(member.name_forms)
    for span in names:
        if (name := get_nominative_form(document, span)) not in name_forms:
            entries.append((span.start, Entity(0, [], name, span.type)))
    entities: dict[str, Entity] = {}
    for _, entity in sorted(entries, key=lambda entry: entry[0]):
        entities.setdefault(entity.name, entity)
    return list(entities.values())
