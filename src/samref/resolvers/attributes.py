"""The lexical attributes of each mention, which both families of resolvers use."""

from dataclasses import dataclass

from samref.document import Document, Mention
from samref.knowledge.mining import get_lowercase_lemma
from samref.knowledge.names.acronyms import parse_acronym
from samref.knowledge.store import Knowledge
from samref.languages import strip_genitive
from samref.languages.normalization import normalize_token
from samref.languages.pronouns import ANIMATE, DEICTIC, INANIMATE, Pronoun
from samref.linguistics.noun_phrases import PROPER_NAME, NounPhrase, build_noun_phrases
from samref.utils.cache import cache_by_word

_FUNCTIONS = {"nsubj": "subject", "obj": "object", "iobj": "object"}
_GENDERS = {"female": "Fem", "male": "Masc", None: ""}
_PRONOUN_ANIMACY = {ANIMATE: ANIMATE, DEICTIC: ANIMATE, INANIMATE: INANIMATE}
_ANIMACY = {True: ANIMATE, False: INANIMATE, None: "unknown"}


@dataclass(slots=True, eq=False)
class MentionAttributes:
    """An unspecified attribute is the empty string."""

    phrase: NounPhrase
    mention: Mention
    pronoun: Pronoun | None
    #: The normalized name or head word.
    minimal_form: str
    function: str  # subject, object or other
    base_form: str = ""
    acronym_expansion: str = ""
    #: The grammatical gender and number, as in Universal Dependencies.
    gender: str = ""
    number: str = ""
    natural_gender: str = ""
    animacy: str = "unknown"  # or animate or inanimate
    #: The type of the mention's name, or of the names that its noun describes.
    semantic_type: str = ""
    is_person_name: bool = False


@cache_by_word
def normalize_text(text: str) -> str:
    return " ".join(normalize_token(text).lower().split())


def build_mention_attributes(document: Document, knowledge: Knowledge) -> list[MentionAttributes]:
    """Return one row for each mention, sorted by head."""
    expansions = {short: full.prose for short, full in knowledge.find_acronyms(document).items()}
    gender_by_surname: dict[str, str] = {}
    noun_classes: dict[str, tuple[str, str]] = {}
    rows = []
    for phrase in build_noun_phrases(document):
        head, name, pronoun = phrase.head, phrase.name, phrase.pronoun
        text = name.prose if name else head.text
        function = _FUNCTIONS.get((head.relation or "").partition(":")[0], "other")
        row = MentionAttributes(phrase, phrase.mention, pronoun, normalize_text(text), function)
        known = phrase.mention.known
        if name and name.type == "person":
            row.is_person_name = True
            if not phrase.is_coordination:
                row.natural_gender = _infer_name_gender(row, gender_by_surname, knowledge)
        if known and known.gender:
            row.natural_gender = _GENDERS[known.gender]

        if pronoun:
            row.base_form, row.gender, row.number = pronoun.lemma, pronoun.gender, pronoun.number
            row.animacy = _PRONOUN_ANIMACY.get(pronoun.group, "unknown")
        elif phrase.type == PROPER_NAME:
            row.base_form, row.gender = strip_genitive(row.minimal_form), row.natural_gender
            if name:
                row.animacy, row.semantic_type = _ANIMACY[row.is_person_name], name.type
            if text in expansions and parse_acronym(text):
                row.acronym_expansion = strip_genitive(normalize_text(expansions[text]))
        else:
            lemma = row.base_form = get_lowercase_lemma(head)
            morph = head.morph
            gender, number = morph.get("Gender", ""), morph.get("Number", "")
            row.gender = "Com" if gender == "Fem,Masc" else "" if "," in gender else gender
            row.number = "" if "," in number else number
            if head.pos == "NOUN":
                if lemma not in noun_classes:
                    noun_classes[lemma] = _classify_noun(lemma, knowledge)
                row.animacy, row.semantic_type = noun_classes[lemma]

        if known and known.type:
            row.animacy = _ANIMACY[known.type == "person"]
        if phrase.is_coordination:
            row.gender, row.number = "", "Plur"
        if pronoun and row.animacy == ANIMATE:
            row.natural_gender = row.gender
        rows.append(row)
    return rows


def _classify_noun(lemma: str, knowledge: Knowledge) -> tuple[str, str]:
    """Return the noun's animacy and semantic type."""
    animacy = _ANIMACY[knowledge.animacy.is_animate(lemma)]
    return animacy, knowledge.descriptors.get_name_type(lemma) or ""


def _infer_name_gender(
    row: MentionAttributes, gender_by_surname: dict[str, str], knowledge: Knowledge
) -> str:
    """A bare surname inherits the gender of the last full name that ended in it."""
    *given_names, surname = strip_genitive(row.minimal_form).split() or [""]
    if given_names or surname not in gender_by_surname:
        gender_by_surname[surname] = _GENDERS[knowledge.first_names.gender(row.minimal_form)]
    return gender_by_surname[surname]
