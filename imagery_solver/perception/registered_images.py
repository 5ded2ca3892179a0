"""Set operations on images that are registered to each other only when the result is compared.

An operation returns a truth table over its operands. A comparison registers the operands and the target, and
measures how much of them lies in the regions of their Venn diagram that the table forbids.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations, product
from math import inf, log1p, sqrt
from operator import and_, or_, xor
from typing import ClassVar

import numpy as np

from ..imagery.bitmaps import MAX_RESIDUAL
from ..imagery.transforms import Affine, RigidTransform
from .alignment import Alignment, PanelAligner
from .edge_maps import MAP_MARGIN, MAP_SCALE, MAP_SIDE
from .venn_diagrams import ImageContent, Operand, VennDiagram

MAX_OPERAND_COUNT = 2
MIN_OVERLAP = 0.65  # of the strokes of an image that the others must cover
DEGREES_OF_FREEDOM = 20  # of the errors' Student distribution: hand-made copies have heavy tails
# Another reference image is tried only while the squared residual is in this range.
RETRIED_ERRORS = (2.5, 40)


class ImageComparer:
    """Compares the images of one layer, and caches their Venn diagrams."""

    def __init__(self, aligner: PanelAligner) -> None:
        self.aligner = aligner
        self._get_diagram = cache(self._build_diagram)
        self._get_overlaps = cache(self._sum_overlaps)

    def build_image(self, content: ImageContent) -> "RegisteredImage":
        return RegisteredImage((Operand(content, RigidTransform()),), (False, True), self)

    def compute_residual(self, operands: tuple[Operand, ...], table: tuple[bool, ...]) -> float:
        """Return how far the last of `operands` is from the function `table` of the others, in tolerances."""
        if table[0] and operands[0].content.has_strokes:  # strokes have no complement
            return MAX_RESIDUAL
        # In a canonical order and orientation, all operations on the same panels share one diagram.
        order = tuple(sorted(range(len(operands)), key=lambda n: operands[n].content.edges.index))
        base = operands[order[0]].rigid.invert()
        operands = tuple(Operand(operands[n].content, base.compose(operands[n].rigid)) for n in order)
        regions, error = _list_allowed_regions(table, order), inf
        for reference in self._list_references(operands, regions):
            if diagram := self._get_diagram(operands, reference):
                error = min(error, diagram.compute_error(regions))
            if not RETRIED_ERRORS[0] < error < RETRIED_ERRORS[1]:
                break
        return min(MAX_RESIDUAL, sqrt(DEGREES_OF_FREEDOM * log1p(error / DEGREES_OF_FREEDOM)))

    def _list_references(self, operands: tuple[Operand, ...], regions: list[int]) -> list[int]:
        """Return the operands onto which to register the others, or none if overlaps refute `regions`."""
        if len(operands) == 2:
            return [0]
        overlaps = self._get_overlaps(operands)
        for n, operand in enumerate(operands):
            if 1 << n not in regions and overlaps[n] < MIN_OVERLAP * operand.content.stroke_length:
                return []
        return sorted(range(len(operands)), key=overlaps.__getitem__, reverse=True)

    def _sum_overlaps(self, operands: tuple[Operand, ...]) -> list[float]:
        overlaps = [0.0] * len(operands)
        for first, second in combinations(range(len(operands)), 2):
            if alignment := self._align_pair(operands[first], operands[second], is_whole=False):
                overlaps[first] += alignment.overlap
                overlaps[second] += alignment.overlap
        return overlaps

    def _align_pair(self, moving: Operand, fixed: Operand, is_whole: bool) -> Alignment | None:
        rigid = fixed.rigid.invert().compose(moving.rigid)
        return self.aligner.register_edges(moving.content.edges, fixed.content.edges, rigid, is_whole)

    def _build_diagram(self, operands: tuple[Operand, ...], reference: int) -> VennDiagram | None:
        placements = np.array([np.eye(3)] * len(operands))
        for n, operand in enumerate(operands):
            if n != reference:
                alignment = self._align_pair(operand, operands[reference], is_whole=len(operands) == 2)
                if alignment is None:
                    return None
                placements[n] = alignment.transform.matrix
        return VennDiagram(operands, placements)


@cache
def _list_allowed_regions(table: tuple[bool, ...], order: tuple[int, ...]) -> list[int]:
    """Return the regions that agree with `table`. Bit n of a region is membership in operand `order[n]`.

    >>> _list_allowed_regions((False, True, True, False), (0, 1, 2))  # XOR
    [0, 6, 5, 3]
    """
    rows = ((*members, value) for members, value in zip(product((0, 1), repeat=len(order) - 1), table))
    return [sum(row[operand] << bit for bit, operand in enumerate(order)) for row in rows]


@dataclass(frozen=True)
class RegisteredImage:
    """A Boolean function of `operands`. `table` has its value for each tuple of memberships, in binary order.

    It has the interface of a `Bitmap`, and `~` is the complement within the silhouette.
    """

    operands: tuple[Operand, ...]
    table: tuple[bool, ...]
    comparer: ImageComparer
    side: ClassVar[int] = MAP_SCALE

    @cached_property
    def ink(self) -> np.ndarray:
        """The result without registration, shape (`side`, `side`), for display."""
        centre = Affine.similarity(shift=((MAP_SIDE - 1) / 2,) * 2)
        rows = np.zeros((MAP_SIDE, MAP_SIDE), int)
        for content, rigid in self.operands:
            rows = 2 * rows + (centre @ rigid.to_affine() @ centre.inverse()).warp(content.mask)
        return np.array(self.table)[rows][MAP_MARGIN:-MAP_MARGIN, MAP_MARGIN:-MAP_MARGIN]

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.operands[0].content.mask if len(self.operands) == 1 else self.ink))

    def apply_rigid(self, rigid: RigidTransform) -> "RegisteredImage":
        operands = tuple(Operand(content, rigid.compose(own)) for content, own in self.operands)
        return RegisteredImage(operands, self.table, self.comparer)

    def propose_rotations(self, target: "RegisteredImage") -> list[RigidTransform]:
        """Return the rotations and reflections, by any angle, that may map this panel onto `target`."""
        moving, fixed = (image.operands[0].content.edges for image in (self, target))
        return self.comparer.aligner.propose_rotations(moving, fixed)

    def misfit(self, other: "RegisteredImage") -> float:
        """Return the residual in [0, MAX_RESIDUAL] against the panel `other`, where 1 is the tolerance."""
        if len(other.operands) > 1 or len(self.operands) > MAX_OPERAND_COUNT:
            return MAX_RESIDUAL
        if self == other:
            return 0.0
        return self.comparer.compute_residual(self.operands + other.operands, self.table)

    def _combine_tables(
        self, other: "RegisteredImage", operation: Callable[[bool, bool], bool]
    ) -> "RegisteredImage":
        table = tuple(operation(first, second) for first in self.table for second in other.table)
        return RegisteredImage(self.operands + other.operands, table, self.comparer)

    def __or__(self, other: "RegisteredImage") -> "RegisteredImage":
        return self._combine_tables(other, or_)

    def __and__(self, other: "RegisteredImage") -> "RegisteredImage":
        return self._combine_tables(other, and_)

    def __xor__(self, other: "RegisteredImage") -> "RegisteredImage":
        return self._combine_tables(other, xor)

    def __sub__(self, other: "RegisteredImage") -> "RegisteredImage":
        return self._combine_tables(other, lambda first, second: first and not second)

    def __invert__(self) -> "RegisteredImage":
        return replace(self, table=tuple(not value for value in self.table))
