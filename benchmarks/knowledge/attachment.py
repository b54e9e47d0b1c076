"""PP attachment against the treebanks.

With the cache of analysed text, each learner and labelling is also retrained and compared.
"""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks.common.corpora import (
    load_analysed_text,
    load_dev_treebank,
    load_treebank,
    reanalyse_documents,
)
from benchmarks.common.goals import TargetChecker
from samref.document import Document
from samref.knowledge import Knowledge
from samref.knowledge.attachment.candidates import (
    AMBIGUOUS,
    CONSECUTIVE,
    find_prepositional_phrases,
    find_training_phrases,
)
from samref.knowledge.attachment.classifier import Attachment, attach_with_classifier, get_tree_site
from samref.knowledge.attachment.training import (
    ATTACHMENT_HYPERPARAMETERS,
    LABELLING_STRATEGIES,
    LabelFreeTrainer,
)

Sites = dict[tuple[int, int], str]  # by document and preposition


def collect_gold_sites(documents: list[Document], positions: Collection[str]) -> Sites:
    return {
        (number, phrase.preposition): site
        for number, document in enumerate(documents)
        for phrase in find_training_phrases(document)
        if phrase.position in positions and (site := get_tree_site(document, phrase))
    }


def compute_accuracy(
    cases: Sites, documents: list[Document], attach: Callable[[Document], list[Attachment]]
) -> float:
    """A case that is not found counts as wrong."""
    predicted = {
        (index, word): attachment.site
        for index, document in enumerate(documents)
        for attachment in attach(document)
        for word in range(attachment.phrase.start, attachment.phrase.preposition + 1)
    }
    return 100 * sum(predicted.get(key) == site for key, site in cases.items()) / len(cases)


def compute_majority_baseline(cases: Sites) -> float:
    return 100 * max(Counter(cases.values()).values()) / len(cases)


def print_coverage(knowledge: Knowledge, documents: list[Document]) -> None:
    """A gold phrase is a preposition whose nominal head is an nmod (noun) or an obl (verb)."""
    gold: Sites = {}
    for number, document in enumerate(documents):
        for index, token in enumerate(document.tokens):
            if token.pos == "ADP" and token.relation == "case" and token.head > index:
                relation = document.tokens[token.head].relation.partition(":")[0]
                if relation in ("nmod", "obl"):
                    gold[number, index] = "noun" if relation == "nmod" else "verb"
    covered = {
        (number, index)
        for number, document in enumerate(documents)
        for phrase in find_prepositional_phrases(document)
        for index in range(phrase.start, phrase.preposition + 1)
    }
    coverage = 100 * len(covered & gold.keys()) / len(gold)
    print(f"\n{knowledge.language}, all {len(gold):,} phrases: coverage {coverage:.1f}")
    for method in ("label-free", "treebank"):
        accuracy = compute_accuracy(gold, documents, partial(knowledge.attach, method=method))
        print(f"{method} {accuracy:.1f}, majority {compute_majority_baseline(gold):.1f}")


def copy_arcs(gold: Document, parsed: Document) -> Document:
    pairs = zip(gold.tokens, parsed.tokens, strict=True)
    return replace(gold, tokens=[replace(a, head=b.head, relation=b.relation) for a, b in pairs])


def compare_learners(knowledge: Knowledge, cache: Path, documents: list[Document]) -> None:
    trainer = LabelFreeTrainer(knowledge.language, lambda: knowledge.compounds)
    for document in load_analysed_text(cache, knowledge.language):
        trainer.add_document(document)
    cases = collect_gold_sites(documents, [AMBIGUOUS])
    for trainer.labelling, trainer.learner in product(
        LABELLING_STRATEGIES, ATTACHMENT_HYPERPARAMETERS
    ):
        learner, summary = trainer.fit()
        attach = partial(attach_with_classifier, classifier=learner, compounds=knowledge.compounds)
        score = compute_accuracy(cases, documents, attach)
        print(f"{trainer.labelling}: {summary}: {score:.1f}")


def main(data: Path, cache: Path | None = None) -> None:
    targets = TargetChecker()
    for language in ("nb", "nn", "sv"):
        knowledge, dev = Knowledge(language), load_dev_treebank(data, language)
        parsed, train_and_dev = reanalyse_documents(dev), [*load_treebank(data, language), *dev]
        print_coverage(knowledge, dev)
        rows = {
            "label-free": ("label-free", dev),
            "treebank": ("treebank", dev),
            "parser": ("parser", list(map(copy_arcs, dev, parsed))),
            "parser, predicted tags": ("parser", parsed),
        }
        for positions in ([AMBIGUOUS], [AMBIGUOUS, CONSECUTIVE]):
            cases = collect_gold_sites(dev, positions)
            print(f"\n{language}, {' and '.join(positions)}")
            print(f"dev, {len(cases):,} cases: majority {compute_majority_baseline(cases):.1f}")
            scores = {
                title: compute_accuracy(cases, documents, partial(knowledge.attach, method=method))
                for title, (method, documents) in rows.items()
            }
            print(", ".join(f"{title} {score:.1f}" for title, score in scores.items()))
            cases = collect_gold_sites(train_and_dev, positions)
            score = compute_accuracy(
                cases, train_and_dev, partial(knowledge.attach, method="label-free")
            )
            print(
                f"train and dev, {len(cases):,} cases: "
                f"majority {compute_majority_baseline(cases):.1f}, "
                f"label-free {score:.1f}"
            )
            if positions == [AMBIGUOUS]:
                targets.check_min("the default", scores["parser"], 82)
                targets.check_min(
                    "label-free over the majority", score - compute_majority_baseline(cases), 5
                )
                if language == "nb":
                    targets.check_min("label-free", score, 72.5)
        if cache:
            compare_learners(knowledge, cache, train_and_dev)
    targets.exit_with_status()
