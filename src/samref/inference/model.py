"""A loaded model, and the interface of the backends that run its network."""

from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from samref.inference.config import TOKENIZER_FILE, ModelConfig, make_corrupt_model_error
from samref.inference.windows import WindowSplitter

Tensors = dict[str, NDArray[Any]]

#: The network's graphs, with the names of their outputs.
GRAPH_OUTPUTS = {
    "analyser": ("vectors", "pos", "morphology", "lemma", "ner", "mention", "arc", "start", "end"),
    "labeller": ("relation",),
    "antecedents": ("top_k_indices", "probabilities"),
}


class Backend(Protocol):
    """Runs the network's graphs. Threads may call it concurrently."""

    #: The maximum number of subwords in a batch of several windows.
    max_batch_subwords: int
    #: A window is padded to a multiple of this, and batched with others of the same padded size.
    pad_to_multiple_of: int
    #: The number of features that the antecedent scorer takes for a pair.
    pair_feature_count: int

    def run_graph(self, graph_name: str, inputs: Tensors) -> Tensors:
        """Return the outputs that `GRAPH_OUTPUTS` lists for `graph_name`."""


class Model:
    def __init__(self, config: ModelConfig, tokenizer: Tokenizer, backend: Backend) -> None:
        self.config = config
        self.window_splitter = WindowSplitter(tokenizer, config.special_token_ids)
        self.backend = backend

    def analyse_windows(self, batch: Tensors) -> Tensors:
        """Return word vectors and each task's logits, for the result of `collate_windows`."""
        return self.backend.run_graph("analyser", batch)

    def score_relations(self, dependents: NDArray[Any], heads: NDArray[Any]) -> NDArray[Any]:
        """Return relation logits [arcs, relations], from the word vectors at each arc's ends."""
        inputs = {"dependents": dependents, "heads": heads}
        return self.backend.run_graph("labeller", inputs)["relation"]

    def score_antecedents(
        self,
        word_vectors: NDArray[Any],
        span_length_buckets: NDArray[Any],
        pair_features: NDArray[Any],
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Score a block of anaphors, which are the last of the candidates.

        Args:
            word_vectors: [candidates, 3, size], for the head, the first and the last word.
            span_length_buckets: [candidates].
            pair_features: [anaphors, candidates, features].

        Returns:
            The indices of each anaphor's top candidates [anaphors, k], and the probabilities of a
            new entity and of each of those candidates [anaphors, 1 + k].
        """
        inputs = {
            "word_vectors": word_vectors.astype(np.float32),
            "span_length_buckets": span_length_buckets,
            "pair_features": pair_features[:, :, : self.backend.pair_feature_count],
        }
        outputs = self.backend.run_graph("antecedents", inputs)
        return outputs["top_k_indices"], outputs["probabilities"]


def load_tokenizer(directory: Path) -> Tokenizer:
    try:
        return Tokenizer.from_file(str(directory / TOKENIZER_FILE))
    except Exception as error:  # tokenizers raises no narrower type
        raise make_corrupt_model_error(directory, TOKENIZER_FILE) from error


def save_config_and_tokenizer(directory: Path, config: ModelConfig, tokenizer: Tokenizer) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(directory / TOKENIZER_FILE), pretty=False)
    config.save(directory)
