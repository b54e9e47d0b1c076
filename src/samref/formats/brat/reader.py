"""Reading brat's standoff format: NAME.ann, with offsets into NAME.txt."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from samref.document import NAME_TYPES, Document, Entity, Mention, Relation, get_text_order_key
from samref.errors import SamrefError, SamrefWarning
from samref.formats.conll2012 import NAME_TYPES_BY_LABEL
from samref.formats.offsets import OffsetAligner, Offsets
from samref.limits import check_span_limits
from samref.utils.text_encoding import replace_control_characters

_SPAN = re.compile(r"(T\S*)\t(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)\t(.*)")
_RELATION = re.compile(r"R\S*\t(\S+) [^\s:]+:(\S+) [^\s:]+:(\S+)\s*")
_EQUIVALENCE = re.compile(r"\*\t(\S+)((?: \S+)+)\s*")
# LitBank types a span with its chain, as in Kari-0, and repeats it with a class, as in PROP_PER.
_CHAIN_TYPE = re.compile(r".+-\d+")
_UNSUPPORTED_LINE_TYPES = {
    "E": "events",
    "A": "attributes",
    "M": "attributes",
    "N": "references",
    "#": "notes",
}
# Prefixes of relation types in Samref's output, NARC and brat's examples.
_RELATION_KINDS = {
    "identity": ("coref", "anaphor", "cataphor", "ident", "equiv", "alias", "same"),
    "bridge": ("bridg",),
    "split": ("split",),
}


@dataclass
class _BratSpan:
    location: str
    type: str
    fragments: list[Offsets]
    text: str

    @property
    def extent(self) -> Offsets:
        return min(start for start, _ in self.fragments), max(end for _, end in self.fragments)

    def matches_text(self, text: str) -> bool:
        if not all(start < end <= len(text) for start, end in self.fragments):
            return False
        actual = " ".join(text[start:end] for start, end in self.fragments)
        return self.text.split() in (actual.split(), replace_control_characters(actual).split())


@dataclass
class _Annotations:
    spans: dict[str, _BratSpan] = field(default_factory=dict)
    #: Source location, relation kind, anaphor id and antecedent id.
    links: list[tuple[str, str, str, str]] = field(default_factory=list)
    unsupported: set[str] = field(default_factory=set)

    first_span_by_chain: dict[str, str] = field(default_factory=dict)

    def add_line(self, line: str, location: str) -> None:
        if span := _SPAN.fullmatch(line):
            if span[1] in self.spans:
                raise SamrefError(f"{location}: {span[1]} is used twice; span ids must be unique")
            pairs = (fragment.split() for fragment in span[3].split(";"))
            fragments = [(int(start), int(end)) for start, end in pairs]
            self.spans[span[1]] = _BratSpan(location, span[2], fragments, span[4])
            if _CHAIN_TYPE.fullmatch(span[2]):
                first_id = self.first_span_by_chain.setdefault(span[2], span[1])
                self.links.append((location, "identity", span[1], first_id))
        elif relation := _RELATION.fullmatch(line):
            self._add_links(location, relation[1], [(relation[2], relation[3])])
        elif equivalence := _EQUIVALENCE.fullmatch(line):
            first, *other_ids = equivalence[2].split()
            self._add_links(location, equivalence[1], [(other, first) for other in other_ids])
        elif line[0] in _UNSUPPORTED_LINE_TYPES and "\t" in line:
            self.unsupported.add(_UNSUPPORTED_LINE_TYPES[line[0]])
        else:
            raise SamrefError(
                f"{location}: not a brat annotation; expected ID<tab>TYPE START END<tab>TEXT"
            )

    def _add_links(self, location: str, name: str, pairs: list[tuple[str, str]]) -> None:
        kinds = (
            kind for kind, prefixes in _RELATION_KINDS.items() if name.lower().startswith(prefixes)
        )
        if kind := next(kinds, None):
            self.links += [(location, kind, *pair) for pair in pairs]
        else:
            self.unsupported.add(f"{name} relations")


def read_brat(lines: Iterable[str], text: str, source: str) -> Document:
    """Every span is a mention. Equivalences, identity relations and chain types link them."""
    annotations = _Annotations()
    for line_number, line in enumerate(lines, 1):
        if line.strip():
            annotations.add_line(line.rstrip("\r\n"), f"{source}, line {line_number}")
    if annotations.unsupported:
        message = f"{source}: its {' and '.join(sorted(annotations.unsupported))} are not read"
        warnings.warn(message, SamrefWarning, stacklevel=2)
    spans = annotations.spans
    extents = [span.extent for span in spans.values()]
    check_span_limits(extents, source)
    document = Document(
        _recover_annotated_text(text, list(spans.values())), id=source, has_mention_heads=False
    )
    fragments = [fragment for span in spans.values() for fragment in span.fragments]
    aligner = OffsetAligner(document, extents + fragments)
    mentions_by_id: dict[str, Mention] = {}
    mentions_by_tokens: dict[tuple[range, ...], Mention] = {}  # repeated spans are one mention
    for span_id, span in spans.items():
        mention = aligner.make_mention(span.fragments, span.location)
        mentions_by_id[span_id] = mentions_by_tokens.setdefault(
            mention.parts or (mention.words,), mention
        )
    document.mentions = sorted(mentions_by_tokens.values(), key=get_text_order_key)

    links = []
    for location, kind, *span_ids in annotations.links:
        if missing := [span_id for span_id in span_ids if span_id not in mentions_by_id]:
            raise SamrefError(f"{location}: no span has the id {missing[0]}")
        links.append((kind, mentions_by_id[span_ids[0]], mentions_by_id[span_ids[1]]))
    entities = _build_entities(document, [pair for kind, *pair in links if kind == "identity"])
    for span_id, span in spans.items():
        entity = entities[mentions_by_id[span_id]]
        entity.type = _parse_entity_type(span.type) or entity.type
    document.relations = [
        Relation(kind, anaphor, entities[antecedent])
        for kind, anaphor, antecedent in links
        if kind != "identity"
    ]
    return document


def _parse_entity_type(span_type: str) -> str | None:
    if span_type.lower() in NAME_TYPES:
        return span_type.lower()
    return NAME_TYPES_BY_LABEL.get(span_type.rpartition("_")[2])


def _recover_annotated_text(text: str, spans: list[_BratSpan]) -> str:
    """Undo changes to line ends and the byte order mark that would invalidate the offsets."""
    lf_text = text.replace("\r\n", "\n")
    for variant in (text, lf_text, lf_text.replace("\n", "\r\n")):
        for bom in ("", "\ufeff"):
            candidate = bom + variant
            if all(span.matches_text(candidate) for span in spans):
                return candidate
    span = next(span for span in spans if not span.matches_text(text))
    raise SamrefError(
        f"{span.location}: the .txt file does not have {span.text[:30]!r} at these offsets; "
        "use the text that was annotated"
    )


def _build_entities(document: Document, pairs: list[list[Mention]]) -> dict[Mention, Entity]:
    """Add the connected components of `pairs` to the document, and index them by mention."""
    neighbours: dict[Mention, list[Mention]] = defaultdict(list)
    for mention, other in pairs:
        neighbours[mention].append(other)
        neighbours[other].append(mention)
    entities: dict[Mention, Entity] = {}
    for first in document.mentions or ():
        if first not in entities:
            entity = entities[first] = Entity(len(document.entities) + 1, [first], first.text)
            document.entities.append(entity)
            for mention in entity.mentions:
                for other in neighbours[mention]:
                    if other not in entities:
                        entities[other] = entity
                        entity.mentions.append(other)
            entity.mentions.sort(key=get_text_order_key)
    return entities
