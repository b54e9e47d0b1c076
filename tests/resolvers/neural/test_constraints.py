"""The decoder's grammatical constraints, on hand-built parses and scores."""

import pytest
from helpers import get_chain_texts, make_parsed_document
from hypothesis import given, settings
from hypothesis import strategies as st

import samref
from samref.entities.clustering import cluster_mentions
from samref.resolvers.neural.markable_table import MarkableTable


def name(text, head, relation):
    return f"[{text}/PROPN/{head}/{relation}//person]"


def full_name(first, last, position, head):
    return f"[{first}/PROPN/{head}/nsubj//person {last}/PROPN/{position}/flat:name//person]"


@pytest.fixture
def decode(resolver, knowledge_by_language):
    def decode_document(sentences, scores, disable=""):
        """`scores` maps mention indices to their candidates' probabilities."""
        document = make_parsed_document(*sentences)
        table = MarkableTable(document, knowledge_by_language["nb"])
        rows = [scores.get(index, {}) for index in range(len(document.mentions))]
        neural = resolver.components.create_resolver(f"neural:disable={disable}", explain=True)
        cluster_mentions(document, neural.decode_links(document, table, rows), singletons=False)
        return document

    return decode_document


OLA_CAME = f"{name('Ola', 2, 'nsubj')} kom/VERB/0/root ./PUNCT/2/punct"
KARI_SAW_HER = f"{name('Kari', 2, 'nsubj')} så/VERB/0/root [henne/PRON/2/obj]"
QUOTATION = (
    "«/PUNCT/3/punct [Jeg/PRON/3/nsubj] ser/VERB/0/root [deg/PRON/3/obj] »/PUNCT/3/punct "
    f",/PUNCT/3/punct sa/VERB/3/parataxis {name('Kari', 7, 'nsubj')}"
)
#: The constraint, the sentences, the scores, and the chains with the constraint.
CASES = [
    ("coargument", [KARI_SAW_HER], {1: {0: 0.99}}, []),
    (
        "coargument",  # through the subject's entity
        [OLA_CAME, "[Han/PRON/2/nsubj] slo/VERB/0/root [ham/PRON/2/obj]"],
        {1: {0: 0.99}, 2: {0: 0.99}},
        [["Ola", "Han"]],
    ),
    (
        "possessive",
        [f"{name('Ola', 2, 'nsubj')} solgte/VERB/0/root [[hans/PRON/4/nmod] båt/NOUN/2/obj]"],
        {2: {0: 0.99}},
        [],
    ),
    (
        "nesting",
        [
            "[Naboene/NOUN/2/nsubj] kom/VERB/0/root",
            "[Hundene/NOUN/3/nsubj [deres/PRON/1/nmod]] sov/VERB/0/root",
        ],
        {1: {0: 0.6}, 2: {0: 0.9, 1: 0.1}},
        [["Naboene", "deres"]],
    ),
    (
        "owner",
        [
            f"[[{owner}/PROPN/2/nmod/Case=Gen/person] båt/NOUN/3/nsubj] sank/VERB/0/root"
            for owner in ("Evas", "Pers")
        ],
        {2: {0: 0.9}},
        [],
    ),
    (
        "adjective",
        [f"[den/DET/3/det {word}/ADJ/3/amod broen/NOUN/0/root]" for word in ("østre", "vestre")],
        {1: {0: 0.9}},
        [],
    ),
    (
        "full_name",
        [f"{full_name(*words, 1, 3)} kom/VERB/0/root" for words in (("Ola", "Moe"), ("Per", "Ås"))],
        {1: {0: 0.99}},
        [],
    ),
    (
        "full_name",
        [f"[{title}/NOUN/2/nmod Moe/PROPN/0/root//person]" for title in ("herr", "fru")],
        {1: {0: 0.999}},
        [],
    ),
    (
        "participant",
        ["[Jeg/PRON/2/nsubj] kom/VERB/0/root", "[Du/PRON/2/nsubj] gikk/VERB/0/root"],
        {1: {0: 0.9}},
        [],
    ),
    (
        "speaker",
        [OLA_CAME, QUOTATION],
        {1: {0: 0.9}, 2: {0: 0.9}},
        [["Ola", "deg"], ["Jeg", "Kari"]],
    ),
    (
        "vocative",
        [f"{name('Kari', 3, 'vocative')} ,/PUNCT/1/punct kommer/VERB/0/root [du/PRON/3/nsubj]"],
        {},
        [["Kari", "du"]],
    ),
    (
        "reflexive",
        [
            "I/ADP/3/case [[sitt/PRON/3/nmod] brev/NOUN/4/obl] klager/VERB/0/root "
            + name("Ola", 4, "nsubj")
        ],
        {},
        [["sitt", "Ola"]],
    ),
    (
        "cataphora",
        [
            "Mens/SCONJ/3/mark [hun/PRON/3/nsubj] ventet/VERB/4/advcl leste/VERB/0/root "
            + name("Kari", 4, "nsubj")
        ],
        {},
        [["hun", "Kari"]],
    ),
    (
        "number",
        [
            "[Styret/NOUN/2/nsubj/Number=Sing] møtte/VERB/0/root [eierne/NOUN/2/obj/Number=Plur]",
            "[De/PRON/0/root]",
        ],
        {2: {0: 0.6, 1: 0.39}},
        [["eierne", "De"]],
    ),
    (
        "name_head",
        [
            "[Moe/PROPN/0/root//organization Sagbruk/PROPN/1/flat//organization]",
            "[sagbruk/NOUN/0/root/Definite=Def|Number=Sing]",
        ],
        {},
        [["Moe Sagbruk", "sagbruk"]],
    ),
    ("recency", [OLA_CAME, "[Hen/PRON/2/nsubj] sov/VERB/0/root"], {}, [["Ola", "Hen"]]),
    (
        "lookahead",
        [
            "[Reven/NOUN/2/nsubj] så/VERB/0/root [haren/NOUN/2/obj]",
            "[Den/PRON/2/nsubj] tok/VERB/0/root [den/PRON/2/obj]",
        ],
        {2: {0: 0.3, 1: 0.69}, 3: {0: 0.02, 1: 0.97}},
        [["Reven", "Den"], ["haren", "den"]],
    ),
]


