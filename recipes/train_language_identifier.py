"""Trains the bundled language identifier: python -m recipes.train_language_identifier DATA

Norwegian and Swedish examples come from the corpora in DATA. Most foreign examples are
sampled from the word frequencies of the `wordfreq` package, which is enough because no feature
crosses a word boundary.
"""

import argparse
import gzip
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax

from samref.formats import read_documents
from samref.languages import OTHER_LANGUAGE
from samref.languages.identification import HASH_BITS, MODEL_PATH, extract_words, hash_ngrams
from samref.utils.npz import write_npz

#: Each class's language code, and the log prior that is added to its bias after training.
CLASSES = {
    "nb": ("nb", 0.5),
    "nn": ("nn", 0.2),
    "sv": ("sv", 0.0),
    "old-nb": ("nb", -3.0),
    "da": (OTHER_LANGUAGE, -0.5),
    "en": (OTHER_LANGUAGE, -1.5),
    "germanic": (OTHER_LANGUAGE, -1.5),
    "rest": (OTHER_LANGUAGE, -1.5),
}
#: The `wordfreq` languages of each class, and the number of examples from each language.
FREQUENCY_LISTS = {
    "nb": ("nb", 15_000),
    "sv": ("sv", 20_000),
    "da": ("da", 90_000),
    "en": ("en", 20_000),
    "germanic": ("de nl is", 14_000),
    "rest": ("fi fi fi fr es it pt pl cs sh hu ro tr lt lv id vi", 2_500),
}
#: The maximum number of examples of one class from one corpus.
MAX_EXAMPLE_COUNT = 20_000
MIN_WORD_COUNT, MAX_WORD_COUNT = 2, 10
VOCABULARY_SIZE = 40_000
#: The fraction of the examples of every class that start with a random name.
NAME_PROBABILITY = 0.3
#: The short texts are repeated, because news has few pronouns and everyday verbs.
SHORT_TEXT_REPEAT_COUNT = 3
STEP_COUNT, LEARNING_RATE, L2_PENALTY = 100, 0.05, 2.5e-6

Example = tuple[list[str], str]


def is_held_out(document_id: str) -> bool:
    """Half of the parallel news documents are held out from training, in every language."""
    return crc32(document_id.encode()) % 2 == 0


def read_texts(path: Path, default_language: str) -> Iterator[tuple[str, str]]:
    """Yield each document's text and class. Unlabelled Norwegian is classed by its negation."""
    if path.suffix == ".conllu":
        for document in read_documents(path):
            yield document.text, document.language or default_language
        return
    if path.suffix == ".jsonl":
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            # The Swedish translations overlap the Swedish dev set.
            if row["language"] != "sv" and not is_held_out(row["id"]):
                yield row["text"], row["language"]
        return
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            text = row["text"]
            bokmal_count = text.count(" ikke ")
            nynorsk_count = text.count(" ikkje ") + text.count(" ikki ") + text.count(" inkje ")
            if "language" in row or default_language == "sv":
                yield text, row.get("language", default_language)
            elif bokmal_count != nynorsk_count:
                yield text, "nn" if nynorsk_count > bokmal_count else default_language


def sample_corpus_examples(data: Path, generator: random.Random) -> Iterator[Example]:
    corpora = {f"coref/{code}-written-train.conllu": code for code in ("nb", "nn", "sv")} | {
        "coref/nb-train.conllu": "nb",
        "coref/nn-train.conllu": "nn",
        "text/no-modern.jsonl.gz": "nb",
        "text/no-reviews.jsonl.gz": "nb",
        "text/no-novels.jsonl.gz": "old-nb",
        "text/parallel-news.jsonl": "nb",
        "text/sv-modern.jsonl.gz": "sv",
        "text/sv-novels.jsonl.gz": "sv",
    }
    for name, default_language in corpora.items():
        sentences: dict[str, list[str]] = defaultdict(list)
        for text, label in read_texts(data / name, default_language):
            repeat_count = SHORT_TEXT_REPEAT_COUNT if "written" in name else 1
            sentences[label] += repeat_count * re.split(r"(?<=[.!?])\s", text)
        for label, population in sentences.items():
            examples = []
            for sentence in generator.sample(population, min(len(population), MAX_EXAMPLE_COUNT)):
                # The frequency lists include names, so a quarter of the sentences retain theirs.
                words = extract_words(sentence.lower() if generator.random() < 0.25 else sentence)
                length = generator.randint(MIN_WORD_COUNT, MAX_WORD_COUNT)
                examples += [words[i : i + length] for i in range(0, len(words) - 1, length)]
            for words in generator.sample(examples, min(len(examples), MAX_EXAMPLE_COUNT)):
                yield words, label


