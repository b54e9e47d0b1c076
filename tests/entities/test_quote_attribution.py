"""Quotation attribution with the bundled model."""

import pytest

from samref.formats import as_json


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kari Berg kom sent. «Jeg er trøtt», sa hun.", ["Kari Berg"]),
        ("– Vi bygger i år, sier ordfører Ola Moe.", ["Ola Moe"]),
        ("Anna Lind är glad.\n\n– Det går bra, säger hon. – Vi fortsätter.", ["Anna Lind"] * 2),
        ("Ola Moe sa: «Det blir regn.»", ["Ola Moe"]),
        ("Kari leste boka «Sult» i går.", [None]),
    ],
)
def test_quotation_gets_its_speakers_entity(resolver, text, expected):
    document = resolver(text)
    assert [q.speaker and q.speaker.name for q in document.quotations] == expected
    for quotation in as_json(document)["quotations"]:
        assert quotation["text"] == text[quotation["start"] : quotation["end"]]
        if quotation["speaker"] and quotation["speaker"]["entity"]:
            assert document.entities[quotation["speaker"]["entity"] - 1].name == expected[0]
