"""Three shapes of classification rows, drawn from NARC's own columns."""

import random
from collections.abc import Iterator

from samref.document import ROOT, Document, Mention, Token

Row = list[str]  # the features, then the class

_PADDING_TOKEN = Token("<edge>", 0, 0, "<edge>", "<edge>", None, ROOT, "<edge>")


def _get_token(document: Document, index: int | None) -> Token:
    return (
        document.tokens[index]
        if index is not None and 0 <= index < len(document.tokens)
        else _PADDING_TOKEN
    )


def _format_row(*values: object) -> Row:
    return ["_".join(str(value).split()) for value in values]


def build_attachment_rows(document: Document) -> Iterator[Row]:
    """Six features, most with thousands of values: does the phrase modify a noun or a verb?"""
    for sentence in document.sentences:
        verb = noun = _PADDING_TOKEN
        for index in sentence.words:
            token = document.tokens[index]
            if token.relation == "case":
                inner, before = _get_token(document, token.head), _get_token(document, index - 1)
                site = "noun" if inner.relation == "nmod" else "verb"
                after = _get_token(document, index + 1)
                yield _format_row(
                    verb.text, noun.text, token.lemma, inner.text, before.text, after.text, site
                )
            verb = token if token.pos in ("VERB", "AUX") else verb
            noun = token if token.pos in ("NOUN", "PROPN") else noun


def build_name_rows(document: Document) -> Iterator[Row]:
    """25 features of a name and its context: which of the six types is it?"""
    for name in document.names or ():
        start, stop = name.words.start, name.words.stop
        neighbours = [
            _get_token(document, index) for index in (start - 2, start - 1, stop, stop + 1)
        ]
        first, last = document.tokens[start], document.tokens[stop - 1]
        head = _get_token(document, first.head)
        yield _format_row(
            *(value for token in neighbours for value in (token.text, token.lemma, token.pos)),
            *(name.text, first.lemma, last.lemma, last.text[-3:], last.text[-2:], first.text[:3]),
            *(len(name.words), name.text.isupper(), first.relation, first.pos, first.features),
            *(head.lemma, head.pos, name.type),
        )


_MORPHOLOGY = ("Gender", "Number", "Definite", "Case", "Person", "PronType", "Poss", "Animacy")


def _describe_mention(document: Document, mention: Mention) -> list[object]:
    head = document.tokens[mention.head]
    features = dict(feature.split("=") for feature in (head.features or "").split("|") if feature)
    governor = _get_token(document, head.head)
    first, last = document.tokens[mention.words[0]], document.tokens[mention.words[-1]]
    neighbours = [
        _get_token(document, mention.words[0] - 1),
        _get_token(document, mention.words[-1] + 1),
    ]
    return [
        *(features.get(name) for name in _MORPHOLOGY),
        *(
            head.pos,
            head.relation,
            head.text[0].isupper(),
            head.lemma if head.pos == "PRON" else "-",
        ),
        *(governor.pos, governor.relation, first.pos, last.pos, min(len(mention.words), 6)),
        *(value for token in neighbours for value in (token.pos, token.relation)),
        *(head.lemma, head.text[-2:], first.lemma, governor.lemma),
    ]


def build_pair_rows(document: Document) -> Iterator[Row]:
    """80 mostly small features of a mention and a recent one: do they corefer?"""
    mentions = document.mentions or []
    entity = {mention: chain for chain in document.entities for mention in chain.mentions}
    sentence = [number for number, span in enumerate(document.sentences) for _ in span.words]
    descriptions = [_describe_mention(document, mention) for mention in mentions]
    rng = random.Random(len(mentions))
    for index, anaphor in enumerate(mentions):
        for earlier in rng.sample(range(max(index - 10, 0), index), min(index, 2)):
            candidate, anaphor_values, candidate_values = (
                mentions[earlier],
                descriptions[index],
                descriptions[earlier],
            )
            yield _format_row(
                *anaphor_values,
                *candidate_values,
                *(a == b for a, b in zip(anaphor_values, candidate_values, strict=True)),
                *(index - earlier, min(sentence[anaphor.head] - sentence[candidate.head], 5)),
                *(anaphor.text.lower() == candidate.text.lower(), anaphor.head in candidate.words),
                anaphor.text.lower() in candidate.text.lower(),
                entity[anaphor] is entity[candidate],
            )
