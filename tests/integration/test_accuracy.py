"""The bundled model on 16 documents of each dev set. Each floor is within a point of its score."""

from itertools import islice

import pytest

from samref.analysis.reset import clear_analysis
from samref.formats import read_documents
from samref.scoring import score_documents


@pytest.mark.parametrize(
    ("name", "language", "floors"),
    [
        ("coref/nb-dev", "nb", {"conll": 74.4, "las": 92.4, "lemmas": 97.5, "names": 87.8}),
        ("coref/nn-dev", "nn", {"conll": 72.8, "las": 89.2, "lemmas": 96.6, "names": 83.2}),
        ("coref/sv-dev", "sv", {"conll": 76.8}),
    ],
)
def test_dev_scores_reach_their_floors(resolver, data_directory, name, language, floors):
    key, inputs = (
        list(islice(read_documents(data_directory / f"{name}.conllu", coreference=gold), 16))
        for gold in (True, False)
    )
    for document in inputs:
        clear_analysis(document)
    response = list(resolver.pipe(inputs))
    report = score_documents(key, response, layers=True)
    scores = {"conll": report.conll} | {
        metric: values["f1"] for metric, values in report.compute_scores().items()
    }
    assert {key: scores[key] for key in floors if scores[key] < floors[key]} == {}
    assert {document.language for document in response} == {language}
