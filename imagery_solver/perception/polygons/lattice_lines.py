"""Detect lines over or under a matrix's shapes: segments between the points of a 3x3 lattice, and a ring."""

from dataclasses import dataclass
from functools import cache
from itertools import chain, combinations, compress

import cv2
import numpy as np

from ...imagery.points import to_xy
from ..foreground import MIN_SOLID_DARKNESS
from ..layers import POSITION_NAMES
from .sampling import REFERENCE_PIXEL, draw_paths

BACKGROUND_LEVEL = 243  # the lowest grey level of the background, allowing for JPEG ringing
MAX_LINE_LEVEL = 236
MIN_RIDGE_DEPTH = 14  # grey levels by which a line is darker than both of its sides
MAX_TOP_LINE_LEVEL = 100  # the highest grey level of a line drawn over the shapes
HALF_WIDTH = 3.2 * REFERENCE_PIXEL  # a line lies within this of its path
MAX_MARGIN = 0.13  # of the panel, around the lattice
MIN_TOP_MARGIN = 0.02  # of the panel side; top lines that reach the border are a background pattern
DEFAULT_HALF_EXTENT = 0.42  # of the panel side, for lines from the centre while the margin is unknown
RING_RADII = (0.17, 0.24)  # range, as fractions of the panel side: larger than any shape on the lattice
CENTRE_OFFSETS = (np.arange(-2, 3)[:, None] + 1j * np.arange(-2, 3)).ravel() * 0.75 * REFERENCE_PIXEL
# Of the panel side: a scan line between shapes; a line's half width.
SCAN_POSITION, SCAN_RADIUS = (3 / 8, 4 * REFERENCE_PIXEL)
KERNEL_ANGLES = np.arange(8) * np.pi / 8  # directions in which foreground is inpainted across a line

SEARCH_PANEL_COUNT = 8  # panels used to fit the lattice
SAMPLE_COUNT = 40  # along a path
MIN_RIDGE_SAMPLES = 3  # at which a line must be visible
MIN_RIDGE_FRACTION = 0.3  # of a path, during the lattice fit
MIN_DARK_FRACTION = 0.6  # of the distinct lines must be dark throughout for lines to be on top
MIN_OVER_FILL_FRACTION = 0.7  # of its samples over fills, at which a top line must be visible
MIN_PANEL_FRACTION = 0.2  # of the panels must have a straight line
MAX_PARTIAL_FRACTION = 1 / 8  # of the panels, plus one, may show only part of a grouped line

# Offsets across a path at which grey levels are sampled, in half widths.
PROFILE_OFFSETS = np.linspace(-1.5, 1.5, 13)
LEFT, RIGHT, BODY, CORE, SPINE = slice(3), slice(-3, None), slice(2, -2), slice(4, -4), slice(5, -5)
COARSE_OFFSETS = np.array([-1.3, -0.3, 0, 0.3, 1.3])

NODES = [complex(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)]
LINKS = np.array([pair for pair in combinations(NODES, 2) if abs(pair[0] - pair[1]) < 1.5])
SLANTED = np.abs(np.diff(LINKS)[:, 0]) > 1
SPOKES = (LINKS == 0).any(axis=1)
FRAME, DIAMOND = ~SPOKES & ~SLANTED, ~SPOKES & SLANTED
LINK_POINTS = LINKS[:, :1] + np.diff(LINKS) * np.linspace(0.1, 0.9, SAMPLE_COUNT)
LINK_NORMALS = np.broadcast_to(1j * np.diff(LINKS) / np.abs(np.diff(LINKS)), LINK_POINTS.shape)
CIRCLE = np.exp(2j * np.pi * np.arange(SAMPLE_COUNT) / SAMPLE_COUNT)[None]


@dataclass(frozen=True)
class LatticeLines:
    """Lines, in arrays of shape (panels, lines). A line is a list of paths that co-occur."""

    paths: list[list[np.ndarray]]  # (x, y) points
    names: list[str]
    links: list[frozenset[frozenset[complex]]]  # each line's pairs of lattice points; none for a ring
    present: np.ndarray
    occluded: np.ndarray  # where a shape covers the whole line
    shade: np.ndarray
    width: float
    on_top: bool  # whether lines are drawn over the shapes

    def draw_mask(self, shape: tuple[int, ...], extra_width: int) -> np.ndarray:
        """Return a stack of panels of `shape` with 255 on each line, widened by `extra_width` px."""
        mask = np.zeros(shape, np.uint8)
        for panel, present in zip(mask, self.present.tolist()):
            paths = list(chain.from_iterable(compress(self.paths, present)))
            draw_paths(panel, paths, round(self.width) + extra_width, closed=False)
        return mask.reshape(-1, shape[-1])


