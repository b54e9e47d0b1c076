"""A whole training run, from a configuration to a model directory."""

import hashlib
import json
import logging
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch
from tokenizers import Tokenizer

from samref.document import Document
from samref.errors import SamrefError
from samref.inference.config import ModelConfig
from samref.inference.model import Model, load_tokenizer, save_config_and_tokenizer
from samref.inference.registry import get_model_directory
from samref.inference.windows import WindowSplitter, collate_windows
from samref.modeling.encoder import create_encoder
from samref.modeling.layers import convert_to_tensors
from samref.modeling.network import CoreferenceNetwork
from samref.modeling.torch_backend import TorchBackend
from samref.modeling.weights import import_model
from samref.pipeline.core import ensure_analysed
from samref.training.checkpoints import CHECKPOINT_FILE
from samref.training.compression.distillation import create_student, pseudo_label_corpora
from samref.training.compression.pruning import prune_encoder
from samref.training.config import EXPORT_SETTINGS, TrainingConfig
from samref.training.data.batches import BatchDataset, has_targets
from samref.training.data.corpora import (
    PLAIN_TEXT_FORMATS,
    LabelledDocument,
    load_held_out_keys,
    read_corpus,
    read_texts,
)
from samref.training.data.examples import make_examples
from samref.training.data.tensorize import EncodedPassage, restore_document, tensorize_example
from samref.training.evaluation import DevEvaluator
from samref.training.export.adapter_files import load_and_merge_adapters, save_adapters
from samref.training.export.onnx_export import export_model
from samref.training.initialization import create_network_from_pretrained
from samref.training.lora import add_adapters, merge_adapters
from samref.training.trainer import Trainer
from samref.utils.concurrency import get_cpu_count

log = logging.getLogger(__name__)

_RUN_FILE = "run.json"
# The part of a plain-text corpus on which subwords are counted.
_VOCABULARY_TEXT_COUNT, _VOCABULARY_TEXT_LENGTH = 8000, 40_000
_PRUNING_DOCUMENTS_PER_CORPUS = 5

_Corpora = list[list[LabelledDocument]]


def train_network(
    config: TrainingConfig, output_directory: Path, int8: bool = True, jobs: int | None = None
) -> None:
    """Train, or resume from the checkpoint in `output_directory`, and export the model there."""
    if not config.corpus:
        raise SamrefError("nothing to train on; add a [[corpus]] or name an annotated file")
    jobs = jobs or get_cpu_count()
    torch.set_num_threads(jobs)
    checkpoint_directory = output_directory / "checkpoint"
    run_config = _serialize_run_config(config)
    _check_output_directory(output_directory, checkpoint_directory, run_config)
    evaluator = DevEvaluator(config.dev)
    held_out_keys = load_held_out_keys([*config.held_out, *config.dev])
    pseudo_labelled = pseudo_label_corpora(config, held_out_keys, checkpoint_directory, jobs)
    corpora = [read_corpus(corpus, held_out_keys) for corpus in config.corpus]

    torch.manual_seed(config.seed)
    if (checkpoint_directory / CHECKPOINT_FILE).exists():
        model_config = ModelConfig.load(checkpoint_directory)
        tokenizer = load_tokenizer(checkpoint_directory)
        network = CoreferenceNetwork(create_encoder(model_config), model_config)
    else:
        network, model_config, tokenizer = _initialize_network(config, corpora, pseudo_labelled)
        save_config_and_tokenizer(checkpoint_directory, model_config, tokenizer)
        (checkpoint_directory / _RUN_FILE).write_text(run_config, encoding="utf-8")
    model_config = replace(
        model_config, **config.model_dump(include=EXPORT_SETTINGS, exclude_none=True)
    )
    if config.adapter_rank:
        add_adapters(network.analyser.encoder, config.adapter_rank, config.adapter_layers)
    passages = [
        pseudo_labelled.get(index) or _encode_corpus(corpus.path, documents, model_config, jobs)
        for index, (corpus, documents) in enumerate(zip(config.corpus, corpora, strict=True))
    ]
    if not any(has_targets(passage.load()) for corpus in passages for passage in corpus):
        raise SamrefError(f"{config.corpus[0].path}: no labels to train on; give annotated files")

    trainer = Trainer(network, config, jobs)
    model = Model(model_config, tokenizer, TorchBackend(network))
    batches = BatchDataset(passages, model_config, model.window_splitter, config)
    trainer.train(batches, checkpoint_directory, evaluate=lambda: evaluator.log_scores(model))

    network.cpu()
    if config.adapter_rank and config.encoder:
        # Export what a user builds from the stored adapters, which are quantized.
        save_adapters(network, model_config, tokenizer, config, output_directory / "adapters")
        network, _ = load_and_merge_adapters(output_directory / "adapters")
    merge_adapters(network.float().analyser.encoder)
    export_model(network, model_config, tokenizer, output_directory, int8)
    log.info("the model is in %s", output_directory)


