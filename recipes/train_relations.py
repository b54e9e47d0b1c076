"""Trains the split-antecedent and bridging models: python -m recipes.train_relations DATA

Both are trained on the bundled model's own mentions and chains for NARC's train documents, so
they must be trained again whenever that model changes.
"""

import argparse
from pathlib import Path

from recipes.relations.bridging import (
    build_corpus_bridging_examples,
    build_written_bridging_examples,
    fit_bridging_model,
)
from recipes.relations.corpus import load_pipeline, resolve_narc
from recipes.relations.split import (
    build_corpus_split_examples,
    build_written_split_examples,
    fit_split_model,
)
from samref.entities.relations import bridging, split


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the corpus directory")
    data, pipeline = parser.parse_args().data, load_pipeline()
    split_examples = list(build_written_split_examples(pipeline))
    bridging_examples = list(build_written_bridging_examples(pipeline))
    for key, context in resolve_narc(pipeline, data, "train"):
        split_examples += build_corpus_split_examples(key, context)
        bridging_examples += build_corpus_bridging_examples(key, context)
    fit_split_model(split_examples).save(split.MODEL_PATH)
    bridging_model = fit_bridging_model(bridging_examples)
    bridging_model.weights["probe"] = bridging.compute_probe_vectors(pipeline.components.model)
    bridging_model.save(bridging.MODEL_PATH)


if __name__ == "__main__":
    main()
