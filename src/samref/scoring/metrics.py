"""Coreference metrics, computed from entity sizes and the sizes of entity intersections."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from samref.document import Entity
from samref.scoring.assignment import IndexPair, solve_assignment
from samref.scoring.matching import AlignedMention, MentionMatching
from samref.scoring.prf import PRFCounts


@dataclass
class EntityOverlap:
    """Entity sizes and intersections, seen from the key's side.

    As in the official scorer, a duplicate mention counts in all its entities on the side
    that is iterated over, and only in its last entity on the side where it is looked up.
    """

    key_sizes: Counter[Entity]
    response_sizes: Counter[Entity]
    intersection_sizes: Counter[tuple[Entity, Entity]]

    @classmethod
    def from_matching(cls, matching: MentionMatching) -> "EntityOverlap":
        intersections = Counter(
            (entity, response.entity)
            for key, response in matching.pairs
            for _, entity in key.occurrences
        )
        return cls(_count_sizes(matching.keys), _count_sizes(matching.responses), intersections)


def score_coreference(matching: MentionMatching) -> dict[str, PRFCounts]:
    """Return the counts of every metric. BLANC's are in two halves, links and non-links."""
    swapped_pairs = [(response, key) for key, response in matching.pairs]
    overlap = EntityOverlap.from_matching(matching)
    swapped = EntityOverlap.from_matching(
        MentionMatching(matching.responses, matching.keys, swapped_pairs)
    )

    def symmetrize(compute_recall: Callable[[EntityOverlap], tuple[float, float]]) -> PRFCounts:
        """Precision is recall with the key and the response swapped."""
        return PRFCounts(*compute_recall(overlap), *compute_recall(swapped))

    ceaf_e, ceaf_m = _score_ceaf(matching, overlap)
    links, non_links = _score_blanc(overlap)
    return {
        "muc": symmetrize(_compute_muc_recall),
        "bcub": symmetrize(_compute_b_cubed_recall),
        "ceafe": ceaf_e,
        "ceafm": ceaf_m,
        "links": links,
        "non_links": non_links,
        "lea": symmetrize(_compute_lea_recall),
        "mentions": PRFCounts.from_matches(
            len(matching.pairs), len(matching.keys), len(matching.responses)
        ),
    }


def _count_sizes(mentions: list[AlignedMention]) -> Counter[Entity]:
    return Counter(entity for mention in mentions for _, entity in mention.occurrences)


def _count_pairs(*sizes: int) -> int:
    """Count the unordered pairs within sets of these sizes."""
    return sum(size * (size - 1) // 2 for size in sizes)


def _compute_muc_recall(overlap: EntityOverlap) -> tuple[float, float]:
    sizes, intersections = overlap.key_sizes, overlap.intersection_sizes
    return intersections.total() - len(intersections), sizes.total() - len(sizes)


def _compute_b_cubed_recall(overlap: EntityOverlap) -> tuple[float, float]:
    sizes, intersections = overlap.key_sizes, overlap.intersection_sizes
    return sum(size**2 / sizes[key] for (key, _), size in intersections.items()), sizes.total()


def _compute_lea_recall(overlap: EntityOverlap) -> tuple[float, float]:
    """A singleton has one link, to itself, which only another singleton resolves."""
    resolved = 0.0
    for (key, response), intersection_size in overlap.intersection_sizes.items():
        size = overlap.key_sizes[key]
        if size > 1:
            resolved += size * _count_pairs(intersection_size) / _count_pairs(size)
        elif overlap.response_sizes[response] == 1:
            resolved += 1
    return resolved, overlap.key_sizes.total()


def _score_ceaf(matching: MentionMatching, overlap: EntityOverlap) -> tuple[PRFCounts, PRFCounts]:
    """CEAF-e and CEAF-m. They compare entities directly, so duplicates count everywhere."""
    key_sizes, response_sizes = (
        list(overlap.key_sizes.values()),
        list(overlap.response_sizes.values()),
    )
    key_indices = {entity: k for k, entity in enumerate(overlap.key_sizes)}
    response_indices = {entity: r for r, entity in enumerate(overlap.response_sizes)}
    sizes: Counter[IndexPair] = Counter(
        (key_indices[key_entity], r)
        for key, response in matching.pairs
        for r in {response_indices[entity] for _, entity in response.occurrences}
        for _, key_entity in key.occurrences
    )
    dice = {(k, r): 2 * size / (key_sizes[k] + response_sizes[r]) for (k, r), size in sizes.items()}
    best_dice = sum(dice[pair] for pair in solve_assignment(dice))
    best_size = sum(sizes[pair] for pair in solve_assignment(sizes))
    return (
        PRFCounts.from_matches(best_dice, len(key_sizes), len(response_sizes)),
        PRFCounts.from_matches(best_size, sum(key_sizes), sum(response_sizes)),
    )


def _score_blanc(overlap: EntityOverlap) -> tuple[PRFCounts, PRFCounts]:
    """Count the mention pairs within an entity, and the pairs across entities."""
    matched_by_key: Counter[Entity] = Counter()
    matched_by_response: Counter[Entity] = Counter()
    for (key, response), size in overlap.intersection_sizes.items():
        matched_by_key[key] += size
        matched_by_response[response] += size
    common_links = _count_pairs(*overlap.intersection_sizes.values())
    key_links = _count_pairs(*overlap.key_sizes.values())
    response_links = _count_pairs(*overlap.response_sizes.values())
    links_in_either = (
        _count_pairs(*matched_by_key.values(), *matched_by_response.values()) - common_links
    )
    non_links = PRFCounts.from_matches(
        _count_pairs(overlap.intersection_sizes.total()) - links_in_either,
        _count_pairs(overlap.key_sizes.total()) - key_links,
        _count_pairs(overlap.response_sizes.total()) - response_links,
    )
    return PRFCounts.from_matches(common_links, key_links, response_links), non_links