@pytest.mark.parametrize(
    ("constraint", "sentences", "scores", "expected"), CASES, ids=[case[0] for case in CASES]
)
def test_constraint_determines_chains(decode, constraint, sentences, scores, expected):
    assert get_chain_texts(decode(sentences, scores)) == expected
    assert get_chain_texts(decode(sentences, scores, disable=constraint)) != expected


@pytest.mark.parametrize(
    "predicate",
    [
        "vasket/VERB/0/root [seg/PRON/2/obj]",
        "roste/VERB/0/root [ham/PRON/2/obj] selv/ADV/3/advmod",
    ],
)
def test_reflexive_object_may_corefer_with_subject(decode, predicate):
    document = decode([f"{name('Ola', 2, 'nsubj')} {predicate}"], {1: {0: 0.9}})
    assert len(document.entities) == 1


def test_cataphor_must_agree_in_gender(decode):
    clause = "Mens/SCONJ/3/mark [han/PRON/3/nsubj] ventet/VERB/4/advcl leste/VERB/0/root "
    assert not decode([clause + name("Kari", 4, "nsubj")], {}).entities


def test_ambiguous_surname_has_low_confidence(decode):
    def decode_surname(*given_names):
        sentences = [f"{full_name(given, 'Moe', 1, 3)} kom/VERB/0/root" for given in given_names]
        document = decode([*sentences, name("Moe", 0, "root")], {len(sentences): {0: 0.99}})
        return document.mentions[-1].confidence

    assert decode_surname("Kari") > 0.8
    assert decode_surname("Kari", "Ola") == 0.5


def test_explanation_names_constraint_and_describes_features(decode):
    sentences = [f"{name('Eva', 2, 'nsubj')} kom/VERB/0/root", KARI_SAW_HER]
    chosen, rejected = decode(sentences, {2: {0: 0.3, 1: 0.69}}).mentions[2].explanation
    assert chosen.verdict == "chosen"
    assert rejected.verdict == "outscored: subject and object of one verb"
    assert (
        rejected.features.items()
        >= {
            "head match": "none",
            "sentence distance": "same sentence",
            "natural gender": "female; candidate female",
            "syntax": "the candidate is the subject of the same verb",
            "function": "object; candidate subject",
        }.items()
    )


def test_transcript_links_pronouns_to_labels(resolver):
    text = "LEGE: Hvordan har du det?\nPASIENT: Jeg sover dårlig.\nLEGE: Da skal jeg hjelpe deg."
    assert get_chain_texts(resolver(text)) == [
        ["LEGE", "LEGE", "jeg"],
        ["du", "PASIENT", "Jeg", "deg"],
    ]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 9), st.floats(0.01, 1)), min_size=7, max_size=7))
def test_each_later_mention_has_one_earlier_antecedent(resolver, knowledge_by_language, draws):
    document = make_parsed_document(OLA_CAME, QUOTATION, KARI_SAW_HER, OLA_CAME, OLA_CAME)
    scores = [{}, *({n % index: p} for index, (n, p) in enumerate(draws, 1))]
    table = MarkableTable(document, knowledge_by_language["nb"])
    links = resolver.components.create_resolver("neural").decode_links(document, table, scores)
    cluster_mentions(document, links, singletons=False)
    assert len(links) == sum(len(entity.mentions) - 1 for entity in document.entities)
    for entity in document.entities:
        assert all(m.antecedent.start < m.start for m in entity.mentions[1:])


def test_unknown_constraint_is_rejected_at_load_time():
    with pytest.raises(samref.SamrefError, match=r"disable must be one of .* got 'rhyme'"):
        samref.load("neural:disable=rhyme")
