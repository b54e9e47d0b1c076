"""Building a knowledge directory from analysed documents."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from samref.document import Document
from samref.errors import SamrefError, check_choice
from samref.knowledge.animacy.mining import AnimacyMiner
from samref.knowledge.attachment.training import (
    ATTACHMENT_HYPERPARAMETERS,
    LABELLING_STRATEGIES,
    LabelFreeTrainer,
    TreebankTrainer,
)
from samref.knowledge.compounds import CompoundSplitter, LexiconMiner
from samref.knowledge.mining import InsufficientDataError, Miner, MiningResult, run_miners
from samref.knowledge.names.classifier import NAME_HYPERPARAMETERS, NameClassifierTrainer
from samref.knowledge.names.descriptors import DescriptorMiner
from samref.knowledge.names.gazetteers import GazetteerMiner
from samref.knowledge.names.gender import GenderMiner
from samref.knowledge.store import Knowledge
from samref.knowledge.word_spaces.builder import WordSpaceBuilder
from samref.learning.training import NO_TUNING, TuningOptions, resolve_parameters

#: In saving order: later components use the lexicon to split compounds.
KNOWLEDGE_COMPONENTS = (
    "lexicon",
    "gazetteer",
    "first-names",
    "descriptions",
    "animacy",
    "attachment",
    "word-space",
)


# These override a bundled model and cannot be summed with it, so by default they need much text.
_MODEL_COMPONENTS = ("attachment", "word-space")
_MIN_MODEL_TOKENS = 500_000


class _MinimumSizeGuard:
    """Wraps a miner, which then saves only if its corpus has _MIN_MODEL_TOKENS tokens."""

    def __init__(self, part: str, create_miner: Callable[[str], Miner], language: str) -> None:
        self._part, self._miner, self._token_count = part, create_miner(language), 0

    def add_document(self, document: Document) -> None:
        self._token_count += len(document.tokens)
        self._miner.add_document(document)

    def save(self, directory: Path) -> str:
        if self._token_count < _MIN_MODEL_TOKENS:
            raise InsufficientDataError(
                f"{self._part} is skipped, since it needs {_MIN_MODEL_TOKENS:,}; "
                f"give more text, or --part {self._part}"
            )
        return self._miner.save(directory)


def mine_text(
    documents: Iterable[Document],
    output: str | Path,
    parts: Collection[str] | None = None,
    max_vocabulary_size: int | None = None,
) -> list[MiningResult]:
    """Mine the knowledge that needs no labels, in one pass.

    Args:
        documents: Resolved documents.
        output: The knowledge directory to write to.
        parts: Names from KNOWLEDGE_COMPONENTS. By default all, but "attachment" and "word-space"
            only for a language with at least 500,000 tokens.
        max_vocabulary_size: Prune the word space to this many words.

    Returns:
        A summary of each file that was written.

    Raises:
        SamrefError: A part is unknown, or no part had enough data.
    """
    for part in parts or ():
        check_choice("part", part, KNOWLEDGE_COMPONENTS)
    factories: dict[str, Callable[[str], Miner]] = {
        "lexicon": LexiconMiner,
        "gazetteer": GazetteerMiner,
        "first-names": GenderMiner,
        "descriptions": DescriptorMiner,
        "animacy": lambda language: AnimacyMiner(language, _make_splitter_loader(language, output)),
        "attachment": lambda language: LabelFreeTrainer(
            language, _make_splitter_loader(language, output)
        ),
        "word-space": partial(WordSpaceBuilder, max_vocabulary_size=max_vocabulary_size),
    }
    if parts is None:
        for part in _MODEL_COMPONENTS:
            factories[part] = partial(_MinimumSizeGuard, part, factories[part])
    selected = [factories[part] for part in KNOWLEDGE_COMPONENTS if parts is None or part in parts]
    return run_miners(documents, selected, output)


def train_name_classifiers(
    documents: Iterable[Document],
    output: str | Path,
    learners: Sequence[str] = tuple(NAME_HYPERPARAMETERS),
    settings: Mapping[str, Any] | None = None,
    tuning: TuningOptions = NO_TUNING,
) -> list[MiningResult]:
    """Train name classifiers on documents whose names are labelled."""
    parameters = {}
    for learner in learners:
        check_choice("learner", learner, NAME_HYPERPARAMETERS)
        parameters[learner] = resolve_parameters(
            learner, NAME_HYPERPARAMETERS[learner], settings or {}, tuning
        )

    def create_trainer(language: str) -> Miner:
        knowledge = _load_partial_knowledge(language, output)
        return NameClassifierTrainer(language, knowledge.load_base_gazetteer, parameters, tuning)

    return run_miners(documents, [create_trainer], output)


def train_attachment_classifier(
    documents: Iterable[Document],
    output: str | Path,
    method: str = "label-free",
    learner: str = "maxent",
    labelling: str | None = None,
    settings: Mapping[str, Any] | None = None,
    tuning: TuningOptions = NO_TUNING,
) -> list[MiningResult]:
    """Train a PP attachment classifier: without labels, or on the documents' trees."""
    check_choice("method", method, ("label-free", "treebank"))
    check_choice("learner", learner, ATTACHMENT_HYPERPARAMETERS)
    if labelling and method == "treebank":
        raise SamrefError("labelling has no effect with method=treebank, which has gold labels")
    strategy = labelling or "association"
    check_choice("labelling", strategy, LABELLING_STRATEGIES)
    parameters = resolve_parameters(
        learner, ATTACHMENT_HYPERPARAMETERS[learner], settings or {}, tuning
    )

    def create_trainer(language: str) -> Miner:
        compounds = _make_splitter_loader(language, output)
        if method == "treebank":
            return TreebankTrainer(language, compounds, learner, parameters, tuning)
        return LabelFreeTrainer(
            language, compounds, learner, parameters, tuning, labelling=strategy
        )

    return run_miners(documents, [create_trainer], output)


def _load_partial_knowledge(language: str, output: str | Path) -> Knowledge:
    return Knowledge(language, output if Path(output, language).is_dir() else None)


def _make_splitter_loader(language: str, output: str | Path) -> Callable[[], CompoundSplitter]:
    return lambda: _load_partial_knowledge(language, output).compounds
