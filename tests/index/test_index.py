"""`Index` on documents with fixed annotations, so that no test depends on the model's weights."""

import re
import shutil
from datetime import date

import pytest
from conftest import STORED_DIRECTORY
from hypothesis import given
from hypothesis import strategies as st

from samref import Document, SamrefError
from samref.formats import from_json
from samref.index import AmbiguousNameError, Index, IndexedMention, IndexingSummary
from samref.index.name_keys import make_name_key

pytestmark = pytest.mark.slow

NAME_TYPES = {"P": "person", "O": "organization", "L": "location"}
ANNOTATION = re.compile(r"\[([POL]?)(\d*) ([^]]+)\]")


def make_document(markup, document_id="", language="nb", known=None):
    """[P1 Kari] is a person's name in entity 1, [1 hun] a pronoun, and [L Oslo] a singleton.

    A quotation's speaker is the mention before it. `known` maps entity numbers to (name, id).
    """
    text, names, entities, mentions = ANNOTATION.sub(r"\3", markup), [], {}, []
    for match in ANNOTATION.finditer(markup):
        name_type, number, words = NAME_TYPES.get(match[1]), int(match[2] or 0), match[3]
        start = len(ANNOTATION.sub(r"\3", markup[: match.start()]))
        span = {"start": start, "end": start + len(words)}
        mentions.append({"entity": number or None, "name": words, "mention": span})
        if name_type:
            names.append(span | {"type": name_type})
        if number:
            entity = entities.setdefault(
                number, {"id": number, "name": words, "type": name_type, "mentions": []}
            )
            mention = span | {"kind": "name" if name_type else "pronoun"}
            if entity["mentions"]:
                mention["antecedent"] = len(entity["mentions"]) - 1
            entity["mentions"].append(mention)
    for number, (name, known_id) in (known or {}).items():
        entities[number] |= {"name": name, "known": {"id": known_id}}
    quotations = [
        {
            "start": match.start(1),
            "end": match.end(1),
            "speaker": [m for m in mentions if m["mention"]["start"] < match.start()][-1],
        }
        for match in re.finditer("«(.*?)»", text)
    ]
    fields = {"version": 1, "id": document_id, "language": language, "text": text, "names": names}
    return from_json(fields | {"entities": list(entities.values()), "quotations": quotations})


def add_markup(index, *markups):
    return index.add_documents(make_document(m, number) for number, m in enumerate(markups))


def get_document_groups(index):
    """The sorted document ids of each entity."""
    return sorted(
        sorted({passage.document for passage in index.search(entity)})
        for entity in index.list_entities(limit=None)
    )


def get_snapshot(index):
    """The contents without row ids."""
    return sorted(
        (
            (e.name, e.type, e.document_count, e.mention_count),
            sorted((p.document, m.start) for p in index.search(e) for m in p.mentions),
            sorted((p.document, p.start) for p in index.search(e, quotes=True)),
        )
        for e in index.list_entities(limit=None)
    )


