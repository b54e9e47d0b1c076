"""The wording of a resolver's explanations, shared by the terminal and the viewer."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from samref.document import CandidateExplanation, Mention


class CandidateDescription(NamedTuple):
    candidate: Mention
    is_chosen: bool
    verdict: str
    features: list[str]
    neighbours: list[str]


def describe_candidates(anaphor: Mention) -> Iterator[CandidateDescription]:
    """Yield the chosen candidates, and then the others from the nearest to the farthest."""
    for explanation in sorted(
        anaphor.explanation, key=lambda e: (not _is_chosen(e), -e.candidate.head)
    ):
        yield CandidateDescription(
            explanation.candidate,
            _is_chosen(explanation),
            explanation.verdict + _format_score(explanation),
            _format_features(explanation.features),
            [_format_neighbour(row) for row in explanation.nearest],
        )


def _is_chosen(explanation: CandidateExplanation) -> bool:
    return explanation.verdict.startswith("chosen")


def _format_score(explanation: CandidateExplanation) -> str:
    """The chosen candidate's probability is omitted, since the link has a confidence."""
    if isinstance(explanation.score, int):
        return f" ({explanation.score} points)"
    if explanation.score is None or _is_chosen(explanation):
        return ""
    return f" (score {explanation.score:.2g})"


def _format_features(features: dict[str, Any]) -> list[str]:
    return [
        f"{label}: {('yes' if value else 'no') if isinstance(value, bool) else value}"
        for label, value in features.items()
    ]


def _format_neighbour(row: dict[str, Any]) -> str:
    label = "corefers" if row["corefers"] else "does not corefer"
    description = f"training instance at distance {row['distance']:g} {label}"
    differences = "; ".join(_format_features(row["differs"]))
    return f"{description}, and differs in {differences}" if differences else description
