"""The accumulated proposals and the best selection among them."""

import numpy as np

from .coverage import POINT_AREA, CoverageTarget, measure_coverage
from .proposals import Proposal
from .selection import select_proposals

MAX_FALSE_AREA = 110.0  # square px of a proposal that may lie on the background


class StrokeSearch:
    def __init__(self, target: CoverageTarget) -> None:
        self.target = target
        self.proposals: list[Proposal] = []
        self.coverage, self.costs = measure_coverage(target, [], MAX_FALSE_AREA)
        self.ends = np.empty((0, 2), np.int64)
        self.selected: list[int] = []
        self.uncovered = target.foreground_points  # points that no selected stroke covers

    @property
    def strokes(self) -> list[Proposal]:
        return [self.proposals[index] for index in self.selected]

    @property
    def explained(self) -> float:
        """The fraction of the foreground that is covered, minus the false-positive area."""
        false_area = sum(self.costs[index] - self.proposals[index].cost for index in self.selected)
        error_count = len(self.uncovered) + float(false_area) / POINT_AREA
        return max(1 - error_count / max(len(self.target.foreground_points), 1), 0.0)

    def add_proposals(self, proposals: list[Proposal], junctions: list[complex]) -> None:
        """Measure the coverage of `proposals`, and repeat the selection over all proposals so far."""
        if not proposals:
            return
        coverage, false_areas = measure_coverage(
            self.target, [proposal.path for proposal in proposals], MAX_FALSE_AREA
        )
        kept = np.flatnonzero(false_areas < MAX_FALSE_AREA)
        if not len(kept):
            return
        proposals = [proposals[index] for index in kept.tolist()]
        self.proposals += proposals
        self.coverage = np.concatenate([self.coverage, coverage[kept]])
        self.costs = np.concatenate(
            [self.costs, false_areas[kept] + [proposal.cost for proposal in proposals]]
        )
        ends = np.array(
            [[proposal.start for proposal in proposals], [proposal.end for proposal in proposals]]
        )
        self.ends = np.concatenate([self.ends, ends.T.copy()])
        self.selected = select_proposals(
            self.coverage, self.costs, self.ends, np.array(junctions), self.selected
        )
        point_indices, covered = (
            self.target.foreground_points,
            np.bitwise_or.reduce(self.coverage[self.selected], axis=0),
        )
        self.uncovered = point_indices[
            np.unpackbits(covered.view(np.uint8), count=len(point_indices), bitorder="little") == 0
        ]
