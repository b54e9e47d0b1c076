"""Classification of named entities into the six types (Nøklestad ch. 4)."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from samref.document import NAME_TYPES, Document
from samref.knowledge.mining import InsufficientDataError, make_language_directory
from samref.knowledge.names.features import NAME_FEATURES, NameFeature, extract_name_features
from samref.knowledge.names.gazetteers import LABELLED_NAMES_FILE, Gazetteer, collect_typed_names
from samref.knowledge.tables import write_table
from samref.learning.base import RowClassifier
from samref.learning.training import TuningOptions, train_classifier

NAME_HYPERPARAMETERS: dict[str, dict[str, Any]] = {
    "memory": {"k": 11, "metric": "mvdm", "threshold": 5, "decay": "inverse_distance"},
    "maxent": {"C": 1.0},
}


def get_name_model_filename(classifier: str) -> str:
    return f"names-{classifier}.npz"


def assign_type_probabilities(
    document: Document,
    classifier: RowClassifier,
    gazetteer: Gazetteer,
    features: Sequence[NameFeature] = NAME_FEATURES,
) -> None:
    """Set `type_probabilities` on each name, as input to `enforce_label_consistency`."""
    probabilities = classifier.predict_proba(
        extract_name_features(document, gazetteer, features)
    ).tolist()
    for name, row in zip(document.names or (), probabilities, strict=True):
        by_type = dict(zip(classifier.classes_.tolist(), row, strict=True))
        name.type_probabilities = [by_type.get(name_type, 0.0) for name_type in NAME_TYPES]


def build_name_training_set(
    documents: Iterable[Document],
    gazetteer: Gazetteer,
    features: Sequence[NameFeature] = NAME_FEATURES,
) -> tuple[list[list[str]], list[str]]:
    """Return feature rows and labels, and add the documents' names to `gazetteer`.

    A document's features are extracted with its names held out, to match prediction time.
    """
    documents = list(documents)
    for document in documents:
        gazetteer.add_names(collect_typed_names(document))
    rows = []
    for document in documents:
        gazetteer.add_names(collect_typed_names(document), -1)
        rows += extract_name_features(document, gazetteer, features)
        gazetteer.add_names(collect_typed_names(document))
    return rows, [name.type for document in documents for name in document.names or ()]


class NameClassifierTrainer:
    """Trains name classifiers on labelled documents and a gazetteer mined from text."""

    def __init__(
        self,
        language: str,
        load_gazetteer: Callable[[], Gazetteer],
        parameters_by_learner: Mapping[str, Mapping[str, Any]],
        tuning: TuningOptions,
    ) -> None:
        self._language, self._load_gazetteer = language, load_gazetteer
        self._parameters_by_learner, self._tuning = parameters_by_learner, tuning
        self._documents: list[Document] = []

    def add_document(self, document: Document) -> None:
        self._documents.append(document)

    def save(self, directory: Path) -> str:
        rows, types = build_name_training_set(self._documents, self._load_gazetteer())
        if len(set(types)) < 2:
            raise InsufficientDataError(
                "the names have fewer than two types; mark them with name= in MISC"
            )
        document_ids = [
            index for index, document in enumerate(self._documents) for _ in document.names or ()
        ]
        results = {
            name: train_classifier(name, parameters, rows, types, document_ids, self._tuning)
            for name, parameters in self._parameters_by_learner.items()
        }
        labelled = Gazetteer()
        for document in self._documents:
            labelled.add_names(collect_typed_names(document))
        directory = make_language_directory(directory, self._language)
        write_table(
            directory / LABELLED_NAMES_FILE, NAME_TYPES, dict(sorted(labelled.name_counts.items()))
        )
        for name, (classifier, _) in results.items():
            classifier.save(directory / get_name_model_filename(name))
        learners = " and ".join(name + note for name, (_, note) in results.items())
        return f"{learners} learned from {len(rows):,} names"