@pytest.fixture
def index(tmp_path):
    with Index(tmp_path / "archive.db") as index:
        yield index


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("[P Randi Tveit]", "[P Randi Tveits]"),
        ("[P Randi Tveit]", "[P RANDI TVEITS]"),
        ("[P Randi Tveit]", "[O Randi Tveit]"),
        ("[P Randi Tveit]", "[P Ordfører Randi Tveit]"),
        ("[P Randi Tveit]", "[P fru Randi Tveit]"),
        ("[P Randi Tveit]", "[P Tveit]"),
        ("[P Randi Tveit]", "[P R. Tveit]"),
        ("[P Eva Aas]", "[P Eva Ås']"),
        ("[P Göran Thalén]", "[P Gøran Thalen]"),
        ("[P Jan-Erik Lund]", "[P Jan Erik Lund]"),
        ("[P Jonas Gahr Tveit]", "[P Jonas Tveit]"),
        ("[P Jonas Gahr Tveit]", "[P Gahr Tveit]"),
        ("[P Per O. Hansen]", "[P Per Hansen]"),
        ("kong [P Harald]", "Kong [P Haralds]"),
        ("[O Fjordkraft ASA]", "[O Fjordkrafts]"),
        ("[O SAS]", "[O SAS:s]"),
        ("[O NRK]", "[O NRKs]"),
        ("[L Noreg]", "[O Norges]"),
        ("[O Norsk Sildelag] ([O NS])", "[O NS]"),
        ("[O Universitetet i Oslo] ([O UiO])", "[O UiOs]"),
        ("[O Säkerhetspolisen] ([O Säpo])", "[O Säpo]"),
        ("[O NTF] ([O Norsk Tekstil Forum])", "[O Norsk Tekstil Forums]"),
    ],
)
def test_name_variants_are_linked(index, first, second):
    add_markup(index, f"{first} vant.", f"{second} tapte.")
    assert get_document_groups(index) == [[0, 1]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("[P Randi Tveit]", "[P Ola Tveit]"),
        ("[P Randi Tveit]", "[P Randi]"),
        ("[P Randi Tveit]", "[P O. Tveit]"),
        ("[P Randi Tveit]", "[L Tveit]"),
        ("[P Randi Tveit]", "[P1 Tveit] sa at [1 han]"),
        ("[P Randi Tveit]", "Herr [P Tveit]"),
        ("[P Randi Tveit]", "Familien [P Tveit]"),
        ("[P Tveit]", "[P Tveit]"),
        ("[P Kari Hansen]", "[P Hansen]"),
        ("[P Ola Thomas]", "[P Thomas]"),
        ("[P Anne Marie Berg]", "[P Anne Berg]"),
        ("[P Anne Marie Berg]", "[P Marie Berg]"),
        ("[P Per O. Berg]", "[P Per A. Berg]"),
        ("kong [P Harald]", "[P Harald]"),
        ("[O SAS]", "[O SA]"),
        ("[L Moss]", "[L Mo]"),
        ("[L Oslo]", "[O Oslo kommune]"),
        ("[O Norges Røde Kors]", "[O NRK]"),
        ("[O Departementet]", "[O Departementet]"),
        ("[O NOU]", "[O NOU]"),
    ],
)
def test_doubtful_names_are_not_linked(index, first, second):
    add_markup(index, f"{first} vant.", f"{second} tapte.")
    assert get_document_groups(index) == [[0], [1]]


@pytest.mark.parametrize(
    ("markup", "entity_count"),
    [
        ("[O Norsk rikskringkasting] ([O NRK])", 1),
        ("[O Norsk rikskringkasting] ([O NTB])", 2),
        ("[O Norsk rikskringkasting] og [O NRK]", 2),
        ("[O Oslo kommune] ([O Oslo])", 2),
        ("[O Molde Sparebank] ([L Moa])", 2),
    ],
)
def test_abbreviation_in_brackets_is_linked_if_its_letters_fit(index, markup, entity_count):
    add_markup(index, f"{markup} vant.")
    assert len(index.list_entities()) == entity_count


def test_party_abbreviations_after_a_person_are_linked_within_a_country(index):
    markups = [
        ("sv", "[P Eva Lind] ([O V]) talade."),
        ("sv", "[P Bo Ek] ([O v]) talade."),
        ("sv", "[O Vänsterpartiets] motion."),
        ("sv", "Punkt [O V] och [O Volvo] ([O V])."),
        ("nb", "[P Kari Berg] ([O V]) og [P Ola Lie] ([O H])."),
        ("nn", "[O Høgre] og [O Venstre]."),
    ]
    index.add_documents(make_document(m, n, code) for n, (code, m) in enumerate(markups))
    for name, expected in {"Vänsterpartiet": [0, 1, 2], "Venstre": [4, 5], "Høyre": [4, 5]}.items():
        assert [passage.document for passage in index.search(name)] == expected


