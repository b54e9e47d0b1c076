"""Matching the names and aliases of known entities in an analysed document."""

from collections import defaultdict
from collections.abc import Iterator

from samref.document import Document, KnownEntity, Mention, Name, get_text_order_key
from samref.entities.known_list import KnownEntitySource, load_known_entities
from samref.languages import TITLE_GENDERS, strip_genitive
from samref.languages.normalization import normalize_token
from samref.linguistics.names import index_names_by_token, parse_person_name
from samref.segmentation.tokenizer import tokenize

__all__ = ["KnownEntityMatcher", "KnownEntitySource"]

_GENITIVE_SUFFIXES = ("", ":s", "'s", "s", "'")
_OPPOSITE_TITLE_GENDER = {"female": "Masc", "male": "Fem"}
_Alias = tuple[str, ...]


class KnownEntityMatcher:
    def __init__(self, source: KnownEntitySource) -> None:
        self._referents: dict[_Alias, list[KnownEntity]] = defaultdict(list)
        for entity in load_known_entities(source):
            for alias in dict.fromkeys(map(_tokenize_alias, (entity.name, *entity.aliases))):
                self._referents[alias].append(entity)
        # Aliases by their lower-case forms, and the token counts of the forms by first token.
        self._aliases_by_form: dict[_Alias, list[_Alias]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for suffix in _GENITIVE_SUFFIXES:
            for alias in self._referents:
                form = tuple(map(str.lower, (*alias[:-1], alias[-1] + suffix)))
                self._aliases_by_form[form].append(alias)
                self._lengths[form[0]].add(len(alias))

    def annotate_document(self, document: Document, add_mentions: bool) -> None:
        """Annotate each alias as a name, and set `known` on its mention."""
        mentions = document.mentions or []
        name_by_token = index_names_by_token(document)
        mentions_by_token: dict[int, list[Mention]] = defaultdict(list)
        for mention in mentions:
            for index in mention.words:
                mentions_by_token[index].append(mention)
        names, new_mentions = {id(name): name for name in document.names or ()}, []
        for words, alias in self._select_matches(document, name_by_token):
            referents, is_name = self._referents[alias], not "".join(alias).islower()
            if is_name:
                replaced = [name_by_token[index] for index in words if index in name_by_token]
                types = [entity.type for entity in referents] + [name.type for name in replaced]
                for name in replaced:
                    names.pop(id(name), None)
                name = Name(*document.get_span_fields(words), next(filter(None, types), "other"))
                names[id(name)] = name
            overlapping = [mention for index in words for mention in mentions_by_token[index]]
            matched = _find_alias_mention(document, words, overlapping)
            can_add = add_mentions and all(_is_nested(other.words, words) for other in overlapping)
            if matched is None and can_add:
                matched = Mention(*document.get_span_fields(words), words.start)
                new_mentions.append(matched)
            if matched:
                matched.kind = "name" if is_name else matched.kind or "description"
                matched.known = referents[0] if len(referents) == 1 else None
        document.names = sorted(names.values(), key=lambda name: name.start)
        document.mentions = sorted([*mentions, *new_mentions], key=get_text_order_key)

    def _select_matches(
        self, document: Document, name_by_token: dict[int, Name]
    ) -> Iterator[tuple[range, _Alias]]:
        """Yield the matches that are neither ordinary words nor names of someone else."""
        matches = [
            (words, alias)
            for words, alias in self._find_matches(document)
            if not _is_inside_longer_name(document, words, name_by_token)
        ]
        initial_indices = _find_initial_tokens(document)
        attested = {alias for words, alias in matches if words.start not in initial_indices}
        matched_spans = {words: self._referents[alias] for words, alias in matches}
        other_people = _index_person_names(document, matched_spans)
        for words, alias in matches:
            token, entity = document.tokens[words.start], self._referents[alias][0]
            is_tagged_as_name = token.pos == "PROPN" or words.start in name_by_token
            if len(alias) == 1 and alias[0].istitle() and not is_tagged_as_name:
                is_case_ambiguous = words.start in initial_indices or token.text.isupper()
                if is_case_ambiguous and not (token.pos in ("NOUN", "X") and alias in attested):
                    continue
            title = document.tokens[words.start - 1].text.lower() if words.start else ""
            if TITLE_GENDERS.get(title, "") == _OPPOSITE_TITLE_GENDER.get(entity.gender or ""):
                continue
            name = name_by_token.get(words.start)
            may_be_person = entity.type in (None, "person") or (name and name.type == "person")
            if not may_be_person or not any(
                entity not in referents and not _is_variant_of(person, entity)
                for person, referents in other_people.get(_normalize_words(alias), {}).items()
            ):
                yield words, alias

    def _find_matches(self, document: Document) -> Iterator[tuple[range, _Alias]]:
        """Yield the leftmost-longest alias matches."""
        words = [normalize_token(token.text) for token in document.tokens]
        lowercase = [word.lower() for word in words]
        for sentence in document.sentences:
            previous_stop = 0
            for start in sentence.words:
                for length in sorted(self._lengths.get(lowercase[start], ()), reverse=True):
                    stop = start + length
                    for alias in self._aliases_by_form.get(tuple(lowercase[start:stop]), ()):
                        is_free = previous_stop <= start and stop <= sentence.words.stop
                        if is_free and _matches_case(words[start:stop], alias):
                            previous_stop = stop
                            yield range(start, stop), alias


def _tokenize_alias(text: str) -> _Alias:
    return tuple(normalize_token(token.text) for token in tokenize(text))


def _normalize_words(words: _Alias) -> _Alias:
    return tuple(strip_genitive(word.lower()) for word in words)


def _matches_case(words: list[str], alias: _Alias) -> bool:
    """Every capital of the alias is required. A sentence start or a headline may add more."""
    pairs = zip("".join(alias), "".join(words), strict=False)
    return all(actual.isupper() for expected, actual in pairs if expected.isupper())


def _find_initial_tokens(document: Document) -> set[int]:
    """Return the indices where any word is capitalised: sentence and quotation starts."""
    indices = {sentence.words.start for sentence in document.sentences}
    for index, token in enumerate(document.tokens):
        if token.text in ':«»"“”„–—' or (index in indices and not token.text[0].isalpha()):
            indices.add(index + 1)
    return indices


def _index_person_names(
    document: Document, matched_spans: dict[range, list[KnownEntity]]
) -> dict[_Alias, dict[_Alias, list[KnownEntity]]]:
    """Map each single word and suffix of a full person name to the full names and their entries."""
    index: dict[_Alias, dict[_Alias, list[KnownEntity]]] = defaultdict(dict)
    for name in document.names or ():
        words = parse_person_name(_tokenize_alias(name.prose)).words
        if name.type == "person" and len(words) > 1:
            person, referents = (
                _normalize_words(words),
                matched_spans.get(name.words[-len(words) :]),
            )
            for start, word in enumerate(person):
                for part in {(word,), person[start:]} - {person}:
                    index[part][person] = referents or []
    return index


def _is_variant_of(person: _Alias, entity: KnownEntity) -> bool:
    """True for "K. Berg" and "Kim A. Berg" if the entity's name is "Kim Berg"."""
    words = _normalize_words(_tokenize_alias(entity.name))
    return person[-1] == words[-1] and person[0].rstrip(".") in (words[0], words[0][:1])


def _is_inside_longer_name(
    document: Document, words: range, name_by_token: dict[int, Name]
) -> bool:
    """True for "Berg" in "Ola Berg", but not in "fru Berg"."""
    return any(
        index not in words and document.tokens[index].text.lower() not in TITLE_GENDERS
        for word in words
        if word in name_by_token
        for index in name_by_token[word].words
    )


def _find_alias_mention(
    document: Document, words: range, overlapping: list[Mention]
) -> Mention | None:
    """Find the shortest mention that the alias heads, or whose head it is in apposition to."""
    tokens = document.tokens
    enclosing = [
        mention
        for mention in overlapping
        if words.start in mention.words and words[-1] in mention.words
    ]
    mention = min(enclosing, key=lambda mention: len(mention.words), default=None)
    if mention is None:
        return None
    has_conjunct = any(
        tokens[index].relation == "conj" and tokens[index].head in words
        for index in range(words.stop, mention.words.stop)
    )
    is_apposed = mention.head == words.start - 1 and tokens[mention.head].pos in ("NOUN", "PROPN")
    return mention if (mention.head in words or is_apposed) and not has_conjunct else None


def _is_nested(first: range, second: range) -> bool:
    return (first.start - second.start) * (first.stop - second.stop) <= 0 and first != second
