"""The rules of the two theses, on sentences with a given analysis."""

import pytest
from helpers import make_parsed_document

from samref.knowledge import Knowledge
from samref.learning import make_learner
from samref.resolvers.agreement import find_filter_violation
from samref.resolvers.classic.baselines import RecencyMethod, StringMatchMethod
from samref.resolvers.classic.centering import CenteringMethod
from samref.resolvers.classic.nilsson.feature_sets import (
    BASIC_FEATURE_SET,
    COMPLETE_FEATURE_SET,
    SELECTED_FEATURE_SETS,
    FeatureExtractor,
)
from samref.resolvers.classic.nilsson.instance_selection import MAX_REPETITIONS, select_instances
from samref.resolvers.classic.nilsson.relatedness import RelatednessExtractor
from samref.resolvers.classic.nilsson.resolver import NilssonMethod
from samref.resolvers.classic.noklestad import features as noklestad_features
from samref.resolvers.classic.noklestad.resolver import NoklestadMethod
from samref.resolvers.classic.salience import FACTORS, SalienceMethod
from samref.resolvers.markables import build_markables

KARI, OLA = (f"[{name}/PROPN/2/nsubj//person]" for name in ("Kari", "Ola"))
VERB = "ser/VERB/0/root"


def make_noun(form, gender="Masc", number="Sing", definite="Def", head=2, relation="nsubj"):
    return f"[{form}/NOUN/{head}/{relation}/Definite={definite}|Gender={gender}|Number={number}]"


def make_pronoun(form, head=2, relation="nsubj"):
    return f"[{form}/PRON/{head}/{relation}]"


@pytest.fixture
def parse_markables(knowledge_by_language):
    def parse(*sentences, language="nb"):
        return build_markables(
            make_parsed_document(*sentences, language=language), knowledge_by_language[language]
        )

    return parse


def get_link_texts(method, markables):
    return [(link.anaphor.text, link.antecedent.text) for link in method.predict_links(markables)]


def create_method(method_class, **overrides):
    return method_class(method_class.default_settings.with_overrides(overrides), Knowledge("nb"))


@pytest.mark.parametrize(
    ("language", "candidate", "anaphor", "expected"),
    [
        ("nb", "[Xqzt/PROPN/2/nsubj]", "hun", None),
        ("nb", OLA, "hun", "gender filter"),
        ("nb", make_pronoun("han"), "hun", "gender filter"),
        ("nb", make_pronoun("det"), "den", "gender filter"),
        ("nb", make_noun("lege"), "hun", None),
        ("nb", make_noun("jente", "Fem"), "han", "gender filter"),
        ("nb", make_noun("hus", "Neut"), "den", "gender filter"),
        ("nb", make_noun("lege", number="Plur"), "han", "number filter"),
        ("nb", make_noun("lege"), "de", None),
        ("nb", "[hennes/PRON/2/nmod/Number=Plur]", "hun", None),
        ("nb", "[Bandittene/PROPN/2/nsubj/Number=Plur/work]", "den", None),
        ("nn", make_noun("bok", "Fem"), "ho", None),
        ("nn", make_noun("bil"), "han", None),
        ("nn", make_noun("bil"), "ho", "gender filter"),
        ("nn", make_noun("lærar"), "ho", None),
        ("sv", make_noun("läkare", "Com"), "hon", None),
    ],
)
def test_filters_reject_gender_and_number_mismatches(
    parse_markables, language, candidate, anaphor, expected
):
    first, second = parse_markables(
        f"{candidate} {VERB}", f"{make_pronoun(anaphor)} {VERB}", language=language
    )
    assert find_filter_violation(second, first) == expected


def test_noklestad_features_match_expected_rows(parse_markables):
    ola, reflexive, him = parse_markables(
        f"{OLA} {VERB} {make_pronoun('seg', 2, 'obj')} {make_pronoun('ham', 2, 'obl')}"
    )

    def format_row(anaphor):
        return " ".join(
            feature(anaphor, ola) for _, feature in noklestad_features.NOKLESTAD_FEATURES.values()
        )

    assert format_row(reflexive) == "yes yes no yes yes no subject no seg+ola no no yes n/a"
    assert format_row(him) == "yes yes no yes no yes subject no han+ola no no yes n/a"