def test_party_is_found_by_name_if_the_text_has_only_its_abbreviation(index):
    add_markup(index, "[P Kari Berg] ([O Sp]) kom.")
    (passage,) = index.search("Senterpartiet")
    assert [mention.text for mention in passage.mentions] == ["Sp"]


def test_passages_continue_across_batches(index, monkeypatch):
    monkeypatch.setattr("samref.index.queries._BATCH_PASSAGES", 3)
    add_markup(index, *["[P1 Kari Berg] kom.\n[1 Hun] lo."] * 5)
    assert [p.document for p in index.search("Kari Berg")] == sorted([*range(5)] * 2)


def test_suggestions_are_entity_names_and_tolerate_missing_diacritics(index):
    add_markup(index, "[P Stefan Löfven] kom.", "[P STEFAN LÖFVEN] kom.")
    assert index.suggest_names("Lofven") == ["Stefan Löfven"]


def test_ministries_are_linked_within_a_country(index):
    markup = "[O Finansdepartementet] och [O EU]."
    index.add_documents(make_document(markup, code, code) for code in ("nb", "nn", "sv"))
    assert get_document_groups(index) == [["nb", "nn"], ["nb", "nn", "sv"], ["sv"]]


@pytest.mark.parametrize(
    ("full", "short", "rival"),
    [
        ("[P Randi Tveit]", "[P Tveit]", "[P Ola Tveit]"),
        ("[P Randi Tveit]", "[P Tveit]", "[L Tveit]"),
        ("[P Jonas Gahr Tveit]", "[P Jonas Tveit]", "[P Jonas Olav Tveit]"),
        ("[O Norsk Sildelag] ([O NS])", "[O NS]", "[O Norsk Standard] ([O NS])"),
    ],
)
def test_link_follows_added_and_removed_evidence(index, full, short, rival):
    add_markup(index, full, short)
    linked = get_snapshot(index)
    index.add_documents([make_document(rival, 2)])
    assert get_document_groups(index) == [[0], [1], [2]]
    index.add_documents([make_document("Ingen navn.", 2)])
    assert get_snapshot(index) == linked
    assert index.remove_documents([0]) == 1
    assert [e.name for e in index.list_entities()] == [ANNOTATION.sub(r"\3", short)]


MARKUPS = [
    "[P1 Randi Tveit] kom. [1 Hun] sa: «Ja».",
    "[P Ola Tveit] og [P Randi Tveits] bil.",
    "[P Tveit] sa: «Nei».",
    "[P1 Tveit] sa at [1 han] kom.",
    "[P Randi Gahr Tveit] i [L Tveit].",
    "[P Randi G. Tveit] og [P Gahr Tveit].",
    "[O Norsk Sildelag] ([O NS]).",
    "[O Norsk Standard] ([O NS]).",
    "[O NS] og [L Norsk Sildelag].",
    "Ingen navn.",
]


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from([*MARKUPS, None])), max_size=9))
def test_contents_do_not_depend_on_history(tmp_path_factory, operations):
    directory = tmp_path_factory.mktemp("history")
    with Index(directory / "edited.db") as edited, Index(directory / "fresh.db") as fresh:
        edited.connection.execute("PRAGMA synchronous = OFF")
        for document_id, markup in operations:
            if markup is None:
                edited.remove_documents([document_id])
            else:
                edited.add_documents([make_document(markup, document_id)])
        final_markups = sorted(dict(operations).items(), reverse=True)
        fresh.add_documents(make_document(m, number) for number, m in final_markups if m)
        assert get_snapshot(edited) == get_snapshot(fresh)
        for (_, _, document_count, mention_count), mentions, _ in get_snapshot(edited):
            assert (document_count, mention_count) == (len(dict(mentions)), len(mentions))
        assert edited.connection.execute("PRAGMA foreign_key_check").fetchall() == []


def test_surname_is_resolved_within_its_document(index):
    add_markup(index, "[P Randi Tveit] kom. [P Tveit] sov.", "[P Ola Tveit] kom.")
    (passage,) = index.search("Randi Tveit")
    assert [mention.text for mention in passage.mentions] == ["Randi Tveit", "Tveit"]


