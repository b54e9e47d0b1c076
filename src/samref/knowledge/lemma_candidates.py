"""Candidate lemmas of a noun without context, for a lexicon to choose among."""

from collections.abc import Iterator

from samref.languages import strip_genitive
from samref.languages.language import parse_word_set

_NUMBER_AND_DEFINITENESS_SUFFIXES = sorted(
    parse_word_set("a n t r e en et er ar or na ne ane ene arna erna orna")
)
_LEMMA_BY_IRREGULAR_STEM = dict(
    pair.split(":")
    for pair in sorted(
        parse_word_set(
            """menn:mann män:man bøk:bok böck:bok mødr:mor mödr:mor fedr:far fäd:far brødr:bror
            bröd:bror døtr:datter döttr:dotter søn:son sön:son bønd:bonde bönd:bonde hend:hånd
            händ:hand føtt:fot fött:fot nett:natt nätt:natt tenn:tann tänd:tand länd:land
            städ:stad kreft:kraft"""
        )
    )
)


def generate_lemma_candidates(word: str) -> Iterator[str]:
    """Yield `word` first, then its forms without genitive, definiteness and plural suffixes."""
    for form in dict.fromkeys((word, strip_genitive(word))):
        yield form
        if form.endswith(("menn", "män")):
            yield from _restore_irregular_stem(form)
        for suffix in _NUMBER_AND_DEFINITENESS_SUFFIXES:
            stem = form.removesuffix(suffix)
            if stem == form or len(stem) < 2:
                continue
            yield from (stem, f"{stem}e", f"{stem}a")
            if suffix.startswith(("er", "ene")) or stem.endswith(("dr", "tr", "män")):
                yield from _restore_irregular_stem(stem)
            if stem[-1] == stem[-2]:  # "rommet"
                yield stem[:-1]
            elif stem[-1] in "lrn" and stem[-2] not in "aeiouyæøåäö":  # "regler", "sykler"
                yield from (f"{stem[:-1]}e{stem[-1]}", f"{stem[:-1]}{stem[-2]}e{stem[-1]}")


def _restore_irregular_stem(stem: str) -> Iterator[str]:
    for irregular, lemma in _LEMMA_BY_IRREGULAR_STEM.items():
        if stem.endswith(irregular):
            yield stem.removesuffix(irregular) + lemma