def has_faint_lines(panels: np.ndarray) -> bool:
    """Return whether one row and one column of each panel cross lines too light to be foreground."""
    side = panels.shape[1]
    position, radius = int(SCAN_POSITION * side), max(2, int(SCAN_RADIUS * side))

    def get_scan_lines(offset: int) -> np.ndarray:
        return np.concatenate([panels[:, position + offset], panels[:, :, position + offset]])

    middle = get_scan_lines(0)
    on_background = np.minimum(middle[:, : -2 * radius], middle[:, 2 * radius :]) >= BACKGROUND_LEVEL
    faint = on_background & cv2.inRange(
        middle[:, radius:-radius], MIN_SOLID_DARKNESS + 1, MAX_LINE_LEVEL
    ).astype(bool)
    if np.count_nonzero(faint) <= len(panels) / 2:
        return False
    # The antialiased edge of a dark region is not a faint line.
    darkest = cv2.erode(
        np.minimum(np.minimum(get_scan_lines(-2), get_scan_lines(2)), middle),
        np.ones((1, 2 * radius + 1), np.uint8),
    )
    return bool(np.count_nonzero(faint & (darkest[:, radius:-radius] > MIN_SOLID_DARKNESS)) > len(panels) / 2)


def inpaint_lines(stack: np.ndarray, line_mask: np.ndarray, width: float) -> np.ndarray:
    """Return `stack` with the pixels of `line_mask` inpainted from the foreground on both sides."""
    erased = np.maximum(stack, line_mask)
    span = round(width) + 3
    inpainted = erased
    for angle in KERNEL_ANGLES:
        kernel = np.zeros((2 * span + 1,) * 2, np.uint8)
        x, y = round(span * np.cos(angle)), round(span * np.sin(angle))
        cv2.line(kernel, (span - x, span - y), (span + x, span + y), 1)
        inpainted = np.minimum(inpainted, cv2.morphologyEx(erased, cv2.MORPH_OPEN, kernel))
    return np.where(line_mask > 0, inpainted, stack)


def _fit_lattice(stack: np.ndarray) -> tuple[complex, float, float] | None:
    """Return the lattice's centre, its half extent and the ring's radius in px, or None without lines."""
    side = stack.shape[1]
    pixel, middle = side * REFERENCE_PIXEL, (side - 1) / 2 * (1 + 1j)
    points, normals = LINK_POINTS[:, ::4], LINK_NORMALS[:, ::4]

    def find_best_size(sizes: np.ndarray, paths: np.ndarray, normals: np.ndarray) -> float:
        support = _score_candidates(stack, middle + sizes[:, None, None] * paths, normals)
        return float(sizes[np.convolve(support, [1, 2, 1], "same").argmax()]) if support.any() else 0.0

    half_extents = side / 2 - np.arange(-2 * pixel, MAX_MARGIN * side, pixel)
    radii = np.arange(*RING_RADII, REFERENCE_PIXEL) * side
    # A diamond may be a shape, so it determines the margin only without a frame.
    half_extent = find_best_size(half_extents, points[FRAME], normals[FRAME]) or find_best_size(
        half_extents, points[DIAMOND], normals[DIAMOND]
    )
    radius = find_best_size(radii, CIRCLE, CIRCLE)
    if not (
        half_extent
        or radius
        or find_best_size(np.full(3, DEFAULT_HALF_EXTENT * side), points[SPOKES], normals[SPOKES])
    ):
        return None
    offsets = CENTRE_OFFSETS * side
    paths = np.vstack([(half_extent or side / 2) * points, radius * CIRCLE.reshape(-1, 4).T])
    centred = _score_candidates(
        stack, middle + offsets[:, None, None] + paths, np.vstack([normals, CIRCLE.reshape(-1, 4).T])
    )
    middle += offsets[(centred - np.abs(offsets) * 1e-3).argmax()]
    return middle, half_extent or side / 2, find_best_size(radii, CIRCLE, CIRCLE) or radii.mean()


