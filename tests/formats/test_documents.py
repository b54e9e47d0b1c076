"""Text extraction from Word, PDF, HTML, tables and subtitles."""

import datetime
import io
import sys
from pathlib import Path

import pytest
from conftest import require_extra_or_skip

from samref.errors import SamrefError, SamrefWarning
from samref.formats import read_documents
from samref.formats.dispatch import walk_files

OLE_ENCRYPTED = b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")


@pytest.fixture
def read_file(tmp_path, monkeypatch):
    require_extra_or_skip("documents", "trafilatura")
    monkeypatch.chdir(tmp_path)

    def write_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_documents(name, **options))

    return write_and_read


def save_to_bytes(file):
    file.save(stream := io.BytesIO())
    return stream.getvalue()


def make_pdf(*pages, trailer=b""):
    """Each page is a list of (y, font size, text), or None for a page that is one image."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b""]
    font = b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    page_references = []
    for lines in pages:
        content = b"".join(
            b"BT /F %d Tf 72 %d Td (%s) Tj ET\n" % (size, y, text.encode("cp1252"))
            for y, size, text in lines or ()
        )
        content = content or b"595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI"
        objects.append(b"<</Length %d>>stream\n%s\nendstream" % (len(content), content))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents %d 0 R"
            b"/Resources<</Font<</F %s>>>>>>" % (len(objects), font)
        )
        page_references.append(b"%d 0 R" % len(objects))
    objects[1] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), b" ".join(page_references))
    body = b"".join(b"%d 0 obj %s endobj\n" % pair for pair in enumerate(objects, 1))
    return b"%%PDF-1.4\n%strailer <</Root 1 0 R%s>>\n%%%%EOF" % (body, trailer)


def test_pdf_paragraphs_are_rebuilt_across_lines_and_pages(read_file):
    first_page = [
        (810, 9, "Årsmelding"),
        (740, 18, "Ny rektor"),
        (710, 11, "Styret ved skolen har i dag ansatt Kari"),
        (696, 11, "Berg som rektor. Hun har ledet barne-"),
        (682, 11, "og ungdomsskolen i sin egen hjemkom-"),
        (668, 11, "mune i mange år."),
        (654, 11, "Ola Lie gratulerer henne med jobben."),
        (626, 11, "Han har selv arbeidet lenge i Nord-"),
        (612, 11, "Norge, og han mener at skolen nå har"),
        (40, 9, "Side 1 av 2"),
    ]
    second_page = [(810, 9, "Årsmelding"), (740, 11, "fått en god leder."), (40, 9, "2")]
    (document,) = read_file("a.pdf", make_pdf(first_page, second_page))
    assert document.text.split("\n\n") == [
        "Ny rektor",
        "Styret ved skolen har i dag ansatt Kari Berg som rektor. Hun har ledet barne- og "
        "ungdomsskolen i sin egen hjemkommune i mange år.",
        "Ola Lie gratulerer henne med jobben.",
        "Han har selv arbeidet lenge i Nord-Norge, og han mener at skolen nå har fått en god "
        "leder.",
    ]


def test_pdf_hyphen_is_retained_if_the_word_has_it_elsewhere(read_file):
    lines = [(700, 11, "Hun sendte en e-"), (686, 11, "post, og fikk e-post.")]
    assert read_file("a.pdf", make_pdf(lines))[0].text == "Hun sendte en e-post, og fikk e-post."


@pytest.mark.parametrize("hyphen", ["\u2010", "\xad"])
def test_pdf_words_are_joined_after_other_hyphen_characters(read_file, monkeypatch, hyphen):
    from pypdfium2 import PdfTextPage

    get_text = PdfTextPage.get_text_range  # the test font has neither character
    monkeypatch.setattr(PdfTextPage, "get_text_range", lambda p: get_text(p).replace("=", hyphen))
    lines = [(700, 11, "Hun roste sam="), (686, 11, "arbeidet i Nord="), (672, 11, "Norge.")]
    assert read_file("a.pdf", make_pdf(lines))[0].text == "Hun roste samarbeidet i Nord-Norge."


def test_partly_scanned_pdf_warns(read_file):
    with pytest.warns(SamrefWarning, match="1 of 2 pages, first page 2"):
        (document,) = read_file("a.pdf", make_pdf([(700, 11, "Kari kom.")], None))
    assert document.text == "Kari kom."


PDF_ENCRYPTION = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>" % (
    (b"a" * 32,) * 2
)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", make_pdf(None), "scanned PDF; run OCR"),
        ("a.pdf", make_pdf([(700, 11, "a")], trailer=PDF_ENCRYPTION), "encrypted"),
        ("a.pdf", b"%PDF-1.7", "not a valid PDF"),
        ("a.docx", OLE_ENCRYPTED, "encrypted"),
        ("a.xlsx", OLE_ENCRYPTED, "encrypted"),
        ("a.docx", b"PK\x03\x04", "not a valid Word"),
        ("a.docx", b"", "not a valid Word"),
        ("a.xlsx", b"text", "not a valid Excel"),
        ("a.html", "<html><body><script>render()</script></body></html>", "no article text"),
        ("a.vtt", "Kari kom.", "not valid VTT"),
        ("a.csv", "nr;tekst\n1;Kari", "first row is 'nr;tekst'; .* --text-field"),
        ("a.csv", "text,Text\na,b", 'two columns are named "text"'),
        ("a.odt", b"PK", "save it as .docx"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_unreadable_file_names_the_cause(read_file, name, content, message):
    with pytest.raises(SamrefError, match=f"{name}: .*{message}"):
        read_file(name, content)


def test_document_format_is_rejected_as_annotated_input(read_file):
    with pytest.raises(SamrefError, match="holds no chains"):
        read_file("a.pdf", make_pdf(None), annotated=True)


def test_missing_extra_is_named(read_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(SamrefError, match="install the documents extra"):
        read_file("a.pdf", make_pdf(None))


def test_word_text_includes_tables_insertions_and_footnotes(read_file):
    import docx
    from docx.opc.packuri import PackURI
    from docx.opc.part import Part
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    file, namespace = docx.Document(), nsdecls("w")
    file.add_heading("Ny rektor")
    paragraph = file.add_paragraph("Kari ")._p
    paragraph.append(parse_xml(f"<w:del {namespace}><w:r><w:delText>Lie</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {namespace}><w:r><w:t>Ås kom.</w:t></w:r></w:ins>"))
    file.add_table(1, 2).cell(0, 1).text = "Hun lo."
    file.add_paragraph("Første\tlinje\nAndre")
    notes = f"<w:footnotes {namespace}><w:p><w:r><w:t>Note.</w:t></w:r></w:p></w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", notes.encode())
    file.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    (document,) = read_file("a.docx", save_to_bytes(file))
    assert document.text == "Ny rektor\n\nKari Ås kom.\n\nHun lo.\n\nFørste\tlinje\nAndre\n\nNote."


def test_word_text_omits_hidden_runs_and_deleted_paragraph_breaks(read_file):
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    file = docx.Document()
    for text in ("Kari ", "kom. "):
        paragraph = file.add_paragraph(text)
        paragraph._p.insert(0, parse_xml(f"<w:pPr {nsdecls('w')}><w:rPr><w:del/></w:rPr></w:pPr>"))
    paragraph.add_run("Skriv her. ").font.hidden = True
    paragraph.add_run("Hun lo.").font.hidden = False
    assert read_file("a.docx", save_to_bytes(file))[0].text == "Kari kom. Hun lo."


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("paragraph_count", [1, 12])
@pytest.mark.parametrize("container", ["article", "div"])
def test_html_gives_the_article_without_navigation(read_file, encoding, paragraph_count, container):
    body = "".join(
        f"<p><a href='/k'>Kari <b>Ås</b></a> kom\n  p&aring; dag {day}. Hun var glad.</p>"
        for day in range(paragraph_count)
    )
    html = f"""<!DOCTYPE html><html><head><title>Avisa</title><style>p {{}}</style></head><body>
        <header><h1>Avisa</h1><nav><a href="/">Forsiden</a></nav></header>
        <{container}><h1>Ny rektor</h1>{body}<script>track()</script></{container}>
        <aside><p>Les også: Ola Lie går av.</p></aside><footer>Redaktør: Per</footer></body>"""
    (document,) = read_file("a.html", html.encode(encoding))
    expected = [f"Kari Ås kom på dag {day}. Hun var glad." for day in range(paragraph_count)]
    assert document.text.split("\n\n") == ["Ny rektor", *expected]


def test_html_list_items_and_cells_are_paragraphs_without_markup(read_file):
    html = """<article><p>- Jeg går av, sier Kari.</p><ul><li>Født <b>i</b> 1970<ul><li>på Voss
        </li></ul></li></ul><table><tr><th>Parti</th><td><p>Ap</p></td></tr></table></article>"""
    expected = ["- Jeg går av, sier Kari.", "Født i 1970", "på Voss", "Parti", "Ap"]
    assert read_file("a.html", html)[0].text.split("\n\n") == expected


def test_assets_of_a_saved_page_are_not_inputs(tmp_path):
    for name in ("a.html", "a_files/frame.html", "b_files/b.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [Path(file).name for file in walk_files(str(tmp_path))] == ["a.html", "b.txt"]


def test_html_fragment_is_read(read_file):
    (document,) = read_file("a.html", "<p>Kari kom.</p><p>Hun lo.</p>")
    assert document.text == "Kari kom.\n\nHun lo."


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n007,"Åse kom, og lo."\n8,"Hun sa\n""hei""."\n',
        'ID ; Text;;\r\n007;Åse kom, og lo.;;\r\n;;;\r\n8;"Hun sa\n""hei"".";;'.encode("cp1252"),
        'id\ttext\n007\tÅse kom, og lo.\n8\t"Hun sa\n""hei""."'.encode("utf-16"),
        'sep=|\nSaker, mai\n\nid|text\n007|Åse kom, og lo.\nid|text\n8| "Hun sa\n""hei""."',
    ],
)
def test_csv_dialects_give_the_same_documents(read_file, content):
    assert [(d.id, d.text, d.meta) for d in read_file("a.csv", content)] == [
        ("007", "Åse kom, og lo.", {}),
        ("8", 'Hun sa\n"hei".', {}),
    ]


def test_table_without_rows_warns(read_file):
    with pytest.warns(SamrefWarning, match="a.csv: holds no documents"):
        assert read_file("a.csv", "id,text\n") == []


def test_single_column_csv_keeps_commas_and_long_cells(read_file):
    text = "Kari kom, og lo. " * 10_000
    (document,) = read_file("a.csv", f"tekst\n{text}\n", text_field="tekst")
    assert (document.id, document.text) == ("a.csv:2", text)


def test_invalid_csv_rows_are_reported_and_the_others_read(read_file):
    errors = []
    content = 'id,text\n1,Kari kom, og lo\n2,Ola kom\n3\n4,"uavsluttet\n5,Per kom\n'
    assert [d.id for d in read_file("a.csv", content, on_error=errors.append)] == ["2"]
    assert [str(error).split(";")[0] for error in errors] == [
        "a.csv, line 2: found 3 cells, expected 2",
        "a.csv, line 4: found 1 cells, expected 2",
        "a.csv, line 5: unexpected end of data (not read up to line 6)",
    ]


def test_excel_reads_every_sheet_that_has_the_text_column(read_file):
    from openpyxl import Workbook

    workbook = Workbook()
    workbook.active.append(["Forklaring"])
    for name, document_id in (("mai", 7), ("juni", None)):
        sheet = workbook.create_sheet(name)
        sheet.append(["Saker"])
        sheet.append(["nr", "Tekst", "dato", "Language"])
        sheet.append([document_id, "Åse kom.", datetime.date(2024, 5, 1), "nn"])
    with pytest.warns(SamrefWarning, match="are not read: Sheet"):
        documents = read_file("a.xlsx", save_to_bytes(workbook), text_field="tekst", id_field="nr")
    meta = {"dato": "2024-05-01", "language": "nn"}
    assert [(d.id, d.text, d.language, d.meta) for d in documents] == [
        (7, "Åse kom.", "nn", meta),
        ("a.xlsx:juni:3", "Åse kom.", "nn", meta),
    ]


def test_word_file_past_the_size_limit_is_rejected(read_file, monkeypatch):
    import docx

    monkeypatch.setattr("samref.formats.documents.office.MAX_UNCOMPRESSED_BYTES", 1000)
    with pytest.raises(SamrefError, match="the limit is 1,000"):
        read_file("a.docx", save_to_bytes(docx.Document()))


@pytest.mark.parametrize(
    ("name", "cues", "expected"),
    [
        (
            "a.vtt",
            [
                "<v Kari Berg>Jeg tror\nat <i>Ola</i></v>",
                "<v.loud Kari Berg>kommer.</v>\n<v Per>Ja &amp; nei.",
                "Musikk.",
            ],
            "Kari Berg: Jeg tror at Ola kommer.\nPer: Ja & nei.\nMusikk.\n",
        ),
        (
            "a.srt",
            ["{\\an8}KARI: Jeg tror -", "- at han kommer.", "Han lovet det.\n[Ola Lie]: Nei."],
            "KARI: Jeg tror at han kommer. Han lovet det.\nOla Lie: Nei.\n",
        ),
        (
            "a.srt",
            ["Det var", "kaldt.", "-Kommer du?\n-Ja."],
            "Det var kaldt.\n– Kommer du?\n– Ja.\n",
        ),
        (
            "a.vtt",
            ["<v Berg, Kari Anne>Ja.", "<v Ola Lie, NRK>Nei."],
            "Kari Anne Berg: Ja.\nOla Lie (NRK): Nei.\n",
        ),
        ("a.vtt", ["hun<00:00:00.500> kom", "hun kom\ni dag"], "hun kom i dag\n"),
    ],
)
def test_subtitles_give_one_turn_per_line(read_file, name, cues, expected):
    header, separator = ("WEBVTT\n\nNOTE a\n\n", ".") if name == "a.vtt" else ("", ",")
    content = header + "".join(
        f"{second + 1}\n00:00:0{second}{separator}000 --> 00:00:0{second}{separator}900\n{cue}\n\n"
        for second, cue in enumerate(cues)
    )
    (document,) = read_file(name, content.replace("\n", "\r\n"))
    assert document.text == expected
