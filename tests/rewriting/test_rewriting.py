import json
from itertools import pairwise

import pytest
from helpers import link_mentions, make_parsed_document
from hypothesis import given, settings
from hypothesis import strategies as st

import samref
from samref.document import Entity, Relation
from samref.formats import read_documents
from samref.languages import LANGUAGES
from samref.rewriting import apply_edits

VERB = "kom/VERB/0/root"


def make_name_sentence(name, name_type="person"):
    """Return the parse of "NAME kom"."""
    first, *rest = name.split()
    words = [f"{first}/PROPN/{len(rest) + 2}/nsubj//{name_type}"]
    words += [f"{word}/PROPN/1/flat:name//{name_type}" for word in rest]
    return f"[{' '.join(words)}] {VERB}"


def resolve_last_sentence(document, **options):
    start = document.sentences[-1].start
    edits = [edit for edit in document.edits(**options) if edit.start >= start]
    return apply_edits(document.text, edits, start)


@pytest.mark.parametrize(
    ("language", "name", "pronoun", "expected"),
    [
        ("nb", "Ola Berg", "Hans", "Ola Bergs bil"),
        ("nb", "Anders", "Hans", "Anders' bil"),
        ("nb", "Max", "Hans", "Max' bil"),
        ("nb", "NRK", "Dens", "NRKs bil"),
        ("nb", "SAS", "Dets", "SAS' bil"),
        ("nn", "Olav Nes", "Hans", "Olav Nes' bil"),
        ("sv", "Karin Lind", "Hennes", "Karin Linds bil"),
        ("sv", "Anders", "Hans", "Anders bil"),
        ("sv", "Liz", "Hennes", "Liz bil"),
        ("sv", "EU", "Dess", "EU:s bil"),
        ("sv", "TV4", "Dess", "TV4:s bil"),
        ("sv", "SAS", "Dess", "SAS bil"),
        ("nb", "Ola Berg", "HANS", "OLA BERGS bil"),
    ],
)
def test_possessive_becomes_genitive(language, name, pronoun, expected):
    possessive = f"[{pronoun}/PRON/2/nmod:poss] bil/NOUN/0/root"
    name_type = "organization" if name.isupper() else "person"
    assert (
        resolve_last_sentence(
            link_mentions(
                make_parsed_document(
                    make_name_sentence(name, name_type), possessive, language=language
                ),
                [0, 1],
            )
        )
        == expected
    )


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Sjefen/NOUN/0/root [hennes/PRON/1/nmod:poss]", "Sjefen til Ingrid Moe"),
        (
            "Bandet/NOUN/0/root/Definite=Def [hennes/PRON/3/nmod:poss] Vamp/PROPN/1/appos",
            "Bandet til Ingrid Moe Vamp",
        ),
        ("Bilen/NOUN/3/nsubj er/AUX/3/cop [hennes/PRON/0/root]", "Bilen er Ingrid Moes"),
        (
            "Vi/PRON/2/nsubj så/VERB/0/root [henne/PRON/2/obj] ikke/PART/2/advmod",
            "Vi så ikke Ingrid Moe",
        ),
        ("[Hun/PRON/3/nsubj selv/ADV/1/advmod] kom/VERB/0/root", "Ingrid Moe selv kom"),
        ("Vask/VERB/0/root [seg/PRON/1/obj]", None),
        ("Bilen/NOUN/0/root [sin/PRON/1/nmod:poss]", None),
        ("[Jeg/PRON/2/nsubj] kom/VERB/0/root", None),
        ("[Du/PRON/2/nsubj] kom/VERB/0/root", None),
        ("[Det/PRON/2/expl] regner/VERB/0/root", None),
        ("Kom/VERB/0/root [De/PRON/1/nsubj]", None),
        ("[Hun/PRON/0/root som/SCONJ/3/mark kom/VERB/1/acl:relcl]", None),
    ],
)
def test_only_referential_third_person_pronouns_are_replaced(sentence, expected):
    document = link_mentions(
        make_parsed_document(make_name_sentence("Ingrid Moe"), sentence), [0, 1]
    )
    assert resolve_last_sentence(document) == expected if expected else document.edits() == []


