"""One document as an HTML article: text, entity list and script data. All input is escaped."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from samref.document import Document, Entity, Mention, Quotation
from samref.languages import LANGUAGES
from samref.linguistics.explanations import describe_candidates
from samref.linguistics.relations import describe_relation, group_relations_by_anaphor
from samref.viewer.highlighting import Highlight, find_block_starts, render_blocks

_COLOUR_COUNT = 10
_BLOCK_LENGTH = 3000  # characters; the browser lays out only the visible blocks
_COMPARISON_BLOCK_LENGTH = 200  # two panes are realigned at every block
_MAX_EXCERPT_LENGTH = 80
_MAX_LABEL_LENGTH = 32
_FOREIGN_TEXT_WARNING = (
    '<p class="warning" role="alert">This text does not appear to be Norwegian or Swedish, '
    "so its chains are unreliable.</p>"
)


@dataclass
class Pane:
    """One column of annotations over the text of the article's first pane."""

    document: Document
    entities: list[Entity]
    title: str = "Entities"
    #: Maps a range of the document's tokens to the first pane's tokens.
    project: Callable[[range], range] = lambda words: words
    #: The entity of a mention's counterpart in the other pane.
    counterparts: dict[Mention, Entity] = field(default_factory=dict)
    #: The entity in the other pane whose colour an entity takes.
    colour_sources: dict[Entity, Entity] = field(default_factory=dict)


@dataclass
class Mark:
    """A difference between the panes, on one mention or on a pair."""

    kind: str
    message: str
    mentions: list[Mention]


def render_article(panes: list[Pane], marks: Sequence[Mark] = (), summary: str = "") -> str:
    return _ArticleRenderer(panes, marks).render(summary)


