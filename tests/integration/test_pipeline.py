import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest
from helpers import format_conllu, get_chain_texts, is_tree, make_conllu, parse_conllu
from hypothesis import given, settings
from hypothesis import strategies as st

import samref
from samref.document import ROOT
from samref.formats import as_json
from samref.pipeline.core import Stages

pytestmark = pytest.mark.filterwarnings("ignore::samref.SamrefWarning")


def check_analysis(document):
    """Assert the invariants of every resolved document."""
    for sentence in document.sentences:
        first, tokens = sentence.words.start, [document.tokens[word] for word in sentence.words]
        assert is_tree([n if t.head == ROOT else t.head - first for n, t in enumerate(tokens)])
        assert all(t.lemma and t.pos and (t.relation == "root") == (t.head == ROOT) for t in tokens)
    for span in [*document.mentions, *document.names]:
        assert span.text == document.text[span.start : span.end]
    open_ends = []
    for mention in document.mentions:
        assert mention.head in mention.words
        open_ends = [end for end in open_ends if end > mention.start]
        assert all(mention.end <= end for end in open_ends)
        open_ends.append(mention.end)
    for entity in as_json(document)["entities"]:
        later = enumerate(entity["mentions"][1:], 1)
        assert all(m["antecedent"] < n and 0 < m["confidence"] <= 1 for n, m in later)


def are_coreferent(document, *texts):
    return any(set(texts) <= set(chain) for chain in get_chain_texts(document))


def test_readme_example_gives_expected_json(resolver):
    document = resolver("Kari Berg kom. Hun smilte.")
    assert document.entities[0].mentions[1].text == "Hun"
    result = as_json(document)
    assert result["entities"][0]["mentions"][1].pop("confidence") > 0.9
    assert result == {
        "version": 1,
        "id": "",
        "language": "nb",
        "text": "Kari Berg kom. Hun smilte.",
        "meta": {},
        "sentences": [[0, 14], [15, 26]],
        "names": [{"start": 0, "end": 9, "type": "person"}],
        "entities": [
            {
                "id": 1,
                "name": "Kari Berg",
                "type": "person",
                "mentions": [
                    {"start": 0, "end": 9, "text": "Kari Berg", "head": [0, 4], "kind": "name"},
                    {
                        "start": 15,
                        "end": 18,
                        "text": "Hun",
                        "head": [15, 18],
                        "kind": "pronoun",
                        "antecedent": 0,
                    },
                ],
            }
        ],
    }


@pytest.mark.parametrize(
    ("language", "chain"),
    [
        ("nb", ["Ingrid Moe", "hun", "Jeg", "Moe", "hennes"]),
        ("nn", ["Ho", "Eg", "Haugen"]),
        ("sv", ["hon", "Jag", "Lindqvist"]),
    ],
)
def test_example_text_has_main_chain_and_headline(resolver, example_texts, language, chain):
    document = resolver(example_texts[language])
    check_analysis(document)
    assert document.language == language
    assert are_coreferent(document, *chain)
    assert document.headline.text == example_texts[language].splitlines()[0]


def test_analysis_fills_tags_names_and_mentions(resolver):
    document = resolver("Det regner. Jentene kjøpte bøker i Oslo.")
    words = {t.text: (t.lemma, t.pos, t.relation) for t in document.tokens}
    assert words["Jentene"] == ("jente", "NOUN", "nsubj")
    assert words["bøker"] == ("bok", "NOUN", "obj")
    assert "Number=Plur" in document.tokens[3].features
    assert [(name.text, name.type) for name in document.names] == [("Oslo", "location")]
    assert [mention.text for mention in document.mentions][:1] == ["Jentene"]  # not the expletive


def test_entity_name_omits_genitive_suffix(resolver):
    document = resolver("Kari Bergs bil er rød. Hun liker den.")
    assert "Kari Berg" in [entity.name for entity in document.entities]


def test_pretokenized_input_is_resolved(resolver):
    document = resolver([["Kari", "Berg", "kom", "."], ["Hun", "smilte", "."]])
    assert document.text == "Kari Berg kom . Hun smilte ."
    assert get_chain_texts(document) == [["Kari Berg", "Hun"]]


@pytest.mark.parametrize("value", [None, b"Kari", 7, ["Kari", "kom"], [["Kari", ""]], [[]], [[1]]])
def test_invalid_input_raises(resolver, value):
    with pytest.raises(samref.SamrefError):
        resolver(value)


@pytest.mark.parametrize(
    "option",
    [{"language": "da"}, {"model": "huge"}, {"resolver": "x"}, {"jobs": 0}, {"device": "tpu"}],
)
def test_invalid_option_raises_with_its_value(option):
    with pytest.raises(samref.SamrefError, match=str(*option.values())):
        samref.load(**option)


@pytest.mark.parametrize("text", ["", " \n\t", []])
def test_empty_text_gives_empty_document(resolver, text):
    document = resolver(text)
    assert (document.tokens, document.entities, document.language) == ([], [], None)


def test_singletons_and_language_options_apply():
    document = samref.load(singletons=True, language="nn")("Kari kjøpte en bil. Hun smilte.")
    assert get_chain_texts(document) == [["Kari", "Hun"], ["en bil"]]
    assert document.language == "nn"


