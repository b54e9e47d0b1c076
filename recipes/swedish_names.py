"""Swedish documents with names in six types, from corpora that label fewer."""

from collections.abc import Iterator
from pathlib import Path

import samref
from samref.analysis.bio_tags import decode_bio_tags, encode_bio_tags
from samref.document import Document
from samref.training.config import load_training_config
from samref.training.data.corpora import load_held_out_keys, read_corpus

SWEDISH_NER_TRAINING_FILES = ("sv-pud-train.iob2", "sv-talbanken-train.iob2", "sv-news-train.tsv")

_SENTENCES_PER_DOCUMENT = 25


def load_swedish_ner_corpus(data: Path, file: str) -> Iterator[Document]:
    """Use the gold labels, and the network's for the types that the corpus does not label."""
    config = load_training_config(Path(__file__).parent / "configs" / "small.toml", data)
    corpus_config = next(
        corpus for corpus in config.corpus if Path(corpus.path).name == file.replace("dev", "train")
    )
    held_out = (
        load_held_out_keys([Path(path) for path in config.held_out]) if "train" in file else set()
    )
    (labelled,) = read_corpus(
        corpus_config.model_copy(update={"path": str(data / "names" / file)}), held_out
    )
    corpus_document = labelled.document
    sentences = [
        sentence.words
        for sentence, is_included in zip(
            corpus_document.sentences, labelled.train_mask, strict=True
        )
        if is_included
    ]
    groups = [
        sentences[start : start + _SENTENCES_PER_DOCUMENT]
        for start in range(0, len(sentences), _SENTENCES_PER_DOCUMENT)
    ]
    inputs = (
        [[corpus_document.tokens[word].text for word in words] for words in group]
        for group in groups
    )
    for group, document in zip(groups, samref.load(language="sv").pipe(inputs), strict=True):
        allowed = (labelled.allowed_ner_tags[word] for words in group for word in words)
        tags = list(map(_select_allowed_tag, encode_bio_tags(document), allowed))
        document.names = decode_bio_tags(document, tags)
        yield document


def _select_allowed_tag(predicted: str, allowed: tuple[str, ...]) -> str:
    return predicted if predicted in allowed else "O" if "O" in allowed else allowed[-1]
