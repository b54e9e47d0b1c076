"""Finding other entities near a pronoun that agree with it, and so could be its antecedent."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

from samref.document import Document, Entity, Mention, Name
from samref.languages.pronouns import ANIMATE, POSSESSIVE, Pronoun
from samref.rewriting.pronouns import PronounAnalyser

#: The window, in tokens before the antecedent and after a personal pronoun.
_TOKENS_BEFORE, _TOKENS_AFTER = 20, 10
_CORE_RELATIONS = ("nsubj", "obj", "iobj")


def get_majority_gender(mentions: Iterable[Mention], pronouns: PronounAnalyser) -> str | None:
    """Return the gender of most of the personal pronouns in `mentions`."""
    heads = (pronouns.get_pronoun(mention.head) for mention in mentions)
    genders = Counter(head.gender for head in heads if head and head.group == ANIMATE)
    return max(genders, key=genders.__getitem__, default=None)


class CompetitorDetector:
    def __init__(
        self, document: Document, pronouns: PronounAnalyser, names_by_token: dict[int, Name]
    ) -> None:
        self._tokens, self._pronouns = document.tokens, pronouns
        self._names_by_token = names_by_token
        self._mentions = sorted(document.mentions or (), key=lambda mention: mention.head)
        self._heads = [mention.head for mention in self._mentions]
        self._entities: dict[Mention, Entity] = {}
        self._genders: dict[Entity | None, str | None] = {}
        for entity in document.entities:
            self._entities.update(dict.fromkeys(entity.mentions, entity))
            self._genders[entity] = get_majority_gender(entity.mentions, pronouns)

    def has_competitor(self, anaphor: Mention, pronoun: Pronoun) -> bool:
        """Whether a mention of another entity in the window agrees with `pronoun`."""
        start = min(anaphor.head, (anaphor.antecedent or anaphor).head) - _TOKENS_BEFORE
        stop = anaphor.head + (_TOKENS_AFTER if pronoun.group == ANIMATE else 0)
        window = self._mentions[bisect_left(self._heads, start) : bisect_left(self._heads, stop)]
        return any(
            self._entities.get(candidate) is not self._entities[anaphor]
            and not self._is_local_subject(candidate, anaphor, pronoun)
            and self._agrees_with_pronoun(candidate, pronoun)
            for candidate in window
        )

    def _is_local_subject(self, candidate: Mention, anaphor: Mention, pronoun: Pronoun) -> bool:
        """In "Sjefen snakket med ham", the subject would require a reflexive."""
        token = self._tokens[candidate.head]
        is_coargument = token.head == self._tokens[anaphor.head].head and pronoun.form != POSSESSIVE
        return is_coargument and token.relation == "nsubj"

    def _agrees_with_pronoun(self, candidate: Mention, pronoun: Pronoun) -> bool:
        token = self._tokens[candidate.head]
        is_plural = token.morph.get("Number") == "Plur"
        is_neuter = token.morph.get("Gender") == "Neut"
        if pronoun.number == "Plur":
            return token.pos == "NOUN" and is_plural
        if pronoun.group != ANIMATE:
            return token.pos == "NOUN" and not is_plural and is_neuter == (pronoun.gender == "Neut")
        if gender := self._genders.get(self._entities.get(candidate)):
            return gender == pronoun.gender
        if name := self._names_by_token.get(candidate.head):
            return name.type == "person"
        # Animacy is unknown here, and people are mostly subjects and objects.
        is_core_argument = (token.relation or "").startswith(_CORE_RELATIONS)
        return candidate.kind != "pronoun" and is_core_argument and not (is_plural or is_neuter)