def sample_frequency_examples(generator: random.Random) -> Iterator[Example]:
    from wordfreq import get_frequency_dict

    for label, (languages, count) in FREQUENCY_LISTS.items():
        for language in languages.split():
            frequencies = get_frequency_dict(language, "small")
            vocabulary = [word for word in frequencies if word.isalpha()][:VOCABULARY_SIZE]
            weights = np.cumsum([frequencies[word] for word in vocabulary]).tolist()
            for _ in range(count):
                length = generator.randint(MIN_WORD_COUNT, MAX_WORD_COUNT)
                yield generator.choices(vocabulary, cum_weights=weights, k=length), label


def collect_names(data: Path) -> list[str]:
    """Return the words that the short texts capitalize in mid-sentence, and never lower-case."""
    paths = sorted(data.glob("coref/*-written-train.conllu"))
    text = "\n".join(document.text for path in paths for document in read_documents(path))
    forms = set(re.findall(r"\w+", text))
    capitalized = (word for word in re.findall(r"(?<=\w )[^\W\d_]+", text) if word.istitle())
    return [word.lower() for word in capitalized if word.lower() not in forms]


def prepend_names(
    examples: Iterable[Example], names: list[str], generator: random.Random
) -> Iterator[Example]:
    """A name that starts a sentence is a feature, so every class gets the same names."""
    for words, label in examples:
        has_name = generator.random() < NAME_PROBABILITY
        yield [generator.choice(names), *words] if has_name else words, label


def build_count_matrices(examples: list[Example]) -> tuple[csr_array, csr_array]:
    """Return examples by words, and words by n-gram buckets. Their product is far larger."""
    word_ids: dict[str, int] = {}
    columns = [word_ids.setdefault(word, len(word_ids)) for words, _ in examples for word in words]
    rows = np.repeat(np.arange(len(examples)), [len(words) for words, _ in examples])
    word_counts = csr_array((np.ones(len(rows), np.float32), (rows, columns)))
    word_indices, buckets = hash_ngrams(list(word_ids))
    ngram_counts = csr_array(
        (np.ones(len(buckets), np.float32), (word_indices, buckets)),
        shape=(len(word_ids), 1 << HASH_BITS),
    )
    return word_counts, ngram_counts


def fit_logistic_regression(
    examples: list[Example],
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the weights and biases of a multinomial model, fitted with full-batch Adam."""
    word_counts, ngram_counts = build_count_matrices(examples)
    class_ids = {label: index for index, label in enumerate(CLASSES)}
    targets = np.eye(len(CLASSES), dtype=np.float32)[[class_ids[label] for _, label in examples]]
    biases = np.log(targets.mean(axis=0))
    weights, mean, variance = np.zeros((3, 1 << HASH_BITS, len(CLASSES)), dtype=np.float32)
    for step in range(1, STEP_COUNT + 1):
        errors = softmax(word_counts @ (ngram_counts @ weights) + biases, axis=1) - targets
        gradient = ngram_counts.T @ (word_counts.T @ errors) / len(examples) + L2_PENALTY * weights
        mean += 0.1 * (gradient - mean)
        variance += 0.01 * (gradient**2 - variance)
        rate = LEARNING_RATE * min(1, 2 * (1 - step / STEP_COUNT)) / (1 - 0.9**step)
        weights -= rate * mean / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
    return weights, biases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the corpus directory")
    data, generator = parser.parse_args().data, random.Random(0)
    examples = [*sample_corpus_examples(data, generator), *sample_frequency_examples(generator)]
    examples = list(prepend_names(examples, collect_names(data), generator))
    print("Examples:", dict(Counter(label for _, label in examples)))
    weights, biases = fit_logistic_regression(examples)
    codes, log_priors = zip(*CLASSES.values(), strict=True)
    scale = float(np.abs(weights).max()) / 127
    arrays = {
        "weights": np.round(weights / scale).astype(np.int8),
        "biases": (biases + log_priors).astype(np.float32),
    }
    write_npz(MODEL_PATH, {"codes": codes, "scale": round(scale, 6)}, arrays)


if __name__ == "__main__":
    main()
