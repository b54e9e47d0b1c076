"""Prunes a multilingual vocabulary to the subwords that the training text uses."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import torch
from tokenizers import Tokenizer
from transformers import PreTrainedModel

from samref.errors import SamrefError

_WORD = re.compile(r"\w+|\S")
_LAST_LATIN_CHARACTER = "\u024f"
_CORPUS_SIZE_PRIOR = 200_000  # words; it limits the weight of a tiny corpus


def prune_vocabulary(
    tokenizer: Tokenizer, corpora: Iterable[Iterable[str]], size: int
) -> tuple[Tokenizer, list[int]]:
    """Return the pruned tokenizer and each subword's original id. Corpora have equal weight."""
    content = json.loads(tokenizer.to_str())
    model = content["model"]
    if model["type"] != "Unigram":
        raise SamrefError(
            f"vocabulary needs a SentencePiece Unigram tokenizer, got {model['type']}; "
            "set vocabulary = 0"
        )
    frequencies = _compute_subword_frequencies(tokenizer, corpora)
    special_ids = {token["id"] for token in content["added_tokens"]} | {model["unk_id"]}

    def get_priority(index: int) -> tuple[bool, float, float]:
        subword, log_probability = model["vocab"][index]
        is_letter = len(subword) == 1 and (subword <= _LAST_LATIN_CHARACTER or subword == "▁")
        return index in special_ids or is_letter, frequencies.get(index, 0.0), log_probability

    original_ids = sorted(sorted(range(len(model["vocab"])), key=get_priority, reverse=True)[:size])
    new_ids = {original: new for new, original in enumerate(original_ids)}
    model["vocab"] = [model["vocab"][index] for index in original_ids]
    model["unk_id"] = new_ids[model["unk_id"]]
    for token in content["added_tokens"]:
        token["id"] = new_ids[token["id"]]
    content["post_processor"] = None
    return Tokenizer.from_str(json.dumps(content)), original_ids


def prune_embeddings(encoder: PreTrainedModel, original_ids: list[int]) -> None:
    table = encoder.get_input_embeddings().get_parameter("weight")
    encoder.set_input_embeddings(torch.nn.Embedding.from_pretrained(table[original_ids]))
    encoder.config.vocab_size = len(original_ids)


def _compute_subword_frequencies(
    tokenizer: Tokenizer, corpora: Iterable[Iterable[str]]
) -> dict[int, float]:
    word_frequencies: dict[str, float] = defaultdict(float)
    for texts in corpora:
        counts = Counter(word for text in texts for word in _WORD.findall(text))
        total = counts.total() + _CORPUS_SIZE_PRIOR
        for word, count in counts.items():
            word_frequencies[word] += count / total
    frequencies: dict[int, float] = defaultdict(float)
    encodings = tokenizer.encode_batch_fast(list(word_frequencies), add_special_tokens=False)
    for frequency, encoding in zip(word_frequencies.values(), encodings, strict=True):
        for subword_id in encoding.ids:
            frequencies[subword_id] += frequency
    return frequencies
