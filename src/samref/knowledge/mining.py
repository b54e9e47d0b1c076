"""Running miners over analysed documents, with one instance per language."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from samref.document import Document, Token
from samref.errors import SamrefError, SamrefWarning
from samref.languages import LANGUAGES

_WORD = re.compile(r"[^\W\d_][\w-]{0,39}|\d+-[^\W\d_]{2,30}")


class InsufficientDataError(SamrefError):
    """The input has too little data for a miner to save a result."""


class MiningResult(NamedTuple):
    """A summary of what a miner saved for one language."""

    language: str
    summary: str

    def __str__(self) -> str:
        return f"{self.language}: {self.summary}"


class Miner(Protocol):
    def add_document(self, document: Document) -> None: ...

    def save(self, directory: Path) -> str:
        """Write the result into the knowledge directory, and return a summary."""
        ...


def get_lowercase_lemma(token: Token) -> str:
    return (token.lemma or token.text).lower()


def is_lexicon_word(text: str) -> bool:
    """Return False for numbers, symbols, URLs and other non-words."""
    return _WORD.fullmatch(text) is not None


def make_language_directory(root: Path, language: str) -> Path:
    (root / language).mkdir(parents=True, exist_ok=True)
    return root / language


def run_miners(
    documents: Iterable[Document], factories: Sequence[Callable[[str], Miner]], output: str | Path
) -> list[MiningResult]:
    """Run the miners in one pass and save to `output`. One with too little data writes nothing."""
    if any(path.is_file() for path in (Path(output), *Path(output).parents)):
        raise SamrefError(f"output={str(output)!r} is or lies under a file; expected a directory")
    miners: dict[str, list[Miner]] = {}
    token_counts: Counter[str | None] = Counter()
    for document in documents:
        language = document.language
        token_counts[language] += len(document.tokens)
        if language in LANGUAGES:
            if language not in miners:
                miners[language] = [create_miner(language) for create_miner in factories]
            for miner in miners[language]:
                miner.add_document(document)
    results, problems = [], []
    if foreign_count := token_counts.total() - sum(token_counts[language] for language in miners):
        problems.append(f"{foreign_count:,} tokens are not Norwegian or Swedish, and are ignored")
    for language, language_miners in sorted(miners.items()):
        for miner in language_miners:
            try:
                results.append(MiningResult(language, miner.save(Path(output))))
            except InsufficientDataError as error:
                problems.append(f"in {token_counts[language]:,} tokens of {language}, {error}")
    if not results:
        raise InsufficientDataError(
            f"nothing found or written: {'; '.join(problems) or 'the input is empty'}"
        )
    for problem in problems:
        warnings.warn(problem, SamrefWarning, stacklevel=2)
    return results
