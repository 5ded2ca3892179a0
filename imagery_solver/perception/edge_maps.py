"""A panel as oriented edge points: the centre lines of its strokes and the contours of its solid regions.

Neither depends on the stroke width. Coordinates are (x, y) in panel sides, from the panel's centre. A map is
a square array at half the working size, with a margin, and stores distances as uint8 levels.
"""

from functools import cached_property

import cv2
import numpy as np

from ..imagery.morphology import (
    close_mask,
    dilate_mask,
    erode_mask,
    make_disc_kernel,
    make_square_kernel,
    open_mask,
)
from ..imagery.transforms import RigidTransform
from .foreground import MIN_REGION_WIDTH, MIN_TINT_DARKNESS, WORKING_SIDE, Foreground

MAP_SCALE, MAP_MARGIN = WORKING_SIDE // 2, 12  # map pixels per panel side, and around the panel
MAP_SIDE = MAP_SCALE + 2 * MAP_MARGIN
LEVELS_PER_PIXEL = 8
LEVELS_PER_SIDE = LEVELS_PER_PIXEL * MAP_SCALE
DIRECTION_COUNT = 8  # distance maps by edge direction; one more ignores direction
DIRECTION_TOLERANCE = 15  # degrees
DIRECTION_SIGMA = 1.2  # map pixels over which an edge's direction is measured
MIN_COHERENCE = 0.5  # of the structure tensor: a corner or junction has less, and so no direction
TEXTURE_GAP, MAX_SPECKLE_AREA = 3, 30  # working pixels: smaller gaps and holes belong to a solid fill
MAX_STROKE_RADIUS, MIN_STROKE_LENGTH = 0.025 * WORKING_SIDE, 0.25 * WORKING_SIDE
JUNCTION_WIDTH = 2.2  # stroke widths
MIN_EXTENT = 0.4  # of the side: smaller figures are drawn no more precisely


class EdgeMap:
    """The edges of panel `index` of `foreground`. `solid` is the mask of its regions, at the working size."""

    def __init__(self, foreground: Foreground, index: int) -> None:
        from skimage.morphology import skeletonize  # slow to import

        mask, gap = foreground.masks[index], make_disc_kernel(TEXTURE_GAP)
        self.index = index
        self.solid = _find_solid_regions(mask, foreground.darkness[index] > 2 * MIN_TINT_DARKNESS)
        strokes = convert_to_map(skeletonize(mask & ~self.solid) & ~dilate_mask(self.solid, gap))
        regions = convert_to_map(self.solid, 0.5)
        self._edges = strokes | (regions & ~erode_mask(regions, gap))
        self.points = list_map_points(self._edges)
        self.is_stroke = strokes[self._edges]
        self.length = len(self.points) / MAP_SCALE
        self.extent = max(MIN_EXTENT, float(np.ptp(self.points, axis=0).max()) if self.length else 0)
        self._normals = _measure_normals(self._edges)
        self._channels: dict[RigidTransform, np.ndarray] = {}

    def get_channels(self, rigid: RigidTransform) -> np.ndarray:
        """Return, for each point, the flat offset of the distance map for its direction after `rigid`."""
        if rigid not in self._channels:
            degrees = (-self._normals if rigid.is_mirrored else self._normals) + rigid.degrees
            channels = np.rint(degrees * (DIRECTION_COUNT / 180)) % DIRECTION_COUNT
            channels[np.isnan(channels)] = DIRECTION_COUNT
            self._channels[rigid] = channels.astype(np.int32) * MAP_SIDE**2
        return self._channels[rigid]

    @cached_property
    def parallel_distances(self) -> np.ndarray:
        """Flat (channel, row, column): the distance to the nearest edge of about the channel's direction."""
        masks = np.zeros((DIRECTION_COUNT + 1, MAP_SIDE, MAP_SIDE), bool)
        for degrees in (-DIRECTION_TOLERANCE, 0, DIRECTION_TOLERANCE):
            channels = self.get_channels(RigidTransform(False, degrees))
            np.put(masks, channels + get_map_indices(self.points), True)
        masks[-1] = False
        return np.array([compute_distance_map(mask) for mask in masks]).ravel()

    @cached_property
    def distances(self) -> np.ndarray:
        """As `parallel_distances`, except that corners and junctions match every direction."""
        corners = np.zeros((MAP_SIDE, MAP_SIDE), bool)
        corners[self._edges] = np.isnan(self._normals)
        maps = np.minimum(self.parallel_distances.reshape(-1, *corners.shape), compute_distance_map(corners))
        maps[-1] = maps.min(axis=0)
        return maps.ravel()


