"""The document-centred step (Nøklestad 4.7.3): within a document, a name mostly keeps its type."""

from collections import defaultdict
from collections.abc import Iterable

from samref.document import NAME_TYPES, Name
from samref.languages import strip_genitive
from samref.languages.normalization import normalize_token

LABEL_CONSISTENCY_THRESHOLD = 0.9


def normalize_name(text: str) -> str:
    """Normalize a name's case, whitespace and genitive ending."""
    return strip_genitive(" ".join(normalize_token(text).lower().split()))


def enforce_label_consistency(
    names: Iterable[Name], threshold: float = LABEL_CONSISTENCY_THRESHOLD
) -> None:
    """Assign the most probable type if it exceeds `threshold`, else that of all occurrences summed.

    A threshold of 0 disables the step, and 1 gives all occurrences of a name the same type.
    """
    occurrences: dict[str, list[tuple[Name, list[float]]]] = defaultdict(list)
    for name in names:
        if name.type_probabilities:
            occurrences[normalize_name(name.prose)].append((name, name.type_probabilities))
    for group in occurrences.values():
        totals = [sum(column) for column in zip(*(row for _, row in group), strict=True)]
        for name, probabilities in group:
            scores = probabilities if max(probabilities) > threshold else totals
            name.type = NAME_TYPES[scores.index(max(scores))]
