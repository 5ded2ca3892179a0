"""A panel as a scene: its foreground at the working size, and the segmentations of that foreground."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from .foreground import Foreground
from .objects import Group, SceneObject
from .segmentation.components import Figure, find_figures
from .segmentation.denoising import close_contour_gap, remove_noise_components
from .segmentation.grouping import MIN_CHAIN_LENGTH, find_chain_links
from .segmentation.overlaps import split_touching_figures

MAX_FIGURE_COUNT = 64  # only the largest components are kept


class Scene(SceneObject):
    """Panel number `index` of `foreground`, as the square uint8 mask `ink`.

    As an object, it is all of that.
    """

    def __init__(self, foreground: Foreground, index: int) -> None:
        self.pixels, self.darkness = foreground.pixels[index], foreground.darkness[index]
        self.ink = foreground.masks[index].view(np.uint8)
        self.planes = {plane.name: plane.masks[index] for plane in foreground.planes}
        foreground_points = cv2.findNonZero(self.ink)
        super().__init__(np.full(2, self.side / 2) if foreground_points is None else foreground_points)

    @cached_property
    def components(self) -> list[Figure]:
        """The connected components of each colour plane, largest first."""
        components = []
        for name, mask in self.planes.items():
            detected = sorted(find_figures(mask.view(np.uint8)), key=lambda figure: -figure.diameter)
            closed = map(close_contour_gap, remove_noise_components(detected[:MAX_FIGURE_COUNT]))
            components += self.attach_figures(list(closed), name)
        if len({component.plane_name for component in components}) > 1:
            components = sorted(components, key=lambda figure: -figure.diameter)[:MAX_FIGURE_COUNT]
            is_inside = find_containment(components)
            for figure, containers, contents in zip(components, is_inside, is_inside.T):
                figure.depth, figure.contained_count = int(containers.sum()), int(contents.sum())
                figure.region = int(np.flatnonzero(containers).max(initial=-1))
        return components

    @cached_property
    def figures(self) -> list[Figure]:
        """The components, with touching or crossing contours split into separate figures."""
        splits = (
            self.attach_figures(split_touching_figures(each), each.plane_name) for each in self.components
        )
        figures = [figure for figures in splits for figure in figures]
        if len(figures) > len(self.components) > 1:
            for figure, count in zip(figures, find_containment(figures).sum(axis=0).tolist()):
                figure.contained_count = max(figure.contained_count, count)
        return _annotate_neighbours(figures)

    @cached_property
    def parts(self) -> list[Figure]:
        """The figures, with compound ones split into their faces and filled regions."""
        parts = []
        for figure in self.figures:
            if figure.parts != [figure]:
                for part in _annotate_neighbours(self.attach_figures(figure.parts, figure.plane_name)):
                    part.depth = figure.depth
            parts += figure.parts
        return parts

    @cached_property
    def distances(self) -> np.ndarray:
        """The distance from each pixel to the nearest foreground pixel."""
        return cv2.distanceTransform(1 - self.ink, cv2.DIST_L2, 3)

    def attach_figures(self, figures: list[Figure], plane_name: str) -> list[Figure]:
        """Give `figures` the panel's pixels, from which their colours are measured, and return them."""
        for figure in figures:
            figure.panel_images, figure.plane_name = (self.pixels, self.darkness, self.ink), plane_name
        return figures


def find_containment(figures: Sequence[Figure]) -> np.ndarray:
    """Return whether each of `figures` (rows) lies within the outer contour of each other (columns)."""
    boxes = np.array(
        [(*figure.points.min(axis=0), *-figure.points.max(axis=0)) for figure in figures]
    ).reshape(-1, 4)
    areas = np.array([figure.area for figure in figures])
    is_inside = (boxes[:, None] >= boxes).all(axis=2) & (areas[:, None] < areas)
    for inner, outer in np.argwhere(is_inside).tolist():
        x, y = figures[inner].points[0].astype(int) - figures[outer].origin
        is_inside[inner, outer] = figures[outer].mask[y, x]
    return is_inside


def _annotate_neighbours(figures: list[Figure]) -> list[Figure]:
    """Set `siblings`, `chain_degree` and `total_distance` on each of `figures`, and return them."""
    for figure in figures:
        figure.siblings = figures
    if len(figures) > 2:
        total_distances = np.nan_to_num(Group(figures).distances, posinf=0).sum(axis=1)
        links = find_chain_links(figures).sum(axis=1) * (len(figures) >= MIN_CHAIN_LENGTH)
        for figure, *values in zip(figures, links.tolist(), total_distances.tolist()):
            figure.chain_degree, figure.total_distance = values
    return figures