class FixedScoreMethod(NoklestadMethod):
    """Its classifier gives each candidate's lemma a fixed confidence."""

    def predict_probabilities(self, classifier, rows):
        return [self.factor_weights.get(row[8].partition("+")[2], 0) for row in rows]


@pytest.mark.parametrize(("percolation", "antecedent"), [(True, "Kari"), (False, "seg")])
def test_percolation_gives_reflexive_its_binders_gender(parse_markables, percolation, antecedent):
    markables = parse_markables(
        f"{KARI} {VERB}",
        f"{OLA} {VERB} {make_pronoun('seg', 2, 'obj')}",
        f"{make_pronoun('Hun')} {VERB}",
    )
    method = create_method(FixedScoreMethod, percolation=percolation)
    method.factor_weights = {"kari": 1, "ola": 1, "seg": 1}
    assert get_link_texts(method, markables) == [("seg", "Ola"), ("Hun", antecedent)]


@pytest.mark.parametrize(
    ("selection", "antecedent"),
    [("closest-first", "bil"), ("best-first", "gutt"), ("cf-ranked", "Ola")],
)
def test_selection_strategy_determines_antecedent(parse_markables, selection, antecedent):
    markables = parse_markables(
        f"{OLA} {VERB} {make_noun('gutt', relation='obj')} {make_noun('bil', relation='obl')}",
        f"{make_pronoun('Han')} {VERB}",
    )
    method = create_method(FixedScoreMethod, selection=selection)
    method.factor_weights = {"ola": 0.6, "gutt": 0.9, "bil": 0.7}
    assert get_link_texts(method, markables) == [("Han", antecedent)]


def test_backup_is_closest_animate_candidate_in_window(parse_markables):
    markables = parse_markables(
        f"{OLA} {VERB} {make_noun('bil', relation='obj')}", f"{make_pronoun('Han')} {VERB}"
    )
    assert get_link_texts(create_method(FixedScoreMethod), markables) == [("Han", "Ola")]
    assert get_link_texts(create_method(FixedScoreMethod, backup=False), markables) == []
    assert get_link_texts(create_method(FixedScoreMethod, search=1), markables) == []


def test_training_pairs_stop_at_the_closest_antecedent(parse_markables):
    markables = parse_markables(
        f"{make_noun('lege')} {VERB}",
        f"{OLA} {VERB} {make_noun('bil', relation='obj')}",
        f"{make_pronoun('Han')} {VERB}",
    )
    markables[3].gold_entity = markables[1].gold_entity = markables[0].gold_entity
    method = create_method(NoklestadMethod, k=2)
    method.train([markables])
    rows = method.classifiers["han-hun"].neighbours(["?"] * 13)
    assert sorted((neighbour.row[8], neighbour.label) for neighbour in rows) == [
        ("han+bil", "no"),
        ("han+ola", "yes"),
    ]


def test_centering_pairs_pronouns_and_centres_by_rank(parse_markables):
    markables = parse_markables(
        f"{OLA} {VERB} {make_noun('gutt', relation='obj')}",
        f"{make_pronoun('Han')} {VERB}",
        f"{make_noun('bil')} {VERB} {make_noun('lege', relation='obj')}",
        f"{make_pronoun('Hun')} {VERB} {make_pronoun('seg', 2, 'obj')} "
        f"{make_pronoun('det', 2, 'obl')}",
    )
    assert get_link_texts(create_method(CenteringMethod), markables) == [
        ("Han", "Ola"),
        ("seg", "Hun"),
        ("Hun", "lege"),
    ]


def test_centering_looks_back_one_sentence_only(parse_markables):
    markables = parse_markables(
        f"{OLA} {VERB}", f"{make_noun('hus', 'Neut')} {VERB}", f"{make_pronoun('Han')} {VERB}"
    )
    assert get_link_texts(create_method(CenteringMethod), markables) == []


def test_salience_factors_sum_to_thesis_scores(parse_markables):
    markables = parse_markables(
        f"{make_pronoun('Han')} {VERB} {make_noun('gutt', definite='Ind', relation='obj')} "
        f"{make_noun('bil', relation='obl')} ./PUNCT/2/punct",
        f"{make_pronoun('Han')} {VERB}",
    )
    totals = [
        sum(factor(markables[3], candidate) for factor in FACTORS.values())
        for candidate in markables[:3]
    ]
    assert totals == [50 + 75 + 50, 50 + 50 - 25, 50 - 50]


