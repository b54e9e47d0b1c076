"""Decoding text files."""

import pytest

from samref.errors import SamrefError
from samref.utils.text_encoding import decode_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["Bjørn Ås på Værøy.", "«SLÅ PÅ», sa hun. «Vent nå…»", "Är det ”här”?", "Kom nå", "é"]
)
def test_common_encodings_are_decoded(text, encoding):
    assert decode_text(text.encode(encoding), "a.txt", None) == text


@pytest.mark.parametrize(
    ("data", "offset"),
    [
        ("Bjørn".encode() + b" p\xe5 Hell", 8),
        (b"p\xe5 " + "«Hell»".encode(), 1),
        ("a – b".encode() + b"\xff", 7),
        ("Kari kom på".encode()[:-1], 10),
        ("Kari kom –".encode()[:-1], 9),
        ("Kárášjohka".encode() + b"\x81", 13),
        ("Wałęsa".encode() + b"\xe5", 8),
        (b"\xef\xbb\xbfp\xe5", 4),
        ("Bjørn".encode("utf-16")[:-1], 10),
        ("Bjørn".encode("mac_roman"), 2),
        ("Bjørn".encode("cp865"), 2),
    ],
)
def test_mojibake_is_an_error_with_the_byte_offset(data, offset):
    with pytest.raises(SamrefError, match=f"a.txt: byte .* at offset {offset} .*--encoding"):
        decode_text(data, "a.txt", None)


def test_explicit_encoding_is_used():
    assert decode_text("Bjørn".encode("cp865"), "a.txt", "cp865") == "Bjørn"