def test_nested_resumptive_and_identifying_pronouns_are_unchanged():
    nested = "[Ola/PROPN/0/root//person som/SCONJ/3/mark mistet/VERB/1/acl"
    nested += " [hans/PRON/5/nmod:poss] hatt/NOUN/3/obj]"
    resumptive = (
        "[Ola/PROPN/4/dislocated//person] ,/PUNCT/1/punct [han/PRON/4/nsubj] kom/VERB/0/root"
    )
    identifying = "[Han/PRON/3/nsubj] er/AUX/3/cop [Ola/PROPN/0/root//person]"
    for sentence in (nested, resumptive, identifying):
        assert link_mentions(make_parsed_document(sentence), [0, 1]).edits() == []


def test_longest_name_is_used_without_title():
    titled = "[Ordfører/NOUN/4/nsubj Kari/PROPN/1/flat:name//person Berg/PROPN/1/flat:name//person]"
    document = make_parsed_document(
        make_name_sentence("Berg"), f"{titled} {VERB}", f"[Hun/PRON/2/nsubj] {VERB}"
    )
    link_mentions(document, [0, 1, 2])
    assert document.resolved() == "Berg kom Ordfører Kari Berg kom Kari Berg kom"
    assert document.resolved("all") == "Kari Berg kom Ordfører Kari Berg kom Kari Berg kom"


def test_coordination_includes_every_conjunct():
    both = "[[Kari/PROPN/4/nsubj//person] og/CCONJ/3/cc [Ola/PROPN/1/conj//person]] kom/VERB/0/root"
    document = link_mentions(
        make_parsed_document(both, "[Deres/PRON/2/nmod:poss] bil/NOUN/0/root"), [0, 3]
    )
    assert (document.entities[0].name, resolve_last_sentence(document)) == (
        "Kari og Ola",
        "Kari og Olas bil",
    )


@pytest.mark.parametrize(
    ("language", "noun", "features", "pronoun", "expected"),
    [
        ("nb", "Bil", "Gender=Masc", "den", "bilen"),
        ("nb", "Eple", "Gender=Neut", "det", "eplet"),
        ("nb", "Lærere", "Gender=Masc|Number=Plur", "dem", "lærerne"),
        ("nn", "Jente", "Gender=Fem", "henne", "jenta"),
        ("nn", "Bok", "Gender=Fem", "ho", "boka"),
        ("nn", "Gutar", "Gender=Masc|Number=Plur", "dei", "gutane"),
        ("nb", "Mann", "Gender=Masc|Definite=Ind", "ham", "mannen"),
        ("nb", "Pc", "Gender=Masc", "den", "pc-en"),
        ("sv", "Dvd", "Gender=Com", "den", "dvd:n"),
        ("nb", "Kjøttdeig", "Gender=Neut", "den", "kjøttdeigen"),
        ("sv", "Cykel", "Gender=Com", "den", "cykeln"),
        ("sv", "Fönster", "Gender=Neut", "det", "fönstret"),
        ("sv", "Bolagets", "Case=Gen|Definite=Def", "det", "bolaget"),
    ],
)
def test_description_becomes_definite(language, noun, features, pronoun, expected):
    sentences = f"[{noun}/NOUN/2/nsubj/{features}] {VERB}", f"Se/VERB/0/root [{pronoun}/PRON/1/obj]"
    assert (
        resolve_last_sentence(
            link_mentions(make_parsed_document(*sentences, language=language), [0, 1])
        )
        == f"Se {expected}"
    )


@pytest.mark.parametrize(
    ("language", "corpus"),
    [("nb", "coref/nb-dev"), ("nn", "coref/nn-dev"), ("sv", "syntax/sv-talbanken-dev")],
)
def test_definite_forms_agree_with_the_treebanks(data_directory, language, corpus):
    indefinite, definite = {}, {}
    for document in read_documents(data_directory / f"{corpus}.conllu", coreference=False):
        for token in document.tokens:
            morph = token.morph
            if token.pos == "NOUN" and morph.get("Case") != "Gen" and token.text.isalpha():
                noun = token.lemma, morph.get("Gender", ""), morph.get("Number") == "Plur"
                forms = definite if morph.get("Definite") == "Def" else indefinite
                forms.setdefault(noun, set()).add(token.text.lower())
    inflect = LANGUAGES[language].inflection.inflect_definite
    matches = [
        inflect(min(forms), *noun[1:]) in definite[noun]
        for noun, forms in indefinite.items()
        if noun in definite and not (language == "nb" and min(definite[noun]).endswith("a"))
    ]
    assert len(matches) > 100
    assert sum(matches) > 0.93 * len(matches)


