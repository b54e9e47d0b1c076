import json
from pathlib import Path

import pytest
from helpers import make_conllu, make_tagged_document, parse_conllu

from samref.knowledge import Knowledge
from samref.knowledge.attachment.candidates import find_prepositional_phrases
from samref.knowledge.attachment.classifier import extract_attachment_features, make_instance
from samref.knowledge.building import train_attachment_classifier

pytestmark = pytest.mark.slow

VERB_ATTACHMENT = "Ola/PROPN spiser/VERB suppe/NOUN med/ADP skje/NOUN"
NOUN_ATTACHMENT = "Ola/PROPN kjøper/VERB bil/NOUN fra/ADP Japan/PROPN"
CORPUS = [
    "Ola/PROPN spiser/VERB med/ADP skje/NOUN",
    "Bil/NOUN fra/ADP Japan/PROPN ruster/VERB",
    VERB_ATTACHMENT,
    NOUN_ATTACHMENT,
] * 5


@pytest.mark.parametrize(
    ("sentence", "positions"),
    [
        ("Om/ADP natta/NOUN sover/VERB vi/PRON", ["initial"]),
        ("Vi/PRON sover/VERB i/ADP et/DET stort/ADJ telt/NOUN", ["after verb"]),
        ("Katten/NOUN på/ADP taket/NOUN sover/VERB", ["before verb"]),
        (VERB_ATTACHMENT, ["ambiguous"]),
        (
            "Vi/PRON står/VERB ved/ADP ovnen/NOUN på/ADP kjøkkenet/NOUN",
            ["after verb", "consecutive"],
        ),
        ("Vi/PRON slår/VERB lyset/NOUN av/ADP ./PUNCT", []),
        ("Han/PRON tok/VERB steget/NOUN opp/ADP på/ADP pallen/NOUN", ["ambiguous"]),
        ("Han/PRON kom/VERB tilbake/ADV til/ADP byen/NOUN", ["after verb"]),
        ("Han/PRON er/AUX/være leder/NOUN i/ADP firmaet/NOUN", ["after auxiliary"]),
        ("Han/PRON kom/VERB og/CCONJ i/ADP går/NOUN dro/VERB han/PRON", ["clause initial"]),
        ("Han/PRON så/VERB to/NUM av/ADP dem/PRON", ["other"]),
        ("Han/PRON lagde/VERB mat/NOUN til/ADP de/DET gamle/ADJ", ["other"]),
    ],
)
def test_positions_come_from_word_order_and_tags(sentence, positions):
    assert [
        phrase.position for phrase in find_prepositional_phrases(make_tagged_document(sentence))
    ] == positions


def test_features_are_four_lemmas_and_two_compound_heads(knowledge_by_language):
    document = make_tagged_document(
        "Vi/PRON leste/VERB/lese barneboka/NOUN/barnebok på/ADP skolebuss/NOUN"
    )
    row = extract_attachment_features(
        make_instance(document, next(find_prepositional_phrases(document))),
        knowledge_by_language["nb"].compounds,
    )
    assert row == ["lese", "barnebok", "på", "skolebuss", "bok", "buss"]


@pytest.mark.parametrize("labelling", ["association", "seen"])
@pytest.mark.parametrize("learner", ["memory", "maxent", "svm"])
def test_label_free_training_needs_no_arcs(tmp_path, learner, labelling):
    train_attachment_classifier(
        [make_tagged_document(*CORPUS)], tmp_path, "label-free", learner, labelling
    )
    result = Knowledge("nb", tmp_path).attach(
        make_tagged_document(VERB_ATTACHMENT, NOUN_ATTACHMENT), "label-free"
    )
    assert [(attachment.site, attachment.head) for attachment in result] == [
        ("verb", 1),
        ("noun", 7),
    ]


def test_consecutive_phrase_attaches_to_preceding_noun(knowledge_by_language):
    document = make_tagged_document("Vi/PRON står/VERB ved/ADP ovnen/NOUN på/ADP kjøkkenet/NOUN")
    assert [
        attachment.head for attachment in knowledge_by_language["nb"].attach(document, "label-free")
    ] == [
        1,
        3,
    ]


@pytest.mark.parametrize("method", ["parser", "label-free", "treebank"])
def test_attach_command_reports_each_head(run_cli, method):
    text = "Hun så toppen av fjellet. Han la boka på bordet."
    result = json.loads(
        run_cli("attach", "--method", method, "--to", "json", stdin=text.encode()).out
    )
    assert [
        (attachment["text"], text[slice(*attachment["head"])])
        for attachment in result["attachments"]
    ] == [
        ("av fjellet", "toppen"),
        ("på bordet", "la"),
    ]


def test_conllu_annotations_are_replaced_not_duplicated(run_cli):
    once = run_cli("attach", "--to", "conllu", stdin="Hun så toppen av fjellet.".encode()).out
    twice = run_cli("attach", "--from", "conllu", "--to", "conllu", stdin=once.encode()).out
    assert parse_conllu(twice)[0].tokens[3].misc == ("Attach=noun",)
    listed = run_cli("attach", "--from", "conllu", stdin=once.encode()).out
    assert "av fjellet → toppen (noun; ambiguous)" in listed


def test_treebank_training_learns_annotated_sites(run_cli):
    def make_tree(noun, site):
        return make_conllu(f"""
            1 Se se VERB _ _ 0 root _ _
            2 {noun} {noun} NOUN _ _ 1 obj _ _
            3 av av ADP _ _ 4 case _ _
            4 is is NOUN _ _ {site} dep _ _
        """)

    Path("trees.conllu").write_text((make_tree("topp", 1) + make_tree("hus", 2)) * 9)
    options = "--method", "treebank", "--language", "nb"
    assert run_cli("train", "attachment", "trees.conllu", *options, "--output", "custom").code == 0
    listed = run_cli("attach", "trees.conllu", *options, "--knowledge", "custom").out.splitlines()
    assert [line.split()[3] for line in listed[1:3]] == ["Se", "hus"]
    assert (
        "no trees" in run_cli("train", "attachment", *options, "-o", "custom", stdin=b"Se hus").err
    )


def test_complex_preposition_is_one_phrase_with_both_sites():
    document = make_tagged_document("Han/PRON tok/VERB steget/NOUN opp/ADP på/ADP pallen/NOUN")
    (phrase,) = find_prepositional_phrases(document)
    assert (document.span(phrase.words).text, phrase.verb, phrase.noun) == ("opp på pallen", 1, 2)
