"""Aligning the tokens of a key and a response by character offsets."""

import re
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from os.path import commonprefix

from samref.document import Document
from samref.errors import SamrefError
from samref.languages.normalization import normalize_nfc

AlignedSpan = tuple[int, int]

DEFAULT_SOURCES = ("the key", "the response")

_EXCERPT_LENGTH = 25
# Markdown syntax is not tokenized in raw text, and CoNLL-2012 writes a space as an underscore.
_LAYOUT = re.compile(r"[\s*_`#>\\]+|[-=]{3,}")


@dataclass(eq=False)
class AlignedDocument:
    """A document with its tokens' offsets in the text without whitespace and Markdown syntax."""

    document: Document
    normalized_text: str
    token_spans: list[AlignedSpan]

    @classmethod
    def from_document(cls, document: Document) -> "AlignedDocument":
        forms: list[str] = []
        spans: list[AlignedSpan] = []
        length, previous_start = 0, -1
        for token in document.tokens:
            if token.start != previous_start:  # the words of a multiword token share their text
                forms.append(_LAYOUT.sub("", normalize_nfc(document.text[token.start : token.end])))
                length, previous_start = length + len(forms[-1]), token.start
            spans.append((length - len(forms[-1]), length))
        return cls(document, "".join(forms), spans)

    @cached_property
    def forms(self) -> tuple[str, ...]:
        return tuple(token.text.replace(" ", "_") for token in self.document.tokens)

    def get_span(self, words: range) -> AlignedSpan:
        return self.token_spans[words[0]][0], self.token_spans[words[-1]][1]


def align_documents(
    keys: Iterable[Document],
    responses: Iterable[Document],
    sources: tuple[str, str] = DEFAULT_SOURCES,
) -> Iterator[tuple[AlignedDocument, AlignedDocument]]:
    """Pair documents by their text or else their word forms, regardless of order and ids."""
    unpaired_responses = dict.fromkeys(_align_nonempty(responses))
    queues: dict[Hashable, deque[AlignedDocument]] = defaultdict(deque)
    for candidate in unpaired_responses:
        queues[candidate.normalized_text].append(candidate)
        queues[candidate.forms].append(candidate)

    def pop_response(content: Hashable) -> AlignedDocument | None:
        while queues[content]:
            if (response := queues[content].popleft()) in unpaired_responses:
                del unpaired_responses[response]
                return response
        return None

    unpaired_keys = []
    for key in _align_nonempty(keys):
        # CoNLL-2012 has only the words of a multiword token, so its text differs from CoNLL-U's.
        response = pop_response(key.normalized_text) or pop_response(key.forms)
        if response is None:
            unpaired_keys.append(key)
            continue
        if key.forms == response.forms:
            key.token_spans = response.token_spans = [(i, i + 1) for i in range(len(key.forms))]
        yield key, response
    if unpaired_keys or unpaired_responses:
        raise SamrefError(_format_mismatch(unpaired_keys, list(unpaired_responses), sources))


def _align_nonempty(documents: Iterable[Document]) -> Iterator[AlignedDocument]:
    return (AlignedDocument.from_document(document) for document in documents if document.tokens)


def _format_mismatch(
    keys: list[AlignedDocument], responses: list[AlignedDocument], sources: tuple[str, str]
) -> str:
    if not keys or not responses:
        complete, incomplete = sources if keys else reversed(sources)
        return (
            f"{incomplete}: document {(keys or responses)[0].document.id} of {complete} "
            "is missing; both must have the same documents"
        )
    key = keys[0]

    def get_prefix_length(response: AlignedDocument) -> int:
        return len(commonprefix([key.normalized_text, response.normalized_text]))

    closest = max(responses, key=lambda r: (r.document.id == key.document.id, get_prefix_length(r)))
    offset = get_prefix_length(closest)
    return (
        f"the texts differ: {sources[0]}, {_format_location(key, offset)}, but {sources[1]}, "
        f"{_format_location(closest, offset)}; the response must annotate the key's text"
    )


def _format_location(aligned: AlignedDocument, offset: int) -> str:
    document = aligned.document
    word = next((i for i, (_, end) in enumerate(aligned.token_spans) if end > offset), None)
    if word is None:
        return f"document {document.id} ends"
    number = next(n for n, sentence in enumerate(document.sentences, 1) if word in sentence.words)
    start = document.tokens[word].start
    excerpt = " ".join(document.text[start : start + _EXCERPT_LENGTH].split())
    return f'document {document.id}, sentence {number} has "{excerpt}"'
