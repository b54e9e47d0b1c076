import pickle
from copy import deepcopy

import pytest
from helpers import format_conllu

from samref.document import Token
from samref.formats import as_json, from_json, read_documents

TEXT = "Kari Berg kom til Voss.  Hun smilte."


def test_morph_parses_features_and_is_read_only():
    token = Token("bilen", 0, 5, features="Definite=Def|Number=Sing")
    assert token.morph == {"Definite": "Def", "Number": "Sing"}
    with pytest.raises(TypeError):
        token.morph["Number"] = "Plur"
    token.features = None
    assert token.morph == {}


@pytest.mark.parametrize("source", ["pipeline", "copy", "pickle", "json", "conllu"])
def test_mentions_refer_to_their_sentence_and_entity(resolver, tmp_path, source):
    document = resolver(TEXT)
    if source == "copy":
        document = deepcopy(document)
    elif source == "pickle":
        document = pickle.loads(pickle.dumps(document))
    elif source == "json":
        document = from_json(as_json(document))
    elif source == "conllu":
        (tmp_path / "a.conllu").write_text(format_conllu([document]), "utf-8")
        (document,) = read_documents(tmp_path / "a.conllu")
    pronoun = document.mentions[-1]
    assert pronoun.entity is document.entities[0]
    assert pronoun.sentence is document.sentences[1]
    sentence = pronoun.sentence
    assert sentence.text == document.text[sentence.start : sentence.end] == "Hun smilte."
