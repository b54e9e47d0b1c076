"""CoNLL-U and CorefUD input and output."""

import unicodedata

import pytest
from helpers import format_conllu, get_chain_texts, make_conllu, parse_conllu
from udapi.core.document import Document as UdapiDocument
from udtools import Validator

from samref.document import Document
from samref.errors import SamrefError, SamrefWarning
from samref.formats import as_json, read_documents
from samref.formats.conllu import reader

FULLY_ANNOTATED = make_conllu("""
    # newdoc id = a
    # global.Entity = eid-etype-head-other
    # sent_id = 1
    # text = Kari og Ola kom.
    # note = any comment
    1 Kari Kari PROPN PM Gender=Fem 4 nsubj 4:nsubj Entity=(e3[1/2]--1)(e1-person-1)|name=B-person
    2 og og CCONJ _ _ 3 cc _ _
    3 Ola Ola PROPN _ _ 1 conj _ Entity=(e3[2/2]--1)(e2--1)|name=B-person|Own=x
    4 kom komme VERB _ _ 0 root _ SpaceAfter=No
    5 . $. PUNCT _ _ 4 punct _ _

    # newpar
    # sent_id = 2
    # text = Demed bilen
    1-2 Demed _ _ _ _ _ _ _ _
    1 De de PRON _ _ 0 root _ Entity=(e4--1)|SplitAnte=e1<e4,e2<e4
    2 med med ADP _ _ 3 case _ Entity=(e5--3|Bridge=e1<e5:part
    2.1 tom _ _ _ _ _ _ 1:dep _
    3 bilen bil NOUN _ _ 1 nmod _ Entity=e5)
""")


def test_all_annotations_round_trip():
    assert format_conllu(parse_conllu(FULLY_ANNOTATED)) == FULLY_ANNOTATED


def test_reader_builds_text_names_heads_and_relations():
    (document,) = parse_conllu(FULLY_ANNOTATED)
    assert document.text == "Kari og Ola kom.\n\nDemed bilen"
    assert [(name.text, name.type) for name in document.names] == [
        ("Kari", "person"),
        ("Ola", "person"),
    ]
    assert document.tokens[document.entities[-1].mentions[0].head].text == "bilen"
    assert [(link.kind, link.antecedent.name, link.label) for link in document.relations] == [
        *(("split", "Kari", ""), ("split", "Ola", ""), ("bridge", "Kari", "part"))
    ]
    assert as_json(document)["entities"][0]["mentions"][0]["parts"] == [[0, 4], [8, 11]]


def test_norne_tags_map_to_name_types():
    text = make_conllu(
        "1 Oslo name=B-GPE_LOC\n2 Norge name=B-GPE_ORG\n3 Oslo-mann name=B-DRV\n4 VM name=B-EVT"
    )
    assert [name.type for name in parse_conllu(text)[0].names] == [
        "location",
        "organization",
        "event",
    ]


def test_reader_accepts_reordered_fields_and_missing_head():
    text = make_conllu("""
        # global.Entity = etype-GRP-infstat
        1 den den DET _ _ 2 det _ Entity=(thing-7-new
        2 bilen bil NOUN _ _ 0 root _ Entity=7)
    """)
    (document,) = parse_conllu(text.rstrip())
    assert document.mentions[0].head == 1
    assert "Entity=(7-other-2-type:thing-new\n" in format_conllu([document])
    assert get_chain_texts(parse_conllu(format_conllu([document]))[0]) == [["den bilen"]]


def test_mention_of_empty_nodes_warns():
    with pytest.warns(SamrefWarning, match="line 2"):
        parse_conllu(make_conllu("1 Kom\n1.1 du Entity=(e1--1)"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 Kari _ _\n", "line 1: found 1 columns"),
        (make_conllu("1 Kari\n3 kom"), "line 2: the ID is '3' but 2 is expected"),
        (make_conllu("1 Kari _ _ _ _ 7 _ _ _"), "line 1: HEAD is '7'"),
        (make_conllu("1 Kari\n2 kom Entity=(e1--1"), "line 2: the mention of e1 is never closed"),
        (make_conllu("1 Kari Entity=e1)"), "line 1: e1\\) closes a mention that was never opened"),
        (make_conllu("1 Kari Entity=e1"), "line 1: e1 is not a sequence of"),
        (make_conllu("1 Kari Entity=(e1--2)"), "line 1: the head of e1 is '2'"),
        (
            make_conllu("1 Kari Entity=(e1[2/2]--1)"),
            "line 1: e1\\[2/2\\] is not preceded by part 1",
        ),
        (make_conllu("1 Kari Entity=(e1--1)|Bridge=e9<e1"), "line 1: Bridge=e9<e1 must join"),
        (make_conllu("1 Kari name=B-DOG"), "line 1: name=B-DOG is not a known tag"),
    ],
)
def test_errors_name_the_line(text, message):
    with pytest.raises(SamrefError, match=f"test.conllu, {message}"):
        parse_conllu(text)


