"""Reading, writing and converting between brat, CoNLL-2012, CoNLL-U and JSON."""

import io
import json
import re
import tracemalloc
import warnings
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import STORED_DIRECTORY
from helpers import format_conllu, get_chain_texts, make_conllu, parse_conllu
from hypothesis import given, settings
from hypothesis import strategies as st
from udapi.block.read.conll2012 import Conll2012
from udapi.core.document import Document as UdapiDocument

import samref
from samref.document import Entity, Mention, Relation, get_text_order_key
from samref.formats import WRITERS, as_json, conll2012, from_json, read_documents, write_conll2012
from samref.formats.brat.reader import read_brat
from samref.formats.brat.writer import format_annotations
from samref.formats.conll2012 import read_conll2012
from samref.formats.json.reader import read_json
from samref.scoring import score_documents
from samref.segmentation.sentences import make_pretokenized_document

pytestmark = pytest.mark.slow

TEXT = "😀 Kari Berg og Åse\r\nMoe kom. «Jeg er sen», sa Åse Moe. Hun tok bilen sin."
CORPUS = make_conllu("""
    # newdoc id = d
    1 Kari Entity=(e1--1)
    2 så
    3 huset Entity=(e2[1/2]--1)
    4 ,
    5 rødt Entity=(e2[2/2]--1)
    6 .

    1 Hun Entity=(e1--1)
    2 åpnet
    3 døra Entity=(e3--1)|Bridge=e2<e3
""")
# The grammar of brat's standoff documentation, for the three line types in the output.
BRAT_LINE = re.compile(
    r"T\d+\t[\w-]+ \d+ \d+(;\d+ \d+)*\t[^\t\r\n]+"
    r"|R\d+\t[\w-]+ Arg1:T\d+ Arg2:T\d+|\*\t[\w-]+( T\d+){2,}"
)


def get_spans(document):
    def get_part_texts(mention):
        return tuple(document.span(part).text for part in mention.parts or [mention.words])

    return sorted(
        sorted((m.start, get_part_texts(m)) for m in e.mentions) for e in document.entities
    )


def test_brat_output_follows_the_standoff_format(run_cli):
    Path("sak.txt").write_bytes(TEXT.encode())
    assert run_cli("resolve", "sak.txt", "sak.txt", "--to", "brat", "-o", "out").code == 0
    names = {"annotation.conf", "sak.ann", "sak.txt", "sak-2.ann", "sak-2.txt"}
    assert {file.name for file in Path("out").iterdir()} == names
    assert Path("out/sak.txt").read_bytes() == TEXT.encode()
    lines, configuration = (
        Path("out/sak.ann").read_text().splitlines(),
        Path("out/annotation.conf").read_text(),
    )
    assert all(
        BRAT_LINE.fullmatch(line) and line.split()[1] in configuration.split() for line in lines
    )
    assert any(line[0] == "*" for line in lines)
    for _, position, text in (line.split("\t") for line in lines if line[0] == "T"):
        fragments = [map(int, pair.split()) for pair in position.partition(" ")[2].split(";")]
        assert " ".join(TEXT[start:end] for start, end in fragments) == text
    assert run_cli("resolve", "sak.txt", "--to", "brat").out == Path("out/sak.ann").read_text()


def test_brat_mention_across_line_break_round_trips_as_fragments():
    document = read_brat(["T1\tPerson 0 3;5 8\tÅse Moe"], "Åse\r\nMoe kom.", "a.ann")
    assert (document.mentions[0].text, document.mentions[0].parts) == ("Åse\r\nMoe", ())
    assert format_annotations(document) == "T1\tPerson 0 3;5 8\tÅse Moe\n"


def test_brat_output_overwrites_neither_corrections_nor_texts(run_cli):
    Path("a.txt").write_text("Kari kom. Hun lo.")
    Path("b.txt").write_text("Noe annet.")
    assert run_cli("resolve", "a.txt", "--to", "brat", "-o", "a.ann").code == 0
    assert run_cli("resolve", "a.txt", "--to", "brat", "-o", "a.ann").code == 0
    Path("a.ann").write_text(corrected := "T1\tPerson 0 4\tKari\n")
    assert "corrections" in run_cli("resolve", "a.txt", "--to", "brat", "-o", "a.ann").err
    assert Path("a.ann").read_text() == corrected
    assert (
        "not the document's text" in run_cli("resolve", "a.txt", "--to", "brat", "-o", "b.ann").err
    )
    assert run_cli("resolve", "a.txt", "--to", "brat", "-o", ".").code == 1
    assert run_cli("convert", "a.ann", "-o", "a.txt").code == 2
    assert "specify a directory" in run_cli("resolve", "a.txt", "b.txt", "--to", "brat").err
    assert {file.name for file in Path().iterdir()} == {"a.txt", "a.ann", "b.txt"}