class _ArticleRenderer:
    """Entities and mentions are numbered across the panes; the script refers to those numbers."""

    def __init__(self, panes: list[Pane], marks: Sequence[Mark]) -> None:
        self._panes, self._marks, self._document = panes, marks, panes[0].document
        self._entity_indices: dict[Entity, int] = {}
        self._mention_indices: dict[Mention, int] = {}
        for pane in panes:
            # By size, so that the largest entities get distinct colours.
            for entity in _sort_entities(pane):
                self._entity_indices[entity] = len(self._entity_indices)
            for mention in _sort_mentions(pane):
                self._mention_indices[mention] = len(self._mention_indices)
        self._mark_kinds: dict[Mention, list[str]] = defaultdict(list)
        for mark in marks:
            for mention in mark.mentions:
                self._mark_kinds[mention].append(mark.kind)

    def render(self, summary: str) -> str:
        document, panes = self._document, self._panes
        language = LANGUAGES.get(document.language or "")
        summary = " · ".join(filter(None, [language.name if language else "", summary]))
        starts = find_block_starts(
            document, _BLOCK_LENGTH if len(panes) == 1 else _COMPARISON_BLOCK_LENGTH
        )
        columns = [
            render_blocks(document.text, starts, list(self._build_highlights(p))) for p in panes
        ]
        rows = [f"<div><p>{'</p><p>'.join(row)}</p></div>" for row in zip(*columns, strict=True)]
        if len(panes) > 1:
            titles = "".join(f"<h3>{pane.title}</h3>" for pane in panes)
            rows.insert(0, f'<div class="titles" lang="en">{titles}</div>')
        data = {
            "mentions": [details for pane in panes for details in self._build_details(pane)],
            "differences": [
                [mark.kind, mark.message, [self._mention_indices[m] for m in mark.mentions]]
                for mark in self._marks
            ],
        }
        encoded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
        language_attribute = f' lang="{language.code}"' if language else ""
        warning = _FOREIGN_TEXT_WARNING if document.language == "other" else ""
        return (
            f'<article data-differences="{len(self._marks)}"><div class="heading">'
            f"<h2>{escape(str(document.id))} <small>{summary}</small></h2>{warning}</div>"
            f'<div class="text" tabindex="0" role="group" aria-label="Text"{language_attribute}>'
            f"{''.join(rows)}</div>"
            '<section class="details" aria-live="polite" aria-label="Details"></section>'
            f'<nav aria-label="Entities">{"".join(map(self._render_entity_list, panes))}</nav>'
            f'<script type="application/json">{encoded}</script></article>\n'
        )

    def _format_entity_attributes(self, pane: Pane, entity: Entity) -> str:
        colour = self._entity_indices[pane.colour_sources.get(entity, entity)] % _COLOUR_COUNT
        return f'class="c{colour}" data-e="{self._entity_indices[entity]}"'

    def _build_highlights(self, pane: Pane) -> Iterator[Highlight]:
        if len(self._panes) == 1:
            for quotation in pane.document.quotations:
                label = quotation.kind + (
                    f": {quotation.speaker.name}" if quotation.speaker else ""
                )
                label = _truncate_text(label, _MAX_LABEL_LENGTH)
                yield Highlight(quotation.start, quotation.end, 'class="quotation"', label)
        tokens = self._document.tokens
        anaphors = {relation.anaphor for relation in pane.document.relations}
        for entity in pane.entities:
            entity_attributes = self._format_entity_attributes(pane, entity)
            for mention in entity.mentions:
                attributes = f'{entity_attributes} data-m="{self._mention_indices[mention]}"'
                label = f"{entity.id or ''}{'↗' if mention in anaphors else ''}"
                if kinds := self._mark_kinds.get(mention):
                    attributes, label = f"{attributes} data-difference", " ".join([label, *kinds])
                *leading, last = map(pane.project, mention.parts or (mention.words,))
                for part in leading:
                    yield Highlight(tokens[part[0]].start, tokens[part[-1]].end, attributes, "")
                yield Highlight(tokens[last[0]].start, tokens[last[-1]].end, attributes, label)

    def _render_entity_list(self, pane: Pane) -> str:
        entities = _sort_entities(pane)
        items = "".join(
            f"<li><button {self._format_entity_attributes(pane, entity)} "
            f"tabindex={0 if entity is entities[0] else -1}>"
            f"<b>{entity.id or ''}</b> <bdi>{escape(_get_entity_name(entity))}</bdi> "
            f"<small>{escape(entity.type or '')} ×{len(entity.mentions)}</small></button></li>"
            for entity in entities
        )
        return f"<h3>{pane.title}</h3>" + (f"<ul>{items}</ul>" if items else "<p>No chains</p>")

    def _build_details(self, pane: Pane) -> Iterator[dict[str, Any]]:
        """Yield the details panel's data for every mention, in index order."""
        relations = group_relations_by_anaphor(pane.document)
        quotations: dict[Mention | None, list[Quotation]] = defaultdict(list)
        for quotation in pane.document.quotations:
            quotations[quotation.speaker_mention].append(quotation)
        for mention in _sort_mentions(pane):
            counterpart = pane.counterparts.get(mention)
            fields = {
                "kind": mention.kind,
                "head": pane.document.tokens[mention.head].text
                if mention in self._mark_kinds
                else None,
                "antecedent": mention.antecedent and self._mention_indices.get(mention.antecedent),
                "confidence": mention.confidence and round(mention.confidence, 3),
                "counterpart": counterpart and self._entity_indices[counterpart],
                "relations": [
                    [
                        describe_relation(relation),
                        _get_entity_name(relation.antecedent),
                        self._mention_indices.get(relation.antecedent.mentions[0]),
                    ]
                    for relation in relations.get(mention, ())
                ],
                "quotations": [
                    [q.kind, _truncate_text(q.prose)] for q in quotations.get(mention, ())
                ],
                "candidates": [
                    [_truncate_text(c.candidate.prose), c.verdict, c.features + c.neighbours]
                    for c in describe_candidates(mention)
                ],
            }
            yield {name: value for name, value in fields.items() if value not in (None, [])}


def _sort_entities(pane: Pane) -> list[Entity]:
    return sorted(pane.entities, key=lambda entity: -len(entity.mentions))


def _sort_mentions(pane: Pane) -> list[Mention]:
    mentions = (mention for entity in pane.entities for mention in entity.mentions)
    return sorted(mentions, key=lambda mention: (mention.start, -mention.end))


def _get_entity_name(entity: Entity) -> str:
    return _truncate_text(entity.name or entity.mentions[0].prose)


def _truncate_text(text: str, max_length: int = _MAX_EXCERPT_LENGTH) -> str:
    return text if len(text) <= max_length else text[: max_length - 1] + "…"
