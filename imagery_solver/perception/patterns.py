"""The cells of a grid as the tiles of one continuous pattern, and each tile as the rest of it predicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import cv2
import numpy as np

from ..imagery.morphology import make_square_kernel
from .layers import Layer

TILE_SIDE = 64  # pixels, of the longer side
MIN_SEAM_CONTRAST = 40  # levels along a seam that the pattern crosses
MAX_SEAM_ERROR = 0.35  # of that contrast, between the two sides of a seam
MIN_CROSSED_FRACTION = 0.35  # of the seams
MAX_DIVIDER_FRACTION = 0.03  # of one edge of a cell, that a line which only divides the cell may mark
MIN_OVERLAP = 1.5  # tiles that must support a shift or a mirror axis
SHIFT_TOLERANCE = 5  # pixels: the kernel within which a level may be matched
BORDER_WIDTH = 5  # pixels of a tile that are not compared, since a hole's outline hid them


@dataclass(eq=False)
class PatternLayer(Layer):
    """`tiles` is float32, (panel, row, column, channel). `cell_panels` is as in `PanelBatch`."""

    tiles: np.ndarray
    cell_panels: np.ndarray
    subject: ClassVar[str] = "tiles"

    @property
    def observed_count(self) -> int:
        return self.cell_panels.size - 1

    def _assemble_mosaic(self, tiles: np.ndarray, missing_value: float) -> np.ndarray:
        padded = np.concatenate([tiles[: self.observed_count], np.full_like(tiles[:1], missing_value)])
        return np.vstack([np.hstack(row) for row in padded[self.cell_panels]])

    def predict_by_repetition(self) -> np.ndarray:
        """Return each cell, the missing one last, as the best shift or reflection of the pattern has it."""
        mosaic = self._assemble_mosaic(self.tiles, 0)
        is_known = self._assemble_mosaic(np.ones_like(self.tiles[..., 0]), 0)
        height, width = self.tiles.shape[1:3]
        predictions = np.full((self.cell_panels.size, *self.tiles.shape[1:]), np.nan, np.float32)
        best_errors = np.full(len(predictions), np.inf)
        for flips in (np.s_[:, :], np.s_[:, ::-1], np.s_[::-1]):
            errors = _compute_shift_errors(mosaic, is_known, flips, MIN_OVERLAP * height * width)
            counts = cv2.boxFilter(
                is_known[flips].copy(), -1, (width, height), anchor=(0, 0), normalize=False
            )
            is_whole = counts[: 1 - height, : 1 - width] > height * width - 0.5
            ys, xs = np.nonzero(is_whole)
            for (row, column), panel in np.ndenumerate(self.cell_panels):
                dy, dx = ys - row * height, xs - column * width
                is_itself = (flips == np.s_[:, :]) & (np.abs(dy) < height) & (np.abs(dx) < width)
                options = np.where(is_itself, np.inf, errors[dy, dx])
                if len(options) and options[best := options.argmin()] < best_errors[panel]:
                    best_errors[panel] = options[best]
                    predictions[panel] = mosaic[flips][ys[best] :, xs[best] :][:height, :width]
        return predictions

    def predict_by_lines(self) -> np.ndarray:
        """Return each cell, the missing one last, as the lines that run through its row and its column."""
        predictions = np.empty((self.cell_panels.size, *self.tiles.shape[1:]), np.float32)
        for (row, column), panel in np.ndenumerate(self.cell_panels):
            in_row, in_column = (
                self.tiles[[other for other in line if other not in (panel, self.observed_count)]]
                for line in (self.cell_panels[row], self.cell_panels[:, column])
            )
            if len(in_row) and len(in_column):
                predictions[panel] = np.minimum(in_row.max(axis=(0, 2))[:, None], in_column.max(axis=(0, 1)))
            else:
                predictions[panel] = self.tiles[panel] if panel < self.observed_count else np.nan
        return predictions

    def compute_errors(self, predictions: np.ndarray) -> np.ndarray:
        """Return each panel's RMS difference from its cell's prediction, relative to the contrast."""
        kernel, errors = make_square_kernel(SHIFT_TOLERANCE), []
        for index, tile in enumerate(self.tiles):
            predicted = predictions[min(index, self.observed_count)]
            excess = np.maximum.reduce(
                [
                    np.maximum(first - cv2.dilate(second, kernel).reshape(tile.shape), 0)
                    + np.maximum(cv2.erode(second, kernel).reshape(tile.shape) - first, 0)
                    for first, second in ((tile, predicted), (predicted, tile))
                ]
            )
            errors.append(
                np.sqrt(np.mean(excess[BORDER_WIDTH:-BORDER_WIDTH, BORDER_WIDTH:-BORDER_WIDTH] ** 2))
            )
        return np.array(errors) / np.sqrt(self.tiles[: self.observed_count].var(axis=(0, 1, 2)).mean())


def _compute_shift_errors(
    mosaic: np.ndarray, is_known: np.ndarray, flips: tuple | slice, min_count: float
) -> np.ndarray:
    """Return the mean squared difference of `mosaic[y, x]` and `mosaic[flips][y + dy, x + dx]`.

    The result is indexed by (dy, dx), which may be negative, and is infinite below `min_count` known pixels.
    """
    from scipy import fft  # slow to import

    shape = [fft.next_fast_len(2 * size, real=True) for size in is_known.shape]
    planes = np.dstack([is_known, (mosaic**2).sum(axis=2), mosaic]).transpose(2, 0, 1).astype(float)
    own, other = fft.rfft2(planes, shape).conj(), fft.rfft2([plane[flips] for plane in planes], shape)
    counts = fft.irfft2(own[0] * other[0], shape)
    totals = fft.irfft2(own[0] * other[1] + own[1] * other[0] - 2 * (own[2:] * other[2:]).sum(axis=0), shape)
    return np.where(counts > min_count, totals / np.maximum(counts, 1), np.inf)


def find_pattern_layers(panels: Sequence[np.ndarray], cell_panels: np.ndarray) -> list[Layer]:
    """Return one layer if the drawing runs on across the seams between adjacent observed cells."""
    edges = [edge for panel in panels[:2] for edge in (panel[-1], panel[:, -1])]
    fractions = [np.count_nonzero(edge != edge[0]) / edge.size for edge in edges]
    if max(fractions) <= MAX_DIVIDER_FRACTION * (min(fractions) == 0):  # rules most grids out
        return []
    observed_count, crossed_count, seam_count = cell_panels.size - 1, 0, 0
    for axis, lines in enumerate((cell_panels.T.tolist(), cell_panels.tolist())):
        for pair in (pair for line in lines for pair in pairwise(line) if observed_count not in pair):
            before, after = (panels[n].take(end, axis).astype(np.float32) for n, end in zip(pair, (-1, 0)))
            contrast = np.ptp(before, axis=0).max()
            crossed_count += contrast > MIN_SEAM_CONTRAST and (
                np.sqrt(np.mean((before - after) ** 2)) < MAX_SEAM_ERROR * contrast
            )
            seam_count += 1
    if min(cell_panels.shape) < 2 or crossed_count < MIN_CROSSED_FRACTION * seam_count:
        return []
    scale = TILE_SIDE / max(panels[0].shape[:2])
    size = [max(3 * BORDER_WIDTH, round(side * scale)) for side in panels[0].shape[1::-1]]
    tiles = np.array([cv2.resize(panel, size, interpolation=cv2.INTER_AREA) for panel in panels], np.float32)
    return [PatternLayer("pattern", tiles.reshape(*tiles.shape[:3], -1), cell_panels)]
