"""Distillation: a teacher pseudo-labels plain text, and its word vectors become targets."""

import hashlib
import json
import logging
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import Any

import torch
from safetensors.numpy import save_file

from samref.document import Document
from samref.errors import SamrefError
from samref.inference.config import ModelConfig
from samref.inference.registry import get_model_directory
from samref.languages.identification import identify_language
from samref.modeling.network import CoreferenceNetwork, MultiTaskEncoder
from samref.modeling.weights import import_model
from samref.pipeline.components import PipelineComponents
from samref.segmentation.sentences import segment_document
from samref.training.config import CorpusConfig, TrainingConfig
from samref.training.data.corpora import (
    LabelledDocument,
    compute_sentence_keys,
    get_gold_ner_tags,
    read_texts,
    strip_non_alphanumeric,
)
from samref.training.data.examples import make_examples
from samref.training.data.tensorize import EncodedPassage, tensorize_example
from samref.training.device import DEVICE, HAS_CUDA
from samref.training.evaluation import predict_documents
from samref.utils.atomic_write import write_atomically

log = logging.getLogger(__name__)

_PASSAGE_LENGTH = 5500  # characters
_MIN_TRAILING_LENGTH = 300  # a shorter remainder of a long text is no passage
_PASSAGES_PER_TASK = 50
_MAX_PROCESSES = 14
_SENTENCE_END = re.compile(r"[.!?\n]")
_STUDENT_PREFIXES = ("analyser.encoder.", "analyser.word_projection.")
_INDEX_FILE = "index.json"

_MapFunction = Callable[..., Iterator[Any]]


def create_student(
    analyser: MultiTaskEncoder, model_config: ModelConfig, teacher_name: str
) -> CoreferenceNetwork:
    """Return the encoder of `analyser` under the teacher's heads, whose input it learns to give.

    The teacher's label sets replace those of `model_config`.
    """
    teacher, teacher_config = import_model(get_model_directory(teacher_name))
    for name in ("pos_labels", "morphology_labels", "tag_pairs", "relation_labels", "lemma_rules"):
        setattr(model_config, name, getattr(teacher_config, name))
    student = CoreferenceNetwork(analyser.encoder, model_config)
    weights = teacher.state_dict()
    heads = {name: weights[name] for name in weights if not name.startswith(_STUDENT_PREFIXES)}
    student.load_state_dict(heads, strict=False)
    return student


def pseudo_label_corpora(
    config: TrainingConfig, held_out_keys: set[str], cache_directory: Path, jobs: int
) -> dict[int, list[EncodedPassage]]:
    """Return each "taught" corpus by its index. A resumed run reuses the cached labels."""
    corpora = {}
    with _create_labelling_pool(jobs) as map_function:
        for index, corpus in enumerate(config.corpus):
            if corpus.format != "taught":
                continue
            directory = cache_directory / _get_cache_name(corpus, config)
            if not (directory / _INDEX_FILE).exists():
                log.info("pseudo-labelling %s with %s", Path(corpus.path).name, config.teacher)
                thread_count = 1 if HAS_CUDA else jobs
                labeller = _PseudoLabeller(config.teacher, held_out_keys, directory, thread_count)
                _label_passages(
                    list(_sample_passages(corpus, held_out_keys)), labeller, map_function
                )
            rows = json.loads((directory / _INDEX_FILE).read_bytes())
            if not rows:
                raise SamrefError(f"{corpus.path}: no text in {' or '.join(corpus.language)}")
            corpora[index] = [EncodedPassage(size, directory / name) for _, name, size in rows]
    _load_teacher.cache_clear()
    return corpora


