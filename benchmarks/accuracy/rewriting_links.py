"""Rewritten pronouns against the coreference keys, by the threshold of a contested link.

An edit is correct if the key has the pronoun in one entity with the name or description that it
was copied from. The form is not judged. The coreference model is not trained on these files.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import samref
from samref.document import Document, Mention
from samref.formats import read_documents
from samref.rewriting.edits import MentionRewriter
from samref.rewriting.referents import MIN_CONFIDENCES

CORPORA = {
    "documents": ("nb-dev", "nn-dev", "sv-dev", "genres-dev"),
    "short texts": ("short-dev", "nb-written-train", "nn-written-train", "sv-written-train"),
}
#: The thresholds of a pronoun's link without and with a competitor.
THRESHOLDS = ((0.7, 0.7), (0.7, 0.8), (0.7, 0.85), (0.85, 0.85), (0.7, 0.9))


def judge_edits(key: Document, document: Document) -> Iterator[bool]:
    entity_ids = defaultdict(set)
    for entity in key.entities:
        for mention in entity.mentions:
            entity_ids[key.tokens[mention.head].start].add(entity.id)

    def get_entity_ids(mention: Mention, indices: range) -> set[int]:
        starts = (document.tokens[index].start for index in indices)
        head_ids = entity_ids[document.tokens[mention.head].start]
        return head_ids or set().union(*(entity_ids[start] for start in starts))

    rewriter = MentionRewriter(document)
    for mention, referent in rewriter.iterate_mentions():
        edit = mention.kind == "pronoun" and rewriter.rewrite_pronoun(mention, "replace", False)
        if not edit or referent.members:  # the short texts have no key for split antecedents
            continue
        phrases = [other for other in referent.mentions if other.kind != "pronoun"]
        names = {name for name in referent.name_forms if name in edit.replacement}
        preceding = [other for other in phrases if other.start < mention.start]
        sources = [other for other in phrases if rewriter.get_name(other) in names]
        expected_ids = get_entity_ids(mention, mention.words)
        yield any(
            expected_ids & get_entity_ids(source, source.words)
            for source in sources or preceding[-1:] or phrases[:1]
        )


def print_rows(title: str, pairs: list[tuple[Document, Document]]) -> None:
    for uncontested, contested in THRESHOLDS:
        with patch.dict(MIN_CONFIDENCES, pronoun=uncontested, contested_pronoun=contested):
            verdicts = [verdict for pair in pairs for verdict in judge_edits(*pair)]
        error_rate = verdicts.count(False) / len(verdicts)
        print(f"{title} | {uncontested} | {contested} | {sum(verdicts)} correct | {error_rate:.1%}")


def main(data: Path, model: str = "small") -> None:
    pipeline = samref.load(model=model)
    for title, names in CORPORA.items():
        keys = [key for name in names for key in read_documents(data / "coref" / f"{name}.conllu")]
        documents = pipeline.pipe(Document(key.text, language=key.language) for key in keys)
        print_rows(title, list(zip(keys, documents, strict=True)))
