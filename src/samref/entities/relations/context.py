"""The view of a clustered document that both relation models use."""

from bisect import bisect
from collections.abc import Iterator
from functools import cached_property

from samref.document import Document, Entity, Mention, Name
from samref.knowledge.mining import get_lowercase_lemma
from samref.knowledge.store import Knowledge
from samref.languages import get_language
from samref.languages.pronouns import ANIMATE, BOUND, DEICTIC, MIXED, Pronoun
from samref.linguistics.names import find_head_name, index_names_by_token, is_coordination

PERSON, GROUP, THING, TIME, UNKNOWN = "person", "group", "thing", "time", "unknown"


class RelationContext:
    """Computes each attribute on first use, since most mentions are never candidates."""

    def __init__(self, document: Document, knowledge: Knowledge) -> None:
        self.document, self.tokens, self.knowledge = document, document.tokens, knowledge
        self.mentions = document.mentions or []
        self.language = get_language(document.language)
        self._sentence_starts = [sentence.words.start for sentence in document.sentences]
        self._singletons: dict[Mention, Entity] = {}
        self._semantic_classes: dict[Entity, str] = {}
        self._is_plural: dict[Mention, bool] = {}

    @cached_property
    def _names_by_token(self) -> dict[int, Name]:
        return index_names_by_token(self.document)

    def get_sentence_index(self, mention: Mention) -> int:
        return bisect(self._sentence_starts, mention.head) - 1

    def get_entity(self, mention: Mention) -> Entity:
        """A singleton that `Document.entities` omits gets one entity with the id 0."""
        if mention.entity is None and mention not in self._singletons:
            self._singletons[mention] = Entity(0, [mention])
        return mention.entity or self._singletons[mention]

    def get_speaker(self, mention: Mention) -> Entity | None:
        """Return the speaker of the quotation that contains `mention`, if there is one."""
        quotations = self.document.quotations
        index = bisect(quotations, mention.start, key=lambda quotation: quotation.start)
        if index and mention.head in quotations[index - 1].words:
            speaker = quotations[index - 1].speaker_mention
            return self.get_entity(speaker) if speaker else None
        return None

    def get_pronoun(self, mention: Mention) -> Pronoun | None:
        head = self.tokens[mention.head]
        is_pronoun = head.pos in ("PRON", "DET")
        return self.language.pronouns.get(head.text.lower()) if is_pronoun else None

    def get_preposition(self, mention: Mention) -> str:
        for index in range(max(mention.words.start - 1, 0), mention.head):
            token = self.tokens[index]
            if token.head == mention.head and token.relation == "case":
                return token.text.lower()
        return ""

    def is_coordination(self, mention: Mention) -> bool:
        return len(mention.words) > 2 and is_coordination(
            self.document, mention, self._names_by_token.get(mention.head)
        )

    def is_plural(self, mention: Mention) -> bool:
        if mention not in self._is_plural:
            pronoun = self.get_pronoun(mention)
            number = pronoun.number if pronoun else self.tokens[mention.head].morph.get("Number")
            self._is_plural[mention] = number == "Plur" or self.is_coordination(mention)
        return self._is_plural[mention]

    def get_semantic_class(self, entity: Entity) -> str:
        """Return a type of `Name`, GROUP, THING, TIME or UNKNOWN, by the first clear mention."""
        if entity not in self._semantic_classes:
            classes = map(self._classify_mention, entity.mentions)
            self._semantic_classes[entity] = entity.type or next(
                (name for name in classes if name != UNKNOWN), UNKNOWN
            )
        return self._semantic_classes[entity]

    def _classify_mention(self, mention: Mention) -> str:
        head = self.tokens[mention.head]
        if pronoun := self.get_pronoun(mention):
            if pronoun.group in (ANIMATE, DEICTIC, MIXED):
                return GROUP if pronoun.number == "Plur" else PERSON
            return UNKNOWN if pronoun.group == BOUND else THING
        if name := find_head_name(self.document, mention, self._names_by_token):
            semantic_class = name.type
        elif head.pos == "NOUN":
            semantic_class = self._classify_noun(get_lowercase_lemma(head))
        else:
            semantic_class = UNKNOWN if head.pos == "PROPN" else THING
        return GROUP if semantic_class == PERSON and self.is_plural(mention) else semantic_class

    def _classify_noun(self, lemma: str) -> str:
        language = self.language
        if lemma in language.time_nouns or lemma in language.weekdays or lemma in language.months:
            return TIME
        is_animate = self.knowledge.animacy.is_animate(lemma)
        if is_animate:
            return PERSON
        name_type = self.knowledge.descriptors.get_name_type(lemma)
        return name_type or (UNKNOWN if is_animate is None else THING)

    def iterate_preceding_mentions(
        self, anaphor_index: int, max_sentence_distance: int
    ) -> Iterator[Mention]:
        """Yield the mentions whose heads precede the anaphor, the nearest first."""
        anaphor = self.mentions[anaphor_index]
        first_sentence = max(self.get_sentence_index(anaphor) - max_sentence_distance, 0)
        window_start = self._sentence_starts[first_sentence]
        for index in range(anaphor_index - 1, -1, -1):
            mention = self.mentions[index]
            if mention.words.start < window_start:
                return
            if mention.head < anaphor.words.start:
                yield mention
