"""The per-anaphor results as area-proportional Venn diagrams in SVG (Nilsson 6.3.3)."""

import math
from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import combinations

from scipy.optimize import brentq

from samref.comparing.anaphor_metrics import OUTCOMES, PHRASE_TYPES
from samref.comparing.report import Comparison
from samref.formats.chains import sanitize_line

_CELL_WIDTH, _DIAGRAM_SIZE, _LINE_HEIGHT = 260, 170, 16
_COLOURS = ("#009e73", "#d55e00", "#e6c700")
_DASHES = ("none", "7 3", "2 3")

_Circle = tuple[float, float, float]  # x, y and radius


def render_venn_diagrams(comparison: Comparison) -> str:
    """One row per system and one column per phrase type. A column has one scale."""
    height = _DIAGRAM_SIZE + 7 * _LINE_HEIGHT
    elements = []
    for column, phrase_type in enumerate(PHRASE_TYPES):
        counts = [system.anaphors.outcomes[phrase_type] for system in comparison.systems]
        layouts = [_compute_layout(system_counts) for system_counts in counts]
        extent = max(max(abs(x), abs(y)) + r for layout in layouts for x, y, r in layout) or 1
        for row, system in enumerate(comparison.systems):
            title = escape(sanitize_line(f"{system.name}: {phrase_type}"))
            left, top = (column + 0.5) * _CELL_WIDTH, row * height + _LINE_HEIGHT
            elements += [
                f'<g transform="translate({left} {top})">',
                f'<text font-weight="bold">{title}</text>',
                *_render_cell(counts[row], layouts[row], _DIAGRAM_SIZE / 2 / extent),
                "</g>",
            ]
    size = f'width="{len(PHRASE_TYPES) * _CELL_WIDTH}" height="{len(comparison.systems) * height}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" '
            'font-size="12" text-anchor="middle">',
            '<rect width="100%" height="100%" fill="white"/>',
            *elements,
            "</svg>\n",
        ]
    )


def _render_cell(
    counts: Counter[tuple[str, ...]], circles: list[_Circle], scale: float
) -> Iterator[str]:
    for n, (x, y, radius) in enumerate(circles):
        style = f'fill="{_COLOURS[n]}" fill-opacity="0.45" '
        style += f'stroke="black" stroke-dasharray="{_DASHES[n]}"'
        label = f"{OUTCOMES[n]}: {_count_outcomes(counts, OUTCOMES[n])}"
        position = f'cx="{x * scale:.1f}" cy="{y * scale + (_DIAGRAM_SIZE + _LINE_HEIGHT) / 2:.1f}"'
        baseline = _DIAGRAM_SIZE + (n + 2) * _LINE_HEIGHT
        yield f'<circle {position} r="{radius * scale:.1f}" {style}/>'
        yield f'<circle cx="-70" cy="{baseline - 4}" r="6" {style}/>'
        yield f'<text x="-58" y="{baseline}" text-anchor="start">{label}</text>'


def _count_outcomes(counts: Counter[tuple[str, ...]], *outcomes: str) -> int:
    return sum(count for classes, count in counts.items() if set(outcomes) <= set(classes))


def _compute_layout(counts: Counter[tuple[str, ...]]) -> list[_Circle]:
    """Circle areas and pairwise overlaps equal the counts, up to the triangle inequality."""
    radii = {name: math.sqrt(_count_outcomes(counts, name) / math.pi) for name in OUTCOMES}
    ab, ac, bc = (
        _solve_centre_distance(radii[a], radii[b], _count_outcomes(counts, a, b))
        for a, b in combinations(OUTCOMES, 2)
    )
    x = min(max((ab**2 + ac**2 - bc**2) / (2 * ab), -ac), ac) if ab else ac
    centres = (0.0, 0.0), (ab, 0.0), (x, math.sqrt(ac**2 - x**2))
    circles = [(*centre, radius) for centre, radius in zip(centres, radii.values(), strict=True)]
    dx, dy = (
        (min(c[axis] - c[2] for c in circles) + max(c[axis] + c[2] for c in circles)) / 2
        for axis in (0, 1)
    )
    return [(x - dx, y - dy, radius) for x, y, radius in circles]


def _solve_centre_distance(first: float, second: float, overlap: float) -> float:
    """Return the distance at which circles with these radii overlap by this area."""
    min_distance, max_distance = abs(first - second) + 1e-9, first + second

    def compute_residual(distance: float) -> float:
        area = 0.0
        for radius, other_radius in ((first, second), (second, first)):
            cosine = (distance**2 + radius**2 - other_radius**2) / (2 * distance * radius)
            angle = math.acos(min(max(cosine, -1), 1))
            area += radius**2 * (angle - math.sin(2 * angle) / 2)
        return area - overlap

    if not overlap:
        return max_distance
    return (
        min_distance
        if compute_residual(min_distance) <= 0
        else float(brentq(compute_residual, min_distance, max_distance))
    )
