"""Randomly initialised encoders and a two-sentence corpus, for the tests of training."""

from helpers import make_conllu, parse_conllu

from samref.inference.model import load_tokenizer
from samref.inference.onnx_backend import load_onnx_model
from samref.inference.registry import get_model_directory
from samref.inference.windows import collate_windows
from samref.segmentation.sentences import make_pretokenized_document

CORPUS = make_conllu("""
    # newdoc id = a
    1 Kari Kari PROPN _ _ 2 nsubj _ Entity=(e1--1)|name=B-PER
    2 ser se VERB _ Tense=Pres 0 root _ name=O
    3 Ola Ola PROPN _ _ 2 obj _ Entity=(e2--1)|name=B-PER

    1 Hun hun PRON _ _ 2 nsubj _ Entity=(e1--1)|name=O
    2 ler le VERB _ Tense=Pres 0 root _ name=O
""")
SENTENCES = [["Kari", "ser", "Ola"], ["Hun", "ler"]]


def save_toy_encoder(directory, model_type="bert", **overrides):
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    tokens = {"cls_token": "<s>", "sep_token": "</s>", "pad_token": "<pad>", "unk_token": "<unk>"}
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=load_tokenizer(get_model_directory("small")), **tokens
    )
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2} | overrides
    config = AutoConfig.for_model(
        model_type, vocab_size=len(tokenizer), num_hidden_layers=2, pad_token_id=1, **sizes
    )
    AutoModel.from_config(config).save_pretrained(directory)
    tokenizer.save_pretrained(directory)
    return str(directory)


def create_toy_network(directory, model_type="bert", **overrides):
    """Return the network, its config and its tokenizer."""
    from samref.training.config import TrainingConfig
    from samref.training.initialization import create_network_from_pretrained

    config = TrainingConfig(encoder=save_toy_encoder(directory, model_type, **overrides))
    return create_network_from_pretrained(config, parse_conllu(CORPUS), [])


def compute_torch_and_onnx_vectors(network, model_directory):
    """Return the word vectors of a padded batch, from `network` and from the exported model."""
    from samref.modeling.torch_backend import TorchBackend

    model = load_onnx_model(model_directory)
    windows = model.window_splitter.split_into_windows(
        make_pretokenized_document(SENTENCES * 9), 40
    )
    batch = collate_windows(windows, model.config.special_token_ids.padding, 8)
    return [
        backend.run_graph("analyser", batch)["vectors"][batch["segment_ids"] >= 0]
        for backend in (TorchBackend(network.eval()), model.backend)
    ]
