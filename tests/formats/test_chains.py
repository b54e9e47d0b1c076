from helpers import make_conllu, parse_conllu

from samref.document import CandidateExplanation
from samref.formats import write_chains

CORPUS = make_conllu("""
    1 Kari Entity=(e1--1)
    2 Ola Entity=(e2--1)
    3 huset Entity=(e3--1)

    1 De Entity=(e4--1)|SplitAnte=e1<e4,e2<e4
    2 taket Entity=(e5--1)|Bridge=e3<e5:part
    3 hun Entity=(e1--1)
""")


def test_relations_follow_the_chains():
    assert "".join(write_chains(parse_conllu(CORPUS))).splitlines()[-3:] == [
        "  Relations:",
        "    De [2] includes Kari + Ola",
        "    taket [2] bridges to (part) huset",
    ]


def test_explanation_has_one_confidence_and_the_chosen_candidate_first():
    (document,) = parse_conllu(CORPUS)
    kari, ola, *_, hun = document.mentions
    hun.antecedent, hun.confidence = kari, 0.912
    hun.explanation = [
        CandidateExplanation(ola, "less likely", 0.0213, {"gender": "differs"}),
        CandidateExplanation(kari, "chosen", 0.97, {"gender": "agrees", "subject": True}),
    ]
    assert "".join(write_chains([document])).splitlines()[3:8] == [
        "    hun [2], confidence 0.91:",
        "      Kari [1]: chosen",
        "        gender: agrees",
        "        subject: yes",
        "      Ola [1]: less likely (score 0.021)",
    ]
