"""The 13 features of Nøklestad 8.5.4. Those that read `chain_agreement` percolate (table 8.4)."""

from samref.resolvers.agreement import genders_agree, is_reflexive
from samref.resolvers.classic.base import (
    MarkablePairFeature,
    encode_boolean,
    encode_syntactic_parallelism,
)
from samref.resolvers.markables import Markable


def encode_within_one_sentence(anaphor: Markable, candidate: Markable) -> str:
    return encode_boolean(anaphor.position.sentence - candidate.position.sentence <= 1)


def encode_within_two_sentences(anaphor: Markable, candidate: Markable) -> str:
    return encode_boolean(anaphor.position.sentence - candidate.position.sentence <= 2)


def encode_lemma_match(anaphor: Markable, candidate: Markable) -> str:
    """Whole lemmas: as substrings, "de" would match every "side" and "bilde"."""
    return encode_boolean(anaphor.forms.base in candidate.chain_agreement.lemmas)


def encode_gender_agreement(anaphor: Markable, candidate: Markable) -> str:
    return encode_boolean(
        genders_agree(anaphor.agreement.gender, candidate.chain_agreement.gender) is not False
    )


def encode_reflexive_binding(anaphor: Markable, candidate: Markable) -> str:
    return encode_boolean(is_reflexive(anaphor) and candidate is anaphor.last_subject)


def encode_local_subject(anaphor: Markable, candidate: Markable) -> str:
    is_local = candidate.position.sentence == anaphor.position.sentence
    return encode_boolean(
        not is_reflexive(anaphor) and is_local and candidate.function == "subject"
    )


def get_syntactic_function(_: Markable, candidate: Markable) -> str:
    return candidate.function


def concatenate_lemmas(anaphor: Markable, candidate: Markable) -> str:
    return f"{anaphor.forms.base}+{candidate.forms.base}"


def encode_offline_animacy(_: Markable, candidate: Markable) -> str:
    return encode_boolean(candidate.chain_agreement.is_animate)


def encode_online_animacy(_: Markable, candidate: Markable) -> str:
    return encode_boolean(candidate.chain_agreement.is_online_animate)


def encode_person_name(_: Markable, candidate: Markable) -> str:
    return encode_boolean(candidate.chain_agreement.is_person)


def get_attachment_site(_: Markable, candidate: Markable) -> str:
    return candidate.attachment_site or "n/a"


#: The display label and the function of each feature, by the thesis's numbers.
NOKLESTAD_FEATURES: dict[int, tuple[str, MarkablePairFeature]] = {
    1: ("within one sentence", encode_within_one_sentence),
    2: ("within two sentences", encode_within_two_sentences),
    3: ("lemma match", encode_lemma_match),
    4: ("gender agreement", encode_gender_agreement),
    5: ("reflexive and closest subject", encode_reflexive_binding),
    6: ("non reflexive and subject of sentence", encode_local_subject),
    7: ("syntactic function", get_syntactic_function),
    8: ("syntactic parallelism", encode_syntactic_parallelism),
    9: ("concatenated lemmas", concatenate_lemmas),
    10: ("in animate list", encode_offline_animacy),
    11: ("online animacy", encode_online_animacy),
    12: ("person name", encode_person_name),
    13: ("embedded", get_attachment_site),
}


def extract_det_features(det: Markable, candidates: list[Markable]) -> list[str]:
    """Extract the context features that tell referential from expletive "det" (8.12.2)."""
    row = []
    for token in (det.phrase.head, det.governor, *det.context_tokens):
        row += [token.text.lower(), token.pos or ""] if token else ["-", "-"]
    row.append(det.relation)
    for candidate in candidates:
        if candidate.agreement.gender == "Neut":
            distance = det.position.sentence - candidate.position.sentence
            return [*row, str(distance), candidate.relation, candidate.phrase.type]
    return [*row, "-", "-", "-"]
