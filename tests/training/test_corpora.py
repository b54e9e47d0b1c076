import pytest
from helpers import make_conllu, parse_conllu
from toy_models import CORPUS

pytestmark = pytest.mark.usefixtures("torch")


def test_held_out_sentences_are_excluded_under_any_tokenization(tmp_path):
    from samref.training.config import CorpusConfig
    from samref.training.data.corpora import load_held_out_keys, read_corpus

    dev_path, train_path = tmp_path / "dev.conllu", tmp_path / "train.conllu"
    dev_path.write_text(make_conllu("1 Menneskerettighetsdomstolen\n2 i\n3 EU-land"))
    train_path.write_text(
        CORPUS + make_conllu("1 Menneskerettighetsdomstolen\n2 i\n3 EU\n4 -\n5 land")
    )
    (labelled,) = read_corpus(CorpusConfig(path=str(train_path)), load_held_out_keys([dev_path]))
    assert labelled.train_mask == [True, True, False]


def test_ud_v1_trees_are_converted_to_v2():
    from samref.training.data.ud_v1 import convert_ud_v1

    (document,) = parse_conllu(
        make_conllu("""
        1 Köp _ VERB _ _ 0 root _ _
        2 te _ NOUN _ _ 1 dobj _ _
        3 och _ CONJ _ _ 2 cc _ _
        4 mat _ NOUN _ _ 2 conj _ _
        5 söndag _ NOUN _ _ 1 nmod _ _
        """)
    )
    convert_ud_v1(document)
    assert [token.relation for token in document.tokens] == ["root", "obj", "cc", "conj", "obl"]
    assert (document.tokens[2].pos, document.tokens[2].head) == ("CCONJ", 3)
