"""The figures of all panels as flat arrays, for attributes that compare figures across panels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ...imagery.morphology import dilate_mask, erode_mask, make_disc_kernel, make_square_kernel
from ...imagery.points import to_complex
from ..fills import crop_to_figure, measure_fill
from ..foreground import MIN_TINT_DARKNESS, WORKING_SIDE, Foreground
from ..geometry.contours import MASK_MARGIN
from ..readings import Cacheable
from ..scene import Scene, find_containment
from ..shape_matching import ShapeMatcher, compute_profile
from .components import Figure, build_loop_figure
from .grouping import Cluster

MAX_FIGURE_COUNT = 40  # in a panel; more are a texture
MAX_CUTOUT_COUNT = 4  # more holes in a solid figure are its pattern
GROUP_GAP = 0.075 * WORKING_SIDE  # components that are closer may be one group
MIN_GROUPED_COUNT = 4  # figures in some observed panel, for groups to be sought
MAX_GROUP_RATIO = 0.7  # of groups to figures: with more, grouping changes too little
OUTLINE_KERNEL_WIDTH = 9  # pixels: erosion by this square removes a figure's outline
MIN_PATTERN_FRACTION = 0.04  # of a figure's interior must be foreground, and as much background
CUTOUT_PLANE = "white"


@dataclass(eq=False)
class PanelFigure:
    """A `figure` of panel number `panel_index`. Its masks cover its bounding box."""

    figure: Figure
    panel_index: int

    @cached_property
    def silhouette(self) -> np.ndarray:
        return self.figure.mask[MASK_MARGIN:-MASK_MARGIN, MASK_MARGIN:-MASK_MARGIN].view(bool)

    @cached_property
    def foreground(self) -> np.ndarray:
        """`silhouette` without its holes."""
        mask = self.figure.ink[MASK_MARGIN:-MASK_MARGIN, MASK_MARGIN:-MASK_MARGIN].view(bool)
        return mask & (self.figure.plane_name != CUTOUT_PLANE)

    @cached_property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, width and height, in pixels."""
        (x, y), (height, width) = (self.figure.origin + MASK_MARGIN).tolist(), self.silhouette.shape
        return x, y, width, height

    def crop_image(self, image: np.ndarray) -> np.ndarray:
        """Return the part of the panel-sized `image` within the bounding box."""
        return crop_to_figure(self.figure, image)[MASK_MARGIN:-MASK_MARGIN, MASK_MARGIN:-MASK_MARGIN]

    @property
    def hole_count(self) -> int:
        return len(self.figure.hole_contours) if self.figure.plane_name != CUTOUT_PLANE else 0

    @cached_property
    def darkness(self) -> float:
        """Of the fill, from 0 to 255. A coloured fill counts as 255, and a group has its mean darkness."""
        figure = self.figure
        if isinstance(figure, Cluster):
            return 255 * np.count_nonzero(self.foreground) / np.count_nonzero(self.silhouette)
        if figure.plane_name not in ("black", CUTOUT_PLANE) and (figure.is_solid or not figure.hole_contours):
            return 255.0
        return 255 - float(figure.get_cached(measure_fill).min())

    @cached_property
    def interior(self) -> np.ndarray:
        return erode_mask(self.silhouette, make_square_kernel(OUTLINE_KERNEL_WIDTH))

    @cached_property
    def is_patterned(self) -> bool:
        """Whether the interior is neither all foreground nor all background."""
        if not self.hole_count:
            return False
        covered, area = np.count_nonzero(self.foreground & self.interior), np.count_nonzero(self.interior)
        return bool(MIN_PATTERN_FRACTION * area < covered < (1 - MIN_PATTERN_FRACTION) * area)


