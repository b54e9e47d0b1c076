"""Converts between named entities and BIO tags."""

from collections.abc import Sequence

from samref.document import NAME_TYPES, Document, Name

OUTSIDE_TAG = "O"
NER_TAGS = (OUTSIDE_TAG, *(f"{prefix}-{name_type}" for name_type in NAME_TYPES for prefix in "BI"))

# NorNE's and Universal NER's types.
_CORPUS_TYPE_MAP = {
    "PER": "person",
    "ORG": "organization",
    "GPE_ORG": "organization",
    "LOC": "location",
    "GPE_LOC": "location",
    "PROD": "work",
    "EVT": "event",
    "MISC": "other",
}
#: Maps corpus tags to `NER_TAGS`. A derived word (DRV) is not a name.
CORPUS_TAG_MAP = (
    {tag: tag for tag in NER_TAGS}
    | {
        f"{prefix}-{corpus_type}": f"{prefix}-{name_type}"
        for corpus_type, name_type in _CORPUS_TYPE_MAP.items()
        for prefix in "BI"
    }
    | {"B-DRV": OUTSIDE_TAG, "I-DRV": OUTSIDE_TAG}
)


def decode_bio_tags(document: Document, tags: Sequence[str]) -> list[Name]:
    """An I- tag without a preceding tag of its type in the sentence starts a name."""
    names, sentence_starts = [], {0, *(sentence.words.start for sentence in document.sentences)}
    for start, tag in enumerate(tags):
        if tag != OUTSIDE_TAG and (
            tag[0] == "B" or start in sentence_starts or tags[start - 1][2:] != tag[2:]
        ):
            stop = start + 1
            while stop < len(tags) and stop not in sentence_starts and tags[stop] == f"I-{tag[2:]}":
                stop += 1
            names.append(Name(*document.get_span_fields(range(start, stop)), type=tag[2:]))
    return names


def encode_bio_tags(document: Document) -> list[str]:
    tags = [OUTSIDE_TAG] * len(document.tokens)
    for name in document.names or ():
        for index in name.words:
            tags[index] = f"{'B' if index == name.words.start else 'I'}-{name.type}"
    return tags
