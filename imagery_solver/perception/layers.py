"""The base class of layers: parts of every panel, each of which may follow its own rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from operator import sub
from statistics import fmean
from typing import ClassVar

import numpy as np

from .readings import Cacheable

POSITION_NAMES = (
    "top left",
    "top",
    "top right",
    "left",
    "centre",
    "right",
    "bottom left",
    "bottom",
    "bottom right",
)


@dataclass(eq=False)
class Layer(Cacheable):
    """`kind` is its entry under `layers` in the rule files, and `words` fill the slots of that entry."""

    kind: str
    words: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    subject: ClassVar[str]  # selects the measurements that apply to it

    @property
    def has_several(self) -> bool:
        """Whether it has more than one figure in a panel."""
        return False

    @property
    def absent(self) -> np.ndarray | None:
        """Whether each candidate panel lacks the layer; None if none does."""
        return None


def cluster_values(values: np.ndarray, gap: float) -> tuple[np.ndarray, np.ndarray]:
    """Split sorted `values` wherever they differ by over `gap`. Return their cluster indices, and the means.

    >>> cluster_values(np.array([9.0, 1.0, 2.0]), gap=3)
    (array([1, 0, 0]), array([1.5, 9. ]))
    """
    ordered = sorted(values.tolist())
    cuts = [0, *(n for n, step in enumerate(map(sub, ordered[1:], ordered), 1) if step > gap), len(ordered)]
    starts = np.array([ordered[cut] for cut in cuts[1:-1]], values.dtype)
    return starts.searchsorted(values, "right"), np.array([fmean(ordered[a:b]) for a, b in pairwise(cuts)])