def test_fitted_agreement_points_outweigh_a_factor(parse_markables):
    markables = parse_markables(
        f"{OLA} {VERB}", f"{make_noun('bil')} {VERB}", f"{make_pronoun('Han')} {VERB}"
    )
    markables[2].gold_entity = markables[0].gold_entity
    method = create_method(SalienceMethod)
    assert get_link_texts(method, markables) == [("Han", "bil")]
    method.train([markables] * 20)
    assert get_link_texts(method, markables) == [("Han", "Ola")]


def test_baselines_link_by_recency_and_string_match(parse_markables):
    markables = parse_markables(
        f"{OLA} {VERB} {make_noun('huset', 'Neut', relation='obj')}",
        f"{make_pronoun('Han')} {VERB} {make_noun('huset', 'Neut', relation='obj')}",
    )
    assert get_link_texts(create_method(RecencyMethod), markables) == [("Han", "Ola")]
    assert get_link_texts(create_method(StringMatchMethod), markables) == [("huset", "huset")]
    assert len(get_link_texts(create_method(StringMatchMethod, pronouns="recency"), markables)) == 2


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("[en/DET/2/det båt/NOUN/0/root/Definite=Ind]", ("indefinite description", "single")),
        ("[denna/DET/2/det/PronType=Dem båt/NOUN/0/root]", ("definite description", "single")),
        ("[röda/ADJ/2/amod/Definite=Def båt/NOUN/0/root]", ("definite description", "multi-word")),
        ("[min/PRON/2/nmod båt/NOUN/0/root/Definite=Ind]", ("definite description", "nested")),
        ("[båt/NOUN/0/root på/ADP/3/case ön/NOUN/1/nmod]", ("indefinite description", "nested")),
        ("[de/DET/2/det/Definite=Def gamla/ADJ/0/root]", ("definite description", "single")),
        ("[bolaget/NOUN/0/root Volvo/PROPN/1/appos//organization]", ("name", "multi-word")),
        ("[någon/PRON/0/root]", ("indefinite pronoun", "single")),
        ("[tre/NUM/0/root]", ("cardinal number", "single")),
    ],
)
def test_phrase_type_and_complexity_follow_tree(parse_markables, phrase, expected):
    (markable,) = parse_markables(phrase, language="sv")
    assert (markable.phrase.type, markable.phrase.complexity) == expected


def get_last_candidates(markables, selection="accessibility"):
    *_, (_, candidates) = select_instances(markables, lambda _: selection, lambda *_: None)
    return [candidate.mention.text for candidate in candidates]


def make_paragraph(n):
    """A name, a nested, a multi-word and a simple phrase, an indefinite one and a pronoun."""
    definite = "NOUN/2/obl/Definite=Def"
    return (
        f"[N{n}/PROPN/2/nsubj//person] {VERB} [min/PRON/4/nmod x{n}/{definite}] "
        f"[stor/ADJ/6/amod y{n}/{definite}] [z{n}/{definite}] [u{n}/NOUN/2/obl] "
        f"{make_pronoun('vi')}"
    )


@pytest.mark.parametrize(
    ("anaphor", "same_paragraph"),
    [
        ("[Eva/PROPN/0/root//person]", ["z0", "stor y0", "min x0", "N0"]),
        ("[bilen/NOUN/0/root/Definite=Def]", ["vi", "u0", "z0", "stor y0", "min x0", "N0"]),
        ("[din/PRON/2/nmod bil/NOUN/0/root]", ["stor y0", "min x0", "N0"]),
    ],
)
def test_accessibility_restricts_distant_lexical_candidates(
    parse_markables, anaphor, same_paragraph
):
    markables = parse_markables(
        make_paragraph(3),
        "",
        make_paragraph(2),
        "",
        make_paragraph(1),
        "",
        make_paragraph(0),
        anaphor,
    )
    assert get_last_candidates(markables) == [
        *same_paragraph,
        "stor y1",
        "min x1",
        "N1",
        "min x2",
        "N2",
    ]


