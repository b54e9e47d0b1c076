"""Corrects predicted mentions where the layout or the tree is more reliable than the network."""

from samref.document import Document, Mention, Token, get_text_order_key
from samref.languages.language import parse_word_set
from samref.segmentation.turns import find_turns

_WEATHER_VERBS = parse_word_set("regne regna snø snøe snöa hagle hagla sludde tordne åska")


def correct_predicted_mentions(document: Document) -> None:
    """Remove expletive pronouns, and make each speaker label exactly one mention."""
    tokens = document.tokens
    mentions = [m for m in document.mentions or () if not _is_expletive(tokens, m)]
    if labels := [turn.label for turn in find_turns(document)]:
        label_indices = {index for label in labels for index in label}
        mentions = [mention for mention in mentions if label_indices.isdisjoint(mention.words)]
        for label in labels:
            head = next((index for index in label if tokens[index].head not in label), label.start)
            mentions.append(Mention(*document.get_span_fields(label), head=head, kind="name"))
        mentions.sort(key=get_text_order_key)
    document.mentions = mentions


def _is_expletive(tokens: list[Token], mention: Mention) -> bool:
    """Whether the mention is a formal subject: "det regner", "det står en mann der"."""
    if mention.text not in ("det", "Det"):
        return False
    token = tokens[mention.head]
    if token.relation == "nsubj" and token.head is not None:
        return tokens[token.head].lemma in _WEATHER_VERBS
    return token.relation == "expl"