def test_brat_corrections_are_converted_scored_and_trained_on(run_cli):
    Path("in").mkdir()
    Path("in/a.txt").write_text("Den gamle damen så Ola. Han lo.")
    Path("in/a.ann").write_text(
        "T1\tMarkable 0 15\tDen gamle damen\nT2\tMarkable 19 22\tOla\nT3\tMarkable 24 27\tHan\n"
        "R1\tAnaphoric Arg1:T3 Arg2:T1\t\nR2\tLoves Arg1:T1 Arg2:T2\n"
    )
    result = run_cli("convert", "in", "--language", "nb")
    (document,) = parse_conllu(result.out)
    assert get_chain_texts(document) == [["Den gamle damen", "Han"], ["Ola"]]
    assert document.tokens[document.mentions[0].head].text == "damen"
    assert "Loves relations are not read" in result.err
    Path("key.conllu").write_text(result.out)
    assert json.loads(run_cli("score", "key.conllu", "in", "--json").out)["conll"] == 100
    assert run_cli("train", "noklestad", "in", "--language", "nb", "-o", "model").code == 0
    assert "samref convert" in run_cli("resolve", "in/a.ann").err


@pytest.mark.parametrize("text", ["a\nKari", "a\r\nKari"])
@pytest.mark.parametrize("start", [2, 3])
def test_brat_offsets_tolerate_changed_line_ends(text, start):
    document = read_brat([f"T1\tPerson {start} {start + 4}\tKari"], text, "a.ann")
    assert [(mention.start, mention.text) for mention in document.mentions] == [(start, "Kari")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ann", "T1\tPerson 0 3\tOla", "a.ann, line 1: the .txt file does not have 'Ola'"),
        ("a.ann", "T1\tPerson 0 4\tKari\n*\tEquiv T1 T9", "a.ann, line 2: no span has the id T9"),
        ("a.ann", "T1 Person 0 4 Kari", "a.ann, line 1: not a brat annotation"),
        ("b.ann", "", "b.txt: no such file"),
        ("a.conll", "#begin document (a)\na 0 0 Kari (1\n", "line 2: the mention of 1 is never"),
        ("a.conll", "a 0 0 Kari (1)", "line 1: CoNLL-2012 has '#begin document'"),
        ("a.json", '{"text": "Kari"}', "use samref resolve"),
        ("a.json", '{"version": 9, "text": "", "entities": []}', "upgrade Samref"),
        ("a.json", '\n{"version": 1,\n"text" ""}', "a.json, line 3: not valid JSON"),
        (
            "a.json",
            '{"version": 1, "text": "K", "entities": [{"mentions": [{"start": 0, "end": 5}]}]}',
            "the offsets 0 to 5 do not fit",
        ),
    ],
)
def test_invalid_file_gives_one_line_error(run_cli, name, content, message):
    Path("a.txt").write_text("Kari kom.")
    Path(name).write_text(content)
    result = run_cli("convert", name)
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert message in result.err


def test_ontonotes_style_is_read():
    lines = """#begin document (nw/a); part 001
        nw/a 1 0 Kari NNP (TOP(NP* - - - Speaker (PERSON* (ARG0* (3|(4
        nw/a 1 1 Berg NNP *)       - - - Speaker *)       *      4)
        nw/a 1 2 #    NN  *)       - - - Speaker (DATE)   *)     3)

        nw/a 1 0 Hun  PRP *        - - - Speaker *        *      (4)"""
    (document,) = read_conll2012([*lines.split("\n"), "#end document"], "a")
    assert (document.id, get_chain_texts(document)) == (
        "nw/a, part 1",
        [["Kari Berg #"], ["Kari Berg", "Hun"]],
    )
    assert [(name.text, name.type) for name in document.names] == [("Kari Berg", "person")]