def test_all_replaces_a_description_once_and_keeps_its_genitive():
    description = "[Sjefen/NOUN/3/nsubj/Definite=Def [hennes/PRON/1/nmod:poss]] kom/VERB/0/root"
    possessive = "[Sjefens/NOUN/2/nmod:poss/Case=Gen|Definite=Def] bil/NOUN/0/root"
    document = link_mentions(
        make_parsed_document(
            make_name_sentence("Kari"), make_name_sentence("Ola Berg"), description, possessive
        ),
        [0, 3],
        [1, 2, 4],
    )
    assert document.resolved() == "Kari kom Ola Berg kom Sjefen til Kari kom Sjefens bil"
    assert document.resolved("all") == "Kari kom Ola Berg kom Ola Berg kom Ola Bergs bil"
    with pytest.raises(samref.SamrefError, match="replace must be one of pronouns, all"):
        document.resolved("names")


def test_command_preserves_whitespace_and_lists_edits(run_cli):
    text = "Kari Berg kom.\r\n  Hun smilte. "
    assert run_cli("resolve", "--to", "text", stdin=text.encode()).out == text.replace(
        "Hun", "Kari Berg"
    )
    assert (
        run_cli("resolve", "--to", "text", stdin=b" Det regner.\r\n\r\n").out
        == " Det regner.\r\n\r\n"
    )
    assert json.loads(run_cli("resolve", "--to", "edits", stdin=text.encode()).out)["edits"] == [
        {"start": 18, "end": 21, "text": "Hun", "replacement": "Kari Berg", "entity": 1}
    ]
    assert run_cli("resolve", "--replace", "all").code == 2


SHE = f"[Hun/PRON/2/nsubj] {VERB}"
THEY = f"[De/PRON/2/nsubj] {VERB}"
DEFINITE = "Definite=Def|Number=Sing"
PLURAL = "Definite=Ind|Number=Plur"


@pytest.mark.parametrize(
    ("sentences", "chains", "expected"),
    [
        (  # a name that is tagged as a noun
            [f"[Stein/NOUN/2/nsubj/Definite=Ind] {VERB}", "Se/VERB/0/root [ham/PRON/1/obj]"],
            [[0, 1]],
            "Se Stein",
        ),
        (
            [f"[Ylva/NOUN/2/nsubj/{DEFINITE}] {VERB}", "Se/VERB/0/root [henne/PRON/1/obj]"],
            [[0, 1]],
            "Se Ylva",
        ),
        (
            [f"[Jenta/NOUN/2/nsubj/{DEFINITE}] {VERB}", "Se/VERB/0/root [henne/PRON/1/obj]"],
            [[0, 1]],
            "Se jenta",
        ),
        (
            [f"[Tanten/NOUN/3/nsubj/{DEFINITE} [min/PRON/1/nmod:poss]] {VERB}", SHE],
            [[0, 2]],
            "Tanten min kom",
        ),
        (
            ["[[Min/PRON/2/nmod:poss] tante/NOUN/3/nsubj] kom/VERB/0/root", SHE],
            [[0, 2]],
            "Min tante kom",
        ),
        (
            [
                make_name_sentence("Ola"),
                f"[Tanten/NOUN/3/nsubj/{DEFINITE} [hans/PRON/1/nmod:poss]] {VERB}",
                SHE,
            ],
            [[0, 2], [1, 3]],
            "Tanten til Ola kom",
        ),
        (
            [
                "Se/VERB/0/root [to/NUM/4/nummod James/PROPN/4/compound"
                f" Bond-filmer/NOUN/1/obj/{PLURAL}]",
                THEY,
            ],
            [[0, 1]],
            "James Bond-filmene kom",
        ),
        (
            [
                f"[Eleven/NOUN/2/nsubj/{DEFINITE}] {VERB}",
                f"[Han/PRON/4/nsubj eller/CCONJ/3/cc hun/PRON/1/conj] {VERB}",
            ],
            [[0, 1]],
            "Eleven kom",
        ),
        (
            [
                f"[Skulane/NOUN/2/nsubj/Definite=Def|Number=Plur] {VERB}",
                f"Sjå/VERB/0/root [deira/PRON/3/nmod:poss] elevar/NOUN/1/obj/{PLURAL}",
            ],
            [[0, 1]],
            "Sjå elevane til skulane",
        ),
    ],
)
@pytest.mark.parametrize("language", ["nb", "nn"])
def test_replacement_is_identical_in_both_norwegian_standards(
    sentences, chains, expected, language
):
    document = link_mentions(make_parsed_document(*sentences, language=language), *chains)
    assert resolve_last_sentence(document) == expected