def test_a_repetition_is_a_candidate_at_any_distance_but_not_in_a_window(parse_markables):
    far = [f"[Eva/PROPN/3/nsubj//person Moe/PROPN/1/flat//person] {VERB}", ""] * 9
    markables = parse_markables(*far, *[VERB, ""] * 3, "[Moes/PROPN/0/root//person]")
    assert get_last_candidates(markables) == ["Eva Moe"] * MAX_REPETITIONS
    assert get_last_candidates(markables, "4") == ["Eva Moe"]


@pytest.mark.parametrize(
    ("form", "relation", "sentence_count"),
    [
        *(("oss", "obj", 5), ("hon", "nsubj", 5), ("henne", "obj", 3), ("hennes", "nmod", 3)),
        *(("den", "nsubj", 3), ("den", "obj", 2), ("det", "nsubj", 2), ("det", "obj", 1)),
        *(("dess", "nmod", 1), ("de", "nsubj", 3), ("dem", "obj", 2), ("deras", "nmod", 2)),
        *(("sig", "obj", 1), ("detta", "nsubj", 5), ("detta", "obj", 2)),
    ],
)
def test_search_scope_depends_on_pronoun_type(parse_markables, form, relation, sentence_count):
    one = f"{make_noun('bil')} {VERB}"
    last = f"{one} {make_pronoun('sig', 2, 'obj')} {make_pronoun(form, 2, relation)}"
    markables = parse_markables(one, "", one, one, "", one, one, last, language="sv")
    assert get_last_candidates(markables) == ["bil"] * sentence_count


def test_nested_phrase_is_not_paired_with_its_parent(parse_markables):
    markables = parse_markables(f"{KARI} {VERB} [[sin/PRON/4/nmod] bil/NOUN/2/obj]")
    assert (
        get_last_candidates(markables[:2], "1") == get_last_candidates(markables, "1") == ["Kari"]
    )


def test_feature_set_sizes_match_thesis():
    assert [
        len(set(numbers))
        for numbers in (COMPLETE_FEATURE_SET, BASIC_FEATURE_SET, *SELECTED_FEATURE_SETS.values())
    ] == [
        111,
        15,
        79,
        79,
        69,
    ]


@pytest.fixture
def extract_values(parse_markables, knowledge_by_language, tmp_path):
    synlex = tmp_path / "synlex.xml"
    synlex.write_text('<s><syn level="4.2"><w1>bolag</w1><w2>firma</w2></syn></s>')
    extractor = FeatureExtractor(
        COMPLETE_FEATURE_SET, RelatednessExtractor(knowledge_by_language["sv"], str(synlex))
    )

    def extract(candidate, anaphor):
        first, *_, last = parse_markables(candidate, anaphor, language="sv")
        (row,) = extractor.extract_features([(last, first)])
        return {
            int(name.split()[0]): value
            for name, value in zip(extractor.feature_names, row, strict=True)
        }

    return extract


@pytest.mark.parametrize(
    ("candidate", "anaphor", "expected"),
    [
        (
            "[franska/ADJ/2/amod rederiet/NOUN/0/root]",
            "[rederiet/NOUN/0/root]",
            {53: "no", 54: "yes", 55: "yes", 58: "yes", 59: "no", 62: "8", 63: "0", 16: "1"},
        ),
        (
            "[skogsbolag/NOUN/0/root]",
            "[bolag/NOUN/0/root]",
            {55: "no", 56: "yes", 57: "no", 60: "yes"},
        ),
        (
            "[rederiet/NOUN/0/root Stena/PROPN/1/appos//organization]",
            "[rederiet/NOUN/0/root]",
            {48: "rederiet", 68: "yes", 67: "n/a", 79: "organization", 88: "no"},
        ),
        ("[Norge/PROPN/0/root]", "[[Norge/PROPN/2/nmod] kust/NOUN/0/root]", {65: "no", 66: "yes"}),
        (
            "[Arbetsdomstolen/PROPN/0/root//other]",
            "[AD/PROPN/0/root//other]",
            {73: "yes", 87: "yes"},
        ),
        (
            "[Erik/PROPN/0/root//person]",
            "[hon/PRON/0/root]",
            {31: "no", 75: "Masc", 86: "yes", 27: "subject"},
        ),
        ("[Erik/PROPN/0/root//person]", "[minister/NOUN/0/root]", {87: "yes", 76: "animate"}),
        ("[april/NOUN/0/root]", "[månad/NOUN/0/root]", {81: "yes", 80: "no", 84: "yes", 82: "no"}),
        ("[bolag/NOUN/0/root]", "[firma/NOUN/0/root]", {89: "yes", 90: "4.2"}),
        ("[mor/NOUN/0/root]", "[far/NOUN/0/root]", {89: "no", 107: "yes"}),
        ("[bil/NOUN/0/root]", "[xqzt/NOUN/0/root]", {95: "n/a", 107: "no"}),
    ],
)
def test_nilsson_features_have_expected_values(extract_values, candidate, anaphor, expected):
    values = extract_values(candidate, anaphor)
    assert sorted(values) == list(COMPLETE_FEATURE_SET)
    assert {number: values[number] for number in expected} == expected