def test_conflicting_name_in_a_chain_is_split_off_with_its_pronouns(index):
    add_markup(index, "[P1 Randi Tveit] kom.\n\n[P1 Ola Berg] sa at [1 han] sov.")
    assert [m.text for m in index.search("Ola Berg")[0].mentions] == ["Ola Berg", "han"]
    assert [passage.text for passage in index.search("Randi Tveit")] == ["Randi Tveit kom."]


def test_known_ids_link_aliases_and_separate_namesakes(index):
    index.add_documents(
        [
            make_document("[O1 Statoil] vant.", 0, known={1: ("Equinor", "Q1")}),
            make_document("[O Equinor] vant.", 1),
            make_document("[P1 Kim Berg] vant.", 2, known={1: ("Kim Berg", 7)}),
            make_document("[P1 Kim Berg] tapte.", 3, known={1: ("Kim Berg", 8)}),
        ]
    )
    assert index.search("Equinor") == index.search("Statoil")
    assert index.find_entities("Equinor")[0].document_count == 2
    assert [(p.document, p.entity) for p in index.search("Statoil")] == [
        (0, "Equinor"),
        (1, "Equinor"),
    ]
    with pytest.raises(AmbiguousNameError) as error:
        index.search("Kim Berg")
    assert sorted(entity.known_id for entity in error.value.candidates) == ["7", "8"]


def test_passages_and_quotations_have_document_offsets(index):
    add_markup(index, "😀\0 Nå. [P1 Randi Tveit] kom. [1 Hun] sov. Det regnet. [1 Hun] sa: «Ja».")
    first, second = index.search("Randi Tveit")
    assert (first.start, first.end, first.text) == (7, 32, "Randi Tveit kom. Hun sov.")
    assert second.mentions == [IndexedMention(45, 48, "Hun")]
    (quotation,) = index.search("Randi Tveit", quotes=True)
    assert (quotation.start, quotation.text, quotation.mentions) == (54, "Ja", second.mentions)
    assert index.search("Randi Tveit", limit=1) == [first]


