"""The fractal model of McGreggor, Kunda and Goel: compare lines by the features of their fractal codes."""

from collections.abc import Mapping, Sequence
from itertools import permutations, product

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...errors import InputError
from ...imagery import SYMMETRIES
from ...images.arrays import to_greyscale
from .grid import BaselineResult, list_lines

WORKING_SIDE = 32  # px
BLOCK_SIDES = (16, 8, 4, 2)  # px; the first is the whole source at half scale
GREY_SHIFT_GAIN = 0.75
CONFIDENT_Z_SCORE = 1.96
FIELD_BITS = 10  # per field of a code
# Each row selects a non-empty subset of the fields: source position, block position, symmetry, grey shift,
# its sign, and the pair's index in its line. That index replaces the paper's block size, a constant here.
_FIELD_WEIGHTS = np.array(list(product((0, 1), repeat=6))[1:]) << FIELD_BITS * np.arange(6)


def solve_fractal(
    context: Mapping[int, np.ndarray], choices: Sequence[np.ndarray], shape: tuple[int, int]
) -> BaselineResult:
    """Score `choices` for the one cell of a `shape` grid whose index is not a key of `context`."""
    if not choices or min(shape) < 2:
        raise InputError(
            "method='fractal' needs choices and at least 2 rows and 2 columns, "
            f"got {len(choices)} choices and a {shape[0]}x{shape[1]} grid"
        )
    first_choice = len(context) + 1
    panels = {**context, **dict(enumerate(choices, first_choice))}
    size = WORKING_SIDE, WORKING_SIDE
    images = {i: cv2.resize(to_greyscale(p), size, interpolation=cv2.INTER_AREA) for i, p in panels.items()}
    z_scores = np.zeros(len(choices))
    for block_side in BLOCK_SIDES:
        encoder = _FractalEncoder(images, block_side)
        scores = np.array([encoder.score_choice(first_choice + i, shape) for i in range(len(choices))])
        standard_error = scores.std() / np.sqrt(max(len(scores) - 1, 1))
        z_scores += (scores - scores.mean()) / (standard_error + 1e-9) / len(BLOCK_SIDES)
    return BaselineResult(
        z_scores,
        bool(np.count_nonzero(z_scores > CONFIDENT_Z_SCORE) == 1),
        "Each completed row and column is compared with the known ones by the Tversky similarity of their "
        f"fractal codes. A choice's score is its mean z-score over {len(BLOCK_SIDES)} block sizes.",
    )


class _FractalEncoder:
    """Fractal codes between uint8 `images` of side WORKING_SIDE, for blocks of `block_side` px."""

    def __init__(self, images: Mapping[int, np.ndarray], block_side: int) -> None:
        self.images, self.block_side = images, block_side
        self._features: dict[tuple[int, ...], np.ndarray] = {}
        self._domains = {index: _extract_domains(image, block_side) for index, image in images.items()}
        self._codes: dict[tuple[int, int], np.ndarray] = {}
        targets, sources = (
            (axis[:, None] + 1j * axis).ravel()
            for axis in (
                np.arange(0, WORKING_SIDE, block_side),
                2 * np.arange(WORKING_SIDE // 2 - block_side + 1),
            )
        )
        # Below 1, the smallest difference of two integer errors, so it only breaks ties: by proximity.
        distances = np.abs(targets[:, None] - sources) / (2 * WORKING_SIDE)
        self._tie_breaks = np.tile(distances, len(SYMMETRIES))
        self._position_count = len(sources)

    def score_choice(self, choice: int, shape: tuple[int, int]) -> float:
        """Return the norm of the similarities between the lines that `choice` completes and the others."""
        similarities = []
        for lines in list_lines(shape, has_diagonals=False).values():
            filled = [tuple(cell if cell in self.images else choice for cell in line) for line in lines]
            completed = next(self._get_features(line) for line in filled if choice in line)
            for known in (self._get_features(line) for line in filled if choice not in line):
                similarities.append(len(np.intersect1d(known, completed, assume_unique=True)) / len(known))
        return float(np.linalg.norm(similarities))

    def _get_features(self, line: tuple[int, ...]) -> np.ndarray:
        """Return the distinct features of the codes between every ordered pair of the images in `line`."""
        if line not in self._features:
            for pair in set(permutations(line, 2)) - self._codes.keys():
                self._codes[pair] = self._encode_pair(*pair)
            codes = np.vstack(
                [
                    np.insert(self._codes[pair], 5, index, axis=1)
                    for index, pair in enumerate(permutations(line, 2))
                ]
            )
            features = np.sort((codes + 1) @ _FIELD_WEIGHTS.T, axis=None)
            self._features[line] = features[np.diff(features, prepend=0) > 0]
        return self._features[line]

    def _encode_pair(self, source: int, target: int) -> np.ndarray:
        """Return the fields of the best source block for each target block, shape (blocks, 5)."""
        side, domains = self.block_side, self._domains[source]
        blocks = sliding_window_view(self.images[target], (side, side))[::side, ::side].reshape(-1, side**2)
        errors = np.column_stack([-2.0 * blocks, np.ones(len(blocks))]) @ domains
        errors += self._tie_breaks
        best = errors.argmin(axis=1)
        shifts = np.rint(GREY_SHIFT_GAIN * (blocks.mean(axis=1) - domains[:-1, best].mean(axis=0))).astype(
            int
        )
        symmetries, positions = np.divmod(best, self._position_count)
        return np.column_stack([positions, np.arange(len(best)), symmetries, np.abs(shifts), shifts < 0])


def _extract_domains(image: np.ndarray, side: int) -> np.ndarray:
    """Return a column per symmetry and window of `image` at half scale: pixels, then their sum of squares."""
    reduced = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA).astype(float)
    windows = sliding_window_view(reduced, (side, side)).transpose(2, 3, 0, 1)
    domains = np.hstack([symmetry(windows).reshape(side**2, -1) for symmetry in SYMMETRIES.values()])
    return np.vstack([domains, np.square(domains).sum(axis=0)])