@pytest.mark.parametrize(
    ("to", "name"),
    [("conllu", "a.conll"), ("conll2012", "a.conll"), ("json", "a.json"), ("brat", "a")],
)
def test_resolve_output_scores_100_in_every_format(run_cli, example_texts, to, name):
    Path("sak.txt").write_text(example_texts["nb"])
    run_cli("resolve", "sak.txt", "--to", "conllu", "-o", "key.conllu")
    run_cli("resolve", "sak.txt", "--to", to, "-o", name)
    for match in ("head", "exact"):
        assert (
            json.loads(run_cli("score", "key.conllu", name, "--json", "--match", match).out)[
                "conll"
            ]
            == 100
        )
    assert "Nå åpner Ingrid Moe" in run_cli("convert", name, "--to", "text").out


def test_json_round_trips_in_every_layout(example_texts):
    known = [{"name": "Ingrid Moe", "id": 7, "gender": "female"}]
    resolver = samref.load(explain=True, entities=known)
    rows = [as_json(resolver(text)) for text in (TEXT, example_texts["nb"], "")]
    lines = [json.dumps(row) + "\n" for row in rows]
    for layout in (lines, json.dumps(rows, indent=1).splitlines(True), [json.dumps(rows)]):
        documents = (
            resolver.keep_chains(read_json(layout, "a"))
            if layout is lines
            else read_json(layout, "a")
        )
        assert list(map(as_json, documents)) == rows


def test_json_version_1_loads_without_loss():
    stored = json.loads((STORED_DIRECTORY / "output-v1.json").read_bytes())
    (document,) = read_documents(STORED_DIRECTORY / "output-v1.json")
    assert as_json(document) == stored
    assert get_chain_texts(document) == [["Kari Berg", "Jeg", "hun"]]


def test_json_and_brat_preserve_parts_and_relations():
    (document,) = parse_conllu(CORPUS)
    for restored in (
        from_json(as_json(document)),
        read_brat(format_annotations(document).splitlines(), document.text, "a"),
    ):
        assert get_spans(restored) == get_spans(document)
        assert [(r.kind, r.anaphor.text, r.antecedent.name) for r in restored.relations] == [
            ("bridge", "døra", "huset , rødt")
        ]
    with pytest.warns(samref.SamrefWarning, match="only the head's part"):
        list(write_conll2012([document]))


@st.composite
def generate_document(draw):
    """A document with nested mentions, in chains and as singletons."""
    word = st.text("aBå1#_|()*.«<", min_size=1, max_size=3)
    document = make_pretokenized_document(
        draw(st.lists(st.lists(word, min_size=1, max_size=6), min_size=1, max_size=3))
    )
    bounds, chains = [], {}
    for sentence in document.sentences:
        index = st.sampled_from(sentence.words)
        triples = draw(st.lists(st.tuples(index, index, index), max_size=5))
        for first, head, last in map(sorted, triples):
            if all((first - a) * (last - b) < 0 or last < a or b < first for a, b in bounds):
                bounds.append((first, last))
                mention = Mention(*document.get_span_fields(range(first, last + 1)), head)
                chains.setdefault(draw(st.integers(1, 4)), []).append(mention)
    document.entities = [
        Entity(number, sorted(chain, key=get_text_order_key), "x", corpus_id=f"e{number}")
        for number, chain in chains.items()
    ]
    mentions = (mention for chain in chains.values() for mention in chain)
    document.mentions = sorted(mentions, key=get_text_order_key)
    return document


def get_offsets(document):
    return sorted([(m.start, m.end) for m in entity.mentions] for entity in document.entities)


READERS = {
    "conllu": lambda text, _: parse_conllu(text),
    "conll2012": lambda text, _: list(read_conll2012(text.split("\n"), "a")),
    "json": lambda text, _: list(read_json(text.splitlines(True), "a")),
    "brat": lambda text, source: [read_brat(text.split("\n"), source, "a")],
}


@pytest.mark.parametrize("name", ["json", "brat"])
def test_mention_can_start_on_markdown_character(name):
    document = make_pretokenized_document([["#", "1", "vant"]])
    document.mentions = [Mention(*document.get_span_fields(range(2)), 1)]
    document.entities = [Entity(1, document.mentions, "x")]
    (restored,) = READERS[name]("".join(WRITERS[name]([document])), document.text)
    assert get_offsets(restored) == [[(0, 3)]]


@pytest.mark.parametrize("name", READERS)
@given(generate_document())
def test_format_round_trips(name, document):
    (restored,) = READERS[name]("".join(WRITERS[name]([document])), document.text)
    assert (restored.text, get_offsets(restored)) == (document.text, get_offsets(document))


