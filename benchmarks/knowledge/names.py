"""The name classifiers on the dev sets."""

from dataclasses import replace
from pathlib import Path

from benchmarks.common.corpora import (
    load_dev_treebank,
    load_swedish_ner_corpus,
    reanalyse_documents,
)
from benchmarks.common.goals import TargetChecker
from samref.document import NAME_TYPES, Document
from samref.knowledge import Knowledge
from samref.knowledge.names.label_consistency import LABEL_CONSISTENCY_THRESHOLD
from samref.knowledge.store import NAME_CLASSIFIERS
from samref.scoring import PRFCounts

END_TO_END_TARGETS = {"nb": 85, "nn": 83, "sv": 80}


def compute_f1(key: list[Document], response: list[Document], types: tuple[str, ...]) -> float:
    expected, predicted = (
        {
            (index, name.words, name.type)
            for index, document in enumerate(documents)
            for name in document.names or ()
            if name.type in types
        }
        for documents in (key, response)
    )
    return 100 * PRFCounts.from_matches(len(expected & predicted), len(expected), len(predicted)).f1


def main(data: Path) -> None:
    targets = TargetChecker()
    for language, target in END_TO_END_TARGETS.items():
        knowledge, types = Knowledge(language), NAME_TYPES[: 3 if language == "sv" else 6]
        key = (
            list(load_swedish_ner_corpus(data, "sv-pud-dev.iob2"))
            if language == "sv"
            else load_dev_treebank(data, language)
        )
        for document in key:
            document.names = [name for name in document.names or () if name.type in types]
        predicted = reanalyse_documents(key)
        gold_spans = [
            replace(analysed, names=list(map(replace, gold.names)))
            for analysed, gold in zip(predicted, key, strict=True)
        ]
        count = sum(len(document.names) for document in key)
        print(f"\n{language}, {count:,} names: without, and with, the document-centred step")
        results = {}
        for classifier in NAME_CLASSIFIERS:
            for threshold in (0, LABEL_CONSISTENCY_THRESHOLD):
                for document in predicted + gold_spans:
                    knowledge.classify_names(document, classifier, threshold)
                results[classifier, "F1", threshold] = compute_f1(key, predicted, types)
                if classifier != "network":
                    results[classifier, "gold spans", threshold] = compute_f1(
                        key, gold_spans, NAME_TYPES
                    )
        for (classifier, measure, threshold), without_step in results.items():
            if not threshold:
                with_step = results[classifier, measure, LABEL_CONSISTENCY_THRESHOLD]
                print(f"{classifier}, {measure}: {without_step:.1f}, {with_step:.1f}")
        targets.check_min(
            "memory, type accuracy",
            results["memory", "gold spans", LABEL_CONSISTENCY_THRESHOLD],
            85,
        )
        targets.check_min(
            "the default, F1", results["network", "F1", LABEL_CONSISTENCY_THRESHOLD], target
        )
    targets.exit_with_status()