@pytest.mark.parametrize(
    "text",
    [
        "The mayor came late, and she said that the trains had not been running all morning.",
        "Borgmesteren kom for sent, og hun sagde, at togene ikke havde kørt hele formiddagen.",
        "Han ved ikke, hvad han skal gøre ved det, fordi ingen har fortalt ham noget.",
        "Der Zug hatte Verspätung, und deshalb konnte die Lehrerin nicht pünktlich anfangen.",
    ],
)
def test_unsupported_language_warns(resolver, text):
    with pytest.warns(samref.SamrefWarning, match="not look like Norwegian or Swedish"):
        assert resolver(text).language == "other"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Kari kom. Hun lo.", "nb"),
        ("Ola kom hjem. Han sov.", "nb"),
        ("Ho lo.", "nn"),
        ("Syria sier at de er klare for frivillig retur av flyktninger", "nb"),
        ("Ola kom heim. Han sov.", "nn"),
        ("Hon sov.", "sv"),
        ("Anna Berg kom hem. Hon sov.", "sv"),
    ],
)
def test_short_text_language_is_identified(resolver, text, language):
    assert resolver(text).language == language


def test_old_spelling_is_identified_as_bokmal(resolver):
    text = (
        "Hun gik langsomt ned til Bryggen og saa ud over Fjorden, men Baaden var endnu ikke kommet."
    )
    assert resolver(text).language == "nb"


@pytest.mark.slow
def test_result_is_independent_of_batch_jobs_and_threads(resolver, example_texts):
    texts = [line for text in example_texts.values() for line in text.split("\n")] * 3
    expected = [as_json(resolver(text)) for text in texts]
    for jobs in (1, 3):
        assert [as_json(document) for document in samref.load(jobs=jobs).pipe(texts)] == expected
    with ThreadPoolExecutor(4) as pool:
        assert [as_json(document) for document in pool.map(resolver, texts)] == expected


def test_pipe_is_lazy_and_in_order(resolver):
    documents = resolver.pipe(f"Kari har {number} biler." for number in count())
    assert [document.tokens[2].text for document in islice(documents, 3)] == ["0", "1", "2"]


def test_pipe_yields_documents_before_invalid_item(resolver):
    documents = resolver.pipe(["Kari kom.", None])
    assert next(documents).text == "Kari kom."
    with pytest.raises(samref.SamrefError):
        next(documents)


def test_long_document_links_distant_name_and_its_pronoun(resolver, example_texts):
    filler = example_texts["nn"] * 40
    text = f"Torvald Myhre kom til byen.\n\n{filler}\nTorvald Myhre dro hjem. Han sov."
    document = resolver(text)
    check_analysis(document)
    mentions = document.entities[0].mentions
    assert [m.text for m in (mentions[0], *mentions[-2:])] == ["Torvald Myhre"] * 2 + ["Han"]
    assert (mentions[0].start, mentions[-2].start) == (0, text.rindex("Torvald"))


@pytest.mark.parametrize(
    "text",
    [
        "Kari og mannen hennes " * 200,
        "a" * 50_000,
        "😀 שלום 漢字 \ud83d \x00 <s> </s> Kari kom.",
        "1 2,5\t3\n" * 200,
    ],
    ids=["no punctuation", "one word", "other scripts", "a table"],
)
def test_unusual_text_satisfies_invariants(resolver, text):
    check_analysis(resolver(text))


@pytest.mark.slow
@settings(max_examples=30)
@given(st.text(max_size=80))
def test_any_text_is_analysed_and_written(resolver, text):
    document = resolver(text)
    check_analysis(document)
    assert sum(
        len(parsed.mentions or ()) for parsed in parse_conllu(format_conllu([document]))
    ) == len(document.mentions)


def test_given_columns_are_kept_and_constrain_predictions(resolver):
    text = make_conllu("""
        1 Kari egen _ _ _ 0 _ _ _
        2 så _ NOUN _ _ _ _ _ _
        3 huset _ _ _ _ _ vocative _ _
    """)
    first, second, third = resolver(parse_conllu(text)[0]).tokens
    assert (first.lemma, first.head, first.relation) == ("egen", ROOT, "root")
    assert (second.pos, second.head) == ("NOUN", 0)
    assert "Tense" not in (second.features or "")
    assert (third.lemma, third.relation) == ("hus", "vocative")


def test_resolving_imports_no_heavy_library():
    code = (
        "import sys, samref; samref.load()('Kari kom. Hun lo.');"
        "print(*{'torch', 'spacy', 'transformers', 'scipy', 'sklearn', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"


def test_bakery_example_is_one_organization(resolver, example_texts):
    (bakery,) = (e for e in resolver(example_texts["nb"]).entities if "akeri" in e.name)
    assert (bakery.name, bakery.type) == ("Nordlys Bakeri", "organization")
    assert bakery.mentions[-1].text == "bakeriet"


def test_document_language_is_kept_and_validated(resolver):
    assert resolver(samref.Document("Hun kom ikke hjem.", language="sv")).language == "sv"
    with pytest.raises(samref.SamrefError, match=r"Document\.language must be one of .* 'en'"):
        resolver(samref.Document("She came.", language="en"))


def test_stages_are_selected_for_one_call(resolver):
    text, classified = "Kari Berg kom. Hun smilte.", []
    stages = Stages(predict_mentions=False, classify_names=classified.append, resolve="none")
    (document,) = resolver.run([text], stages)
    assert (classified, document.mentions, document.tokens[0].pos) == ([document], [], "PROPN")
    mention = resolver(text).mentions[1]
    assert (mention.entity.name, mention.sentence.text) == ("Kari Berg", "Hun smilte.")
    assert len(classified) == 1