@pytest.mark.parametrize(
    "sentences",
    [
        [f"[Bønder/NOUN/2/nsubj/{PLURAL}] sliter/VERB/0/root/Tense=Pres", THEY],
        [f"[Ingen/DET/2/det elever/NOUN/3/nsubj/{PLURAL}] {VERB}", THEY],
        [f"[40/NUM/2/nummod prosent/NOUN/3/nsubj/{PLURAL}] {VERB}", THEY],
        [make_name_sentence("Ola"), THEY],
        [make_name_sentence("Ola"), f"[Den/PRON/2/nsubj] {VERB}"],
        [f"[Huset/NOUN/2/nsubj/{DEFINITE}|Gender=Neut] {VERB}", f"[Den/PRON/2/nsubj] {VERB}"],
        [
            make_name_sentence("Venstre", "organization"),
            "[De/PRON/3/nsubj] er/AUX/3/cop uenige/ADJ/0/root/Number=Plur",
        ],
        [make_name_sentence("Kari"), "[Hun/PRON/2/nsubj] så/VERB/0/root [henne/PRON/2/obj]"],
        [make_name_sentence("Ola"), f"Han/PRON/4/nsubj eller/CCONJ/3/cc [hun/PRON/1/conj] {VERB}"],
    ],
    ids=[
        "generic",
        "quantified",
        "measure",
        "number",
        "animacy",
        "gender",
        "predicate",
        "co-argument",
        "alternative",
    ],
)
def test_unsafe_pronoun_is_unchanged(sentences):
    document = make_parsed_document(*sentences)
    link_mentions(document, range(len(document.mentions)))
    assert len(document.entities) == 1
    assert document.edits() == []


def test_pronoun_before_another_named_subject_is_unchanged():
    cataphora = "Da/SCONJ/3/mark [han/PRON/3/nsubj] kom/VERB/4/advcl lo/VERB/0/root"
    sentences = make_name_sentence("Per"), f"{cataphora} [Jens/PROPN/4/nsubj//person]"
    assert link_mentions(make_parsed_document(*sentences), [0, 1]).edits() == []
    linked_forward = link_mentions(make_parsed_document(*sentences), [1, 2])
    assert resolve_last_sentence(linked_forward) == "Da Jens kom lo Jens"


def test_nynorsk_pronoun_after_an_object_of_its_gender_is_unchanged():
    purchase = "[Åse/PROPN/2/nsubj//person] fekk/VERB/0/root"
    purchase += " [ei/DET/4/det lampe/NOUN/2/obj/Definite=Ind|Gender=Fem|Number=Sing]"
    sentences = purchase, "[Ho/PRON/3/nsubj] var/AUX/3/cop raud/ADJ/0/root"
    assert link_mentions(make_parsed_document(*sentences, language="nn"), [0, 2]).edits() == []
    document = link_mentions(make_parsed_document(*sentences, language="nn"), [1, 2])
    assert resolve_last_sentence(document) == "Lampa var raud"


