"""Selecting the mentions to rewrite, and fitting each replacement into its sentence."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator

from samref.document import Document, Edit, Entity, Mention, get_text_order_key
from samref.errors import SamrefError, check_choice
from samref.languages.normalization import normalize_token
from samref.languages.pronouns import BOUND, POSSESSIVE
from samref.linguistics.names import get_mention_name, get_nominative_form
from samref.rewriting.ambiguity import AmbiguityDetector
from samref.rewriting.referents import Referent
from samref.rewriting.replacements import Replacement, ReplacementBuilder, share_name_word

_ARGUMENT_RELATIONS = ("nsubj", "nsubj:pass", "obj", "iobj", "obl")
#: How many characters on each side of an upper-case word tell a heading from an acronym.
_UPPER_CASE_CONTEXT = 12

#: An entity and a token index.
EntityPosition = tuple[Entity, int | None]


def find_edits(
    document: Document, replace: str, style: str, once: str | None, named_only: bool
) -> list[Edit]:
    """Return non-overlapping edits in text order. See `Document.edits` for the parameters."""
    check_choice("replace", replace, ("pronouns", "all"))
    check_choice("style", style, ("replace", "bracket"))
    check_choice("once", once, (None, "sentence", "paragraph"))
    rewriter = MentionRewriter(document)
    units = document.sentences if once == "sentence" else document.paragraphs if once else []
    unit_starts = [unit.words.start for unit in units]
    named_referents: set[tuple[int, Referent]] = set()
    edits: list[Edit] = []
    for mention, referent in rewriter.iterate_mentions():
        key = bisect(unit_starts, mention.head), referent
        edit = None
        if not (once and key in named_referents):
            if mention.kind == "pronoun":
                edit = rewriter.rewrite_pronoun(mention, style, named_only)
            elif replace == "all":
                edit = rewriter.rewrite_phrase(mention, style)
        if edit and (not edits or edits[-1].end <= edit.start):
            edits.append(edit)
            named_referents.add(key)
        elif rewriter.get_name(mention) or (mention.kind != "pronoun" and not referent.name):
            named_referents.add(key)
    return edits


def apply_edits(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """Return `text[start:end]` with `edits`, which are in text order and inside that range."""
    segments = []
    for edit in edits:
        segments += [text[start : edit.start], edit.replacement]
        start = edit.end
    return "".join([*segments, text[start:end]])


class MentionRewriter:
    """Creates the edit of a single mention, or None where no edit is safe."""

    def __init__(self, document: Document) -> None:
        if document.entities and not all(token.pos for token in document.tokens):
            raise SamrefError(
                "rewriting requires part-of-speech tags; "
                "add them with samref.load().analyse([document])"
            )
        self._document, self._tokens = document, document.tokens
        self._builder = ReplacementBuilder(document)
        self.pronouns, self._referents = self._builder.pronouns, self._builder.referents
        self.names_by_token = self._builder.names_by_token
        self._ambiguity = AmbiguityDetector(document, self.pronouns, self._referents)
        self._heads: set[EntityPosition] = set()
        self._starts: set[EntityPosition] = set()
        self._phrase_stops: set[EntityPosition] = set()
        self._naming_verbs: set[EntityPosition] = set()
        self._argument_counts: Counter[EntityPosition] = Counter()
        for mention, referent in self._referents.items():
            entity, token = referent.entity, self._tokens[mention.head]
            self._heads.add((entity, mention.head))
            self._starts.add((entity, mention.words.start))
            if mention.kind != "pronoun":
                self._phrase_stops.add((entity, mention.words.stop))
            if token.relation == "xcomp":
                self._naming_verbs.add((entity, token.head))
            if self._is_argument(mention):
                self._argument_counts[entity, token.head] += 1
        self._descriptions: dict[Mention, Mention | None] = {}
        self._nested_mentions: set[Mention] = set()
        for referent in set(self._referents.values()):
            self._index_referent(referent)

    def _index_referent(self, referent: Referent) -> None:
        """Record each mention's nearest description, and the mentions nested in another."""
        phrases = (mention for mention in referent.mentions if mention.kind != "pronoun")
        description, max_end = next(phrases, None), 0
        for mention in referent.mentions:
            if mention.end <= max_end:
                self._nested_mentions.add(mention)
            elif mention.kind != "pronoun":
                description = mention
            self._descriptions[mention], max_end = description, max(max_end, mention.end)

    def iterate_mentions(self) -> Iterator[tuple[Mention, Referent]]:
        """Yield the mentions in text order, an outer one before those inside it."""
        for mention in sorted(self._referents, key=get_text_order_key):
            yield mention, self._referents[mention]

    def get_name(self, mention: Mention) -> str | None:
        """Return the name that the mention itself contains for its referent."""
        name = get_mention_name(self._document, mention, self.names_by_token)
        return get_nominative_form(self._document, name) if name else None

    def rewrite_pronoun(self, mention: Mention, style: str, named_only: bool) -> Edit | None:
        words = self.pronouns.find_replaceable_span(mention)
        if words is None or not self._is_rewritable(mention) or self._is_resumptive(mention):
            return None
        if self._ambiguity.has_rival(mention, words):
            return None
        replacement = self._builder.build_replacement(mention, self._descriptions[mention])
        if replacement is None or (named_only and not replacement.is_name):
            return None
        if style == "bracket":
            return self.append_bracket(mention, replacement.text, words)
        pronoun, text = self.pronouns.get_pronoun(mention.head), replacement.text
        if pronoun and pronoun.form == POSSESSIVE:
            return self._rewrite_possessive(mention, words, replacement)
        if not replacement.is_plural and self._has_plural_predicate(mention.head):
            return None
        if self._is_shifted_object(mention.head):
            negation = self._tokens[words.stop]
            separator = self._document.text[self._tokens[mention.head].end : negation.start]
            words, text = range(words.start, words.stop + 1), f"{negation.text}{separator}{text}"
        return self._create_edit(mention, words, text)

    def rewrite_phrase(self, mention: Mention, style: str) -> Edit | None:
        """Rewrite a short name or a definite description of a named referent."""
        text = self._referents[mention].name
        if text is None or not self._is_rewritable(mention):
            return None
        if name := get_mention_name(self._document, mention, self.names_by_token):
            form = get_nominative_form(self._document, name)
            is_related = bool(mention.known) or form.isupper() or share_name_word(form, text)
            if form.lower() == text.lower() or (name.type == "person" and not is_related):
                return None
            words = name.words
        elif self._is_definite(mention) and not self._describes_name(mention, text):
            indices = range(mention.head, mention.words.stop)
            stop = next(filter(self._starts_clause, indices), mention.words.stop)
            words = range(mention.words.start, max(stop, mention.head + 1))
        else:
            return None
        if style == "bracket":
            return self.append_bracket(mention, text, words)
        last_token = self._tokens[words[-1]]
        has_genitive_suffix = normalize_token(last_token.text).endswith((":s", "'"))
        if has_genitive_suffix or last_token.morph.get("Case") == "Gen":
            text = self.pronouns.language.inflection.inflect_genitive(text)
        return self._create_edit(mention, words, text, keep_case=name is not None)

    def append_bracket(self, mention: Mention, text: str, words: range) -> Edit:
        start, end = self._tokens[words.start].start, self._tokens[words[-1]].end
        original = self._document.text[start:end]
        entity_id = self._referents[mention].entity.id
        return Edit(start, end, original, f"{original} [{text}]", entity_id)

    def _is_argument(self, mention: Mention) -> bool:
        pronoun = self.pronouns.get_pronoun(mention.head)
        is_reflexive = pronoun is not None and pronoun.group == BOUND
        return self._tokens[mention.head].relation in _ARGUMENT_RELATIONS and not is_reflexive

    def _is_rewritable(self, mention: Mention) -> bool:
        """False where the result would be "Kari var Kari" or "Musen spiste musen"."""
        token = self._tokens[mention.head]
        predicate = self._referents[mention].entity, token.head
        is_subject = (token.relation or "").startswith("nsubj")
        return not (
            mention.parts
            or mention in self._nested_mentions
            or (is_subject and (predicate in self._heads or predicate in self._naming_verbs))
            or (self._is_argument(mention) and self._argument_counts[predicate] > 1)
        )

    def _is_resumptive(self, mention: Mention) -> bool:
        """The pronoun of a left dislocation: "Kari, hun kom"."""
        index, entity = mention.head, self._referents[mention].entity
        if (entity, index - 1) not in self._phrase_stops or self._tokens[index - 1].text != ",":
            return False
        token = self._tokens[max(index - 2, 0)]
        while token.relation in ("flat", "flat:name") and token.head is not None:
            dependent, token = token, self._tokens[token.head]
            if token.start >= dependent.start:
                break
        return token.head == self._tokens[index].head or token.relation == "dislocated"

    def _rewrite_possessive(
        self, mention: Mention, words: range, replacement: Replacement
    ) -> Edit | None:
        index, head = mention.head, self._tokens[mention.head].head
        language = self.pronouns.get_language(index)
        inflection = language.inflection
        prepositional = f"{inflection.possessive_preposition} {replacement.text}"
        following = self._tokens[words.stop : words.stop + 1]
        if index and not any(token.pos in ("NOUN", "ADJ", "DET") for token in following):
            previous = self._tokens[index - 1]
            if previous.pos == "NOUN" and previous.morph.get("Definite") == "Def":
                head = index - 1  # "bandet hans Vamp", which the parser may attach to the name
        is_postposed = language.code != "sv" and head is not None and 0 <= head < index
        if head is not None and is_postposed and self._tokens[head].pos in ("NOUN", "PROPN"):
            is_adjacent = all(token.pos == "PUNCT" for token in self._tokens[head + 1 : index])
            return self._create_edit(mention, words, prepositional) if is_adjacent else None
        # In Nynorsk only names take the s-genitive: "deira bilar" becomes "bilane til ...".
        if replacement.allows_genitive and (replacement.is_name or language.code != "nn"):
            return self._create_edit(mention, words, inflection.inflect_genitive(replacement.text))
        if language.code == "sv" or head != words.stop or not self._is_unmodified_noun(head):
            return None
        noun = self._tokens[head]
        is_plural = noun.morph.get("Number") == "Plur"
        definite = inflection.inflect_definite(noun.text, noun.morph.get("Gender", ""), is_plural)
        return self._create_edit(mention, range(index, head + 1), f"{definite} {prepositional}")

    def _is_unmodified_noun(self, index: int) -> bool:
        token, following = self._tokens[index], self._tokens[index + 1 : index + 2]
        is_indefinite = token.pos == "NOUN" and token.morph.get("Definite") == "Ind"
        has_modifier = any(other.pos not in ("PUNCT", "VERB", "AUX") for other in following)
        return is_indefinite and token.text.islower() and not has_modifier

    def _has_plural_predicate(self, index: int) -> bool:
        """ "De er uenige" cannot take the singular subject "Partiet"."""
        head, pronoun = self._tokens[index].head, self.pronouns.get_pronoun(index)
        if head is None or head < 0 or pronoun is None or pronoun.number != "Plur":
            return False
        return self._tokens[head].pos == "ADJ" and self._tokens[head].morph.get("Number") == "Plur"

    def _is_shifted_object(self, index: int) -> bool:
        token, negation = self._tokens[index], self.pronouns.get_form(index + 1)
        return (
            token.relation in ("obj", "iobj")
            and token.head is not None
            and token.head < index
            and negation in self.pronouns.language.inflection.negations
            and self._tokens[index + 1].head == token.head
        )

    def _is_definite(self, mention: Mention) -> bool:
        morphs = self._tokens[mention.words.start].morph, self._tokens[mention.head].morph
        return self._tokens[mention.head].pos == "PROPN" or any(
            morph.get("Definite") == "Def"
            or morph.get("PronType") == "Dem"
            or morph.get("Case") == "Gen"
            or morph.get("Poss") == "Yes"
            for morph in morphs
        )

    def _describes_name(self, mention: Mention, name: str) -> bool:
        """An apposition or a predicate adds information that a replacement would lose."""
        inner_names = filter(None, map(self.names_by_token.get, mention.words))
        name_words = set(name.split())
        return (
            self._tokens[mention.head].relation in ("appos", "root", "xcomp")
            or (self._referents[mention].entity, mention.words.stop) in self._starts
            or any(not name_words.isdisjoint(inner.text.split()) for inner in inner_names)
        )

    def _starts_clause(self, index: int) -> bool:
        token = self._tokens[index]
        return token.text in (",", "(", "som") or token.pos in ("VERB", "AUX", "SCONJ")

    def _create_edit(
        self, mention: Mention, words: range, text: str, keep_case: bool = False
    ) -> Edit | None:
        """Match the capitalization of the replaced words. An unchanged text gives None."""
        _, start, end, original, _ = self._document.get_span_fields(words)
        context_start = max(start - _UPPER_CASE_CONTEXT, 0)
        context = self._document.text[context_start : end + _UPPER_CASE_CONTEXT]
        if original.isupper() and len(original) > 1:
            if context.isupper() or mention.kind == "pronoun":
                text = text.upper()
        elif original[0].isupper() and not keep_case and text.split()[0].islower():
            text = text[0].upper() + text[1:]
        entity_id = self._referents[mention].entity.id
        return Edit(start, end, original, text, entity_id) if text != original else None