def _get_cache_name(corpus: CorpusConfig, config: TrainingConfig) -> str:
    """Return a digest of everything that determines the labels."""
    with open(corpus.path, "rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    key = corpus.language, corpus.words, corpus.exclude, config.teacher, config.held_out, config.dev
    digest.update(json.dumps(key).encode())
    return f"pseudo-labels-{digest.hexdigest()[:12]}"


@contextmanager
def _create_labelling_pool(jobs: int) -> Iterator[_MapFunction]:
    """Decoding is in Python, so it takes many processes to saturate a GPU."""
    if not HAS_CUDA:
        yield map
        return
    count = min(jobs, _MAX_PROCESSES)
    with ProcessPoolExecutor(count, get_context("spawn"), torch.set_num_threads, (1,)) as pool:
        yield pool.map


@cache
def _load_teacher(name: str) -> PipelineComponents:
    return PipelineComponents(name, device=DEVICE.type)


@dataclass
class _PseudoLabeller:
    teacher: str
    held_out_keys: set[str]
    directory: Path
    jobs: int

    def __call__(self, task_id: int, documents: list[Document]) -> list[tuple[str, str, int]]:
        """Label and store `documents`. Return each passage's id, file name and token count."""
        for document in documents:
            segment_document(document)
        documents = [
            document
            for document in documents
            if document.tokens and self.held_out_keys.isdisjoint(compute_sentence_keys(document))
        ]
        model = _load_teacher(self.teacher).model
        rows: list[tuple[str, str, int]] = []
        for document in predict_documents(model, documents, self.jobs):
            train_mask = [True] * len(document.sentences)
            labelled = LabelledDocument(document, get_gold_ner_tags(document), train_mask)
            for example in make_examples(labelled, model.config):
                filename = f"{task_id}-{len(rows)}.safetensors"
                save_file(tensorize_example(example), self.directory / filename)
                rows.append((str(document.id), filename, len(example.heads)))
        return rows


def _label_passages(
    documents: list[Document], labeller: _PseudoLabeller, map_function: _MapFunction
) -> None:
    labeller.directory.mkdir(parents=True, exist_ok=True)
    starts = range(0, len(documents), _PASSAGES_PER_TASK)
    tasks = (documents[start : start + _PASSAGES_PER_TASK] for start in starts)
    rows = [row for result in map_function(labeller, starts, tasks) for row in result]
    with write_atomically(labeller.directory / _INDEX_FILE) as temporary_path:
        temporary_path.write_text(json.dumps(rows), encoding="utf-8")


def _sample_passages(corpus: CorpusConfig, held_out_keys: set[str]) -> Iterator[Document]:
    """Yield random passages from the whole file, up to `corpus.words`."""
    rows = list(read_texts(corpus.path))
    # A text with a held-out sentence is excluded, as are its translations, which share its id.
    excluded_ids = {
        row["id"]
        for row in rows
        if any(fnmatchcase(row["id"], pattern) for pattern in corpus.exclude)
        or not held_out_keys.isdisjoint(
            map(strip_non_alphanumeric, _SENTENCE_END.split(row["text"]))
        )
    }
    positions = [
        (row, start)
        for row in rows
        if row["id"] not in excluded_ids and row["language"] in ("", *corpus.language)
        for start in range(0, max(len(row["text"]) - _MIN_TRAILING_LENGTH, 1), _PASSAGE_LENGTH)
    ]
    Random(0).shuffle(positions)
    word_count = 0
    for row, start in positions:
        text = _slice_at_line_breaks(row["text"], start)
        language = row["language"] or identify_language(text)
        if language in corpus.language:
            word_count += len(text.split())
            yield Document(text, id=f"{row['id']}:{start}", language=language)
        if word_count >= corpus.words:
            return


def _slice_at_line_breaks(text: str, start: int) -> str:
    """Return the passage at `start`, with each end moved to the next line break if one is near."""

    def find_boundary(offset: int) -> int:
        return max(text.find("\n", offset, offset + _PASSAGE_LENGTH // 2), offset) if offset else 0

    return text[find_boundary(start) : find_boundary(start + _PASSAGE_LENGTH)]
