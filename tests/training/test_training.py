"""Whole training runs on toy encoders and a few sentences."""

import json
from pathlib import Path

import pytest
from helpers import get_chain_texts, make_conllu, parse_conllu
from toy_models import CORPUS, SENTENCES, save_toy_encoder

import samref
from samref.inference import registry
from samref.inference.config import ModelConfig
from samref.inference.model import load_tokenizer

pytestmark = pytest.mark.usefixtures("torch")


def test_recipe_learns_its_corpora(run_cli, tmp_path):
    Path("chains.conllu").write_text(CORPUS)
    Path("names.tsv").write_text("Oslo\tLOC\nsover\t0\n")
    Path("toy.toml").write_text(f"""
        encoder = '{save_toy_encoder(tmp_path / "encoder")}'
        vocabulary = 2000
        epochs = 60
        words_per_step = 5
        masking = 0
        mention_threshold = -0.5
        antecedent_top_k = 5
        [[corpus]]
        path = "chains.conllu"
        language = ["nb"]
        [[corpus]]
        path = "names.tsv"
        format = "names"
        tags = {{ LOC = ["location"], 0 = ["O"] }}
    """)
    assert run_cli("train", "network", "toy.toml", "--output", "model").code == 0
    resolver = samref.load(model="model")
    document = resolver(SENTENCES)
    assert get_chain_texts(document) == [["Kari", "Hun"]]
    assert [t.head for t in document.tokens] == [t.head for t in parse_conllu(CORPUS)[0].tokens]
    assert resolver([["Oslo", "sover"]]).names[0].type == "location"
    assert load_tokenizer(Path("model")).get_vocab_size() == 2000
    config = ModelConfig.load(Path("model"))
    assert (config.mention_threshold, config.antecedent_top_k) == (-0.5, 5)
    result = run_cli("train", "network", "toy.toml", "--output", "model", "--epochs", "2")
    assert "cannot resume, since epochs was 60 and is 2" in result.err


