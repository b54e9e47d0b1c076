"""The document model: data classes that depend on no file format and no network.

`start` and `end` are code point offsets into `Document.text`, with `end` exclusive.
`words` and `head` are indices into `Document.tokens`.
"""

from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from types import MappingProxyType
from typing import Any

ROOT = -1
NAME_TYPES = ("person", "organization", "location", "work", "event", "other")


@lru_cache(maxsize=4096)
def _parse_features(features: str | None) -> Mapping[str, str]:
    pairs = (feature.partition("=") for feature in (features or "").split("|"))
    return MappingProxyType({name: value for name, _, value in pairs if value})


@dataclass(slots=True)
class Token:
    """A word or a punctuation mark, with Universal Dependencies annotations or None.

    Attributes:
        pos: The universal part-of-speech tag.
        features: The morphological features, as in CoNLL-U.
        head: The index of the syntactic head, or -1 for the root.
        relation: The dependency relation to `head`.
    """

    text: str
    start: int
    end: int
    lemma: str | None = None
    pos: str | None = None
    features: str | None = None
    head: int | None = None
    relation: str | None = None
    # CoNLL-U columns that are only written back.
    xpos: str | None = None
    enhanced_dependencies: str | None = None
    misc: tuple[str, ...] = ()

    @property
    def morph(self) -> Mapping[str, str]:
        """`features` as a read-only mapping, such as `{"Number": "Sing"}`."""
        return _parse_features(self.features)


@dataclass(slots=True, eq=False)
class Span:
    """A contiguous range of tokens.

    Attributes:
        words: The token indices.
        prose: `text` without markup.
    """

    words: range
    start: int
    end: int
    text: str
    prose: str = field(repr=False)


@dataclass(slots=True)
class Sentence:
    """A sentence, with `start`, `end` and `text` as in a `Span`.

    Attributes:
        words: The token indices.
        opens_paragraph: Whether it is the first sentence of a paragraph.
    """

    words: range
    opens_paragraph: bool = False
    # CoNLL-U comments, and the rows that are not words, each with the number of preceding words.
    comments: list[str] | None = None
    extra_rows: list[tuple[int, list[str]]] = field(default_factory=list)
    # Set by `Document.link_annotations`.
    start: int = field(default=0, init=False, compare=False)
    end: int = field(default=0, init=False, compare=False)
    text: str = field(default="", init=False, compare=False)


@dataclass(slots=True)
class Name(Span):
    """A named entity span.

    Attributes:
        type: "person", "organization", "location", "work", "event" or "other".
        type_probabilities: The probabilities of those types, or None for a name from a corpus.
    """

    type: str
    type_probabilities: list[float] | None = field(default=None, repr=False, compare=False)


@dataclass(slots=True, eq=False, frozen=True)
class KnownEntity:
    """An entry in a user's list of entities.

    Attributes:
        aliases: Other names of the entity.
        type: A type of `Name`.
        gender: "female" or "male".
        id: The user's identifier, which is copied to the output.
    """

    name: str
    aliases: tuple[str, ...] = ()
    type: str | None = None
    gender: str | None = None
    id: str | int | None = None


@dataclass(slots=True, eq=False)
class Mention(Span):
    """A referring expression.

    Attributes:
        head: The index of the head token.
        kind: "name", "pronoun" or "description".
        antecedent: The mention that the resolver linked it to.
        confidence: The probability of that link.
        parts: The token ranges of a discontinuous mention, and otherwise empty.
        explanation: The candidate antecedents, with `load(explain=True)`.
        known: The entry in the user's list whose name or alias it matches.
        entity: Its entity, or None for a singleton that `Document.entities` omits.
        sentence: The sentence that contains its head.
    """

    head: int
    kind: str | None = None
    antecedent: "Mention | None" = field(default=None, repr=False)
    confidence: float | None = None
    parts: tuple[range, ...] = ()
    corpus_fields: dict[str, str] | None = field(default=None, repr=False)
    explanation: list["CandidateExplanation"] = field(default_factory=list, repr=False)
    known: KnownEntity | None = field(default=None, repr=False)
    # Set by `Document.link_annotations`.
    entity: "Entity | None" = field(default=None, init=False, repr=False)
    sentence: Sentence | None = field(default=None, init=False, repr=False)

    @property
    def word_indices(self) -> list[int]:
        return [index for part in self.parts or (self.words,) for index in part]

    @property
    def head_part(self) -> range:
        return next(part for part in self.parts or (self.words,) if self.head in part)