def load_with_udapi(path):
    document = UdapiDocument(str(path))

    def get_address(node):
        return node.root.sent_id, node.ord

    mentions = sorted(
        (m.entity.eid, [get_address(word) for word in m.words], get_address(m.head))
        for m in document.coref_mentions
    )
    bridges = sorted(
        (m.entity.eid, get_address(m.words[0]), link.target.eid, link.relation)
        for m in document.coref_mentions
        for link in m.bridging
    )
    splits = sorted((e.eid, part.eid) for e in document.coref_entities for part in e.split_ante)
    rows = [(n.form, n.lemma, n.upos, str(n.feats), n.parent.ord, n.deprel) for n in document.nodes]
    return mentions, bridges, splits, rows


@pytest.mark.parametrize("name", ["nb-dev", "nn-dev", "sv-dev"])
def test_round_trip_preserves_corpus_in_udapi(data_directory, tmp_path, name):
    original, copy = data_directory / "coref" / f"{name}.conllu", tmp_path / "copy.conllu"
    copy.write_text(format_conllu(read_documents(original)), "utf-8")
    assert load_with_udapi(copy) == load_with_udapi(original)
    assert format_conllu(read_documents(copy)) == copy.read_text("utf-8")


def test_udapi_loads_predictions(resolver, example_texts, tmp_path):
    documents = list(resolver.pipe(example_texts.values()))
    path = tmp_path / "out.conllu"
    path.write_text(format_conllu(documents), "utf-8")
    loaded = UdapiDocument(str(path))
    expected_heads = [d.tokens[mention.head].text for d in documents for mention in d.mentions]
    assert sorted(mention.head.form for mention in loaded.coref_mentions) == sorted(expected_heads)
    chains = [entity for entity in loaded.coref_entities if len(entity.mentions) > 1]
    assert len(chains) == sum(len(document.entities) for document in documents)


def validate_conllu(text, tmp_path):
    path = tmp_path / "validated.conllu"
    path.write_text(text, "utf-8")
    assert Validator(lang="ud", level=2, check_coref=True).validate_files([str(path)]).passed()


def test_predictions_pass_the_ud_validator(resolver, example_texts, tmp_path):
    texts = [
        *example_texts.values(),
        unicodedata.normalize("NFD", "Åse bor på Røros. Hun leser «Sult» der."),
        "Kari Berg kom\x00. \x1b[2J Hun lo \ud83d.\n\n**Ola**\u00a0så 10\u00a0000 av dem.",
    ]
    text = format_conllu(resolver.pipe(map(Document, texts)))
    validate_conllu(text, tmp_path)
    assert "-place-" in text
    assert len(list(read_documents(tmp_path / "validated.conllu"))) == len(texts)


def make_two_mention_document(fields, first, second):
    return make_conllu(f"""
        # newdoc id = a
        # global.Entity = {fields}
        # sent_id = 1
        1 Kari _ PROPN _ _ 2 nsubj _ Entity=({first})
        2 ser _ VERB _ _ 0 root _ _
        3 seg _ PRON _ _ 2 obj _ Entity=({second})
    """)


def test_files_with_colliding_ids_merge_into_a_valid_file(tmp_path):
    texts = [
        make_two_mention_document("eid-etype-head", "e2-location-1", "e1-work-1"),
        make_two_mention_document("eid-etype-head", "e1-person-1", "e1--1"),
        make_two_mention_document("GRP-etype-infstat", "1-person-new", "1-person-old"),
        make_two_mention_document("GRP-etype", "1-person", "e3-person"),
    ]
    merged = format_conllu(document for text in texts for document in parse_conllu(text))
    validate_conllu(merged, tmp_path)
    ids = [[entity.corpus_id for entity in document.entities] for document in parse_conllu(merged)]
    assert ids == [["e2", "e1"], ["e3"], ["1"], ["e4", "e5"]]
    assert all(value in merged for value in ("-place-", "type:work", "infstat:old"))


def test_generated_singleton_id_avoids_corpus_ids():
    text = make_conllu("1 Ola Entity=(e2--1)\n2 Kari Entity=(e1--1)\n3 hennes Entity=(e1--1)")
    (document,) = parse_conllu(text)
    del document.entities[0]
    (restored,) = parse_conllu(format_conllu([document]))
    assert get_chain_texts(restored) == [["Ola"], ["Kari", "hennes"]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (b"1\tKari", "line 5: found 2 columns"),
        (b"1\tBj\xf8rn" + b"\t_" * 8, "line 5: not UTF-8 text (byte 0xf8 at offset 4"),
        (b"1\t" + b"a" * 30 + b"\t_" * 8 + b"\nunparsed", "line 3: a document may have at most"),
    ],
)
def test_invalid_document_does_not_lose_the_next(tmp_path, monkeypatch, row, message):
    monkeypatch.setattr(reader, "MAX_DOCUMENT_LENGTH", 20)
    valid = make_conllu("# newdoc\n1 Kari").encode()
    path, errors = tmp_path / "a.conllu", []
    path.write_bytes(valid + b"# newdoc\n" + row + b"\n\n" + valid)
    documents = list(read_documents(path, on_error=errors.append))
    assert [document.text for document in documents] == ["Kari", "Kari"]
    assert len(errors) == 1
    assert message in str(errors[0])