def compute_distance_map(mask: np.ndarray) -> np.ndarray:
    """Return the distance of each pixel to the map `mask`, in levels, saturating at 255."""
    if not mask.any():
        return np.full(mask.shape, 255, np.uint8)
    distances = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)
    return cv2.convertScaleAbs(distances, alpha=LEVELS_PER_PIXEL)


def convert_to_map(mask: np.ndarray, min_coverage: float = 0.0) -> np.ndarray:
    """Return the map pixels of which `mask`, at the working size, covers more than `min_coverage`."""
    coverage = cv2.resize(mask.view(np.uint8) * np.uint8(255), (MAP_SCALE,) * 2, interpolation=cv2.INTER_AREA)
    margins = (MAP_MARGIN,) * 4
    return cv2.copyMakeBorder(coverage, *margins, cv2.BORDER_CONSTANT, value=0) > 255 * min_coverage


def list_map_points(mask: np.ndarray) -> np.ndarray:
    """Return the coordinates of the map `mask`, shape (point, 2)."""
    return (np.argwhere(mask)[:, ::-1] - (MAP_SIDE - 1) / 2) / MAP_SCALE


def convert_to_map_pixels(coordinates: np.ndarray) -> np.ndarray:
    """Return the nearest row or column for each of `coordinates`, clipped to the map."""
    return np.minimum(np.maximum(coordinates * MAP_SCALE + MAP_SIDE / 2, 0), MAP_SIDE - 1).astype(np.int32)


def get_map_indices(points: np.ndarray) -> np.ndarray:
    """Return the flat map index of each of `points`, shape (..., 2)."""
    pixels = convert_to_map_pixels(points)
    return pixels[..., 1] * MAP_SIDE + pixels[..., 0]


def _find_solid_regions(mask: np.ndarray, tinted: np.ndarray) -> np.ndarray:
    """Return the dark, `tinted` or finely hatched regions that are broader than a junction of strokes."""
    radii = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)
    ridges = radii[mask & (radii >= cv2.dilate(radii, make_square_kernel(3))) & (radii < MAX_STROKE_RADIUS)]
    stroke_width = 2 * float(ridges.mean()) if len(ridges) > MIN_STROKE_LENGTH else 0
    kernel = make_disc_kernel(max(MIN_REGION_WIDTH + 2, JUNCTION_WIDTH * stroke_width))
    gap = make_disc_kernel(TEXTURE_GAP)
    filled = close_mask(mask | open_mask(tinted & ~mask, gap), gap)
    _, labels, stats, _ = cv2.connectedComponentsWithStats((~filled).view(np.uint8), connectivity=4)
    if (is_speckle := stats[:, cv2.CC_STAT_AREA] < MAX_SPECKLE_AREA).any():
        filled |= is_speckle.take(labels)
    return filled & dilate_mask(open_mask(filled[None], kernel)[0], gap)


def _measure_normals(edges: np.ndarray) -> np.ndarray:
    """Return the normal at each pixel of `edges` in degrees, or NaN where it has no single direction."""
    image = cv2.GaussianBlur(edges.astype(np.float32), (0, 0), DIRECTION_SIGMA / 1.5)
    dx, dy = cv2.Sobel(image, -1, 1, 0), cv2.Sobel(image, -1, 0, 1)
    xx, yy, xy = (
        cv2.GaussianBlur(product, (0, 0), DIRECTION_SIGMA)[edges] for product in (dx * dx, dy * dy, dx * dy)
    )
    is_coherent = np.hypot(xx - yy, 2 * xy) > MIN_COHERENCE * (xx + yy)
    return np.where(is_coherent, np.degrees(np.arctan2(2 * xy, xx - yy)) / 2, np.nan)
