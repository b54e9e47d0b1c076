"""Names that identify their referent only within one document, or within one country."""

import re

from samref.index.name_keys import make_name_key
from samref.languages.language import parse_word_set

# The patterns and word sets match name keys.
_INSTITUTION_NOUN = re.compile(
    r"(?:departement|direktorat|regjering|regering|kommun|fylkeskommun|fylkesmann|statsforvalt"
    r"|lænsstyrels|land?sting|region|komite|kommitte|kommisjon|kommission|utvalg|utval|utskott"
    r"|tingrett|tingsrætt|lagmannsrett|hovrætt|kammarrætt|domstol|styre|styrels|parlament|senat"
    r"|kongress|universitet|sykehus|sjukehus|sjukhus|selskap|bolag|parti|politi|polis|stat"
    r"|høyesterett|myndighet|råd)(?:e?n|e?t|a|[ae]ren)?"
)
#: Publication series without a number, and legal forms without a company.
_INCOMPLETE_NAME = re.compile(
    r"nou|sou|ds|(?:st |ot )?(?:meld|prp|prop|innst)(?: st| nr)?|dokument|dok|forskrift|vedlegg"
    r"|bilaga|tabell|kap|as|asa|ab|hf|rhf|sf"
)
#: A name that ends in one of these is truncated.
_FUNCTION_WORDS = parse_word_set("av de den det en et ett for för i med og om på the til till ved")
_INTERNATIONAL_ACRONYMS = parse_word_set("eu fn un uk us ef eg vm em ol")


def is_generic_name(name: str) -> bool:
    """True for "Departementet", "NOU" or "§ 2", which denote different things in each document."""
    key = make_name_key(name)
    return (
        len(key) < 2
        or not any(map(str.isalpha, key))
        or bool(_INSTITUTION_NOUN.fullmatch(key) or _INCOMPLETE_NAME.fullmatch(key))
        or name.rpartition(" ")[2] in _FUNCTION_WORDS
        or key in _FUNCTION_WORDS
    )


def is_national_name(name: str) -> bool:
    """True for a ministry or an acronym such as "LO", of which Norway and Sweden each have one."""
    key = make_name_key(name)
    is_short_acronym = len(key) == 2 and name[:2].isupper() and key.isalpha()
    return key not in _INTERNATIONAL_ACRONYMS if is_short_acronym else key.endswith("departementet")
