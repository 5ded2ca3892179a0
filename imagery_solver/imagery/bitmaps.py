"""Small square masks packed into integers, with fast set operations that tolerate a small shift."""

from functools import cache, cached_property

import numpy as np

SHIFT_TOLERANCE = 1 / 48  # of the side: the maximum distance between corresponding pixels
BASE_OUTLIER_COUNT = 1 / 16  # of the side: unmatched pixels that make a residual of 1
COUNT_TOLERANCE = 0.09  # difference of two pixel counts, relative to their sum
MAX_RESIDUAL = 7.0  # residuals are clipped here, which allows an early exit
OUTLIER_FRACTION = 0.012  # of the two perimeters, added to BASE_OUTLIER_COUNT
MAX_OUTLIER_FRACTION = 0.1  # of the two areas: the upper bound on that sum
NEAR_PIXELS_PER_OUTLIER = 8  # pixels that are near a counterpart, but not close to it
ASSUMED_PERIMETER_RATIO = 2  # to the other perimeter, for the early exit


@cache
def _get_valid_bits(side: int) -> int:
    return Bitmap.of(np.ones((side, side), bool)).bits


class Bitmap:
    """A mask as the bits of one integer. `|`, `&`, `-` and `^` are union, intersection, difference and XOR.

    >>> bar = np.zeros((96, 96), bool); bar[10:20, 10:80] = True
    >>> (Bitmap.of(bar) ^ Bitmap.of(np.roll(bar, 1, axis=0))).area
    0
    """

    def __init__(self, bits: int, side: int) -> None:
        self.bits, self.side = bits, side

    @classmethod
    def of(cls, ink: np.ndarray) -> "Bitmap":
        """Pack the bool mask `ink`, shape (side, side)."""
        rows = np.zeros((len(ink), len(ink) + 1), bool)  # a blank column keeps each row from the next
        rows[:, :-1] = ink
        return cls(int.from_bytes(np.packbits(rows).tobytes()) >> (-rows.size % 8), len(ink))

    @cached_property
    def ink(self) -> np.ndarray:
        size = self.side * (self.side + 1)
        packed = np.frombuffer(self.bits.to_bytes(-(-size // 8)), np.uint8)
        return np.unpackbits(packed)[-size:].reshape(self.side, -1)[:, :-1].astype(bool)

    @cached_property
    def area(self) -> int:
        return self.bits.bit_count()

    def _dilate_bits(self, bits: int, steps: int, square: bool = True) -> int:
        valid_bits, row = _get_valid_bits(self.side), self.side + 1
        for _ in range(steps):
            wider = (bits | bits << 1 | bits >> 1) & valid_bits
            source = wider if square else bits
            bits = (wider | source << row | source >> row) & valid_bits
        return bits

    @cached_property
    def _neighbourhoods(self) -> tuple[int, int, int, int]:
        """The pixels close to the foreground, those not close, those not near, and the perimeter."""
        valid_bits, steps = _get_valid_bits(self.side), max(1, round(self.side * SHIFT_TOLERANCE / 2))
        close = self._dilate_bits(self.bits, steps)
        return (
            close,
            valid_bits ^ close,
            valid_bits ^ self._dilate_bits(close, steps, square=False),
            (close ^ self.bits).bit_count(),
        )

    def __or__(self, other: "Bitmap") -> "Bitmap":
        return Bitmap(self.bits | other.bits, self.side)

    def __and__(self, other: "Bitmap") -> "Bitmap":
        return Bitmap(self.bits & other._neighbourhoods[0] | other.bits & self._neighbourhoods[0], self.side)

    def __sub__(self, other: "Bitmap") -> "Bitmap":
        # Dilate the distant pixels back to their own edge, which omits slivers along the edge of `other`.
        distant = self.bits & other._neighbourhoods[2]
        if not distant or distant == self.bits:
            return self if distant else Bitmap(0, self.side)
        return Bitmap(
            self._dilate_bits(distant, round(self.side * SHIFT_TOLERANCE)) & self.bits & ~other.bits,
            self.side,
        )

    def __xor__(self, other: "Bitmap") -> "Bitmap":
        return (self - other) | (other - self)

    def misfit(self, other: "Bitmap") -> float:
        """Return a partial Hausdorff residual in [0, MAX_RESIDUAL], where 1 is the tolerance."""
        if self.bits == other.bits:
            return 0.0
        _, not_close, not_near, perimeter = other._neighbourhoods
        max_allowed = MAX_OUTLIER_FRACTION * (self.area + other.area) + 1
        outlier_count = (self.bits & not_near).bit_count()
        if outlier_count > MAX_RESIDUAL * min(
            self.side * BASE_OUTLIER_COUNT + (1 + ASSUMED_PERIMETER_RATIO) * OUTLIER_FRACTION * perimeter,
            max_allowed,
        ):
            return MAX_RESIDUAL
        _, own_not_close, own_not_near, own_perimeter = self._neighbourhoods
        outlier_count += (other.bits & own_not_near).bit_count()
        allowed = min(
            self.side * BASE_OUTLIER_COUNT + OUTLIER_FRACTION * (perimeter + own_perimeter), max_allowed
        )
        if outlier_count > MAX_RESIDUAL * allowed:
            return MAX_RESIDUAL
        near_count = (self.bits & not_close | other.bits & own_not_close).bit_count()
        # In a dense texture every pixel is near another, so area and edge counts are compared too.
        count_residual = max(
            abs(a - b) / (COUNT_TOLERANCE * (a + b) + self.side)
            for a, b in zip(self._pixel_counts, other._pixel_counts)
        )
        return min(
            MAX_RESIDUAL,
            max((outlier_count + near_count / NEAR_PIXELS_PER_OUTLIER) / allowed, count_residual),
        )

    @cached_property
    def _pixel_counts(self) -> tuple[int, int, int]:
        """The area, and the numbers of horizontal and vertical transitions."""
        bits = self.bits
        return self.area, (bits ^ bits >> 1).bit_count(), (bits ^ bits >> self.side + 1).bit_count()

    def __repr__(self) -> str:
        return f"<Bitmap {self.side}x{self.side}, area {self.area}>"
