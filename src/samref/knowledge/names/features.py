"""The features of a name (Nøklestad 4.8). Each group returns a fixed number of values."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from samref.document import ROOT, Document, Name, Token
from samref.knowledge.mining import get_lowercase_lemma
from samref.knowledge.names.gazetteers import Gazetteer
from samref.knowledge.names.label_consistency import normalize_name

_MISSING_VALUE = "-"
_PADDING_TOKEN = Token(_MISSING_VALUE, 0, 0, pos=_MISSING_VALUE)
_MAX_COMPONENTS = 7


@dataclass(slots=True)
class NameContext:
    name: Name
    words: list[Token]
    neighbours: list[Token]  # two before and two after, within the sentence
    function: tuple[str, str]
    gazetteer: Gazetteer


def get_forms(context: NameContext) -> list[str]:
    return [
        " ".join(word.text for word in context.words),
        *(token.text for token in context.neighbours),
    ]


def get_lemmas(context: NameContext) -> list[str]:
    return [normalize_name(context.name.prose), *map(get_lowercase_lemma, context.neighbours)]


def get_all_capitals(context: NameContext) -> list[str]:
    return [str(context.name.prose.isupper())]


def get_all_capitalised(context: NameContext) -> list[str]:
    return [str(all(word.text[0].isupper() for word in context.words))]


def get_gazetteer_matches(context: NameContext) -> list[str]:
    return context.gazetteer.get_match_features(context.name.prose)


def get_word_count(context: NameContext) -> list[str]:
    return [str(len(context.words))]


def get_components(context: NameContext) -> list[str]:
    return [*map(get_lowercase_lemma, context.words), *[_MISSING_VALUE] * _MAX_COMPONENTS][
        :_MAX_COMPONENTS
    ]


def get_suffix(context: NameContext) -> list[str]:
    return [get_lowercase_lemma(context.words[-1])[-4:]]


def get_syntax(context: NameContext) -> list[str]:
    """Return the syntactic function, and the governing verb or preposition."""
    return list(context.function)


def get_previous_tag(context: NameContext) -> list[str]:
    return [context.neighbours[1].pos or _MISSING_VALUE]


def get_second_previous_tag(context: NameContext) -> list[str]:
    return [context.neighbours[0].pos or _MISSING_VALUE]


NameFeature = Callable[[NameContext], list[str]]

NAME_FEATURES_BY_LABEL: dict[str, NameFeature] = {
    "forms": get_forms,
    "lemmas": get_lemmas,
    "all capitals": get_all_capitals,
    "all capitalised": get_all_capitalised,
    "gazetteers": get_gazetteer_matches,
    "word count": get_word_count,
    "components": get_components,
    "suffix": get_suffix,
    "syntax": get_syntax,
    "tag before": get_previous_tag,
    "second tag before": get_second_previous_tag,
}
NAME_FEATURES = tuple(NAME_FEATURES_BY_LABEL.values())


def extract_name_features(
    document: Document, gazetteer: Gazetteer, features: Sequence[NameFeature] = NAME_FEATURES
) -> list[list[str]]:
    """Return one feature row per name in the document."""
    contexts = _build_contexts(document, gazetteer)
    return [[value for feature in features for value in feature(context)] for context in contexts]


def _build_contexts(document: Document, gazetteer: Gazetteer) -> Iterator[NameContext]:
    tokens = document.tokens
    sentence_by_token = [sentence.words for sentence in document.sentences for _ in sentence.words]
    prepositions = {token.head: token for token in tokens if token.relation == "case"}
    for name in document.names or ():
        start, stop = name.words.start, name.words.stop
        indices = start - 2, start - 1, stop, stop + 1
        neighbours = [
            tokens[index] if index in sentence_by_token[start] else _PADDING_TOKEN
            for index in indices
        ]
        head = next((word for word in name.words if tokens[word].head not in name.words), start)
        governor = tokens[head].head
        relation = (tokens[head].relation or _MISSING_VALUE).partition(":")[0]
        if head in prepositions:
            function = "complement", get_lowercase_lemma(prepositions[head])
        elif relation in ("nsubj", "obj", "iobj") and governor is not None and governor != ROOT:
            function = relation, get_lowercase_lemma(tokens[governor])
        else:
            function = relation, _MISSING_VALUE
        yield NameContext(name, tokens[start:stop], neighbours, function, gazetteer)