def _serialize_run_config(config: TrainingConfig) -> str:
    """Return what must not change when a run resumes, with checksums in place of corpus paths."""
    table = config.model_dump(exclude=EXPORT_SETTINGS)
    for corpus in table["corpus"]:
        with open(corpus.pop("path"), "rb") as file:
            corpus["sha256"] = hashlib.file_digest(file, "sha256").hexdigest()
    for key in ("held_out", "dev"):
        table[key] = [Path(path).name for path in table[key]]
    return json.dumps(table, indent=1)


def _check_output_directory(directory: Path, checkpoint_directory: Path, run_config: str) -> None:
    if not (checkpoint_directory / CHECKPOINT_FILE).exists():
        if directory.exists() and any(path != checkpoint_directory for path in directory.iterdir()):
            raise SamrefError(f"{directory}: --output must be a new or empty directory")
        return
    previous = json.loads((checkpoint_directory / _RUN_FILE).read_bytes())
    for key, value in json.loads(run_config).items():
        if previous.get(key) != value:
            change = "changed" if key == "corpus" else f"was {previous.get(key)!r} and is {value!r}"
            raise SamrefError(
                f"{directory}: cannot resume, since {key} {change}; use a new --output"
            )


def _initialize_network(
    config: TrainingConfig, corpora: _Corpora, pseudo_labelled: dict[int, list[EncodedPassage]]
) -> tuple[CoreferenceNetwork, ModelConfig, Tokenizer]:
    if config.encoder:
        documents = [labelled.document for corpus in corpora for labelled in corpus]
        network, model_config, tokenizer = create_network_from_pretrained(
            config, documents, _collect_vocabulary_texts(config, corpora)
        )
    else:
        directory = get_model_directory(config.base_model)
        (network, model_config), tokenizer = import_model(directory), load_tokenizer(directory)
    splitter = WindowSplitter(tokenizer, model_config.special_token_ids)
    first_windows = (
        splitter.split_into_windows(document, model_config.window)[:1]
        for document in _sample_documents(corpora, pseudo_labelled)
    )
    padding_id = model_config.special_token_ids.padding
    batches = [convert_to_tensors(collate_windows(w, padding_id), "cpu") for w in first_windows]
    prune_encoder(network.analyser, model_config, config, batches)
    if config.teacher:
        network = create_student(network.analyser, model_config, config.teacher)
    return network, model_config, tokenizer


def _sample_documents(
    corpora: _Corpora, pseudo_labelled: dict[int, list[EncodedPassage]]
) -> Iterator[Document]:
    count = _PRUNING_DOCUMENTS_PER_CORPUS
    for corpus in corpora:
        yield from (labelled.document for labelled in corpus[:: len(corpus) // count + 1])
    for passages in pseudo_labelled.values():
        yield from (restore_document(passage.load()) for passage in passages[:count])


def _collect_vocabulary_texts(config: TrainingConfig, corpora: _Corpora) -> Iterator[list[str]]:
    """Yield the texts of each distinct corpus file."""
    by_path = {
        c.path: (c.format, labelled) for c, labelled in zip(config.corpus, corpora, strict=True)
    }
    for path, (corpus_format, documents) in by_path.items():
        if corpus_format in PLAIN_TEXT_FORMATS:
            texts = [row["text"][:_VOCABULARY_TEXT_LENGTH] for row in read_texts(path)]
            yield texts[:_VOCABULARY_TEXT_COUNT]
        else:
            yield [labelled.document.text for labelled in documents]


def _encode_corpus(
    path: str, corpus: list[LabelledDocument], config: ModelConfig, jobs: int
) -> list[EncodedPassage]:
    name = Path(path).name
    examples = [example for labelled in corpus for example in make_examples(labelled, config)]
    if examples:
        tasks = dict.fromkeys(task for example in examples for task in example.tasks)
        token_count = sum(len(example.heads) for example in examples)
        log.info("%s: %d tokens, with %s", name, token_count, ", ".join(tasks) or "no labels")
    if held_out_count := sum(labelled.train_mask.count(False) for labelled in corpus):
        log.info("%s: %d held-out sentences are excluded", name, held_out_count)
    tokens = [token for labelled in corpus for token in labelled.document.tokens]
    labels = {token.pos for token in tokens} | {token.relation for token in tokens}
    if unknown := sorted(filter(None, labels - {*config.pos_labels, *config.relation_labels})):
        log.warning("%s: the model lacks the labels %s, and ignores them", name, ", ".join(unknown))
    # The linguistic features need tags, trees and names. Predicted ones never become targets.
    documents = [example.document for example in examples if example.mention_spans is not None]
    deque(ensure_analysed(documents, jobs=jobs, predict_coreference=False), maxlen=0)
    return [EncodedPassage(len(example.heads), tensorize_example(example)) for example in examples]
