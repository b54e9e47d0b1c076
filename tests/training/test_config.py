from pathlib import Path

import pytest
from conftest import REPOSITORY_ROOT

pytestmark = pytest.mark.usefixtures("torch")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("epoch = 3", "unknown setting epoch"),
        ("epochs = 'many'", "epochs: Input should be a valid integer, got 'many'"),
        ("window = 16", "window: Input should be greater than or equal to 32, got 16"),
        ("[[corpus]]\nshare = 1", "corpus 1 path is required"),
        ("[[corpus]]\npath = 'a'\nformat = 'taught'", "needs a teacher and a language"),
        ("[[corpus]]\npath = 'gone.conllu'", "gone.conllu: no such file"),
        ("[corpus]\npath = 'a'", "corpus must be an array"),
        ("include = 'bad.toml'", "includes itself"),
        ("adapter_rank = 4\ntrain_embeddings = true", "excludes train_embeddings"),
        ("epochs =", "not a TOML file"),
        ("", "nothing to train on"),
    ],
)
def test_invalid_config_is_reported(run_cli, content, message):
    Path("bad.toml").write_text(content)
    result = run_cli("train", "network", "bad.toml", "--output", "model")
    assert result.code == 1
    assert message in result.err


def test_nested_includes_merge_settings_and_resolve_paths(tmp_path):
    from samref.training.config import load_training_config

    (tmp_path / "common").mkdir()
    for name, text in {
        "common/a.toml": "seed = 1\nepochs = 1\nheld_out = ['x']\n[[corpus]]\npath = './a'",
        "common/b.toml": "include = 'a.toml'\nseed = 2\n[[corpus]]\npath = 'b'",
        "c.toml": "include = 'common/b.toml'\nheld_out = ['./y']",
    }.items():
        (tmp_path / name).write_text(text)
    config = load_training_config(tmp_path / "c.toml", tmp_path / "data")
    paths = [*(corpus.path for corpus in config.corpus), *config.held_out]
    assert paths == [str(tmp_path / name) for name in ("common/a", "data/b", "data/x", "y")]
    assert (config.seed, config.epochs) == (2, 1)


@pytest.mark.parametrize(
    "path", sorted(REPOSITORY_ROOT.glob("recipes/configs/**/*.toml")), ids=lambda path: path.stem
)
def test_recipe_is_valid_and_holds_out_every_dev_set_that_it_could_see(path, data_directory):
    from samref.training.config import load_training_config

    config = load_training_config(path, data_directory)
    corpus_paths = [Path(corpus.path) for corpus in config.corpus]
    assert all(map(Path.exists, corpus_paths))
    assert not [corpus_path for corpus_path in corpus_paths if "-dev" in corpus_path.name]
    assert {"nb-dev.conllu", "sv-dev.conllu"} <= {Path(name).name for name in config.held_out}
