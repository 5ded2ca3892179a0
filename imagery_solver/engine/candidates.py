"""Arrays of candidate expressions, each with a value and a cost. Their text is built on demand."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import accumulate

import numpy as np


@dataclass(frozen=True)
class Candidates:
    """`values` has shape (candidate, ...). `costs` are description lengths: negative log priors, in nats."""

    values: np.ndarray
    costs: np.ndarray
    get_text: Callable[[int], str]

    def __len__(self) -> int:
        return len(self.costs)

    def select(self, indices: np.ndarray) -> "Candidates":
        """Return the candidates at the integer `indices`."""
        return Candidates(self.values[indices], self.costs[indices], lambda n: self.get_text(indices[n]))

    def select_cheapest(self, max_count: int) -> "Candidates":
        """Return at most `max_count` candidates, in order of cost."""
        return self.select(np.argsort(self.costs, kind="stable")[:max_count])

    def add_cost(self, cost: float | np.ndarray) -> "Candidates":
        return replace(self, costs=self.costs + cost)


def build_candidates(entries: Sequence[tuple[str, float, np.ndarray]], shape: tuple[int, ...]) -> Candidates:
    """Stack `entries` of (text, cost, values), in which each array of values has the given `shape`."""
    values = np.array([entry[2] for entry in entries], np.float32).reshape(-1, *shape)
    return Candidates(values, np.array([entry[1] for entry in entries], float), lambda n: entries[n][0])


def concatenate_candidates(parts: Sequence[Candidates]) -> Candidates:
    starts = [0, *accumulate(map(len, parts))]

    def get_text(index: int) -> str:
        part = bisect_right(starts, index) - 1
        return parts[part].get_text(index - starts[part])

    values = np.concatenate([part.values for part in parts], dtype=np.float32)
    return Candidates(values, np.concatenate([part.costs for part in parts]), get_text)


def combine_candidates(
    template: str, arguments: Sequence[Candidates], values: np.ndarray, extra_costs: float | np.ndarray
) -> Candidates:
    """Return a candidate for each combination of `arguments` whose cost is finite.

    `values` has one leading axis per argument, and `extra_costs` broadcasts to those axes. A candidate's text
    is `template` formatted with the texts of its arguments.
    """
    costs = reduce(np.add.outer, [argument.costs for argument in arguments]) + extra_costs
    indices = np.nonzero(np.isfinite(costs))

    def get_text(index: int) -> str:
        return template.format(*(part.get_text(axis[index]) for part, axis in zip(arguments, indices)))

    return Candidates(values[indices], costs[indices], get_text)


def forbid_unless(is_allowed: np.ndarray) -> np.ndarray:
    """Return a cost of 0 where `is_allowed`, and infinity elsewhere."""
    return np.where(is_allowed, 0, np.inf)


@cache
def _get_hash_weights(bit_length: int) -> np.ndarray:
    return np.random.default_rng(0).integers(1, 2**62, 2**bit_length)


def hash_rows(integers: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash of each row of `integers`, shape (row, ...). A row of zeros has the hash 0."""
    rows = integers.reshape(len(integers), int(np.prod(integers.shape[1:])))
    if rows.dtype == bool:
        rows = np.packbits(rows, axis=1)
    return rows @ _get_hash_weights(rows.shape[1].bit_length())[: rows.shape[1]]


def find_distinct_sets(
    candidates: Candidates,
    panel_count: int,
    known: Sequence[Candidates] = (),
    ranks: np.ndarray | None = None,
) -> np.ndarray:
    """Return the index of the cheapest name of each different non-empty set that is not among `known`.

    Sets are compared by their crisp members in the first `panel_count` panels. `ranks` replace the costs.
    """
    order = np.argsort(candidates.costs if ranks is None else ranks, kind="stable")
    hashes = [hash_rows(part.values[:, :panel_count] > 0.5) for part in (*known, candidates)]
    excluded = np.concatenate([[0], *hashes[:-1]])
    firsts = np.unique(np.concatenate([excluded, hashes[-1][order]]), return_index=True)[1] - len(excluded)
    return order[np.sort(firsts[firsts >= 0])]