def detect_lattice_lines(panels: np.ndarray) -> LatticeLines | None:
    """Return the lines in uint8 `panels`, shape (N, side, side), or None if too few panels have any."""
    count, side = panels.shape[:2]
    stack = panels.reshape(-1, side)
    if (lattice := _fit_lattice(stack[: SEARCH_PANEL_COUNT * side])) is None:
        return None
    middle, half_extent, radius = lattice
    points = middle + np.vstack([half_extent * LINK_POINTS, radius * CIRCLE])
    sections = _CrossSections(
        _sample_profiles(stack, points, np.vstack([LINK_NORMALS, CIRCLE]), PROFILE_OFFSETS)
    )
    # Lines that lie on top are dark from end to end, and no fill interrupts them.
    mostly_dark = sections.dark[sections.distinct].sum() > MIN_DARK_FRACTION * sections.distinct.sum()
    on_top = bool(mostly_dark and half_extent < (0.5 - MIN_TOP_MARGIN) * side)
    present, occluded = sections.classify_over_shapes() if on_top else sections.classify_under_shapes()
    if present[:, : len(LINKS)].any(axis=1).sum() < MIN_PANEL_FRACTION * count or not sections.distinct.any():
        return None
    paths = [to_xy(middle + half_extent * link) for link in LINKS]
    paths.append(to_xy(middle + radius * np.append(CIRCLE, CIRCLE[0, 0])))
    return _group_into_lines(
        paths,
        present,
        occluded,
        sections.measure_shades(),
        sections.measure_width() * HALF_WIDTH * side,
        on_top,
    )


