import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samref.languages import LANGUAGE_CODES
from samref.languages.identification import extract_words, hash_ngrams, identify_language

SENTENCES = [
    ("sv", "Anna Lind tog sin cykel. Hon skyndade sig."),
    ("sv", "Vi ses på stationen i morgon."),
    ("nb", "Hun kjøpte en ny sykkel i går."),
    ("nb", "Jeg så The Lord Of The Rings på kino."),
    ("nb", "Han gik ud paa Trappen og saa efter Baaden, som laa nede ved Bryggen."),
    ("nb", "Det er min hund. Den er stor."),
    ("nn", "Ho kjøpte ein ny sykkel i går."),
    ("other", "Hun købte en ny cykel, fordi den gamle var blevet stjålet."),
    ("other", "She bought a new bicycle yesterday."),
    ("other", "Sie hat gestern ein neues Fahrrad gekauft."),
    ("other", "Zij heeft gisteren een nieuwe fiets gekocht."),
    ("other", "Hän osti eilen uuden polkupyörän."),
    ("other", "Hún keypti nýtt reiðhjól í gær."),
    ("other", "Вчера она купила новый велосипед."),
    ("other", "她昨天买了一辆新自行车。"),
]


@pytest.mark.parametrize(("expected", "text"), SENTENCES)
def test_short_text_is_identified(expected, text):
    assert identify_language(text) == expected


@pytest.mark.parametrize("name", ["Ola", "Kari", "Jens", "Erik", "Sunniva"])
@pytest.mark.parametrize(
    ("predicate", "expected"),
    [("kom hjem.", "nb"), ("kom heim.", "nn"), ("kom og sov.", "nb"), ("tog hennes bil.", "sv")],
)
def test_initial_name_does_not_change_the_language(name, predicate, expected):
    assert identify_language(f"{name} {predicate}") == expected


@pytest.mark.parametrize("text", ["Han kom. Han sov.", "Far og mor var der."])
def test_text_that_is_valid_in_both_standards_is_bokmal(text):
    assert identify_language(text) == "nb"


@pytest.mark.parametrize("text", ["Vi ses på stationen i morgon.", "Ho kjøpte ein ny sykkel."])
def test_case_and_unicode_form_do_not_change_the_language(text):
    variants = [text.upper(), text.lower(), text.title(), unicodedata.normalize("NFD", text)]
    assert {identify_language(variant) for variant in variants} == {identify_language(text)}


def test_long_text_is_not_identified_by_its_preface_alone():
    preface = "This book may be copied and shared by anyone. " * 300
    assert identify_language(preface + "Hon köpte en ny cykel i går. " * 3000) == "sv"


def test_names_numbers_and_addresses_are_not_features():
    assert extract_words("Hun møtte John 3 ganger. Se www.the.com") == [
        *("hun", "møtte", "ganger", "se")
    ]


def test_text_without_letters_is_bokmal():
    assert identify_language("12:30 !") == identify_language("") == "nb"


def test_ngrams_do_not_cross_word_boundaries():
    word_indices, buckets = hash_ngrams(["ho", "kom"])
    assert buckets[word_indices == 1].tolist() == hash_ngrams(["kom"])[1].tolist()


@given(st.text(st.characters()))
def test_any_text_gets_a_language_code(text):
    assert identify_language(text) in LANGUAGE_CODES
