"""The panels of one problem, with every segmentation of them as a lazy property."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from .foreground import Foreground
from .layers import Layer
from .patterns import find_pattern_layers
from .polygons.detection import PolygonScene, detect_polygons
from .polygons.layout import find_layers
from .preprocessing import NormalizedPanels
from .readings import Panel

if TYPE_CHECKING:
    from .scene import Scene
    from .segmentation.figure_table import FigureTable

BITMAP_SIDE = 96  # pixels: enough to tell choices apart
MAX_UNTRACED_FRACTION = 0.25  # of the observed panels, which strokes may fail to explain


class PanelBatch:
    """`panels` of one size, of which the first `observed_count` are observed and the rest are candidates.

    `cell_panels` gives each cell of a grid its panel index, which is `observed_count` for the missing cell.
    If `are_independent`, no panel affects how another is segmented. Modules that regular polygons do not
    need are imported on first use, since they load slowly.
    """

    def __init__(
        self,
        panels: Sequence[np.ndarray],
        observed_count: int,
        cell_panels: np.ndarray | None = None,
        are_independent: bool = False,
    ) -> None:
        self.panels, self.observed_count = panels, observed_count
        self.cell_panels, self.are_independent = cell_panels, are_independent

    def __len__(self) -> int:
        return len(self.panels)

    @cached_property
    def originals(self) -> list[Panel]:
        """The panels at their own resolution, as the stroke tracer takes them."""
        return list(map(Panel, self.panels))

    @cached_property
    def normalized(self) -> NormalizedPanels:
        return NormalizedPanels(self.panels)

    @cached_property
    def foreground(self) -> Foreground:
        panels = self.panels if self.cell_panels is None else self.normalized.panels
        return Foreground(panels, self.observed_count, self.cell_panels)

    @cached_property
    def scenes(self) -> list["Scene"]:
        from .scene import Scene

        if self.are_independent:
            return [Scene(Foreground([panel], 1), 0) for panel in self.panels]
        return [Scene(self.foreground, index) for index in range(len(self))]

    @cached_property
    def figure_tables(self) -> dict[str, "FigureTable"]:
        """The scenes' figures under the key "figure" and, if they form groups, those under "group"."""
        from .segmentation.figure_table import build_figure_tables

        return build_figure_tables(self.scenes, self.foreground)

    @cached_property
    def _polygons(self) -> PolygonScene | None:
        normalized = self.normalized
        if not normalized.has_colours:
            return detect_polygons(normalized.panels)
        polygons = (
            detect_polygons(normalized.greys) if normalized.is_outlined(range(self.observed_count)) else None
        )
        return polygons and polygons.with_fill_colours(normalized.panels)

    @cached_property
    def polygon_layers(self) -> list[Layer]:
        return (self._polygons and find_layers(self._polygons, len(self), self.observed_count)) or []

    @property
    def are_regular_polygons(self) -> bool:
        """Whether regular polygons and lattice lines explain all the foreground."""
        return self._polygons is not None and self._polygons.is_complete

    @property
    def _bitmap_side(self) -> int:
        """Without candidates a predicted bitmap is rendered, so it keeps every pixel."""
        is_rendered = self.cell_panels is not None and len(self) == self.observed_count
        return self.foreground.side if is_rendered else BITMAP_SIDE

    @cached_property
    def image_layers(self) -> list[Layer]:
        from .segmentation.regions import find_image_layers

        return find_image_layers(self.foreground, self._bitmap_side)

    @cached_property
    def region_layers(self) -> list[Layer]:
        from .segmentation.regions import find_region_layers

        return find_region_layers(self.foreground, self._bitmap_side)

    @cached_property
    def registered_layers(self) -> list[Layer]:
        from .segmentation.registered import find_registered_layers

        return find_registered_layers(self.foreground)

    @cached_property
    def pattern_layers(self) -> list[Layer]:
        return [] if self.cell_panels is None else find_pattern_layers(self.panels, self.cell_panels)

    @cached_property
    def are_pen_drawings(self) -> bool:
        """Whether traced strokes explain the foreground of most observed panels."""
        from .line_drawings import is_line_drawing

        allowed_failures = MAX_UNTRACED_FRACTION * self.observed_count
        for panel in self.originals[: self.observed_count]:
            allowed_failures -= not is_line_drawing(panel)
            if allowed_failures < 0:
                return False
        return True