def test_interrupted_run_resumes_to_identical_weights(torch, tmp_path, monkeypatch):
    from samref.training import train, trainer
    from samref.training.config import CorpusConfig, TrainingConfig

    (tmp_path / "a.conllu").write_text(CORPUS)
    config = TrainingConfig(
        corpus=[CorpusConfig(path=str(tmp_path / "a.conllu"))],
        encoder=save_toy_encoder(tmp_path / "encoder"),
        keep_heads=1,
        epochs=5,
        words_per_step=1,
    )
    networks, saved_steps, save_checkpoint = [], [], trainer.save_checkpoint

    def save_and_interrupt_once(*arguments):
        save_checkpoint(*arguments)
        saved_steps.append(arguments[-1])
        if len(saved_steps) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(train, "export_model", lambda network, *_: networks.append(network))
    monkeypatch.setattr(trainer, "CHECKPOINT_INTERVAL", 2)
    train.train_network(config, tmp_path / "uninterrupted")
    monkeypatch.setattr(trainer, "save_checkpoint", save_and_interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        train.train_network(config, tmp_path / "interrupted")
    train.train_network(config, tmp_path / "interrupted")
    assert saved_steps == [2, 4, 5]
    torch.testing.assert_close(*(network.state_dict() for network in networks), rtol=0, atol=0)


def test_adapters_are_built_into_a_model_on_first_use(run_cli, tmp_path, monkeypatch):
    Path("chains.conllu").write_text(CORPUS)
    Path("toy.toml").write_text(f"""
        encoder = '{save_toy_encoder(tmp_path / "encoder", "xlm-roberta")}'
        vocabulary = 2000
        adapter_rank = 4
        epochs = 30
        words_per_step = 5
        masking = 0
    """)
    arguments = "toy.toml", "chains.conllu", "--language", "nb", "--output", "run"
    assert run_cli("train", "network", *arguments).code == 0
    Path("run/adapters").rename("large")
    Path("encoder").rename("moved")
    save_toy_encoder(tmp_path / "other", "xlm-roberta")
    monkeypatch.setattr(registry, "BUNDLED_MODELS_DIRECTORY", tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "use the model large:DIRECTORY" in run_cli("resolve", "--model", "large").err
    assert "checksum differs" in run_cli("resolve", "--model", "large:other").err
    (lock,) = Path("cache/samref").iterdir()
    lock.with_suffix(".part").mkdir()  # what a killed build leaves

    def get_confidences(model):
        return [(m.text, m.confidence) for m in samref.load(model=model)(SENTENCES).mentions]

    assert get_confidences("large:moved") == get_confidences("large") == get_confidences("run")
    assert get_chain_texts(samref.load(model="large")(SENTENCES)) == [["Kari", "Hun"]]
    assert len(list(Path("cache/samref").iterdir())) == 2


def test_first_use_without_the_extra_names_it(run_cli, monkeypatch):
    monkeypatch.setattr(registry, "_BUILD_DEPENDENCIES", ["absent_package"])
    assert "pip install '.[large]'" in run_cli("resolve", "--model", "large").err


def test_student_learns_from_pseudo_labels_without_held_out_texts(run_cli, tmp_path):
    held_out = "Denne setningen står i utviklingssettet og skal bort"
    text = "Kari ser Ola. Hun ler, men ikke høyt. " * 10
    rows = [
        {"id": "long", "text": text},
        {"id": "short", "text": "Kari ser Ola."},
        {"id": "dev", "text": f"{held_out}. " * 9},
        {"id": "dev", "text": "En oversettelse av teksten er ikke med. " * 9},
    ]
    Path("plain.jsonl").write_text("\n".join(json.dumps(row | {"language": "nb"}) for row in rows))
    Path("dev.conllu").write_text(
        make_conllu("\n".join(f"{n} {word}" for n, word in enumerate(held_out.split(), 1)))
    )
    Path("toy.toml").write_text(f"""
        encoder = '{save_toy_encoder(tmp_path / "encoder", num_attention_heads=4)}'
        teacher = "small"
        keep_layers = [1, 2]
        keep_heads = 3
        keep_units = 24
        word_layers = 1
        held_out = ["dev.conllu"]
        epochs = 60
        words_per_step = 5
        encoder_rate = 3e-3
        masking = 0
        [[corpus]]
        path = "plain.jsonl"
        format = "taught"
        language = ["nb"]
    """)
    assert run_cli("train", "network", "toy.toml", "--output", "model").code == 0
    (index,) = Path("model/checkpoint").glob("pseudo-labels-*/index.json")
    assert sorted(row[0] for row in json.loads(index.read_text())) == ["long:0", "short:0"]
    student, teacher = (samref.load(model=name, language="nb")(text) for name in ("model", "small"))
    assert [t.pos for t in student.tokens] == [t.pos for t in teacher.tokens]


def test_default_fine_tuning_learns_a_correction_and_reports_dev_scores(run_cli, resolver):
    corrected = CORPUS.replace("Entity=(e1--1)|name=O", "Entity=(e2--1)|name=O")
    Path("corrected.conllu").write_text(corrected)
    assert get_chain_texts(resolver(SENTENCES)) == [["Kari", "Hun"]]
    arguments = "corrected.conllu", "--dev", "corrected.conllu", "--jobs", "1", "-o", "model"
    result = run_cli("train", "network", *arguments)  # sentences this short are not held out
    assert result.code == 0
    assert get_chain_texts(samref.load(model="model", language="nb")(SENTENCES)) == [["Ola", "Hun"]]
    dev_lines = [line for line in result.err.splitlines() if "dev corrected.conllu" in line]
    assert "CoNLL 100.0" not in dev_lines[0]
    assert "CoNLL 100.0" in dev_lines[-1]
    assert "min left" in result.err


def test_non_empty_output_directory_is_refused(run_cli):
    Path("mine.conllu").write_text(CORPUS)
    assert "new or empty directory" in run_cli("train", "network", "mine.conllu", "-o", ".").err
