import pickle
import shutil

import pytest
from conftest import STORED_DIRECTORY, require_extra_or_skip
from helpers import get_chain_texts

from samref.document import Document, Edit
from samref.errors import SamrefError

pytestmark = pytest.mark.slow

TEXT = "Kari Berg kom. Hun smilte."


@pytest.fixture(scope="module", autouse=True)
def nlp():
    require_extra_or_skip("spacy", "spacy")
    import spacy

    pipeline = spacy.blank("nb")
    pipeline.add_pipe("samref")
    return pipeline


def get_clusters(doc):
    return [[span.text for span in group] for group in doc.spans.values()]


def test_span_groups_equal_the_pipeline_output(nlp, resolver, example_texts):
    texts = [TEXT, "", *example_texts.values()]
    for doc, document in zip(nlp.pipe(texts), resolver.pipe(texts), strict=True):
        assert (get_clusters(doc), doc._.resolved_text) == (
            get_chain_texts(document),
            document.resolved(),
        )
    assert nlp(TEXT).spans["coref_clusters_1"].attrs["name"] == "Kari Berg"


def test_existing_tokens_and_annotations_are_preserved(nlp):
    from spacy.tokens import Doc

    words = ["Kari Berg", "kom.", "Hun", "smilte."]
    doc = Doc(nlp.vocab, words, ents=["B-PER", "O", "O", "O"], heads=[1, 1, 3, 3], deps=["x"] * 4)
    doc.spans["custom"], doc.spans["coref_clusters_9"] = [doc[1:2]], [doc[1:2]]
    doc = nlp(doc)
    assert ([token.text for token in doc], doc.ents[0].label_) == (words, "PER")
    assert get_clusters(doc) == [["kom."], ["Kari Berg", "Hun"]]


def test_annotations_survive_serialization_and_multiprocessing(nlp):
    from spacy.tokens import Doc, DocBin

    doc = nlp(TEXT)
    copies = [
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        *DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab),
        *nlp.pipe([TEXT] * 4, n_process=2, batch_size=1),
        pickle.loads(pickle.dumps(nlp))(TEXT),  # as spaCy does for a spawned process
    ]
    for copy in copies:
        assert get_clusters(copy) == [["Kari Berg", "Hun"]]
        assert copy._.resolved_text == "Kari Berg kom. Kari Berg smilte."


def create_nlp(**config):
    import spacy

    pipeline = spacy.blank("sv")
    pipeline.add_pipe("samref", config=config)
    return pipeline


def test_rewriting_options_are_applied():
    assert create_nlp(style="bracket")(TEXT)._.resolved_text.endswith("Hun [Kari Berg] smilte.")


def test_edit_without_an_entity_survives_serialization(nlp, monkeypatch):
    from spacy.tokens import DocBin

    edits = [Edit(0, 2, "De", "Kari og Ola", 0)]
    monkeypatch.setattr(Document, "edits", lambda self, **options: edits)
    (doc,) = DocBin().from_bytes(DocBin(docs=[nlp("De kom.")]).to_bytes()).get_docs(nlp.vocab)
    assert doc._.resolved_text == "Kari og Ola kom."


@pytest.mark.parametrize("option", ["resolver", "relations", "device", "once"])
def test_invalid_option_is_refused_when_the_component_is_added(option):
    with pytest.raises(ValueError, match=f"{option} must be one of"):
        create_nlp(**{option: "best"}, entities="names.csv")


def test_saved_pipeline_keeps_its_config(tmp_path):
    import spacy

    create_nlp(entities=[{"name": "Anna Lind", "aliases": ["Anna"]}]).to_disk(tmp_path)
    assert spacy.load(tmp_path)("Anna kom hem. Hon sov.")._.resolved_text.endswith("Anna Lind sov.")


def test_saved_pipeline_loads_without_the_original_files(tmp_path):
    import spacy

    sources = tmp_path / "sources"
    shutil.copytree(STORED_DIRECTORY / "network-v2", sources / "network")
    shutil.copytree(STORED_DIRECTORY / "knowledge-v1", sources / "knowledge")
    shutil.copytree(STORED_DIRECTORY / "resolvers-v1", sources / "resolvers")
    (sources / "names.csv").write_text("name,id\nKari Berg,Q1\n")
    original = create_nlp(
        resolver=f"salience:model={sources / 'resolvers'}",
        model=str(sources / "network"),
        knowledge=str(sources / "knowledge"),
        entities=str(sources / "names.csv"),
        language="nb",
        singletons=True,
    )
    expected = [group.attrs for group in original(TEXT).spans.values()]
    assert "Q1" in [attributes["known_id"] for attributes in expected]
    original.to_disk(tmp_path / "saved")
    shutil.rmtree(sources)
    moved_path = (tmp_path / "saved").rename(tmp_path / "moved")
    spacy.load(moved_path).to_disk(moved_path)
    assert [group.attrs for group in spacy.load(moved_path)(TEXT).spans.values()] == expected


def test_stored_assets_of_version_1_load():
    pipeline = create_nlp(entities="missing.csv")
    pipeline.get_pipe("samref").from_disk(STORED_DIRECTORY / "spacy-assets-v1")
    assert pipeline(TEXT).spans["coref_clusters_1"].attrs["known_id"] == "Q1"


def test_pipeline_saved_without_assets_uses_the_configured_paths(tmp_path):
    import spacy

    entities_path = STORED_DIRECTORY / "spacy-assets-v1" / "entities.csv"
    create_nlp(entities=str(entities_path)).to_disk(tmp_path, exclude=["samref"])
    assert spacy.load(tmp_path)(TEXT).spans["coref_clusters_1"].attrs["known_id"] == "Q1"


def test_error_handler_gets_only_the_failing_doc(monkeypatch):
    monkeypatch.setattr("samref.limits.MAX_DOCUMENT_LENGTH", 30)
    pipeline, calls = create_nlp(), []
    texts = [TEXT, TEXT * 2, "Ja."]
    with pytest.raises(SamrefError):
        list(pipeline.pipe(texts))
    pipeline.set_error_handler(lambda name, _, docs, error: calls.append((name, docs[0].text)))
    assert [doc.text for doc in pipeline.pipe(texts)] == [TEXT, "Ja."]
    pipeline(texts[1])
    assert calls == [("samref", texts[1])] * 2