@dataclass(slots=True)
class CandidateExplanation:
    """The resolver's assessment of one candidate antecedent.

    Attributes:
        verdict: Why the candidate was selected or rejected.
        features: Feature values or salience weights, by label.
        nearest: The nearest training instances of a memory-based classifier.
    """

    candidate: Mention
    verdict: str
    score: float | None = None
    features: dict[str, Any] = field(default_factory=dict)
    nearest: list[dict[str, Any]] = field(default_factory=list)


@dataclass(slots=True)
class Link:
    """A resolver's decision that two mentions corefer."""

    anaphor: Mention
    antecedent: Mention
    confidence: float


@dataclass(slots=True, eq=False)
class Entity:
    """A coreference chain.

    Attributes:
        id: Its number within the document, from 1.
        mentions: Its mentions, in text order.
        name: Its longest proper name without a title, or else a description.
        type: A type of `Name`, or None if it has no proper name.
        known: Its entry in the user's list.
    """

    id: int
    mentions: list[Mention]
    name: str = ""
    type: str | None = None
    corpus_id: str | None = field(default=None, repr=False)
    known: KnownEntity | None = field(default=None, repr=False)


@dataclass(slots=True, eq=False)
class Quotation(Span):
    """Quoted words, without the quotation marks.

    Attributes:
        speaker: The speaker's entity. Its id is 0 if the speaker is mentioned only once.
        speaker_mention: "hun" in "sier hun", or else a "jeg" inside the quotation.
        kind: "speech", "title" or "other".
        confidence: The confidence in `speaker`, from 0 to 1.
    """

    speaker: Entity | None = None
    speaker_mention: Mention | None = field(default=None, repr=False)
    kind: str = "speech"
    confidence: float | None = None


@dataclass(slots=True)
class Relation:
    """A link other than identity, from a mention to an earlier entity.

    Attributes:
        kind: "split" for one member of a plural anaphor, or "bridge".
        label: A corpus's subtype of the relation.
    """

    kind: str
    anaphor: Mention
    antecedent: Entity
    label: str = ""


@dataclass(slots=True)
class Edit:
    """One change in a rewritten text.

    Attributes:
        text: The input from `start` to `end`.
        replacement: The string that replaces it.
        entity: The id of the entity that it refers to, or 0 if `Document.entities` omits it.
    """

    start: int
    end: int
    text: str
    replacement: str
    entity: int


@dataclass(slots=True)
class Chunk:
    """Consecutive sentences that can be indexed without the rest of their document.

    Attributes:
        index: Its position among the document's chunks, from 0.
        text: The input from `start` to `end`.
        resolved: `text` with the full name of each named entity that it refers to.
        entities: Those entities, in text order. A name outside every chain has the id 0.
    """

    index: int
    start: int
    end: int
    text: str
    resolved: str
    entities: list[Entity] = field(repr=False)


