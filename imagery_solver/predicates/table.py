"""Objects of one kind from several panels, arranged so that a measurement of all of them is one array."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError
from .registry import Measurement

MAX_OBJECT_COUNT = 80  # of one kind in one panel; counts saturate here


class Table:
    """One row of objects per panel. Arrays have the shape (panel, object), padded where a row is short.

    An object is a figure, a line, a drawing or the like. None in a row leaves its column empty.
    """

    def __init__(self, rows: Sequence[Sequence[Any]]) -> None:
        self.rows = [row[:MAX_OBJECT_COUNT] for row in rows]
        self.present = np.zeros((len(rows), max(1, *map(len, self.rows))), bool)
        for present, row in zip(self.present, self.rows):
            present[: len(row)] = [item is not None for item in row]
        self.objects = [item for row in self.rows for item in row if item is not None]

    def gather_values(
        self, get_value: Callable[[Any], Any], padding: Any = np.nan, dtype: Any = np.float32
    ) -> np.ndarray:
        """Return `get_value(object)` for every object. If that gives arrays, `padding` has their shape."""
        values = np.full(self.present.shape + np.shape(padding), padding, dtype)
        if self.objects:
            values[self.present] = [get_value(item) for item in self.objects]
        return values

    def measure_objects(self, measurement: Measurement) -> np.ndarray:
        """Return `measurement` of every object. An object caches it, since it may be in several tables."""

        def measure_object(item: Any) -> float:
            try:
                value = item.get_cached(measurement.function)
            except Exception as error:  # an error in Python, which must not pass for an error in the rule
                raise RuntimeError(f"the measurement {measurement.name} failed: {error!r}") from error
            try:
                return float(value)
            except (TypeError, ValueError):
                raise InputError(
                    f"the measurement {measurement.name} gave {value!r:.40}, not a number"
                ) from None

        return self.gather_values(measure_object)

    @cached_property
    def centres(self) -> np.ndarray:
        """As x + iy, in working pixels."""
        return self.gather_values(lambda item: complex(*item.centre.tolist()), dtype=np.complex64)

    @cached_property
    def radii(self) -> np.ndarray:
        return self.gather_values(lambda item: item.diameter / 2)

    @cached_property
    def axes(self) -> np.ndarray:
        return self.gather_values(lambda item: item.axis)

    @cached_property
    def identities(self) -> np.ndarray:
        return self.gather_values(id, 0, np.int64)
