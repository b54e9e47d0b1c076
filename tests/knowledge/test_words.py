"""Compounds, acronyms and the gender of first names."""

import pytest
from helpers import make_tagged_document
from hypothesis import given
from hypothesis import strategies as st

from samref.knowledge.building import mine_text
from samref.knowledge.compounds import CompoundSplitter


@pytest.mark.parametrize(
    ("language", "noun", "head"),
    [
        ("nb", "fotballspiller", "spiller"),
        ("nb", "arbeidsmiljø", "miljø"),
        ("nb", "barnebok", "bok"),
        ("nb", "kommunestyrerepresentant", "representant"),
        ("nb", "NRK-journalist", "journalist"),
        ("nb", "regjering", "regjering"),
        ("nb", "kjærlighet", "kjærlighet"),
        ("nn", "barneskule", "skule"),
        ("sv", "försäkringsbolag", "bolag"),
        ("sv", "flickvän", "vän"),
        ("sv", "minister", "minister"),
    ],
)
def test_bundled_lexicon_finds_compound_heads(knowledge_by_language, language, noun, head):
    assert knowledge_by_language[language].compounds.head(noun) == head


def test_split_requires_known_modifier_and_noun_head():
    compounds = CompoundSplitter(
        "nb", {"fisk": (9, 0), "båt": (9, 0), "bål": (0, 9), "ing": (9, 0)}
    )
    nouns = "fiskebåt", "fiskbåt", "fisksbåt", "fiskobåt", "fiskebål", "fisking"
    assert [compounds.head(noun) for noun in nouns] == ["båt"] * 3 + list(nouns[3:])


@given(st.text("abeis-åİ", max_size=90))
def test_head_is_a_suffix_of_the_word(knowledge_by_language, word):
    assert word.lower().endswith(knowledge_by_language["nb"].compounds.head(word))


@pytest.mark.parametrize(
    ("acronym", "name", "expected"),
    [
        ("FI", "Finansinspektionen", True),
        ("AD", "Arbetsdomstolen", True),
        ("AD:s", "Arbetsdomstolens", True),
        ("H&M", "Hennes & Mauritz", True),
        ("H&M", "Hennes och Mauritz", True),
        ("E.U.", "Europeiska unionen", True),
        ("FI", "Finland", False),
        ("AD", "Arbetsförmedlingen", False),
        ("SJ", "Statens stora järnvägar", False),
        ("Fi", "Finansinspektionen", False),
        ("FI", "", False),
    ],
)
def test_acronym_matches_initials_of_constituents(knowledge_by_language, acronym, name, expected):
    assert knowledge_by_language["sv"].is_acronym(acronym, name) is expected


def test_bracketed_acronym_prefers_preceding_name(knowledge_by_language):
    document = make_tagged_document(
        "Lars///B-person Olsson///I-person gick till Lunds///B-other Orkester///I-other "
        "( LO///B-other )"
    )
    assert knowledge_by_language["sv"].find_acronyms(document)["LO"].text == "Lunds Orkester"


@pytest.mark.parametrize(
    ("language", "name", "gender"),
    [
        ("nb", "Kari Berg", "female"),
        ("nb", "OLAS", "male"),
        ("nb", "Anders'", "male"),
        ("nn", "Ingrid", "female"),
        ("sv", "Karl-Erik", "male"),
        ("sv", "Xqzt", None),
        ("sv", "", None),
    ],
)
def test_bundled_first_names_have_gender(knowledge_by_language, language, name, gender):
    assert knowledge_by_language[language].first_names.gender(name) == gender


def test_genders_are_mined_per_language(run_cli, resolver):
    texts = (
        "Kari Berg kom hjem. Hun var ikke sulten.",
        *["Kari Lahti kom hem. Han var inte hungrig."] * 9,
    )
    mine_text(resolver.pipe(texts), "custom", ["first-names"])
    results = [
        run_cli("gender", "Kari", "--language", c, "--knowledge", "custom") for c in ("nb", "sv")
    ]
    assert [result.out for result in results] == ["Kari\tfemale\n", "Kari\tmale\n"]


def test_lookup_commands_print_one_row_per_word(run_cli):
    assert run_cli("compounds", "barnebok", "bok").out == "barnebok\tbok\nbok\tbok\n"
    result = run_cli("acronym", "AD", "Arbetsdomstolen", "Adam", "--language", "sv")
    assert result.out == "Arbetsdomstolen\tyes\nAdam\tno\n"
    assert run_cli("acronym", "Arbetsdomstolen", "AD").code == 2


@pytest.mark.parametrize(
    ("language", "forms", "lemmas"),
    [
        (
            "nb",
            "lærerne Bilene jenta barnebøker statsministerens sykler",
            "lærer bil jente barnebok statsminister sykkel",
        ),
        (
            "nb",
            "lærer hus lege leger rommet romfartslegene",
            "lærer hus lege lege rom romfartslege",
        ),
        ("nb", "menn barna spiller dommer maler xqzt", "mann barn spiller dommer maler xqzt"),
        ("nn", "lærarane skulen", "lærar skule"),
        ("sv", "bolagets kvinnorna lärarna ministern böckerna", "bolag kvinna lärare minister bok"),
    ],
)
def test_inflected_noun_is_lemmatised(knowledge_by_language, language, forms, lemmas):
    assert (
        list(map(knowledge_by_language[language].lemmatise_noun, forms.split())) == lemmas.split()
    )


def test_lookups_accept_inflected_nouns(run_cli):
    assert run_cli("compounds", "fotballspillerne").out == "fotballspillerne\tspiller\n"
    assert run_cli("animacy", "check", "lærerne").out.startswith("lærerne\tanimate\t")
    assert (
        run_cli("wordspace", "similar", "bilene").out == run_cli("wordspace", "similar", "bil").out
    )
