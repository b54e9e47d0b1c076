"""The experiments of Nøklestad 4.9: ten folds by document."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.common.corpora import load_ner_corpus
from samref.document import NAME_TYPES, Document
from samref.knowledge import Knowledge
from samref.knowledge.names import features
from samref.knowledge.names.classifier import (
    NAME_HYPERPARAMETERS,
    assign_type_probabilities,
    build_name_training_set,
)
from samref.knowledge.names.gazetteers import Gazetteer
from samref.knowledge.names.label_consistency import (
    LABEL_CONSISTENCY_THRESHOLD,
    enforce_label_consistency,
)
from samref.learning import make_learner
from samref.scoring import PRFCounts
from samref.utils.tables import format_table

FOLDS = 10
K_VALUES = (5, 11, 19, 25)
FEATURE_SETS = {
    "forms": [features.get_forms],
    "lemmas": [features.get_lemmas],
    **{
        f"lemmas + {label}": [features.get_lemmas, feature]
        for label, feature in list(features.NAME_FEATURES_BY_LABEL.items())[2:]
    },
    "all": features.NAME_FEATURES,
}

ConfusionMatrix = Counter[tuple[str, str]]  # by gold type and predicted type


def generate_folds(
    documents: list[Document], fraction: float
) -> Iterator[tuple[list[Document], list[Document]]]:
    for fold in range(FOLDS):
        training = [document for index, document in enumerate(documents) if index % FOLDS != fold]
        yield training[: round(fraction * len(training))], documents[fold::FOLDS]


def cross_validate(
    documents: list[Document],
    learner: str = "memory",
    feature_set: Sequence[features.NameFeature] = features.NAME_FEATURES,
    variants: Sequence[tuple[dict[str, Any], float]] = (({}, LABEL_CONSISTENCY_THRESHOLD),),
    fraction: float = 1,
    create_gazetteer: Callable[[], Gazetteer] = Gazetteer,
) -> list[ConfusionMatrix]:
    """Return a confusion matrix per variant: the learner's k and the document-centred threshold."""
    matrices: list[ConfusionMatrix] = [Counter() for _ in variants]
    for training, test in generate_folds(documents, fraction):
        gazetteer = create_gazetteer()
        classifier = make_learner(learner, **NAME_HYPERPARAMETERS[learner])
        classifier.fit(*build_name_training_set(training, gazetteer, feature_set))
        for counts, (setting, threshold) in zip(matrices, variants, strict=True):
            for gold in test:
                document = replace(gold, names=list(map(replace, gold.names)))
                assign_type_probabilities(
                    document, classifier.set_params(**setting), gazetteer, feature_set
                )
                enforce_label_consistency(document.names, threshold)
                counts.update(
                    (a.type, b.type) for a, b in zip(gold.names, document.names, strict=True)
                )
    return matrices


def format_accuracies(matrices: list[ConfusionMatrix]) -> list[str]:
    return [
        f"{100 * sum(matrix[label, label] for label in NAME_TYPES) / matrix.total():.1f}"
        for matrix in matrices
    ]


def format_f1_by_type(matrix: ConfusionMatrix) -> Iterator[str]:
    for name_type in NAME_TYPES:
        sizes = (
            sum(count for pair, count in matrix.items() if pair[side] == name_type)
            for side in (0, 1)
        )
        counts = PRFCounts.from_matches(matrix[name_type, name_type], *sizes)
        yield f"{name_type} {100 * counts.f1:.0f}"


def main(data: Path, cache: Path) -> None:
    for language in ("nb", "nn", "sv"):
        documents = [
            document for document in load_ner_corpus(data, cache, language) if document.names
        ]
        Random(0).shuffle(documents)
        print(f"\n{language}: {sum(len(document.names) for document in documents):,} names")
        if language == "nb":
            variants = [({"k": k}, 0) for k in K_VALUES]  # without the document-centred step
            rows = [
                [
                    title,
                    *format_accuracies(cross_validate(documents, "memory", feature_set, variants)),
                ]
                for title, feature_set in FEATURE_SETS.items()
            ]
            print(format_table(["features", *(f"k = {k}" for k in K_VALUES)], rows, markdown=True))
            for fraction in (0.1, 0.25, 0.5, 0.75):
                accuracies = format_accuracies(cross_validate(documents, fraction=fraction))
                print(f"{fraction:.0%} of the training folds:", *accuracies, flush=True)
        variants, rows = [({}, 0), ({}, LABEL_CONSISTENCY_THRESHOLD)], []
        for learner in NAME_HYPERPARAMETERS:
            matrices = cross_validate(documents, learner, variants=variants)
            rows.append([learner, *format_accuracies(matrices)])
            print(f"{learner}, F1:", ", ".join(format_f1_by_type(matrices[1])), flush=True)
        load_gazetteer = Knowledge(language).load_base_gazetteer
        matrices = cross_validate(documents, variants=variants, create_gazetteer=load_gazetteer)
        rows.append(["memory, with mined names", *format_accuracies(matrices)])
        print(format_table(["learner", "without the step", "with it"], rows, markdown=True))
