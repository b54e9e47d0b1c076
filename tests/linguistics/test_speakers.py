"""Speaker attribution on hand-built parses, so that no test depends on a model's weights."""

import pytest

from samref.document import ROOT, Document, Name
from samref.entities.quote_attribution import attribute_quotations
from samref.linguistics.speakers import find_utterances
from samref.segmentation.quotations import annotate_quotations
from samref.segmentation.sentences import segment_document

PERSONS = ("Eva", "Per", "Moe")
TENSES = dict.fromkeys(("sier", "kommer", "bygger", "brøler", "heter", "er"), "Pres")
TENSES |= dict.fromkeys(("sa", "spurte", "svarte", "leste", "kalte", "smilte", "vant"), "Past")
PRONOUNS = ("han", "hun", "jeg", "vi", "du", "det")


def parse_text(text):
    """A flat parse: all words depend on the last verb, whose nearest nominal is its subject."""
    document = Document(text, language="nb")
    segment_document(document)
    annotate_quotations(document)
    tokens = document.tokens
    document.names, document.mentions = [], []
    for index, token in enumerate(tokens):
        word = token.text.lower()
        token.lemma = {"kalte": "kalle"}.get(word, word)
        token.pos, token.relation = "X" if word.isalnum() else "PUNCT", "dep"
        if word in TENSES:
            token.pos, token.features = "VERB", f"Tense={TENSES[word]}|VerbForm=Fin"
        elif word == "bakeren":
            token.pos = "NOUN"
        elif word in PRONOUNS:
            token.pos = "PRON"
        elif token.text in PERSONS:
            token.pos = "PROPN"
            start = (
                document.names.pop().words.start
                if index and tokens[index - 1].pos == "PROPN"
                else index
            )
            span_fields = document.get_span_fields(range(start, index + 1))
            document.names.append(Name(*span_fields, "person"))
    for sentence in document.sentences:
        words = sentence.words
        root = max((i for i in words if tokens[i].pos == "VERB"), default=words.start)
        first_verb = min((i for i in words if tokens[i].pos == "VERB"), default=root)
        for index in words:
            tokens[index].head = first_verb if index < first_verb else root
        if first_verb != root:
            tokens[first_verb].relation = "ccomp"
        tokens[root].head, tokens[root].relation = ROOT, "root"
        for index in (root - 1, root + 1):
            if index in words and tokens[index].pos in ("PRON", "PROPN"):
                tokens[index].relation = "nsubj"
                break
    return document


def get_token_texts(document, field):
    indices = (getattr(utterance, field) for utterance in find_utterances(document))
    return [None if index is None else document.tokens[index].text for index in indices]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("«Vi kommer», sa Eva.", ["Eva"]),
        ("Eva sa: «Vi kommer.»", ["Eva"]),
        ("Eva: «Vi kommer.»", ["Eva"]),
        ("«Vi kommer», ifølge Eva.", ["Eva"]),
        ("Eva kalte planen «naiv».", ["Eva"]),
        ("– Vi bygger, brøler Eva.", ["Eva"]),
        ("– Vi bygger nå.\n\nDet sier Eva.", ["Eva"]),
        ("«Vi kommer», sier Eva. «Snart.» «Nei!» svarte Per.", ["Eva", "Eva", "Per"]),
        ("– Vi bygger, sier Eva.\n\n– Det er dyrt.", ["Eva", "Eva"]),
        ("– Vi bygger, sa Eva.\n\n– Det er dyrt.", ["Eva", "Eva"]),
        ("– Vi bygger, sier Eva.\n\nPer er uenig.\n\n– Det er dyrt.", ["Eva", "Per"]),
        ("– Vi bygger, sier Eva.\n\n– Er det dyrt?\n\n– Nei.", ["Eva", None, "Eva"]),
        ("– Kommer du? spurte Eva.\n\n– Nei.", ["Eva", None]),
        (
            "– Kommer du? spurte Eva.\n\n– Nei, svarte Per.\n\n– Hvorfor?\n\n– Regn.",
            ["Eva", "Per", "Eva", "Per"],
        ),
        ("«Vi kommer», sier Eva. «Det er dyrt», heter det.", ["Eva", None]),
        ("«Sult» vant Eva prisen for.", [None]),
    ],
)
def test_speaker_is_found(text, expected):
    assert get_token_texts(parse_text(text), "speaker") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("«Vi kommer», sa Eva til Per.", ["Per"]),
        ("– Kommer du? spurte Eva.\n\n– Nei, svarte Per.", ["Per", None]),
        ("EVA: Kommer du?\nPER: Ja.\nPER: Og du?", ["PER", "EVA", "EVA"]),
        ("Eva: Hei.\nPer: Hei.\nMoe: Kommer du, Eva?", ["Per", "Eva", "Eva"]),
    ],
)
def test_addressee_is_found(text, expected):
    assert get_token_texts(parse_text(text), "addressee") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("«Vi kommer.»", "speech"),
        ("Eva leste «Sult» i går.", "title"),
        ("Det er en «liten» feil.", "other"),
        ("Eva kalte ham «bakeren».", "other"),
        ("Handleliste\n\n- melk", "other"),
    ],
)
def test_quotation_kind(text, expected):
    assert [utterance.kind for utterance in find_utterances(parse_text(text))] == [expected]


def test_inferred_speaker_has_lower_confidence_than_a_reported_one():
    first, second = find_utterances(parse_text("– Vi bygger, sier Eva.\n\n– Det er dyrt."))
    assert 0 < second.confidence < first.confidence < 1


def test_unlisted_reporting_clause_is_cut_from_the_quotation():
    document = parse_text("– Vi bygger, brøler Eva.")
    attribute_quotations(document)
    assert [quotation.text for quotation in document.quotations] == ["Vi bygger"]


def test_short_and_full_labels_are_one_speaker():
    document = parse_text("Eva Moe: Jeg leste «Sult».\nPer: Når?\nMOE: I går.")
    attribute_quotations(document)
    first, second, third = document.quotations
    assert [first.text, second.text, third.text] == ["Jeg leste «Sult».", "Når?", "I går."]
    assert first.speaker is third.speaker is not second.speaker
    assert (first.speaker.name, second.speaker.name) == ("Eva Moe", "Per")
