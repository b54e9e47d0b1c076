"""The entity decoder's name and gender constraints."""

from collections import Counter

import pytest
from helpers import make_parsed_document

from samref.resolvers.attributes import build_mention_attributes
from samref.resolvers.neural.config import DecoderConfig
from samref.resolvers.neural.decoder import EntityDecoder
from samref.resolvers.neural.markable_table import MarkableTable
from samref.resolvers.neural.name_index import NameIndex

CONFIG = DecoderConfig()
FREQUENT = CONFIG.frequent_name_count


def format_name(text, name_type="person"):
    words = (f"{word}/PROPN/{min(n, 1)}/flat//{name_type}" for n, word in enumerate(text.split()))
    return f"[{' '.join(words)}]"


def decode_links(knowledge, mentions, scores):
    """Decode one-mention sentences. A name is a person's, unless a type follows a colon."""
    sentences = [
        f"[{text}/PRON/0/root]" if text.islower() else format_name(*text.split(":"))
        for text in mentions
    ]
    document = make_parsed_document(*sentences)
    decoder = EntityDecoder(document, MarkableTable(document, knowledge["nb"]), scores, CONFIG)
    return {decision.anaphor: decision.antecedent for decision in decoder.decode_links()}


def test_shared_surname_does_not_merge_two_people(knowledge_by_language):
    mentions, scores = ["Ola Berg", "Berg", "Per Berg"], [{}, {0: 0.99}, {1: 0.99}]
    assert decode_links(knowledge_by_language, mentions, scores) == {1: 0}


def test_gender_percolates_along_chain(knowledge_by_language):
    scores = [{}, {}, {1: 0.9}, {1: 0.7, 0: 0.25}]
    assert decode_links(knowledge_by_language, ["Moe", "Berg", "hun", "han"], scores) == {
        2: 1,
        3: 0,
    }


def test_name_match_merges_preceding_pronoun_chain(knowledge_by_language):
    assert decode_links(knowledge_by_language, ["Kari", "hun", "Kari"], [{}, {}, {1: 0.9}]) == {
        1: 0,
        2: 0,
    }


def test_name_beyond_candidate_window_is_linked(knowledge_by_language):
    mentions = ["Kari", *["han"] * CONFIG.distant_name_distance, "Kari"]
    assert decode_links(knowledge_by_language, mentions, [{}] * len(mentions)) == {
        CONFIG.distant_name_distance + 1: 0
    }


def test_ambiguous_surname_follows_network_scores(knowledge_by_language):
    mentions, scores = ["Ola Berg", "Berg", "Per Berg", "Berg"], [{}, {0: 0.9}, {}, {2: 0.8}]
    assert decode_links(knowledge_by_language, mentions, scores) == {1: 0, 3: 2}


def decode_runs(knowledge, *runs):
    """Return each entity's name counts. A run is a name, its count and its first's candidate.

    Within a run, each mention's only candidate is the preceding mention.
    """
    mentions, scores = [], []
    for name, count, candidate in runs:
        scores.append({} if candidate is None else {candidate: 0.999})
        scores += [{len(mentions) + offset: 0.999} for offset in range(count - 1)]
        mentions += [name] * count
    links, entities = decode_links(knowledge, mentions, scores), []
    for index, name in enumerate(mentions):
        entities.append(entities[links[index]] if index in links else Counter())
        entities[-1][name] += 1
    return [entity for index, entity in enumerate(entities) if index not in links]


MANY = 2 * CONFIG.rare_variant_ratio


@pytest.mark.parametrize("name_type", ["person", "location"])
def test_frequent_name_is_linked_without_candidates(knowledge_by_language, name_type):
    name = f"Diamante:{name_type}"
    assert decode_runs(knowledge_by_language, *[(name, 1, None)] * FREQUENT) == [{name: FREQUENT}]
    assert (
        len(decode_runs(knowledge_by_language, *[(name, 1, None)] * (FREQUENT - 1))) == FREQUENT - 1
    )


def test_wrong_name_type_does_not_split_frequent_name(knowledge_by_language):
    runs = (
        ("Kari", FREQUENT, None),
        ("Kari:location", 1, None),
        ("Kari", FREQUENT, FREQUENT),
    )
    assert decode_runs(knowledge_by_language, *runs) == [{"Kari": 2 * FREQUENT, "Kari:location": 1}]