class _CrossSections:
    """Features of the grey-level profiles across every path. The ring is the last path."""

    def __init__(self, profile: np.ndarray) -> None:
        # Panels x paths x samples.
        self.profile, self.core = profile, profile[CORE].min(axis=0)
        sides = np.array([profile[LEFT].max(axis=0), profile[RIGHT].max(axis=0)])
        darker_side = sides.min(axis=0)
        self.ridge = darker_side - self.core > MIN_RIDGE_DEPTH
        self.open_ridge = self.ridge & (darker_side >= BACKGROUND_LEVEL)
        self.on_fill = (
            (np.ptp(sides, axis=0) < MIN_RIDGE_DEPTH)
            & (darker_side > MIN_RIDGE_DEPTH)
            & (darker_side < BACKGROUND_LEVEL)
        )
        # Panels x paths.
        self.unbroken = (profile[SPINE].min(axis=0) < BACKGROUND_LEVEL).all(axis=-1)
        self.distinct = self.unbroken & (self.open_ridge.sum(axis=-1) >= MIN_RIDGE_SAMPLES)
        self.dark = self.core.max(axis=-1) < MAX_TOP_LINE_LEVEL

    def classify_under_shapes(self) -> tuple[np.ndarray, np.ndarray]:
        """Return (present, possibly occluded) for each panel and path, if shapes cover lines."""
        return self.distinct, self.unbroken & ~self.distinct

    def classify_over_shapes(self) -> tuple[np.ndarray, np.ndarray]:
        """Return (present, possibly occluded) if lines are on top, where only a black shape occludes."""
        fills, possible = self.on_fill.sum(axis=-1), self.unbroken & self.dark
        is_visible = (self.ridge & self.on_fill).sum(axis=-1) > MIN_OVER_FILL_FRACTION * fills
        is_decidable = fills >= MIN_RIDGE_SAMPLES
        possible &= np.append(~DIAMOND, False)  # a diamond or a ring on top is one more figure
        return possible & (
            self.distinct | (is_decidable & is_visible)
        ), possible & ~self.distinct & ~is_decidable

    def measure_shades(self) -> np.ndarray:
        """Return each distinct line's median grey level."""
        greys = np.sort(np.where(self.open_ridge, self.core, 255), axis=-1)
        counts = self.open_ridge.sum(axis=-1, keepdims=True)
        return (
            np.take_along_axis(greys, np.dstack([counts - 1, counts]) // 2, -1).mean(axis=-1) * self.distinct
        )

    def measure_width(self) -> float:
        """Return the median width of the distinct lines, in units of HALF_WIDTH."""
        steps = (255 - self.profile[BODY]).sum(axis=0) / np.maximum(255 - self.core, 1)
        return float(
            np.median(steps[self.open_ridge & self.distinct[..., None]])
            * (PROFILE_OFFSETS[1] - PROFILE_OFFSETS[0])
        )


def _sample_profiles(
    stack: np.ndarray, points: np.ndarray, normals: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """Return grey levels at `steps` half widths along `normals`, shape (steps, panels, *points.shape)."""
    side = stack.shape[1]
    offsets = np.multiply.outer(
        steps * HALF_WIDTH * side, np.broadcast_to(normals, points.shape), dtype=np.complex64
    )
    probes = np.add(points, offsets, dtype=np.complex64).view(np.float32).clip(0, side - 1)
    coordinates, panels = probes.reshape(-1, points.shape[-1], 2), list(stack.reshape(-1, side, side))
    greys = []
    for start in range(0, len(panels), 4):  # remap is fastest per channel with four channels
        greys += cv2.split(
            cv2.remap(cv2.merge(panels[start : start + 4]), coordinates, None, cv2.INTER_LINEAR)
        )
    return np.array(greys, np.int16).reshape(-1, *offsets.shape).swapaxes(0, 1)


def _score_candidates(stack: np.ndarray, candidates: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Return the summed ridge depth of the unbroken paths of each candidate, shape (candidates,)."""
    left, inner_left, core, inner_right, right = _sample_profiles(stack, candidates, normals, COARSE_OFFSETS)
    depth = np.maximum(np.minimum(left, right) - (inner_left + core + inner_right) // 3, 0)
    unbroken = (core < BACKGROUND_LEVEL).all(axis=-1) & (
        (depth > MIN_RIDGE_DEPTH).mean(axis=-1) > MIN_RIDGE_FRACTION
    )
    return (depth.mean(axis=-1) * unbroken).sum(axis=(0, 2))


def _group_into_lines(
    paths: list[np.ndarray],
    present: np.ndarray,
    occluded: np.ndarray,
    shade: np.ndarray,
    width: float,
    on_top: bool,
) -> LatticeLines:
    """Group the observed paths into lines. Under shapes, symmetric paths that co-occur form one line."""
    lines = [[index] for index in range(len(paths))]
    if not on_top:
        lines = [_find_symmetric_links(index) for index in range(len(LINKS))] + [[len(LINKS)]]
        lines = [list(line) for line in dict.fromkeys(map(tuple, lines))]
        lines = [
            part
            for line in lines
            for part in (
                [line] if _are_correlated(present[:, line], occluded[:, line]) else [[i] for i in line]
            )
        ]
    lines = [line for line in lines if present[:, line].any()]
    line_present = np.array([present[:, line].any(axis=1) for line in lines]).T
    weights = [
        present[:, line] / np.maximum(present[:, line].sum(axis=1, keepdims=True), 1) for line in lines
    ]
    return LatticeLines(
        paths=[[paths[index] for index in line] for line in lines],
        names=[_name_line(*line) for line in lines],
        links=[frozenset(frozenset(LINKS[index]) for index in line if index < len(LINKS)) for line in lines],
        present=line_present,
        occluded=np.array([occluded[:, line].all(axis=1) for line in lines]).T & ~line_present,
        shade=np.array([(shade[:, line] * weight).sum(axis=1) for line, weight in zip(lines, weights)]).T,
        width=width,
        on_top=on_top,
    )


@cache
def _find_symmetric_links(index: int) -> list[int]:
    """Return the indices of the links that continue link `index` through the centre or around it."""
    link = LINKS[index]
    rotations = (1, -1) if (link == 0).any() else (1, 1j, -1, -1j)
    return [
        other
        for other in range(len(LINKS))
        if any(set(LINKS[other]) == set(link * rotation) for rotation in rotations)
    ]


def _are_correlated(present: np.ndarray, occluded: np.ndarray) -> bool:
    return (present.any(axis=1) & (~present & ~occluded).any(axis=1)).sum() <= 1 + MAX_PARTIAL_FRACTION * len(
        present
    )


@cache
def _name_line(*line: int) -> str:
    if line == (len(LINKS),):
        return "ring"
    ends = [node for node in NODES if (LINKS[list(line)] == node).sum() == 1]
    if not ends:
        return "diamond"
    return " to ".join(POSITION_NAMES[NODES.index(node)] for node in ends)
