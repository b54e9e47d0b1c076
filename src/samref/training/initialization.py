"""Creates a network from a pretrained encoder, with the label sets of the training corpora."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer, PreTrainedModel

from samref.analysis.lemma_rules import LemmaRule
from samref.document import Document
from samref.errors import SamrefError
from samref.inference.config import ModelConfig, SpecialTokenIds
from samref.modeling.encoder import remove_pooler
from samref.modeling.network import CoreferenceNetwork
from samref.training.compression.vocabulary import prune_embeddings, prune_vocabulary
from samref.training.config import TrainingConfig
from samref.training.data.examples import get_lemma_rule, get_morphology_labels

_IDENTITY_RULE = LemmaRule(lowercase=False, prefix="", strip="", append="")
_MIN_LABEL_COUNT = 2


def create_network_from_pretrained(
    config: TrainingConfig, documents: list[Document], vocabulary_texts: Iterable[Iterable[str]]
) -> tuple[CoreferenceNetwork, ModelConfig, Tokenizer]:
    pretrained = load_pretrained_tokenizer(config.encoder, config.revision)
    encoder = load_pretrained_encoder(config.encoder, config.revision)
    tokenizer = Tokenizer.from_str(pretrained.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if config.vocabulary:
        tokenizer, original_ids = prune_vocabulary(tokenizer, vocabulary_texts, config.vocabulary)
        prune_embeddings(encoder, original_ids)
    vocabulary, unknown = tokenizer.get_vocab(), pretrained.unk_token or pretrained.pad_token
    special_token_ids = SpecialTokenIds(
        start=vocabulary[pretrained.cls_token],
        end=vocabulary[pretrained.sep_token],
        padding=vocabulary[pretrained.pad_token],
        unknown=vocabulary[unknown],
        mask=vocabulary[pretrained.mask_token or unknown],
    )
    encoder_config = encoder.config.to_dict()
    encoder_config.pop("_name_or_path", None)
    model_config = ModelConfig(
        encoder_config, config.window, special_token_ids, **_build_label_sets(documents)
    )
    return CoreferenceNetwork(encoder, model_config), model_config, tokenizer


def load_pretrained_tokenizer(name: str, revision: str) -> Any:
    with _wrap_loading_errors(name):
        return AutoTokenizer.from_pretrained(name, revision=revision)


def load_pretrained_encoder(name: str, revision: str) -> PreTrainedModel:
    with _wrap_loading_errors(name):
        encoder = AutoModel.from_pretrained(
            name, revision=revision, use_safetensors=True, dtype=torch.float32
        )
    return remove_pooler(encoder)


@contextmanager
def _wrap_loading_errors(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # huggingface_hub, transformers and safetensors share no base class
        reason = str(error).partition("\n")[0].rstrip(".")
        raise SamrefError(f"{name}: cannot load the encoder: {reason}") from error


def _build_label_sets(documents: list[Document]) -> dict[str, Any]:
    """Return all parts of speech and relations, and the morphology and lemma rules that recur."""
    tokens = [token for document in documents for token in document.tokens]
    pair_counts = Counter(
        (token.pos, label)
        for document in documents
        for token, label in zip(document.tokens, get_morphology_labels(document), strict=True)
        if token.pos and label
    )
    pos_labels = sorted({token.pos for token in tokens if token.pos} | {"X"})
    pairs = {pair for pair, count in pair_counts.items() if count >= _MIN_LABEL_COUNT}
    pairs |= {(pos, "_") for pos in set(pos_labels) - {pos for pos, _ in pairs}}
    morphology_labels = sorted({label for _, label in pairs})
    rule_counts = Counter(filter(None, map(get_lemma_rule, tokens)))
    rules = {rule for rule, count in rule_counts.items() if count >= _MIN_LABEL_COUNT}
    return {
        "pos_labels": pos_labels,
        "morphology_labels": morphology_labels,
        "tag_pairs": sorted(
            (pos_labels.index(pos), morphology_labels.index(label)) for pos, label in pairs
        ),
        "relation_labels": sorted({t.relation for t in tokens if t.relation} | {"root", "dep"}),
        "lemma_rules": sorted(rules | {_IDENTITY_RULE}),
    }