def test_indefinite_determiner_overrides_a_definite_tag():
    noun = "[Några/DET/2/det märken/NOUN/3/nsubj/Definite=Def|Gender=Neut|Number=Plur]"
    document = link_mentions(make_parsed_document(f"{noun} {VERB}", THEY, language="sv"), [0, 1])
    assert resolve_last_sentence(document) == "Märkena kom"


def test_name_that_is_cut_at_a_nickname_is_not_used():
    full_name = "[Nils/PROPN/7/nsubj//person Arne/PROPN/1/flat:name//person «/PUNCT/4/punct"
    full_name += " Nisse/PROPN/1/flat:name »/PUNCT/4/punct Lie/PROPN/1/flat:name]"
    sentences = f"{full_name} {VERB}", make_name_sentence("Lie"), f"[Han/PRON/2/nsubj] {VERB}"
    document = link_mentions(make_parsed_document(*sentences), range(3))
    assert resolve_last_sentence(document) == "Lie kom"


def test_common_noun_that_is_tagged_as_a_name_is_not_used():
    sentences = make_name_sentence("Kua", "other"), f"Se/VERB/0/root [kua/NOUN/1/obj/{DEFINITE}]"
    document = make_parsed_document(*sentences, "Se/VERB/0/root [den/PRON/1/obj]")
    assert resolve_last_sentence(link_mentions(document, range(3))) == "Se kua"


@pytest.mark.parametrize(
    ("phrase", "pronoun", "expected"),
    [
        ("[Erik/PROPN/3/nsubj//person den/DET/1/flat:name//person]", "Han", "Han"),
        ("[BIOS/NOUN/2/nsubj/Definite=Ind|Gender=Neut]", "Det", "BIOS"),
        (f"[Familien/NOUN/2/nsubj/{DEFINITE}]", "Han", "Han"),
        (
            f"[Helten/NOUN/5/nsubj/{DEFINITE} (/PUNCT/3/punct"
            " Ola/PROPN/1/appos//person )/PUNCT/3/punct]",
            "Han",
            "Helten",
        ),
    ],
    ids=["truncated name", "bare abbreviation", "group noun", "gloss"],
)
def test_misleading_antecedent(phrase, pronoun, expected):
    document = make_parsed_document(f"{phrase} {VERB}", f"[{pronoun}/PRON/2/nsubj] {VERB}")
    assert resolve_last_sentence(link_mentions(document, [0, 1])) == f"{expected} kom"


def test_uncertain_link_blocks_the_pronouns_that_depend_on_it():
    document = link_mentions(make_parsed_document(make_name_sentence("Kari"), *[SHE] * 3), range(4))
    document.mentions[2].confidence = 0.4
    assert document.resolved() == "Kari kom Kari kom Hun kom Hun kom"


@pytest.mark.parametrize(
    ("other_phrase", "confidence", "expected"),
    [
        ("[Anne/PROPN/2/nsubj//person]", 0.8, "Hun kom"),
        ("[Anne/PROPN/2/nsubj//person]", 0.9, "Kari kom"),
        (f"[Legen/NOUN/2/nsubj/{DEFINITE}]", 0.8, "Hun kom"),
        ("[NRK/PROPN/2/nsubj//organization]", 0.8, "Kari kom"),
        ("[NRK/PROPN/2/nsubj//organization]", 0.6, "Hun kom"),
    ],
)
def test_competitor_raises_the_threshold(other_phrase, confidence, expected):
    document = make_parsed_document(make_name_sentence("Kari"), f"{other_phrase} {VERB}", SHE)
    link_mentions(document, [0, 2]).mentions[2].confidence = confidence
    assert resolve_last_sentence(document) == expected


def test_entity_of_the_other_gender_is_no_competitor():
    names = map(make_name_sentence, ("Kari", "Ola"))
    document = make_parsed_document(*names, f"[Han/PRON/2/nsubj] {VERB}", SHE)
    link_mentions(document, [0, 3], [1, 2]).mentions[3].confidence = 0.8
    assert resolve_last_sentence(document) == "Kari kom"


def test_subject_is_no_competitor_for_the_object_of_its_verb():
    sentence = f"[Legen/NOUN/2/nsubj/{DEFINITE}] så/VERB/0/root [henne/PRON/2/obj]"
    document = link_mentions(make_parsed_document(make_name_sentence("Kari"), sentence), [0, 2])
    document.mentions[2].confidence = 0.8
    assert resolve_last_sentence(document) == "Legen så Kari"


