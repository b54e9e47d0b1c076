import pytest

from samref.document import Document
from samref.segmentation.sentences import segment_document
from samref.segmentation.turns import find_turns


def get_turn_texts(text):
    document = Document(text)
    segment_document(document)
    return [
        (document.span(turn.label).text, document.span(turn.words).text)
        for turn in find_turns(document)
    ]


@pytest.mark.parametrize("separator", ["\n", "\r\n", "\n\n", " "])
@pytest.mark.parametrize(
    "expected",
    [
        [("EVA", "Kommer du?"), ("PER", "Ja. Snart."), ("EVA", "Fint.")],
        [("Intervjuare", "Berätta om huset."), ("Eva Lind", "Det är gammalt och stort.")],
        [("Taler 1", "Det regner."), ("Taler 2", "Det gjør det.")],
        [("Eva", "Det regner."), ("Per", "Så synd."), ("Eva", "Det går over.")],
        [("Eva Moe", "Jeg kommer i morgen.")],
    ],
)
def test_labels_make_turns(expected, separator):
    text = separator.join(f"{label}: {speech}" for label, speech in expected)
    assert get_turn_texts(text) == expected


def test_lower_case_chat_is_split_into_turns():
    text = "eva_88: kommer du,\nper: ja\neva_88: fint\nper: ses"
    assert [label for label, _ in get_turn_texts(text)] == ["eva_88", "per", "eva_88", "per"]


def test_timestamp_and_affiliation_are_not_part_of_the_label():
    text = "[00:01:05] Eva Moe (H): Jeg er enig.\n[00:01:09] Per Dal (SV): Det er ikke jeg."
    assert [label for label, _ in get_turn_texts(text)] == ["Eva Moe", "Per Dal"]


def test_label_can_have_its_own_line():
    assert get_turn_texts("EVA:\nKommer du?\n\nPER:\nJa.") == [
        ("EVA", "Kommer du?"),
        ("PER", "Ja."),
    ]


def test_turn_extends_to_the_next_label():
    text = "EVA: Jeg kom.\n\nSå gikk jeg.\n\nPER: Hvorfor?\n\nEVA: Det regnet.\n\nKilde: NTB"
    assert [speech for _, speech in get_turn_texts(text)] == [
        *("Jeg kom.\n\nSå gikk jeg.", "Hvorfor?", "Det regnet.")
    ]


def test_text_after_a_transcript_is_not_speech():
    text = "EVA: Kommer du?\nPER: Ja.\nEVA: Fint.\n\nSamtalen ble tatt opp i mai."
    assert get_turn_texts(text)[-1] == ("EVA", "Fint.")


@pytest.mark.parametrize(
    "text",
    [
        "Foto: Eva Moe\nKilde: NTB\nFoto: Per Dal",
        "Fra: Eva Moe\nTil: Per Dal\nEmne: Kommer du?",
        "Hovedstad: Oslo\nValuta: Krone",
        "Bodø: Byen ligger i nord.\nMoss: Byen ligger i sør.",
        "TROMSØ: Ordføreren åpnet brua i går.",
        "Hun sa til Per: Jeg kommer.",
    ],
)
def test_credits_headers_and_datelines_are_not_speakers(text):
    assert get_turn_texts(text) == []
