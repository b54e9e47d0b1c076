import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samref.document import Document
from samref.languages.normalization import INVISIBLE_CHARACTERS
from samref.segmentation.quotations import annotate_quotations
from samref.segmentation.sentences import annotate_headline, segment_document
from samref.segmentation.tokenizer import tokenize


def segment_text(text):
    document = Document(text)
    segment_document(document)
    annotate_headline(document)
    annotate_quotations(document)
    return document


def split_sentences(text):
    document = segment_text(text)
    return [document.span(sentence.words).text for sentence in document.sentences]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Han kom, bl.a. for ca. 3,5 kr.", "Han|kom|,|bl.a.|for|ca.|3,5|kr."),
        ("Det skjer 17. mai kl. 12.30.", "Det|skjer|17.|mai|kl.|12.30|."),
        ("EU:s stöd kom den 25:e.", "EU:s|stöd|kom|den|25:e|."),
        ("Hon sms:ade två MFF:are och den 3:dje", "Hon|sms:ade|två|MFF:are|och|den|3:dje"),
        ("Berg¹² eier 40 km² skog", "Berg|¹²|eier|40|km²|skog"),
        ("Han sa:de kommer", "Han|sa|:|de|kommer"),
        ("Anders' bil og Marx’ bok", "Anders'|bil|og|Marx’|bok"),
        ("Hun sa 'god pris' til oss", "Hun|sa|'|god|pris|'|til|oss"),
        ("barne- og EU-minister på 1990-tallet", "barne-|og|EU-minister|på|1990-tallet"),
        ("bilsalg og -utleie", "bilsalg|og|-utleie"),
        ("Se www.nrk.no/a?b=1, eller a.b@c.no.", "Se|www.nrk.no/a?b=1|,|eller|a.b@c.no|."),
        ("H&M og A/S i S:t Petersburg", "H&M|og|A/S|i|S:t|Petersburg"),
        ("John F. Kennedy (t.v.)", "John|F.|Kennedy|(|t.v.|)"),
        ("«Nei...» sa hun.Han gikk", "«|Nei|...|»|sa|hun|.|Han|gikk"),
        ("ga\u030ard og under\u00adsøkelse", "ga\u030ard|og|under\u00adsøkelse"),
        ("10\u00a0000 kroner", "10\u00a0000|kroner"),
        ("Bra👍🏽😀 🇳🇴🇸🇪 👩\u200d🚒!", "Bra|👍🏽|😀|🇳🇴|🇸🇪|👩\u200d🚒|!"),
    ],
)
def test_tokenize_follows_treebank_conventions(text, expected):
    assert [token.text for token in tokenize(text)] == expected.split("|")


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Berg kom 3. juni.", "Hun smilte."],
        ["Han är t.ex. Sveriges bästa.", "Alla vet det!"],
        ["Vi kjøpte mat, klær osv.", "Så dro vi."],
        ["Han ble født i 1950.", "Hun er 45.", "De bor her."],
        ["«Kom hit!»", "Hun ventet."],
        ["”Kommer du?” frågade hon.", "”Nej.”", "Han gick."],
        ["– Hvorfor? spurte han.", "– Fordi."],
        ["Hun sa:", "– Vi vinner."],
        ["Lista er slik: mel og egg."],
        ["Han ventet ... og ventet."],
        ["Det ble 2-1.", "40 personer så på."],
        ["Fredr. Moe skrev til Vilh. Berg.", "De møttes aldri."],
        ["Møtet ble ledet av ass.dir. Eva Moe og cand.jur. Per Dal.", "Det varte lenge."],
        ["Beslutet togs av bitr. dir. Eva Lind.", "Det står fast."],
        ["Butikken ligger i Havnegt. 4 og i Skolevn. 19.", "Den er ny."],
        ["De dro til København.", "12 av dem ble der."],
        ["Se sid. 14 och fig. 3.", "Där står allt."],
        ["Han er nå dr.", "Han er stolt."],
        ["Hun stemte på Frp.", "Broren gjorde ikke det."],
        ["Boka er av J.R.R. Tolkien og P. Moe.", "Den er lang."],
        ["Vi møtes ved inngang C.", "Bussen venter."],
        ["Vitnet pekte på B.", "Det var nok."],
        ["Han døde i 44 f. Kr.", "Det vet alle."],
        ["Byen er gammel.[12][note 3]", "Den brant i 1702.¹", "Kirken sto."],
        ["Hun tok sin 7. OL-medalje og leste 3. Mosebok."],
        ["Hun ble nummer 7.", "Treneren jublet."],
        ["Foto: Eva Moe"],
        ["Hon var trött och sade till honom: ”Jag går hem.”"],
        ["Hon var trött och sade till honom:", "– Jag går hem."],
    ],
)
def test_sentence_boundaries(expected):
    assert split_sentences(" ".join(expected)) == expected


