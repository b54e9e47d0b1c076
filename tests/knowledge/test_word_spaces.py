from pathlib import Path
from random import Random

import numpy as np
import pytest
from helpers import make_tagged_document
from scipy.sparse import csr_array
from sklearn.metrics import normalized_mutual_info_score

from samref.knowledge.word_spaces import builder as word_space_builder
from samref.knowledge.word_spaces.model import WORD_SPACE_MODELS, WordSpace
from samref.knowledge.word_spaces.similarity import MutualInformation

TOPICS = ["hund katt hest ku sau geit", "bil buss tog båt fly trikk", "rød blå gul grå lilla brun"]


def build_space():
    builder, random = word_space_builder.WordSpaceBuilder("nb"), Random(0)
    for topic in TOPICS * 20:
        builder.add_document(
            make_tagged_document(
                " ".join(f"{word}/NOUN" for word in random.sample(topic.split(), 5))
            )
        )
    return builder.build()


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("model", WORD_SPACE_MODELS)
def test_words_of_one_topic_are_similar(tmp_path, model, compact):
    (build_space().prune_vocabulary(18) if compact else build_space()).save(tmp_path / "space.npz")
    space = WordSpace.load(tmp_path / "space.npz")
    top = space.top_ten("Hund", model)
    assert {word for word, _ in top[:5]} == set(TOPICS[0].split()[1:])
    assert space.best_match("hund", model) == top[0][0]
    assert space.similarity("hund", top[0][0], model) == pytest.approx(top[0][1], abs=1e-5)
    assert (space.similarity("hund", "buss", model) or 0) < 0.1
    assert (space.similarity("hund", "ukjent", model), space.top_ten("ukjent", model)) == (None, [])


def test_intersection_has_words_of_both_scopes():
    assert set(build_space().intersection("bil", "plain")) == set(TOPICS[1].split()[1:])


def test_buffer_size_does_not_change_result(monkeypatch):
    unbatched = build_space()
    monkeypatch.setattr(word_space_builder, "_BUFFER_SIZE", 7)
    for model in WORD_SPACE_MODELS:
        assert build_space().top_ten("tog", model) == unbatched.top_ten("tog", model)


def test_mutual_information_matches_scikit_learn():
    rows = np.array([[2, 1, 1, 0, 0, 0, 0], [1, 3, 0, 1, 0, 0, 0]])
    assert MutualInformation(csr_array(rows)).score_pairs([0], [1])[0] == pytest.approx(
        normalized_mutual_info_score(*(rows > 0))
    )


@pytest.mark.parametrize(
    ("language", "word", "near", "far"),
    [("nb", "mor", "far", "gitar"), ("nn", "mor", "far", "film"), ("sv", "bil", "fordon", "sorg")],
)
def test_bundled_spaces_rank_related_word_higher(run_cli, language, word, near, far):
    lines = run_cli(
        "wordspace", "similar", word, near, far, "--language", language
    ).out.splitlines()
    first, second = (float(line.split("\t")[1]) for line in lines)
    assert first > second + 0.2
    assert len(run_cli("wordspace", "similar", word, "--language", language).out.splitlines()) == 10


def test_built_space_adds_to_bundled_space(run_cli):
    text = "Hunden jager katten. Gutten leser boka. " * 6
    assert (
        run_cli("wordspace", "build", "-o", "custom", "--language", "nb", stdin=text.encode()).code
        == 0
    )
    similar = "wordspace", "similar", "--measure", "plain"
    neighbours = run_cli(*similar, "hund", "--knowledge", "custom").out.splitlines()
    assert 0 < len(neighbours) < 10
    for words in (["bil"], ["mor", "far"]):
        assert (
            run_cli(*similar, *words, "--knowledge", "custom").out == run_cli(*similar, *words).out
        )
    assert "not in the nb word space" in run_cli(*similar, "xqzt", "--knowledge", "custom").err


def test_synlex_option_reads_levels_and_rejects_other_files(run_cli):
    Path("syn.xml").write_text(
        '<?xml version="1.0" encoding="ISO-8859-1"?><synonyms>'
        '<syn level="4.5"><w1>båt</w1><w2>skuta</w2></syn></synonyms>',
        "latin-1",
    )
    assert run_cli("wordspace", "similar", "skuta", "--synlex", "syn.xml").out == "båt\t4.500\n"
    Path("syn.xml").write_text("båt;skuta")
    assert "not SynLex" in run_cli("wordspace", "similar", "skuta", "--synlex", "syn.xml").err


def test_published_synlex_file_is_read(data_directory):
    from samref.knowledge.synonyms import SynLex

    assert (
        SynLex(data_directory / "lexicons" / "synlex.xml").get_synonymy_level("börja", "starta") > 4
    )
