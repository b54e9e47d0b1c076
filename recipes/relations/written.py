"""Resolving the model-written training texts.

A line is a language code and a text. {Braces} mark an anaphor, and [brackets] a mention of each
antecedent. A line without braces has no relation. F1, F2, M1 and M2 are replaced with female and
male names, O1 and O2 with organizations, and L1 and L2 with locations.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from recipes.relations.corpus import resolve_documents
from samref.document import Document, Mention
from samref.entities.relations.context import RelationContext
from samref.pipeline.core import Pipeline

_MARKERS = re.compile(r"[][{}]")
NORWEGIAN_NAMES = {
    "F": "Ingrid, Silje, Marit, Nora Dahl, Astrid, Hilde Moen, Liv",
    "M": "Lars, Henrik, Knut, Jonas Lie, Arne, Geir Bakke, Emil",
    "O": "Telenor, Hydro, Equinor, Orkla, DNB",
    "L": "Bergen, Tromsø, Stavanger, Bodø, Ålesund",
}
SWEDISH_NAMES = {
    "F": "Karin, Elsa, Maja, Sara Ek, Ulla, Lena Holm, Ebba",
    "M": "Johan, Nils, Gustav, Olof Sand, Björn, Mats Nyberg, Axel",
    "O": "Volvo, Ericsson, Telia, Skanska, SEB",
    "L": "Malmö, Umeå, Göteborg, Luleå, Kalmar",
}


class WrittenText(NamedTuple):
    context: RelationContext
    anaphor_spans: list[range]
    antecedent_spans: list[range]

    def is_anaphor(self, mention: Mention) -> bool:
        offset = self.context.tokens[mention.head].start
        return any(offset in span for span in self.anaphor_spans)

    def find_antecedent_index(self, mention: Mention) -> int | None:
        """Return the index of the antecedent span that has a mention of the same entity."""
        for other in self.context.get_entity(mention).mentions:
            for index, span in enumerate(self.antecedent_spans):
                if self.context.tokens[other.head].start in span:
                    return index
        return None


def resolve_written_texts(
    pipeline: Pipeline, file_name: str, variant_count: int
) -> Iterator[WrittenText]:
    generator = random.Random(0)
    lines = Path(__file__).with_name(file_name).read_text("utf-8").splitlines()
    templates = [line.split(" ", 1) for line in lines if not line.startswith("#")] * variant_count
    texts = [_substitute_names(text, language, generator) for language, text in templates]
    documents = [
        Document(_MARKERS.sub("", text), language=language)
        for text, (language, _) in zip(texts, templates, strict=True)
    ]
    for text, context in zip(texts, resolve_documents(pipeline, documents), strict=True):
        yield WrittenText(context, _find_spans(text, "{", "}"), _find_spans(text, "[", "]"))


def _substitute_names(template: str, language: str, generator: random.Random) -> str:
    for prefix, names in (SWEDISH_NAMES if language == "sv" else NORWEGIAN_NAMES).items():
        for number, name in enumerate(generator.sample(names.split(", "), 2), 1):
            template = template.replace(f"{prefix}{number}", name)
    return template


def _find_spans(text: str, opening: str, closing: str) -> list[range]:
    """Return the marked spans, as offsets into the text without markers."""
    spans = []
    for match in re.finditer(f"\\{opening}(.*?)\\{closing}", text):
        start = len(_MARKERS.sub("", text[: match.start()]))
        spans.append(range(start, start + len(match[1])))
    return spans
