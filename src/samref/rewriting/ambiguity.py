"""Syntactic contexts in which even a confident link often has the wrong antecedent."""

from bisect import bisect_left

from samref.document import Document, Mention
from samref.languages.pronouns import ANIMATE
from samref.rewriting.pronouns import PronounAnalyser
from samref.rewriting.referents import Referent


class AmbiguityDetector:
    def __init__(
        self, document: Document, pronouns: PronounAnalyser, referents: dict[Mention, Referent]
    ) -> None:
        self._tokens, self._pronouns, self._referents = document.tokens, pronouns, referents
        self._mentions = sorted(document.mentions or (), key=lambda mention: mention.head)
        self._heads = [mention.head for mention in self._mentions]
        self._subjects = {
            self._tokens[mention.head].head: mention
            for mention in self._mentions
            if self._has_relation(mention.head, "nsubj")
        }

    def has_rival(self, mention: Mention, words: range) -> bool:
        """Whether another entity is a likely antecedent of the pronoun at `words`."""
        if mention.confidence is None or not self._has_relation(mention.head, "nsubj"):
            return False
        rival = self._find_matrix_subject(mention, words) or self._find_gendered_object(mention)
        if rival is None:
            return False
        referent = self._referents.get(rival)
        return referent is None or referent.entity is not self._referents[mention].entity

    def _has_relation(self, index: int, relation: str) -> bool:
        return (self._tokens[index].relation or "").startswith(relation)

    def _find_matrix_subject(self, mention: Mention, words: range) -> Mention | None:
        """The main subject after "Før han døde, ...", or before "... hvis han eller hun er syk"."""
        predicate = self._tokens[mention.head].head
        if predicate is None or predicate < 0 or not self._has_relation(predicate, "advcl"):
            return None
        subject = self._subjects.get(self._tokens[predicate].head)
        if subject is None or subject.kind == "pronoun":
            return None
        pronoun, referent = self._pronouns.get_pronoun(mention.head), self._referents.get(subject)
        if len(words) > 1:
            return subject
        if pronoun is None or pronoun.group != ANIMATE or subject.kind != "name":
            return None
        has_other_gender = referent is not None and referent.gender not in (None, pronoun.gender)
        return subject if subject.head > mention.head and not has_other_gender else None

    def _find_gendered_object(self, mention: Mention) -> Mention | None:
        """In Nynorsk, "ho" in "Kari kjøpte ei bok. Ho var ..." may be the book."""
        pronoun, antecedent = self._pronouns.get_pronoun(mention.head), mention.antecedent
        predicate = self._tokens[mention.head].head
        if (
            pronoun is None
            or antecedent is None
            or predicate is None
            or not self._pronouns.get_language(mention.head).has_gendered_inanimates
            or self._tokens[predicate].pos == "VERB"
        ):
            return None
        start = bisect_left(self._heads, antecedent.head)
        for candidate in self._mentions[start : bisect_left(self._heads, mention.head)]:
            token = self._tokens[candidate.head]
            morph = token.morph
            is_new = morph.get("Definite") == "Ind" and morph.get("Number") == "Sing"
            if is_new and token.relation == "obj" and morph.get("Gender") == pronoun.gender:
                return candidate
        return None