def test_singleton_speaker_has_quotations(index):
    add_markup(index, "[P Ola Berg] sa: «Nei». [L Oslo] er stor.")
    assert [passage.text for passage in index.search("Ola Berg", quotes=True)] == ["Nei"]
    assert [entity.name for entity in index.list_entities(quotes=True)] == ["Ola Berg"]
    assert [entity.name for entity in index.list_entities(entity_type="location")] == ["Oslo"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("randi  tveits", ["Randi Tveit"]),
        ("Randi", ["Randi Tveit"]),
        ("Tveit, Randi", ["Randi Tveit"]),
        ("ordføreren Randi Tveit", ["Randi Tveit"]),
        ("Statsminister Randi Tveit", ["Randi Tveit"]),
        ("Anders", ["Anders Moe"]),
        ("sas", ["SAS"]),
        ("Oslo", ["Oslo"]),
        ("Rihanna", ["Rihanna"]),
        ("Kari Tveit", []),
        *((query, []) for query in ("", "%", "_", '"', "' OR 1=1 --", "\0", "\udcff", "a " * 999)),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_search_by_name(index, query, expected):
    add_markup(
        index,
        "[P Randi Tveit], [P Ola Tveit], [P Anders Moe] og [P Rihanna].",
        "[O SAS], [O SA], [O Oslo kommune] og [L Oslo].",
    )
    assert [passage.entity for passage in index.search(query)] == expected


def test_ambiguous_name_lists_candidates(index):
    add_markup(index, "[P Randi Tveit] kom.", "[P Ola Tveit] kom.", "[P Tveit] kom.")
    with pytest.raises(AmbiguousNameError, match=r"Ola Tveit .*Randi Tveit") as error:
        index.search("Tveit")
    assert [index.search(e.id)[0].document for e in error.value.candidates] == [1, 0, 2]
    assert index.suggest_names("Randi Tveidt")[0] == "Randi Tveit"


def test_entity_name_is_the_fullest_nominative(index):
    add_markup(index, "[P Jonas Tveit]", *["[P Jonas Gahr Tveits]"] * 2, "[P Jonas Gahr Tveit]")
    assert [entity.name for entity in index.list_entities()] == ["Jonas Gahr Tveit"]


@given(st.text(max_size=20))
def test_name_key_accepts_any_text(name):
    assert make_name_key(name) == make_name_key(name + "\u00ad")


def test_documents_are_identified_by_id_or_text(index):
    def add_texts(*texts, document_id=""):
        return index.add_documents(make_document(text, document_id) for text in texts)

    assert add_texts("En.", "To.") == IndexingSummary(added=2)
    assert add_texts("To.", "Tre.") == IndexingSummary(added=1, unchanged=1)
    assert add_texts("En.", "To.", document_id=2**70) == IndexingSummary(added=2)
    assert add_texts("En.", "Tre.", document_id=2**70) == IndexingSummary(replaced=1, unchanged=1)


def test_surrogates_and_metadata_are_stored_as_valid_text(index):
    document = make_document("[P Ola Berg] \ud83d kom.", "a\udcff")
    document.meta = {"date": date(2020, 1, 2), "score": float("nan")}
    index.add_documents([document])
    (passage,) = index.search("Ola Berg")
    assert passage.text == "Ola Berg \ufffd kom."
    assert passage.meta == {"date": "2020-01-02", "score": None}


@pytest.mark.parametrize("invalid", ["Ola kom.", Document("Ola kom.")])
def test_unresolved_document_is_rejected_and_earlier_ones_are_committed(index, invalid):
    with pytest.raises(SamrefError, match=r"resolver\.pipe"):
        index.add_documents([make_document("[P Ola Berg] kom."), invalid])
    with Index(index.path) as reader:
        assert len(reader.search("Ola Berg")) == 1


def test_unfinished_search_does_not_block_a_writer(index):
    add_markup(index, "[P Ola Berg] kom.", "[P Ola Berg] gikk.")
    passages = index.iter_passages(index.select_entities("Ola Berg"))
    next(passages)
    with Index(index.path) as writer:
        writer.connection.execute("PRAGMA busy_timeout = 0")
        writer.add_documents([make_document("[P Ola Berg] sov.", 2)])
    assert [passage.document for passage in passages] == [1, 2]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 99", "upgrade Samref"),
        ("PRAGMA application_id = 0", "not a Samref index"),
    ],
)
def test_other_databases_are_rejected_unchanged(index, statement, message):
    index.connection.execute(statement)
    content = index.path.read_bytes()
    with pytest.raises(SamrefError, match=message):
        Index(index.path)
    assert index.path.read_bytes() == content


def test_stored_version_1_index_is_searched_and_extended(tmp_path):
    with Index(shutil.copy(STORED_DIRECTORY / "index-v1.db", tmp_path)) as index:
        assert [p.text for p in index.search("Randi Tveit", quotes=True)] == ["Ja", "Nei"]
        for name, key in index.connection.execute("SELECT name, key FROM names"):
            assert make_name_key(name) == key
        assert index.add_documents([make_document(MARKUPS[0], 0)]).added == 0
        index.add_documents([make_document("[P Ola Tveit] og [O NS].", "new")])
        assert [p.text for p in index.search("Randi Tveit", quotes=True)] == ["Ja"]
        assert [p.document for p in index.search("Norsk Sildelag")] == [2, "new"]


def test_schema_page_lists_every_column(index):
    page = (STORED_DIRECTORY.parents[1] / "docs/reference/index-schema.md").read_text("utf-8")
    sections = dict(re.findall(r"^### `(\w+)`\n(.*?)(?=^#|\Z)", page, re.MULTILINE | re.DOTALL))
    columns = index.connection.execute(
        """SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c
        WHERE m.type = 'table' AND m.name NOT LIKE 'sqlite%'"""
    )
    assert [(t, column) for t, column in columns if f"`{column}`" not in sections[t]] == []