@pytest.mark.parametrize(("count", "expected"), [(1, "Kari Berg Moe kom"), (3, "Kari Berg kom")])
def test_repeated_full_name_is_preferred_to_a_single_longer_one(count, expected):
    names = map(make_name_sentence, [*["Kari Berg"] * count, "Kari Berg Moe"])
    document = link_mentions(make_parsed_document(*names, SHE), range(count + 2))
    assert resolve_last_sentence(document) == expected


def test_description_is_used_if_its_link_to_the_name_is_uncertain():
    description = f"[Legen/NOUN/2/nsubj/{DEFINITE}] {VERB}"
    document = make_parsed_document(make_name_sentence("Kari"), description, SHE)
    link_mentions(document, range(3))
    assert resolve_last_sentence(document) == "Kari kom"
    document.mentions[1].confidence = 0.4
    assert resolve_last_sentence(document) == "Legen kom"
    assert document.edits(named_only=True) == []


@pytest.mark.parametrize(("language", "expected"), [("nb", "og"), ("sv", "och")])
def test_split_antecedents_are_coordinated(language, expected):
    meeting = "[Kari/PROPN/2/nsubj//person] så/VERB/0/root [Ola/PROPN/2/obj//person]"
    document = link_mentions(make_parsed_document(meeting, THEY, THEY, language=language), [2, 3])
    kari, ola, anaphor, _ = document.mentions
    document.relations = [Relation("split", anaphor, Entity(0, [member])) for member in (ola, kari)]
    assert document.resolved() == "Kari så Ola" + f" Kari {expected} Ola kom" * 2
    assert [chunk.resolved for chunk in document.chunks(2)][-1] == f"Kari {expected} Ola kom"
    document.relations.pop()
    assert document.edits() == []


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            {"style": "bracket"},
            ["Hun [Kari Berg] kom", "Berg kom", "Hun [Kari Berg] så bilen hennes [Kari Berg]"],
        ),
        ({"once": "sentence"}, ["Kari Berg kom", "Berg kom", "Kari Berg så bilen hennes"]),
        ({"once": "paragraph"}, ["Kari Berg kom", "Berg kom", "Hun så bilen hennes"]),
        (
            {"replace": "all", "style": "bracket", "once": "sentence"},
            ["Hun [Kari Berg] kom", "Berg [Kari Berg] kom", "Hun [Kari Berg] så bilen hennes"],
        ),
    ],
)
def test_style_and_once(options, expected):
    twice = "[Hun/PRON/2/nsubj] så/VERB/0/root bilen/NOUN/2/obj [hennes/PRON/3/nmod:poss]"
    document = make_parsed_document(
        make_name_sentence("Kari Berg"), "", SHE, make_name_sentence("Berg"), twice
    )
    link_mentions(document, range(5))
    assert document.resolved(**options).split("\n\n") == ["Kari Berg kom", " ".join(expected)]


@pytest.mark.parametrize("option", ["style", "once"])
def test_invalid_option_is_named(option):
    with pytest.raises(samref.SamrefError, match=f"{option} must be one of .*'other'"):
        samref.Document("").resolved(**{option: "other"})


WORDS = "Kari Ola Berg hun Hun hans hennes de det bilen en mann og , . så ikke « » \n * 😀"


@pytest.mark.filterwarnings("ignore::samref.SamrefWarning")
@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(WORDS.split(" ")), max_size=40), st.sampled_from(["pronouns", "all"])
)
def test_text_outside_edits_is_unchanged(resolver, words, replace):
    document = resolver("Kari Berg kom. Hun lo. " + " ".join(words))
    edits, restored = document.edits(replace), document.resolved(replace)
    assert all(first.end <= second.start for first, second in pairwise(edits))
    for edit in edits:
        assert restored[edit.start :].startswith(edit.replacement)
        restored = (
            restored[: edit.start] + edit.text + restored[edit.start + len(edit.replacement) :]
        )
    assert restored == document.text
