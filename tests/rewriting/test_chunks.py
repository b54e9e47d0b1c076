import json

import pytest
from helpers import link_mentions, make_parsed_document
from hypothesis import given, settings
from hypothesis import strategies as st

import samref

VERB = "kom/VERB/0/root"
KARI = f"[Kari/PROPN/3/nsubj//person Berg/PROPN/1/flat:name//person] {VERB}"
SHE = f"[Hun/PRON/2/nsubj] {VERB}"


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        ([SHE, SHE], "Kari Berg kom Hun kom"),
        ([f"[Berg/PROPN/2/nsubj//person] {VERB}", SHE], "Kari Berg kom Hun kom"),
        ([f"[KB/PROPN/2/nsubj//person] {VERB}", SHE], "KB [Kari Berg] kom Hun kom"),
        ([f"[Legen/NOUN/2/nsubj/Definite=Def] {VERB}", SHE], "Legen [Kari Berg] kom Hun kom"),
        ([f"[Jeg/PRON/2/nsubj] {VERB}", SHE], "Jeg [Kari Berg] kom Hun kom"),
        ([SHE, KARI], "Hun kom Kari Berg kom"),
    ],
)
def test_chunk_has_each_full_name_once(sentences, expected):
    document = link_mentions(make_parsed_document(KARI, "", *sentences), range(3))
    first, second = document.chunks(max_words=5)
    assert (first.resolved, second.resolved) == ("Kari Berg kom", expected)
    assert [(entity.id, entity.name, entity.type) for entity in second.entities] == [
        (1, "Kari Berg", "person")
    ]


def test_unrelated_person_name_is_not_rewritten():
    other = f"[Ola/PROPN/2/nsubj//person] {VERB}"
    document = link_mentions(make_parsed_document(KARI, other), [0, 1])
    assert document.chunks(3)[1].resolved == "Ola kom"
    assert document.edits("all") == []


def test_entities_include_singletons_and_exclude_uncertain_links():
    travel = "[Hun/PRON/2/nsubj] så/VERB/0/root [Voss/PROPN/2/obj//location]"
    document = link_mentions(make_parsed_document(KARI, travel), [0, 1])
    assert [entity.name for entity in document.chunks(3)[1].entities] == ["Kari Berg", "Voss"]
    document.mentions[1].confidence = 0.3
    chunk = document.chunks(3)[1]
    assert (chunk.resolved, [entity.name for entity in chunk.entities]) == (chunk.text, ["Voss"])


@pytest.mark.parametrize(
    ("max_words", "expected"), [(1, [4, 3, 3, 3]), (4, [4, 3, 3, 3]), (9, [4, 9]), (13, [13])]
)
def test_paragraph_is_split_only_if_it_exceeds_max_words(max_words, expected):
    kari, she = f"{KARI} ./PUNCT/3/punct", f"{SHE} ./PUNCT/2/punct"
    document = make_parsed_document(kari, "", she, she, "", she)
    assert [len(chunk.text.split()) for chunk in document.chunks(max_words)] == expected


@pytest.mark.parametrize(("max_words", "expected"), [(5, [4, 4]), (3, [4, 1, 3])])
def test_heading_starts_the_chunk_of_its_section_if_both_fit(max_words, expected):
    sentences = f"{KARI} ./PUNCT/3/punct", "", "Ferie/NOUN/0/root", "", f"{SHE} ./PUNCT/2/punct"
    chunks = make_parsed_document(*sentences).chunks(max_words)
    assert [len(chunk.text.split()) for chunk in chunks] == expected


def test_invalid_arguments_are_rejected():
    with pytest.raises(samref.SamrefError, match="max_words must be at least 1, got 0"):
        make_parsed_document(KARI).chunks(0)
    with pytest.raises(samref.SamrefError, match="requires sentences"):
        samref.Document("Kari kom.").chunks()
    assert samref.Document(" \n").chunks() == []


def test_command_writes_one_json_line_per_chunk(run_cli):
    record = {"id": 7, "text": "Kari Berg kom hjem.\n\nHun smilte.", "year": 2020}
    result = run_cli(
        "chunk", "--from", "jsonl", "--max-words", 4, stdin=json.dumps(record).encode()
    )
    _, second = map(json.loads, result.out.splitlines())
    assert second == {
        "version": 1,
        "id": 7,
        "index": 1,
        "start": 21,
        "end": 32,
        "text": "Hun smilte.",
        "resolved": "Kari Berg smilte.",
        "entities": [{"name": "Kari Berg", "type": "person"}],
        "meta": {"year": 2020},
    }


SEGMENTS = ["Kari Berg kom. ", "Hun lo.", " ", "\n\n", "## Tittel\n", "**Ola** så ham. ", "«Hei!» "]


@pytest.mark.filterwarnings("ignore::samref.SamrefWarning")
@settings(max_examples=30)
@given(st.lists(st.sampled_from(SEGMENTS), max_size=12), st.integers(1, 12))
def test_chunks_cover_the_text_within_max_words(resolver, segments, max_words):
    document = resolver("".join(segments))
    chunks = document.chunks(max_words)
    assert "".join("".join(chunk.text.split()) for chunk in chunks) == "".join(
        document.text.split()
    )
    for index, chunk in enumerate(chunks):
        assert (chunk.index, chunk.text) == (index, document.text[chunk.start : chunk.end])
        starts = [sentence.start for sentence in document.sentences]
        sentence_count = sum(chunk.start <= start < chunk.end for start in starts)
        assert len(chunk.text.split()) <= max_words or sentence_count == 1