class FigureTable(Cacheable):
    """`entries` in panel order.

    Each array has one value per figure; positions are x + iy in working pixels.
    """

    def __init__(self, entries: Sequence[PanelFigure], foreground: Foreground) -> None:
        self.entries, self.foreground, self.observed_count = entries, foreground, foreground.observed_count
        self.rows: list[list[Figure]] = [[] for _ in range(foreground.panel_count)]
        for entry in entries:
            self.rows[entry.panel_index].append(entry.figure)
        self.panel_indices = np.array([entry.panel_index for entry in entries])
        self.centres = to_complex([entry.figure.centre for entry in entries])
        self.areas = np.array([np.count_nonzero(entry.silhouette) for entry in entries])
        self.boxes = np.array([entry.box for entry in entries])
        self.box_centres = to_complex(self.boxes[:, :2] + self.boxes[:, 2:] / 2)
        self.colours = np.array([entry.figure.plane_name for entry in entries])
        self.darkness = np.array([entry.darkness for entry in entries])
        self.depths = np.concatenate([find_containment(row).sum(axis=1) for row in self.rows])

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def distinct(self) -> tuple[list[PanelFigure], np.ndarray]:
        """One figure of each exact appearance, and each figure's index among those.

        Designers paste copies.
        """
        keys = [
            (entry.box[2:], entry.figure.mask.tobytes(), entry.figure.ink.tobytes()) for entry in self.entries
        ]
        entries = dict(zip(keys, self.entries))
        indices = {key: index for index, key in enumerate(entries)}
        return list(entries.values()), np.array([indices[key] for key in keys])

    @cached_property
    def shapes(self) -> ShapeMatcher:
        entries, rows = self.distinct
        profiles = np.array(
            [compute_profile(entry.figure.contours, entry.figure.centre) for entry in entries]
        )
        contour_counts = np.array([len(entry.figure.contours) for entry in self.entries])
        is_observed = self.panel_indices < self.observed_count
        return ShapeMatcher(profiles, rows, np.sqrt(self.areas / np.pi), contour_counts, is_observed)


def build_figure_tables(scenes: Sequence[Scene], foreground: Foreground) -> dict[str, FigureTable]:
    """Return the table of the unit "figure", and that of "group" if it differs enough. Textures have none."""
    rows_by_unit = {"figure": [[*scene.figures, *_iterate_cutouts(scene)] for scene in scenes]}
    counts = list(map(len, rows_by_unit["figure"]))
    if max(counts[: foreground.observed_count]) >= MIN_GROUPED_COUNT:
        groups = [list(_iterate_groups(scene)) for scene in scenes]
        if sum(map(len, groups)) < MAX_GROUP_RATIO * sum(counts):
            rows_by_unit["group"] = groups
    return {
        unit: FigureTable(
            [PanelFigure(figure, index) for index, row in enumerate(rows) for figure in row], foreground
        )
        for unit, rows in rows_by_unit.items()
        if 0 < max(map(len, rows)) <= MAX_FIGURE_COUNT
    }


def _iterate_cutouts(scene: Scene) -> Iterator[Figure]:
    """Yield the holes of solid figures, as white figures that lie on them."""
    for figure in scene.figures:
        for contour in (
            figure.hole_contours if figure.is_solid and len(figure.hole_contours) <= MAX_CUTOUT_COUNT else ()
        ):
            x, y, width, height = cv2.boundingRect(np.asarray(contour))
            if (
                scene.darkness[y : y + height, x : x + width].min(initial=255) <= MIN_TINT_DARKNESS
            ):  # not noise in a fill
                [cutout] = scene.attach_figures([build_loop_figure(contour, 1)], CUTOUT_PLANE)
                cutout.depth = figure.depth + 1
                yield cutout


def _iterate_groups(scene: Scene) -> Iterator[Figure]:
    """Yield the clusters of nearby components of one colour."""
    for name, mask in scene.planes.items():
        labels = cv2.connectedComponents(
            dilate_mask(mask[None], make_disc_kernel(GROUP_GAP))[0].view(np.uint8)
        )[1]
        components = [component for component in scene.components if component.plane_name == name]
        members_by_label = defaultdict(list)
        for component, containers in zip(components, find_containment(components)):
            if not containers.any():
                x, y = component.points[0].astype(int)
                members_by_label[labels[y, x]].append(component)
        yield from scene.attach_figures(
            [Cluster(members, mask) for members in members_by_label.values()], name
        )
