"""Reads the corpora of a training run, each with the annotations that it has."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from samref.analysis.bio_tags import NER_TAGS, OUTSIDE_TAG, encode_bio_tags
from samref.document import Document
from samref.errors import SamrefError
from samref.formats import read_documents
from samref.formats.dispatch import open_binary
from samref.pipeline.gold import read_annotated_documents
from samref.segmentation.quotations import annotate_quotations
from samref.segmentation.sentences import make_pretokenized_document
from samref.training.config import CorpusConfig
from samref.training.data.ud_v1 import convert_ud_v1
from samref.utils.text_encoding import decode_lines

#: The corpus formats that are JSON Lines of plain text.
PLAIN_TEXT_FORMATS = ("text", "taught")
_NON_ALPHANUMERIC = re.compile(r"[\W_]+")
_MIN_HELD_OUT_LENGTH = 30  # characters; shorter sentences recur by chance

_AllowedTags = list[tuple[str, ...]]


@dataclass
class LabelledDocument:
    document: Document
    #: For each token, the NER tags that count as correct.
    allowed_ner_tags: _AllowedTags | None
    #: For each sentence, whether it may be trained on.
    train_mask: list[bool]


def read_corpus(corpus: CorpusConfig, held_out_keys: set[str]) -> list[LabelledDocument]:
    """A plain-text corpus has no labelled documents."""
    if corpus.format in PLAIN_TEXT_FORMATS:
        return []
    labelled = []
    for document, allowed_tags in _read_documents(corpus):
        annotate_quotations(document)
        if len(corpus.language) == 1:
            document.language = corpus.language[0]
        train_mask = [key not in held_out_keys for key in compute_sentence_keys(document)]
        if any(train_mask):
            labelled.append(LabelledDocument(document, allowed_tags, train_mask))
    if not labelled:
        raise SamrefError(f"{corpus.path}: no sentences to train on, apart from held-out ones")
    return labelled


def load_held_out_keys(paths: Iterable[str | Path]) -> set[str]:
    documents = (document for path in paths for document in read_annotated_documents(path))
    keys = (key for document in documents for key in compute_sentence_keys(document))
    return {key for key in keys if len(key) >= _MIN_HELD_OUT_LENGTH}


def compute_sentence_keys(document: Document) -> Iterator[str]:
    """Yield each sentence's letters and digits, which do not depend on the tokenization."""
    for sentence in document.sentences:
        yield strip_non_alphanumeric(document.span(sentence.words).text)


def strip_non_alphanumeric(text: str) -> str:
    return _NON_ALPHANUMERIC.sub("", text)


def get_gold_ner_tags(document: Document) -> _AllowedTags | None:
    return None if document.names is None else [(tag,) for tag in encode_bio_tags(document)]


def read_texts(path: str) -> Iterator[dict[str, str]]:
    for line_number, line in enumerate(_read_lines(path), 1):
        try:
            row = json.loads(line)
            text_id = str(row.get("id", line_number))
            yield {"id": text_id, "text": row["text"], "language": row.get("language", "")}
        except (ValueError, KeyError, AttributeError) as error:
            raise SamrefError(
                f"{path}, line {line_number}: expected a JSON object with the field 'text'"
            ) from error


def _read_lines(path: str) -> Iterator[str]:
    with open_binary(path) as file:
        yield from decode_lines(file, path, None)


def _read_documents(corpus: CorpusConfig) -> Iterator[tuple[Document, _AllowedTags | None]]:
    if corpus.format == "names":
        yield _read_ner_corpus(corpus)
    elif corpus.format == "ud1":
        for document in read_documents(corpus.path, "conllu"):
            convert_ud_v1(document)
            yield document, get_gold_ner_tags(document)
    else:
        for document in read_annotated_documents(corpus.path):
            yield document, get_gold_ner_tags(document)


def _read_ner_corpus(corpus: CorpusConfig) -> tuple[Document, _AllowedTags]:
    sentences: list[list[str]] = [[]]
    allowed_tags = []
    for line_number, line in enumerate(_read_lines(corpus.path), 1):
        columns = line.strip().split("\t") if "\t" in line else line.split()
        if len(columns) <= max(corpus.columns):
            sentences.append([])
        elif not line.startswith("#"):
            word, tag = (columns[index].strip() for index in corpus.columns)
            sentences[-1].append(word)
            location = f"{corpus.path}, line {line_number}"
            allowed_tags.append(_get_allowed_tags(tag, corpus.tags, location))
    return make_pretokenized_document(list(filter(None, sentences))), allowed_tags


def _get_allowed_tags(
    corpus_tag: str, types_by_pattern: dict[str, list[str]], location: str
) -> tuple[str, ...]:
    pattern = next((key for key in types_by_pattern if fnmatchcase(corpus_tag, key)), None)
    if pattern is None:
        raise SamrefError(f"{location}: no pattern in the setting 'tags' matches {corpus_tag!r}")
    prefixes = {"B-": "B", "U-": "B", "I-": "I", "L-": "I"}.get(corpus_tag[:2], "BI")
    return tuple(
        tag
        for tag in NER_TAGS
        if (tag[2:] or tag) in types_by_pattern[pattern]
        and (tag == OUTSIDE_TAG or tag[0] in prefixes)
    )