@dataclass(slots=True, eq=False)
class Document:
    """A text and its annotations.

    Attributes:
        language: "nb", "nn", "sv" or "other".
        meta: The other fields of the input record.
        markup_spans: The offsets of Markdown syntax and similar markup, in text order.
        names: The named entity spans, or None until they are read or predicted.
        mentions: All mentions including singletons, or None until they are read or predicted.
        entities: The coreference chains.
        relations: Split antecedents and bridging links.
    """

    text: str
    id: str | int = ""
    language: str | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    tokens: list[Token] = field(default_factory=list, repr=False)
    sentences: list[Sentence] = field(default_factory=list, repr=False)
    markup_spans: list[tuple[int, int]] = field(default_factory=list, repr=False)
    headline: Span | None = field(default=None, repr=False)
    quotations: list[Quotation] = field(default_factory=list, repr=False)
    names: list[Name] | None = field(default=None, repr=False)
    mentions: list[Mention] | None = field(default=None, repr=False)
    entities: list[Entity] = field(default_factory=list, repr=False)
    relations: list[Relation] = field(default_factory=list, repr=False)
    # Analysis predicts mention heads if the input lacks them, and preserves given quotations.
    has_mention_heads: bool = field(default=True, repr=False)
    has_quotations: bool = field(default=False, repr=False)
    # One row per token, passed from the analyser to the resolver.
    word_vectors: Any = field(default=None, repr=False)

    def get_span_fields(self, words: range) -> tuple[range, int, int, str, str]:
        """Return the constructor arguments of a `Span` over the token indices `words`."""
        start, end = self.tokens[words.start].start, self.tokens[words.stop - 1].end
        text = prose = self.text[start:end]
        if self.markup_spans:
            inner_spans = self.markup_spans[
                bisect(self.markup_spans, (start,)) : bisect(self.markup_spans, (end,))
            ]
            offsets = [start, *(offset for span in inner_spans for offset in span), end]
            segments = zip(offsets[::2], offsets[1::2], strict=True)
            prose = "".join(self.text[first:last] for first, last in segments)
        return words, start, end, text, prose

    def span(self, words: range) -> Span:
        """Return the `Span` over the token indices `words`."""
        return Span(*self.get_span_fields(words))

    def link_annotations(self) -> None:
        """Set the offsets and text of sentences, and the `sentence` and `entity` of mentions.

        The pipeline and the readers call this. Call it again after editing `entities`.
        """
        for sentence in self.sentences:
            if sentence.words:
                sentence.start = self.tokens[sentence.words.start].start
                sentence.end = self.tokens[sentence.words.stop - 1].end
                sentence.text = self.text[sentence.start : sentence.end]
        sentence_starts = [sentence.words.start for sentence in self.sentences]
        entity_by_mention = index_entities_by_mention(self)
        for mention in self.mentions or entity_by_mention:
            mention.entity = entity_by_mention.get(mention)
            if self.sentences:
                mention.sentence = self.sentences[bisect(sentence_starts, mention.head) - 1]

    def has_space_after(self, index: int) -> bool:
        """Return whether whitespace, and not only markup, follows the token at `index`."""
        if index + 1 >= len(self.tokens):
            return True
        gap = self.text[self.tokens[index].end : self.tokens[index + 1].start]
        return gap == " " or any(map(str.isspace, gap))

    def edits(
        self,
        replace: str = "pronouns",
        style: str = "replace",
        once: str | None = None,
        named_only: bool = False,
    ) -> list[Edit]:
        """List the changes that `resolved` makes with the same arguments.

        Returns:
            Non-overlapping edits in text order, with offsets into `text`.
        """
        from samref.rewriting import find_edits

        return find_edits(self, replace, style, once, named_only)

    def resolved(
        self,
        replace: str = "pronouns",
        style: str = "replace",
        once: str | None = None,
        named_only: bool = False,
    ) -> str:
        """Rewrite the text with names in place of pronouns, where the link and the form are safe.

        Args:
            replace: "pronouns", or "all" to rewrite descriptions and short names too.
            style: "replace", or "bracket" to keep the mention, as in "hun [Kari Berg]".
            once: "sentence" or "paragraph" to skip an entity that is already named in that unit.
            named_only: Rewrite only the mentions of entities that have a proper name.

        Returns:
            The text, unchanged outside the edits.

        Raises:
            SamrefError: If an argument is invalid, or the tokens have no part-of-speech tags.
        """
        from samref.rewriting import apply_edits

        return apply_edits(self.text, self.edits(replace, style, once, named_only))

    def chunks(self, max_words: int = 200) -> list[Chunk]:
        """Split the text at paragraph and sentence boundaries, for retrieval.

        Args:
            max_words: The maximum number of whitespace-separated words of the input in a chunk.
                A longer sentence becomes a chunk of its own.

        Returns:
            Chunks in text order. Only whitespace lies between them.

        Raises:
            SamrefError: If `max_words` is less than 1, or the document is not analysed.
        """
        from samref.rewriting import split_into_chunks

        return split_into_chunks(self, max_words)

    def _repr_html_(self) -> str:
        from samref.viewer import render_notebook_iframe

        return render_notebook_iframe(self)

    @property
    def paragraphs(self) -> list[Span]:
        """The paragraphs, in text order."""
        starts = [
            sentence.words.start
            for sentence in self.sentences
            if sentence.opens_paragraph or not sentence.words.start
        ]
        stops = [*starts[1:], len(self.tokens)]
        return [self.span(range(start, stop)) for start, stop in zip(starts, stops, strict=False)]


def index_entities_by_mention(document: Document) -> dict[Mention, Entity]:
    return {mention: entity for entity in document.entities for mention in entity.mentions}


def get_text_order_key(mention: Mention) -> tuple[int, int, int]:
    """Sort key: left to right, the outer mention first."""
    return mention.words.start, -mention.words.stop, mention.head
