"""CoNLL F1 on the dev sets without each group of linguistic features."""

from pathlib import Path
from statistics import fmean

import samref
from benchmarks.common.dev_sets import DEV_SETS, get_dev_path, print_row, read_unannotated
from samref.formats import read_documents
from samref.pipeline.core import run_resolver
from samref.resolvers.neural.linguistic_features import FEATURE_GROUPS
from samref.scoring import score_documents
from samref.utils.concurrency import create_executor

VARIANTS = {
    "nothing": "neural",
    **{group: f"neural:without={group}" for group in FEATURE_GROUPS},
    "all groups": f"neural:without={'+'.join(FEATURE_GROUPS)}",
}


def main(data: Path, model: str = "small") -> None:
    pipeline = samref.load(model=model)
    paths = [get_dev_path(data, name) for name in DEV_SETS]
    pairs = [
        (list(read_documents(path)), list(pipeline.analyse(read_unannotated(path))))
        for path in paths
    ]
    print("| Without |", *(f"{name} |" for name in DEV_SETS), "mean |")
    with create_executor(1) as executor:
        for title, description in VARIANTS.items():
            resolver = pipeline.components.create_resolver(description)
            for _, response in pairs:
                for document in response:
                    run_resolver(resolver, document, executor, singletons=False)
            scores = [score_documents(*pair).conll for pair in pairs]
            print_row(title, [*scores, fmean(scores)])