def test_rare_variants_do_not_split_frequent_name(knowledge_by_language):
    runs = ("Staali Storli", 3, None), ("Staali", MANY, 2), ("Staali Liv", 1, None)
    assert decode_runs(knowledge_by_language, *runs, ("Staali", MANY, MANY + 3)) == [
        {"Staali Storli": 3, "Staali": 2 * MANY},
        {"Staali Liv": 1},
    ]


@pytest.mark.parametrize(("full", "short"), [("Kari Berg", "Kari"), ("Kari Berg", "Berg")])
def test_frequent_name_merges_with_its_full_form(knowledge_by_language, full, short):
    runs = (full, 2, None), (short, FREQUENT, None), (full, 1, None)
    assert decode_runs(knowledge_by_language, *runs) == [{full: 3, short: FREQUENT}]


def test_rare_full_name_is_not_merged_with_frequent_surname(knowledge_by_language):
    runs = ("Berg", MANY, None), ("Per Berg", 1, None)
    assert decode_runs(knowledge_by_language, *runs) == [{"Berg": MANY}, {"Per Berg": 1}]


@pytest.mark.parametrize(
    ("first", "second", "word", "count"),
    [
        ("Ola Berg", "Per Berg", "Berg", MANY),
        ("Ola Berg", "Ola Moe", "Ola", FREQUENT),
    ],
)
def test_ambiguous_frequent_name_starts_no_new_entity(
    knowledge_by_language, first, second, word, count
):
    runs = (first, 1, None), (word, count, 0), (second, 1, None), (word, count, count + 1)
    assert decode_runs(knowledge_by_language, *runs, (word, 1, None), (word, 2, 0)) == [
        {first: 1, word: count + 2},
        {second: 1, word: count + 1},
    ]


@pytest.mark.parametrize(
    ("first", "second", "is_merged"),
    [
        ("Staali", "Torgeir", False),
        ("Berg", "Fru Berg", False),
        ("Fru Berg", "Frøken Berg", False),
        ("Donna Micaela", "Donna Elisa", False),
        ("Berg", "Herr Berg", True),
        ("Kari", "Fru Kari", True),
    ],
)
def test_frequent_names_merge_only_if_compatible(knowledge_by_language, first, second, is_merged):
    entities = decode_runs(
        knowledge_by_language,
        (first, FREQUENT, None),
        (second, FREQUENT, 0),
    )
    separate = [{first: FREQUENT}, {second: FREQUENT}]
    assert entities == ([separate[0] | separate[1]] if is_merged else separate)


def test_full_name_connects_frequent_names_unless_surname_is_ambiguous(knowledge_by_language):
    runs = (
        ("Kari Berg", 1, None),
        ("Kari", FREQUENT, 0),
        ("Berg", FREQUENT, 0),
    )
    assert decode_runs(knowledge_by_language, *runs) == [
        {"Kari Berg": 1, "Kari": FREQUENT, "Berg": FREQUENT}
    ]
    assert decode_runs(knowledge_by_language, *runs, ("Ola Berg", 1, None))[:2] == [
        {"Kari Berg": 1, "Kari": FREQUENT},
        {"Berg": FREQUENT},
    ]


def test_full_name_identifies_given_name_after_title(knowledge_by_language):
    runs = (
        ("Xyla Berg", 2, None),
        ("Xyla", FREQUENT, 0),
        ("Frøken Xyla", FREQUENT, 0),
    )
    assert len(decode_runs(knowledge_by_language, *runs)) == 1


def test_given_name_ending_rare_variants_is_not_ambiguous(knowledge_by_language):
    runs = ("Kari", MANY, None), ("Ola Kari", 1, None), ("Per Kari", 1, None)
    assert decode_runs(knowledge_by_language, *runs, ("Kari", MANY, MANY))[0] == {"Kari": 2 * MANY}


def test_title_is_found_regardless_of_attachment(knowledge_by_language):
    document = make_parsed_document("[Fru/NOUN/3/nmod Bergs/PROPN/3/nmod//person] smil/NOUN/0/root")
    document.mentions[0].head = 1
    rows = build_mention_attributes(document, knowledge_by_language["nb"])
    assert NameIndex(rows, CONFIG).names == {0: (("berg",), "fru")}


def test_titled_surname_is_not_merged_with_given_name(knowledge_by_language):
    runs = (
        ("Kari Berg", 1, None),
        ("Kari", FREQUENT, 0),
        ("Fru Berg", FREQUENT, 0),
    )
    assert decode_runs(knowledge_by_language, *runs) == [
        {"Kari Berg": 1, "Kari": FREQUENT},
        {"Fru Berg": FREQUENT},
    ]
