"""Known entities, from Python and from files."""

import json
from pathlib import Path

import pytest
from helpers import get_chain_texts, make_parsed_document

import samref
from samref.entities.known import KnownEntityMatcher
from samref.entities.known_list import load_known_entities
from samref.formats import as_json
from samref.resolvers import RESOLVER_NAMES

KNOWN = [
    {"name": "Equinor", "aliases": ["Statoil", "oljekjempen"], "type": "organization", "id": "Q1"},
    {"name": "Kim Berg", "gender": "female"},
    {"name": "Kim Moe", "gender": "male"},
]


def get_chain_containing(document, text):
    return next((chain for chain in get_chain_texts(document) if text in chain), [])


@pytest.mark.slow
@pytest.mark.parametrize("name", RESOLVER_NAMES)
def test_every_resolver_honours_known_entities(name):
    resolver = samref.load(name, language="nb", entities=KNOWN)
    document = resolver("Statoil tjente godt. Været var fint. Equinors sjef roste oljekjempen.")
    assert {"Statoil", "Equinors", "oljekjempen"} <= set(get_chain_containing(document, "Statoil"))
    entity = as_json(document)["entities"][0]
    assert (entity["name"], entity["type"], entity["known"]["id"]) == (
        "Equinor",
        "organization",
        "Q1",
    )
    document = resolver("Kim Moe møtte Kim Berg. Han smilte, og hun lo.")
    assert not {"Kim Moe", "Han"} & set(get_chain_containing(document, "Kim Berg"))
    assert "hun" not in get_chain_containing(document, "Kim Moe")


def test_known_gender_determines_pronoun_antecedent():
    text = "Kim Berg møtte Kim Moe i går. Han hadde kjøpt en ny bil."
    assert get_chain_containing(samref.load(entities=KNOWN)(text), "Han") == ["Kim Moe", "Han"]


def test_capitalised_alias_does_not_match_common_noun():
    resolver = samref.load(entities=[samref.KnownEntity("Kari Berg", ("Berg",))], language="nb")
    document = resolver("Ola Lien gikk over berg og dal. Senere kom Berg hjem.")
    assert [(mention.text, mention.start) for mention in document.mentions if mention.known] == [
        ("Berg", 43)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(KNOWN, indent=1).encode()),
        ("a.jsonl", "\n".join(map(json.dumps, KNOWN)).encode()),
        (
            "a.csv",
            "Name;Aliases;type\r\nEquinor;Statoil|Sør;organization\r\n;;\r\n".encode("cp1252"),
        ),
        ("a.csv", "name,aliases\nEquinor,Statoil\n".encode("utf-8-sig")),
    ],
)
def test_list_files_are_applied_by_resolve(run_cli, name, content):
    Path(name).write_bytes(content)
    result = run_cli(
        "resolve",
        "--entities",
        name,
        "--to",
        "text",
        "--replace",
        "all",
        stdin=b"Statoil tjente godt.",
    )
    assert result.out == "Equinor tjente godt."


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"navn": "Kari"}]', "entity 1: name is required"),
        ('[{"name": "Kari", "alias": "K"}]', "got 'alias'"),
        ('[{"name": "Kari", "gender": "kvinne"}]', "one of female, male"),
        ('[{"name": "Kari", "aliases": [" "]}]', "visible text"),
        ("Kari", "expected a JSON list"),
    ],
)
def test_invalid_json_list_is_reported(run_cli, content, message):
    Path("a.json").write_text(content)
    result = run_cli("resolve", "--entities", "a.json")
    assert (result.code, message in result.err) == (1, True)


OLA_BERG = "[Ola/PROPN/3/nsubj//person Berg/PROPN/1/flat//person] kom/VERB/0/root"
BERG = "[Berg/PROPN/2/nsubj//person] lo/VERB/0/root"


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        ([BERG], ["Berg"]),
        ([OLA_BERG, BERG], []),
        ([BERG, OLA_BERG], []),
        ([OLA_BERG.replace("Ola", "Kim"), BERG], ["Kim Berg", "Berg"]),
        ([OLA_BERG.replace("Ola", "K."), BERG], ["Berg"]),
        ([OLA_BERG.replace("Ola", "Kim"), OLA_BERG, BERG], ["Kim Berg"]),
        ([OLA_BERG.replace("Ola", "Herr")], []),
        (["[Berg/NOUN/2/nsubj] raser/VERB/0/root"], []),
        (["[[Hans/PRON/2/nmod] bil/NOUN/0/root]"], []),
        (["«/PUNCT/3/punct [[Hans/PRON/3/nmod] bil/NOUN/0/root]"], []),
        (["[Hans/PROPN/2/nsubj] lo/VERB/0/root"], ["Hans"]),
        (
            ["[Vipps/NOUN/2/nsubj] vant/VERB/0/root", "Bruk/VERB/0/root [Vipps/NOUN/1/obj]"],
            ["Vipps"] * 2,
        ),
    ],
)
def test_alias_matches_neither_another_person_nor_an_ordinary_word(sentences, expected):
    entities = [
        {"name": "Kim Berg", "aliases": ["Berg"], "gender": "female"},
        {"name": "Hans Lie", "aliases": ["Hans"]},
        {"name": "Vipps"},
    ]
    document = make_parsed_document(*sentences)
    KnownEntityMatcher(entities).annotate_document(document, add_mentions=True)
    assert [mention.text for mention in document.mentions if mention.known] == expected


@pytest.mark.parametrize(
    "content",
    [
        "name,aliases,id\nTelia,NetCom|Chess,T\n",
        "name;aliases;id\nTelia;NetCom, Chess;T\n",
        'name, aliases, id\nTelia, "NetCom, Chess", T\n',
        "name,alias,id\nTelia,NetCom,T\nTelia,Chess,\nTelia,Chess,T\n",
        "name,id\nTelia,T\nNetCom,T\nChess,T\n",
        "Name,Alias 1,Alias 2,ID\nTelia,NetCom,Chess,T\n",
        "sep=;\r\nname;aliases;id;;\r\nTelia;NetCom|Chess;T;;\r\n;;;;\r\n",
        'Selskaper\t\t\n\nnavn\talias\tid\nTelia\t"NetCom\nChess"\tT\n',
    ],
)
def test_csv_layouts_give_the_same_entity(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content.encode())
    (entity,) = load_known_entities(tmp_path / "a.csv")
    assert (entity.name, entity.aliases, entity.id) == ("Telia", ("NetCom", "Chess"), "T")


def test_extra_csv_column_is_ignored_with_a_warning(tmp_path):
    (tmp_path / "a.csv").write_text("name,notes\nTelia,x\n")
    with pytest.warns(samref.SamrefWarning, match="notes"):
        assert [entity.name for entity in load_known_entities(tmp_path / "a.csv")] == ["Telia"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('name,aliases\nKari,"K\nOla,O\n', "line 2: .*quotation marks"),
        (
            "name,aliases\n\nTelia,NetCom,Chess\n",
            "line 3: 'Chess' is in a column without a heading",
        ),
        ("name,gender\nKim,male\nKim,female\n", "line 3: gender is 'female'"),
        ("name,aliases\nTelia,NetCom\n,Chess\n", "line 3: name is required"),
        ("name,id\nKim,1\nKim,2\nKim,\n", "line 4: 'Kim' has several ids"),
        ("Telia,NetCom\n", "line 1: expected a header"),
    ],
)
def test_ambiguous_csv_is_reported_with_its_line(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(samref.SamrefError, match=message):
        load_known_entities(tmp_path / "a.csv")
