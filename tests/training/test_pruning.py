from toy_models import SENTENCES, create_toy_network

from samref.inference.windows import WindowSplitter, collate_windows
from samref.segmentation.sentences import make_pretokenized_document


def test_pruning_removes_the_heads_and_units_without_effect(torch, tmp_path):
    from samref.modeling.layers import convert_to_tensors
    from samref.training.compression.pruning import prune_encoder
    from samref.training.config import TrainingConfig

    torch.manual_seed(0)
    network, config, tokenizer = create_toy_network(
        tmp_path, num_attention_heads=4, initializer_range=0.3
    )
    for layer in network.analyser.encoder.encoder.layer:
        layer.attention.output.dense.weight.data[:, 8:16] = 0
        layer.output.dense.weight.data[:, ::4] = 0
    splitter = WindowSplitter(tokenizer, config.special_token_ids)
    windows = splitter.split_into_windows(make_pretokenized_document(SENTENCES * 9), 40)
    batch = convert_to_tensors(collate_windows(windows, config.special_token_ids.padding), "cpu")
    expected = network.eval().analyser(**batch).vectors
    prune_encoder(network.analyser, config, TrainingConfig(keep_heads=3, keep_units=24), [batch])
    layer = network.analyser.encoder.encoder.layer[0]
    assert (
        layer.attention.self.query.weight.shape == layer.intermediate.dense.weight.shape == (24, 32)
    )
    torch.testing.assert_close(network.analyser(**batch).vectors, expected, atol=1e-4, rtol=0)
