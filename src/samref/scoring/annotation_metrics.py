"""Scoring segmentation, tags, trees and names. With equal tokens, F1 equals accuracy."""

from collections.abc import Callable, Hashable, Iterable

from samref.document import ROOT, Token
from samref.scoring.alignment import AlignedDocument
from samref.scoring.prf import PRFCounts

_Extractor = Callable[[AlignedDocument], Iterable[Hashable]]


def _make_token_extractor(get_value: Callable[[AlignedDocument, Token], Hashable]) -> _Extractor:
    return lambda aligned: (
        (span, get_value(aligned, token))
        for span, token in zip(aligned.token_spans, aligned.document.tokens, strict=True)
    )


def _get_head(aligned: AlignedDocument, token: Token) -> Hashable:
    if token.head is None or token.head == ROOT:
        return token.head
    return aligned.token_spans[token.head]


def _get_labelled_arc(aligned: AlignedDocument, token: Token) -> Hashable:
    return _get_head(aligned, token), (token.relation or "").partition(":")[0]


def _get_sentences(aligned: AlignedDocument) -> Iterable[Hashable]:
    return (aligned.get_span(sentence.words) for sentence in aligned.document.sentences)


def _get_names(aligned: AlignedDocument) -> Iterable[Hashable]:
    return ((aligned.get_span(name.words), name.type) for name in aligned.document.names or ())


# For every task: its extractor, and the token field that is set if a key annotates the task.
_TASKS: dict[str, tuple[_Extractor, str]] = {
    "tokens": (lambda aligned: aligned.token_spans, "text"),
    "sentences": (_get_sentences, "text"),
    "tags": (_make_token_extractor(lambda _, token: token.pos), "pos"),
    "features": (_make_token_extractor(lambda _, token: token.features), "features"),
    "lemmas": (_make_token_extractor(lambda _, token: token.lemma), "lemma"),
    "uas": (_make_token_extractor(_get_head), "head"),
    "las": (_make_token_extractor(_get_labelled_arc), "relation"),
}


def score_annotations(
    key: AlignedDocument, response: AlignedDocument, key_has_names: bool
) -> dict[str, PRFCounts]:
    """Return the counts of every task that the key annotates."""
    counts = {
        task: PRFCounts.from_items(extract(key), extract(response))
        for task, (extract, field) in _TASKS.items()
        if any(getattr(token, field) is not None for token in key.document.tokens)
    }
    if key_has_names:
        counts["names"] = PRFCounts.from_items(_get_names(key), _get_names(response))
    return counts