@given(generate_document(), st.sampled_from(["head", "partial", "exact"]))
def test_key_scores_100_against_itself(document, match):
    if any(len(entity.mentions) > 1 for entity in document.entities):
        assert score_documents(
            [document], parse_conllu(format_conllu([document])), match
        ).conll == pytest.approx(100)


def convert_documents(documents, name):
    batches = [[document] for document in documents] if name == "brat" else [documents]
    return [
        restored
        for batch in batches
        for restored in READERS[name]("".join(WRITERS[name](batch)), batch[0].text)
    ]


def load_chains_with_udapi(text, name):
    document = UdapiDocument()
    if name == "conllu":
        document.from_conllu_string(text)
    else:
        columns = "docname,_,ord,form,_,_,_,_,_,_,_,coref"
        reader = Conll2012(columns, emptyval="-", filehandle=io.StringIO(text))
        reader.apply_on_document(document)
    indices = {id(node): index for index, node in enumerate(document.nodes)}
    return sorted(
        sorted([indices[id(word)] for word in mention.words] for mention in entity.mentions)
        for entity in document.coref_entities
    )


@settings(max_examples=40)
@given(
    st.lists(generate_document(), min_size=1, max_size=3),
    st.sampled_from(sorted(READERS)),
    st.sampled_from(["conllu", "conll2012"]),
)
def test_conversion_scores_100_with_singletons_and_in_udapi(documents, first_format, last_format):
    converted = convert_documents(documents, first_format)
    final = convert_documents(converted, last_format)
    if any(len(entity.mentions) > 1 for document in documents for entity in document.entities):
        assert score_documents(documents, final, "exact", True).conll == pytest.approx(100)
    assert list(map(get_offsets, converted)) == list(map(get_offsets, documents))
    expected, offset = [], 0
    for document in converted:
        expected += (
            sorted([offset + index for index in mention.words] for mention in entity.mentions)
            for entity in document.entities
        )
        offset += len(document.tokens)
    text = "".join(WRITERS[last_format](converted))
    assert load_chains_with_udapi(text, last_format) == sorted(expected)


@pytest.mark.parametrize("name", READERS)
def test_dev_corpus_conversion_scores_100_with_singletons(data_directory, name):
    documents = list(read_documents(data_directory / "coref" / "nb-dev.conllu"))
    if name == "conll2012":  # which has no discontinuous mentions
        documents = [d for d in documents if not any(mention.parts for mention in d.mentions)]
    converted = convert_documents(documents, name)
    assert score_documents(documents, converted, "exact", True).conll == pytest.approx(100)


@pytest.mark.parametrize("name", ["out.conllu", "out.json", "out.conll", "out.ann"])
def test_convert_keeps_singletons_and_multiword_tokens(run_cli, name):
    rows = "1 Ola Entity=(e2--1)\n2-3 zum\n2 zu\n3 dem\n4 Kari Entity=(e1--1)\n5 seg Entity=(e1--1)"
    Path("in.conllu").write_text(make_conllu(rows))
    assert run_cli("convert", "in.conllu", "--language", "nb", "-o", name).code == 0
    (converted,) = read_documents(name)
    assert get_chain_texts(converted) == [["Ola"], ["Kari", "seg"]]
    report = score_documents(list(read_documents("in.conllu")), [converted], "exact", True)
    assert report.conll == pytest.approx(100)


@pytest.mark.parametrize("name", ["conllu", "json", "brat"])
def test_relations_between_unlisted_singletons_are_written(name):
    document = make_pretokenized_document([["Kari", "og", "Ola", "hus", "de", "døra", "dem"]])
    kari, ola, house, they, door, them = document.mentions = [
        Mention(*document.get_span_fields(range(index, index + 1)), index)
        for index in (0, 2, 3, 4, 5, 6)
    ]
    document.entities = [Entity(1, [they, them], "de")]
    document.relations = [
        Relation("split", they, Entity(0, [kari])),
        Relation("split", they, Entity(0, [ola])),
        Relation("bridge", door, Entity(0, [house])),
    ]
    (restored,) = convert_documents([document], name)
    assert [
        (link.kind, link.anaphor.text, link.antecedent.name) for link in restored.relations
    ] == [
        ("split", "de", "Kari"),
        ("split", "de", "Ola"),
        ("bridge", "døra", "hus"),
    ]
    assert len(restored.entities) == 5


