"""Batched nearest-neighbour search in small point sets."""

import numpy as np


class PointSets:
    """Complex `points`, shape (P, N), with extra feature coordinates `traits`, shape (P, N, K).

    One matrix product gives all distances. For N near 100 that is several times faster than P k-d trees.
    """

    def __init__(self, points: np.ndarray, traits: np.ndarray) -> None:
        self.points, self.traits = np.ascontiguousarray(points), traits
        coordinates = _stack_coordinates(points, traits)
        coordinates[..., -1] = np.vecdot(coordinates, coordinates) - 1
        coordinates[..., :-1] *= -2
        self._distance_terms = np.ascontiguousarray(coordinates.swapaxes(1, 2))
        self._index_offsets = np.arange(len(points))[:, None] * points.shape[1]

    def subsample_points(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return about `count` points of each set and their traits, shaped as queries."""
        step = max(1, self.points.shape[1] // count)
        return self.points[:, None, ::step], self.traits[:, None, ::step]

    def find_nearest(self, queries: np.ndarray, traits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the nearest point's flat index and squared distance for `queries`, shape (P, G, M)."""
        coordinates = _stack_coordinates(queries, traits).reshape(
            len(queries), -1, self._distance_terms.shape[1]
        )
        scores = coordinates @ self._distance_terms
        index = scores.argmin(axis=-1)
        minimum = scores.take(index.ravel() + np.arange(0, scores.size, scores.shape[-1])).reshape(
            index.shape
        )
        squared = minimum + np.vecdot(coordinates, coordinates) - 1
        return (index + self._index_offsets).reshape(queries.shape), squared.reshape(queries.shape)


def _stack_coordinates(points: np.ndarray, traits: np.ndarray) -> np.ndarray:
    rows = np.ones((*points.shape, traits.shape[-1] + 3), np.float32)
    rows[..., 0], rows[..., 1], rows[..., 2:-1] = points.real, points.imag, traits
    return rows
