"""`samref stats`."""

import json

from samref.cli import options
from samref.cli.inputs import InputFiles


def stats(
    files: options.InputPaths = None,
    as_json: options.AsJson = False,
    source_format: options.SourceFormat = None,
    language: options.TextLanguage = "auto",
    model: options.ModelName = "small",
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
) -> None:
    """Count a corpus's mentions, names and distances. Missing annotations are predicted."""
    from samref.corpus_statistics import CorpusStatistics

    documents = InputFiles(files, source_format, encoding, strict=True).read_analysed(
        language, model, jobs
    )
    statistics = CorpusStatistics(documents)
    print(json.dumps(statistics.as_json()) if as_json else statistics)