def test_litbank_span_types_define_chains():
    lines = [
        *("T1\tKari-0 0 4\tKari", "T2\tOla-1 8 11\tOla", "T3\tKari-0 13 16\tHun"),
        *("T4\tPROP_PER 0 4\tKari", "T5\tPRON_PER 13 16\tHun"),
    ]
    document = read_brat(lines, "Kari så Ola. Hun lo.", "a.ann")
    assert get_chain_texts(document) == [["Kari", "Hun"], ["Ola"]]
    assert (len(document.mentions), document.entities[0].type) == (3, "person")


def test_conll2012_headers_and_speakers_are_preserved():
    headers = ["(nw/a); part 002", "(nw/a); part 000", "(b c); part 0", "d.xml"]
    row = "a 0 0 Hei - * - - - Kari * (0)"
    text = "".join(f"#begin document {header}\n{row}\n#end document\n" for header in headers)
    output = "".join(write_conll2012(read_conll2012(text.split("\n"), "a")))
    assert re.findall("#begin document (.*)", output) == headers
    assert output.count("\tKari\t") == len(headers)


def test_overlong_conll2012_document_does_not_lose_the_next(monkeypatch):
    monkeypatch.setattr(conll2012, "MAX_DOCUMENT_LENGTH", 9)
    lines = ["#begin document (a)", *["a 0 0 Kari -"] * 3, "unparsed"]
    lines += ["#begin document (b)", *["b 0 0 Kari -"] * 2]
    error, document = read_conll2012(lines, "a.conll")
    assert "a.conll, line 1: a document may have at most" in str(error)
    assert document.text == "Kari Kari"


@pytest.mark.parametrize("name", READERS)
def test_output_has_no_control_characters_and_is_readable(name):
    document = make_pretokenized_document([["Ka\x00ri", "\x1b[2J\x9b"]])
    document.id = "\x1b]0;"
    document.mentions = [Mention(*document.get_span_fields(range(2)), 0)]
    document.entities = [Entity(1, document.mentions, "x")]
    assert not re.search("[\x00\x1b\x9b]", "".join(WRITERS[name]([document])))
    assert get_offsets(convert_documents([document], name)[0]) == get_offsets(document)


def test_quotation_kind_and_confidence_round_trip():
    quotation = {"start": 1, "end": 5, "text": "Sult", "kind": "title", "confidence": 0.5}
    row = {"version": 1, "text": "«Sult»", "entities": [], "quotations": [quotation]}
    assert as_json(from_json(row))["quotations"] == [quotation | {"speaker": None}]
    del quotation["kind"], quotation["confidence"]  # as written by 0.2.0
    assert [(item.kind, item.confidence) for item in from_json(row).quotations] == [
        ("speech", None)
    ]


@pytest.mark.parametrize(("count", "message"), [(2000, "are nested"), (200, "add up to")])
def test_oversized_mentions_are_rejected_before_text_is_copied(count, message):
    text = "ab " * 300_000
    mentions = [{"start": 3 * index, "end": len(text) - 1} for index in range(count)]
    tracemalloc.start()
    try:
        with pytest.raises(samref.SamrefError, match=message):
            from_json({"version": 1, "text": text, "entities": [{"id": 1, "mentions": mentions}]})
        assert tracemalloc.get_traced_memory()[1] < len(text)
    finally:
        tracemalloc.stop()


REPLACEMENTS = [
    "",
    "\t",
    "\n",
    " ",
    "(",
    ")",
    "|",
    "-",
    "0",
    "9" * 5000,
    "²",
    "-1",
    "[]",
    "{}",
    "null",
    '"',
    "e1",
]


@pytest.mark.parametrize("name", READERS)
@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.integers(0, 999), st.sampled_from(REPLACEMENTS)), min_size=1, max_size=3)
)
def test_corrupt_file_is_read_or_rejected_without_crashing(name, changes):
    (document,) = parse_conllu(CORPUS)
    with warnings.catch_warnings(action="ignore"):
        segments = re.findall(r"\w+|\W", "".join(WRITERS[name]([document])))
        for position, replacement in changes:
            segments[position % len(segments)] = replacement
        with suppress(samref.SamrefError):
            results = READERS[name]("".join(segments), document.text)
            for restored in (result for result in results if isinstance(result, samref.Document)):
                assert all(
                    m.text == restored.text[m.start : m.end] for m in restored.mentions or ()
                )
                assert all(
                    "".join(WRITERS[to]([restored])) for to in ("json", "html", "chains", "tsv")
                )
