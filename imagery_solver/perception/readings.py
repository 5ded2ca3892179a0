"""A panel, and the per-object cache of values derived from it."""

from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any, Self, TypeVar

import numpy as np

from ..imagery.sets import ink

T = TypeVar("T")


class Cacheable:
    """An object that memoises functions of itself for its own lifetime."""

    @cached_property
    def _cache(self) -> dict[Callable[..., Any], Any]:
        return {}

    def get_cached(self, compute: Callable[[Self], T]) -> T:
        """Return `compute(self)`, evaluating it at most once."""
        if compute not in self._cache:
            self._cache[compute] = compute(self)
        return self._cache[compute]


class Panel(Cacheable):
    """A panel's uint8 `pixels`, shape (H, W) or (H, W, 3)."""

    def __init__(self, pixels: np.ndarray) -> None:
        self.pixels = pixels

    @cached_property
    def grey(self) -> np.ndarray:
        """The minimum over the channels, so that a saturated colour is foreground too."""
        return self.pixels if self.pixels.ndim == 2 else reduce(np.minimum, np.moveaxis(self.pixels, 2, 0))

    @cached_property
    def ink(self) -> np.ndarray:
        return ink(self.grey)