BODY = (
    "Ordføreren i bygda møtte statsråd Kari Berg på kaia i går. Sammen med Ola Moe så de på den "
    "nye ferja, som skal gå til Bergen fra mai. Hun var fornøyd med at Statens Vegvesen betaler."
)


@pytest.mark.parametrize("width", range(40, 100, 7))
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_heading_ends_paragraph_but_hard_wrap_does_not(width, line_end):
    text = line_end.join(["Ny ferje i mai", *textwrap.wrap(BODY, width)])
    document = segment_text(text)
    assert document.headline.text == "Ny ferje i mai"
    assert len(document.paragraphs) == 2
    assert [
        " ".join(sentence.split()) for sentence in split_sentences(text)[1:]
    ] == split_sentences(BODY)


def test_unwrapped_lines_are_paragraphs():
    document = segment_text(f"Ny ferje\n{BODY}\nStor glede\nAlle kom.\n\nSå dro de.")
    assert [paragraph.text[:9] for paragraph in document.paragraphs] == [
        *("Ny ferje", "Ordførere", "Stor gled", "Alle kom.", "Så dro de")
    ]


def test_full_sentence_is_not_a_headline():
    assert segment_text("Kari kom.\n\nHun smilte.").headline is None
    assert segment_text("Bare en linje").headline is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("«Jeg kommer», sa hun.", ["Jeg kommer"]),
        ("”Jag kommer”, sa hon. ”Snart.”", ["Jag kommer", "Snart."]),
        ("»Jag kommer», sa hon.", ["Jag kommer"]),
        ('Han sa "ja" og "nei".', ["ja", "nei"]),
        ("«Han sa «nei» til meg.» Så gikk hun.", ["Han sa «nei» til meg."]),
        ("– Jeg kommer. Vent, sier Moe. Hun går.", ["Jeg kommer. Vent"]),
        ("– Kommer du? spør han.", ["Kommer du?"]),
        ("– Ja.\n– Nei.\nDe gikk.", ["Ja.", "Nei."]),
        ("Hun kom – til slutt.", []),
        ("«Aldri lukket\n\nNytt avsnitt.", ["Aldri lukket"]),
    ],
)
def test_quotation_spans(text, expected):
    assert [quotation.text for quotation in segment_text(text).quotations] == expected


@given(st.text() | st.text("aZs1.,:-–'«»\"\n\r \u00ad\u030a") | st.text("a #*_\\[]()>\n"))
def test_tokens_cover_all_visible_text(text):
    document = segment_text(text)
    markup_offsets = {offset for span in document.markup_spans for offset in range(*span)}
    visible = "".join(
        " " if offset in markup_offsets else character for offset, character in enumerate(text)
    )
    end = 0
    for token in document.tokens:
        assert token.text == text[token.start : token.end] != ""
        assert token.start >= end
        assert all(
            character.isspace() or character in INVISIBLE_CHARACTERS
            for character in visible[end : token.start]
        )
        end = token.end
    assert all(
        character.isspace() or character in INVISIBLE_CHARACTERS for character in visible[end:]
    )
    words = [word for sentence in document.sentences for word in sentence.words]
    assert words == list(range(len(document.tokens)))
