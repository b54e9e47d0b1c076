"""The batch of a training step: its windows, targets and blocks of anaphors."""

from collections import Counter

import numpy as np
import pytest
from helpers import make_parsed_document

from samref.inference.onnx_backend import load_onnx_model
from samref.inference.registry import get_model_directory

pytestmark = pytest.mark.usefixtures("torch")

SEEING = "[Kari/PROPN/2/nsubj] ser/VERB/0/root [en/DET/5/det stor/ADJ/5/amod hund/NOUN/2/obj]"
LAUGHING = "[Hun/PRON/2/nsubj] ler/VERB/0/root"


@pytest.fixture(scope="module")
def model():
    model = load_onnx_model(get_model_directory("small"))
    model.config.window = 32
    return model


def encode_passage(model, *sentences, has_chains=True):
    """With chains, mentions that have the same text are one entity."""
    from samref.training.data.corpora import LabelledDocument
    from samref.training.data.examples import make_examples
    from samref.training.data.tensorize import EncodedPassage, tensorize_example

    document = make_parsed_document(*sentences)
    train_mask = [True] * len(sentences)
    (example,) = make_examples(LabelledDocument(document, None, train_mask), model.config)
    texts = [mention.text for mention in document.mentions]
    for mention in document.mentions:
        example.mention_spans[mention.head, 0, 2] = texts.index(mention.text)
    if not has_chains:
        example.mention_spans = None
    return EncodedPassage(len(document.tokens), tensorize_example(example))


def make_batches(model, passages, epochs=1, **overrides):
    from samref.training.config import CorpusConfig, TrainingConfig
    from samref.training.data.batches import BatchDataset

    settings = TrainingConfig(corpus=[CorpusConfig(path="")], epochs=epochs, **overrides)
    return BatchDataset([passages], model.config, model.window_splitter, settings)


def serialize_batch(batch):
    return [array.tobytes() for part in batch.values() for _, array in sorted(part.items())]


def test_batch_depends_only_on_seed_and_step(model):
    passages = [encode_passage(model, *[SEEING, LAUGHING] * count) for count in (2, 5)]
    settings = {"epochs": 8, "words_per_step": 1, "masking": 0.3, "lower_case": 0.5}
    forwards, backwards = (make_batches(model, passages, **settings) for _ in range(2))
    steps = [serialize_batch(forwards[step]) for step in range(16)]
    assert [serialize_batch(backwards[step]) for step in reversed(range(16))] == steps[::-1]
    assert len(set(map(tuple, steps))) == 16
    assert serialize_batch(make_batches(model, passages, **settings, seed=2)[0]) not in steps


def test_pointer_targets_are_relative_to_their_window(model):
    from samref.training.data.examples import IGNORE_INDEX

    passages = [
        encode_passage(model, *[LAUGHING, SEEING] * 6),
        encode_passage(model, SEEING, LAUGHING),
    ]
    batch = make_batches(model, passages, masking=0)[0]
    inputs, targets = batch["inputs"], batch["targets"]
    windows, length = inputs["segment_ids"].shape
    assert windows > len(passages)
    words = np.take_along_axis(inputs["input_ids"], inputs["last_subword_indices"], 1)
    forms = ["Kari", "ser", "en", "stor", "hund", "Hun", "ler"]
    (window,) = model.window_splitter.split_into_windows(make_parsed_document(SEEING, LAUGHING), 99)
    form_by_id = dict(
        zip((window.input_ids[index] for index in window.last_subword_indices), forms, strict=True)
    )

    def count_pointers(columns):
        columns = columns.reshape(windows, length)
        return Counter(
            f"{form_by_id[words[row, column]]} {form_by_id[words[row, columns[row, column]]]}"
            for row, column in np.argwhere(columns != IGNORE_INDEX)
        )

    arcs = ["Kari ser", "ser ser", "en hund", "stor hund", "hund ser", "Hun ler", "ler ler"]
    assert count_pointers(targets["arc"]) == Counter(arcs * 7)
    assert count_pointers(targets["start"][:, 0]) == Counter(
        ["Kari Kari", "hund en", "Hun Hun"] * 7
    )
    assert count_pointers(targets["end"][:, 0]) == Counter(
        ["Kari Kari", "hund hund", "Hun Hun"] * 7
    )


def test_head_in_another_window_is_ignored(model):
    from samref.training.data.examples import IGNORE_INDEX

    batch = make_batches(
        model, [encode_passage(model, "[ja/NOUN/0/root]" + " ja/INTJ/1/dep" * 50)]
    )[0]
    is_word = batch["inputs"]["segment_ids"] >= 0
    arcs = batch["targets"]["arc"].reshape(is_word.shape)
    assert set(arcs[0, is_word[0]]) == {0}
    assert set(arcs[1:][is_word[1:]]) == {IGNORE_INDEX}


def test_unannotated_task_has_no_targets(model):
    from samref.training.data.examples import IGNORE_INDEX

    batch = make_batches(
        model, [encode_passage(model, SEEING, has_chains=False), encode_passage(model, LAUGHING)]
    )[0]
    target_counts = {
        task: (values != IGNORE_INDEX).sum() for task, values in batch["targets"].items()
    }
    assert (target_counts["pos"], target_counts["mention"], target_counts["start"]) == (7, 4, 1)
    assert len(batch["blocks"]["gold_antecedent_mask"]) == 1


def test_blocks_are_left_padded(model):
    passages = [encode_passage(model, LAUGHING, LAUGHING), encode_passage(model, *[SEEING] * 3)]
    batch = make_batches(model, passages)[0]
    blocks = batch["blocks"]
    short, long = np.argsort(blocks["gold_antecedent_mask"].sum((1, 2)))
    assert np.argwhere(blocks["gold_antecedent_mask"][short]).tolist() == [[5, 4]]
    assert blocks["gold_antecedent_mask"][long].sum(1).tolist() == [0, 0, 1, 1, 2, 2]
    assert (
        not blocks["pair_features"][short, :4].any()
        and not blocks["pair_features"][short, :, :4].any()
    )
    tags = np.array(model.config.pos_labels)
    assert (
        tags[batch["targets"]["pos"][blocks["token_indices"][short, 4:]]].tolist()
        == [["PRON"] * 3] * 2
    )
    assert tags[batch["targets"]["pos"][blocks["token_indices"][long, 5]]].tolist() == [
        "NOUN",
        "DET",
        "NOUN",
    ]


def test_padding_adds_nothing_to_the_loss(torch, model, monkeypatch):
    from samref.modeling.encoder import create_encoder
    from samref.modeling.network import CoreferenceNetwork
    from samref.training.losses import compute_losses

    monkeypatch.setattr("samref.training.data.batches._FEATURE_DROPOUT", 0)
    monkeypatch.setitem(model.config.encoder, "num_hidden_layers", 2)
    monkeypatch.setattr(model.config, "word_layers", 1)
    torch.manual_seed(0)
    network = CoreferenceNetwork(create_encoder(model.config), model.config).eval()

    def compute_passage_losses(*passages):
        batch = torch.utils.data.default_convert(make_batches(model, passages, masking=0)[0])
        with torch.no_grad():
            return compute_losses(network, **batch)

    short, long = encode_passage(model, LAUGHING, LAUGHING), encode_passage(model, *[SEEING] * 3)
    first, second = compute_passage_losses(short), compute_passage_losses(long)
    summed = {task: first[task] + second[task] for task in first}
    assert summed["antecedent"] > 0
    torch.testing.assert_close(compute_passage_losses(short, long), summed, rtol=1e-4, atol=1e-3)
