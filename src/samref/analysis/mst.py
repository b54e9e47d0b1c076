"""Decodes the maximum spanning tree of a sentence's arc scores (Chu-Liu-Edmonds).

`scores[word, head]` scores an arc, and a word that heads itself is the root.
"""

import numpy as np
from numpy.typing import NDArray

# Subtracted from every root arc, so that the maximum spanning tree has exactly one root.
_ROOT_PENALTY = 1e7


def decode_dependency_tree(scores: NDArray[np.floating]) -> list[int]:
    """Return each word's head, with exactly one root and no cycle."""
    heads: list[int] = scores.argmax(1).tolist()
    if _count_roots(heads) == 1 and not _find_cycle(heads):
        return heads
    size = len(scores)
    graph = np.full((size + 1, size + 1), -np.inf)  # the last node is the artificial root
    graph[:size, :size] = scores
    np.fill_diagonal(graph, -np.inf)
    graph[size, size] = 0
    for penalty in (0, _ROOT_PENALTY):
        graph[:size, size] = scores.diagonal().astype(np.float64) - penalty
        heads = [
            word if h == size else h
            for word, h in enumerate(_find_maximum_spanning_tree(graph)[:size])
        ]
        if _count_roots(heads) == 1:
            break
    return heads


def _count_roots(heads: list[int]) -> int:
    return sum(word == head for word, head in enumerate(heads))


def _find_cycle(heads: list[int]) -> list[int]:
    """Return the words of one cycle, or an empty list."""
    visited_from = [-1] * len(heads)
    for start in range(len(heads)):
        word = start
        while visited_from[word] < 0:
            visited_from[word] = start
            word = heads[word]
        if visited_from[word] == start and heads[word] != word:
            cycle = [word]
            while heads[cycle[-1]] != word:
                cycle.append(heads[cycle[-1]])
            return cycle
    return []


def _find_maximum_spanning_tree(graph: NDArray[np.float64]) -> list[int]:
    """Contract each cycle into its first node, then expand the cycles in reverse order."""
    graph = graph.copy()
    contractions = []
    while cycle := _find_cycle((heads := graph.argmax(1)).tolist()):
        members = np.array(cycle)
        gains = graph[members] - graph[members, heads[members], None]
        breaks_at, attaches_to = members[gains.argmax(0)], members[graph[:, members].argmax(1)]
        contractions.append((members, heads[members], breaks_at, attaches_to))
        entering, leaving = gains.max(0), graph[:, members].max(1)
        entering[members] = leaving[members] = graph[members] = graph[:, members] = -np.inf
        graph[cycle[0]], graph[:, cycle[0]] = entering, leaving
        graph[members[1:], members[1:]] = 0  # self-loops deactivate the contracted nodes
    for members, cycle_heads, breaks_at, attaches_to in reversed(contractions):
        outside = heads[members[0]]
        heads = np.where(heads == members[0], attaches_to, heads)
        heads[members] = cycle_heads
        heads[breaks_at[outside]] = outside
    return list(heads.tolist())
