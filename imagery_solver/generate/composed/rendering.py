"""Rasterisation of scenes and of lattice elements, as uint8 RGB panels of shape (256, 256, 3)."""

from collections.abc import Iterable

import cv2
import numpy as np

from .objects import COLOURS, SHADES, SIDE_COUNTS, Colour, Scene, SceneObject

PANEL_SIZE = 256  # pixels
STROKE_WIDTH = 2  # pixels
SUBPIXEL_BITS = 4
WHITE = (255, 255, 255)
HOLE_RADIUS, HOLE_SPACING = 0.2, 0.6  # fractions of the inradius


def _make_regular_polygon(side_count: int) -> np.ndarray:
    """Return the vertices, as x + iy, of a polygon with circumradius 1 and a horizontal base."""
    return 1j * np.exp(2j * np.pi * (np.arange(side_count) + 0.5) / side_count)


def _mirror_half_contour(right_half: list[complex]) -> np.ndarray:
    return np.array([*right_half, *(-point.conjugate() for point in reversed(right_half) if point.real)])


CONTOURS = {
    **{shape: _make_regular_polygon(side_count) for shape, side_count in SIDE_COUNTS.items()},
    "circle": _make_regular_polygon(72),
    "arrow": _mirror_half_contour([-1j, 0.7 - 0.05j, 0.28 - 0.05j, 0.28 + 0.95j]),
    "tee": _mirror_half_contour([0.65 - 0.75j, 0.65 - 0.3j, 0.23 - 0.3j, 0.23 + 0.95j]),
}
HOLE_CENTRES = HOLE_SPACING * np.array([*_make_regular_polygon(6)[[0, 3, 1, 4, 2, 5]], 0])


def render_scene(scene: Scene) -> np.ndarray:
    panel = _create_panel()
    for item in scene:
        _draw_object(panel, item)
    return panel


def render_paths(paths: Iterable[np.ndarray]) -> np.ndarray:
    """Return a panel with black `paths` (x + iy): a segment for two points, else a filled polygon."""
    panel = _create_panel()
    for path in paths:
        if len(path) == 2:
            _draw_contour(panel, path, COLOURS["black"])
        else:
            _fill_contour(panel, path, COLOURS["black"])
    return panel


def _create_panel() -> np.ndarray:
    return np.full((PANEL_SIZE, PANEL_SIZE, 3), 255, np.uint8)


def _draw_object(panel: np.ndarray, item: SceneObject) -> None:
    centre = complex(item.x, item.y)
    contour = centre + item.radius * np.exp(1j * np.radians(item.orientation)) * CONTOURS[item.shape]
    if item.is_solid:
        _fill_contour(panel, contour, item.colour)
    _draw_contour(panel, contour, COLOURS["black"] if item.colour in SHADES else item.colour)
    inradius = item.radius * np.cos(np.pi / len(contour))
    for offset in HOLE_CENTRES[: item.hole_count]:
        _fill_contour(panel, centre + inradius * (offset + HOLE_RADIUS * CONTOURS["circle"]), WHITE)


def _fill_contour(panel: np.ndarray, contour: np.ndarray, colour: Colour) -> None:
    cv2.fillPoly(panel, [_to_fixed_point(contour)], colour, cv2.LINE_AA, SUBPIXEL_BITS)


def _draw_contour(panel: np.ndarray, contour: np.ndarray, colour: Colour) -> None:
    is_closed = len(contour) > 2
    cv2.polylines(
        panel, [_to_fixed_point(contour)], is_closed, colour, STROKE_WIDTH, cv2.LINE_AA, SUBPIXEL_BITS
    )


def _to_fixed_point(contour: np.ndarray) -> np.ndarray:
    pixels = np.column_stack([contour.real, contour.imag]) * PANEL_SIZE - 0.5  # pixel centres are integers
    return np.rint(pixels * 2**SUBPIXEL_BITS).astype(np.int32)