def test_every_accepted_pair_is_a_link(parse_markables):
    method = create_method(NilssonMethod, features="basic")
    method.predict_probabilities = lambda classifier, rows: [1.0] * len(rows)
    markables = parse_markables(
        f"{make_noun('bil', definite='Ind')} {VERB} "
        f"{make_noun('hus', definite='Ind', relation='obj')}",
        f"{make_pronoun('Den')} {VERB}",
    )
    assert get_link_texts(method, markables) == [("Den", "hus"), ("Den", "bil")]


@pytest.mark.parametrize(
    ("linking", "antecedent"), [("closest-first", "hus"), ("best-first", "bil")]
)
def test_single_link_strategies_select_one_antecedent(parse_markables, linking, antecedent):
    method = create_method(NilssonMethod, features="basic", linking=linking)
    method.predict_probabilities = lambda classifier, rows: [0.6, 0.9]
    markables = parse_markables(
        f"[bil/NOUN/2/nsubj] {VERB} [hus/NOUN/2/obj]", f"{make_pronoun('Den')} {VERB}"
    )
    assert get_link_texts(method, markables) == [("Den", antecedent)]


def test_explicit_setting_overrides_preset():
    settings = create_method(NilssonMethod, preset="best-muc", pronouns=2).settings
    assert (settings.train_names, settings.names, settings.pronouns) == ("10", "accessibility", "2")


def test_support_module_settings_change_features_10_12_and_13(monkeypatch):
    document = make_parsed_document(
        f"{KARI} {VERB} [mor/NOUN/2/obj] av/ADP/5/case [is/NOUN/3/nmod]"
    )

    def describe(method):
        kari, mother, ice = method.build_markables(document)
        return mother.agreement.is_animate, kari.agreement.is_person, ice.attachment_site

    def classify_as_work(copy, classifier):
        copy.names[0].type = "work"

    assert describe(create_method(NoklestadMethod)) == (True, True, "noun")
    method = create_method(NoklestadMethod, preset="thesis")
    verb_classifier = make_learner("memory").fit([["-"] * 6], ["verb"])
    monkeypatch.setattr(method.knowledge, "_get_classifier", lambda filename: verb_classifier)
    monkeypatch.setattr(method.knowledge, "classify_names", classify_as_work)
    assert describe(method) == (False, False, "verb")
    assert document.names[0].type == "person"


def test_centering_resolves_top_ranked_pronouns_from_the_right(parse_markables):
    markables = parse_markables(
        f"{OLA} {VERB}", f"{make_pronoun('Han')} {VERB} {make_pronoun('hans', 2, 'nmod')}"
    )
    assert get_link_texts(create_method(CenteringMethod), markables) == [
        ("hans", "Han"),
        ("Han", "Ola"),
    ]


def test_salience_links_singular_pronoun_only_to_the_same_pronoun(parse_markables):
    markables = parse_markables(
        f"{OLA} {VERB}", f"{make_pronoun('Vi')} {VERB}", f"{make_pronoun('Han')} {VERB}"
    )
    assert get_link_texts(create_method(SalienceMethod), markables) == [("Han", "Ola")]


def test_salience_keeps_section_heading_as_candidate():
    filler = "Det/X/2/expl regner/VERB/0/root ./PUNCT/2/punct"
    document = make_parsed_document(
        "",
        filler,
        "",
        f"{KARI} {VERB}",
        "",
        filler,
        "",
        f"{OLA} {VERB}",
        "",
        *[filler] * 4,
        f"{make_pronoun('Han')} {VERB}",
    )
    method = create_method(SalienceMethod)
    assert get_link_texts(method, method.build_markables(document)) == [("Han", "Ola")]
