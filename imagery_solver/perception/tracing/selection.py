"""Select the proposals of minimum description length.

The cost sums the strokes, the uncovered foreground and the junctions. A continuous path has even degree at
every interior junction, so an odd degree is penalised.
"""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np
from numba.extending import intrinsic

from ..geometry.curves import dot_product
from .coverage import POINT_AREA
from .jit import jit_compile, jit_inline

JUNCTION_COST = 4.0  # square pixels, like every cost
FREE_END_COST = 26.0  # added for a junction of degree 1
ODD_DEGREE_COST = 7.0  # added for a higher odd degree
MAX_RESTARTS = 20  # first picks from which greedy completion is run
MIN_RESTART_GAIN = 0.4  # of the best first pick's gain; worse ones are skipped
NEIGHBOUR_RADIUS = 24.0  # px; strokes with ends this close are removed together
_MAX_JUNCTION_SAVING = 2 * FREE_END_COST
# The cost of one more end at a junction of degree 0, 1, even and odd.
_END_COSTS_BY_DEGREE = np.array(
    [JUNCTION_COST + FREE_END_COST, -FREE_END_COST, ODD_DEGREE_COST, -ODD_DEGREE_COST]
)


def select_proposals(
    coverage: np.ndarray, costs: np.ndarray, ends: np.ndarray, junctions: np.ndarray, initial: list[int]
) -> list[int]:
    """Return the indices selected by remove-and-complete local search from the indices `initial`.

    `coverage` has shape (N, words), `costs` (N,), and `ends` (N, 2) indexes the complex `junctions`.
    """
    selected, best, points, added = initial, np.inf, junctions[ends], np.empty(len(costs), np.int64)
    removal_sets: list[frozenset[int]] = [frozenset()]
    while removal_sets:
        removed = removal_sets.pop()
        kept = [index for index in selected if index not in removed]
        cost, count = _complete_greedily(
            coverage, costs, ends, len(junctions), np.array(kept, np.int64), added
        )
        if cost < best - 1e-6:
            selected, best = kept + added[:count].tolist(), cost
            changed = {*removed} ^ {*selected[len(kept) :]}
            removal_sets = [other for other in removal_sets if not other & changed]
            removal_sets = list(
                dict.fromkeys(
                    [
                        *removal_sets,
                        *_iterate_removal_sets(selected, changed if removed else {*selected}, points),
                    ]
                )
            )
    return selected


def _iterate_removal_sets(
    selected: list[int], changed: set[int], points: np.ndarray
) -> Iterator[frozenset[int]]:
    """Yield, for each stroke near `changed`, the stroke with all its neighbours and with each one."""
    adjacency = np.empty((len(selected), len(selected) + len(changed)), bool)
    _compute_adjacency(points, np.array([*selected, *changed], np.int64), adjacency)
    for stroke, row in zip(selected, adjacency.tolist()):
        if any(row[len(selected) :]):
            neighbours = list(compress(selected, row))
            yield frozenset(neighbours)
            yield from (frozenset((stroke, other)) for other in neighbours)


@jit_compile
def _compute_adjacency(points: np.ndarray, rows: np.ndarray, adjacency: np.ndarray) -> None:
    """Set `adjacency[a, b]` where proposals `rows[a]` and `rows[b]` have ends within NEIGHBOUR_RADIUS."""
    for a in range(adjacency.shape[0]):
        for b in range(adjacency.shape[1]):
            adjacency[a, b] = False
            for pair in range(4):
                offset = points[rows[a], pair >> 1] - points[rows[b], pair & 1]
                adjacency[a, b] |= dot_product(offset, offset) < NEIGHBOUR_RADIUS * NEIGHBOUR_RADIUS


@jit_compile
def _complete_greedily(
    coverage: np.ndarray,
    costs: np.ndarray,
    ends: np.ndarray,
    junction_count: int,
    kept: np.ndarray,
    best_added: np.ndarray,
) -> tuple[float, int]:
    """Add proposals to `kept` greedily, restarting from several first picks.

    Return the minimum cost and the number of added proposals, whose indices are written to `best_added`.
    """
    count, word_count = coverage.shape
    # A state is the coverage bitset followed by the degree of each junction.
    base, state, is_kept = 0.0, np.zeros(word_count + junction_count, np.int64), np.zeros(count, np.int64)
    for i in kept:
        is_kept[i] = 1  # never added twice, which guarantees termination
        base += _compute_junction_cost(ends, i, state, word_count) - _compute_net_gain(
            coverage, costs, i, state
        )
        _add_to_state(coverage, ends, i, state)
    useful, net_gains, gains, useful_count = np.zeros(count, np.int64), np.empty(count), np.empty(count), 0
    for i in range(count):
        net_gain = _compute_net_gain(coverage, costs, i, state)
        if net_gain + _MAX_JUNCTION_SAVING > 0 and not is_kept[i]:
            useful[useful_count], net_gains[useful_count], gains[useful_count] = (
                i,
                net_gain,
                net_gain - _compute_junction_cost(ends, i, state, word_count),
            )
            useful_count += 1

    added, trial, trial_gains = (
        np.zeros(useful_count, np.int64),
        np.zeros(len(state), np.int64),
        np.empty(useful_count),
    )
    best, best_count, min_gain = base, 0, -np.inf
    for _ in range(MAX_RESTARTS):
        pick, gain = -1, min_gain
        for k in range(useful_count):
            trial_gains[k] = net_gains[k]
            if gains[k] > gain:
                pick, gain = k, gains[k]
        if pick < 0:
            break
        min_gain, gains[pick] = max(min_gain, MIN_RESTART_GAIN * gain - _MAX_JUNCTION_SAVING), -np.inf
        _copy_prefix(state, trial, len(state))
        cost, added_count = base, 0
        while pick >= 0:
            _add_to_state(coverage, ends, useful[pick], trial)
            added[added_count], trial_gains[pick], added_count, cost = (
                useful[pick],
                -np.inf,
                added_count + 1,
                cost - gain,
            )
            pick, gain = -1, 0.0
            for k in range(useful_count):
                if trial_gains[k] + _MAX_JUNCTION_SAVING <= gain:
                    continue
                junction_cost = _compute_junction_cost(ends, useful[k], trial, word_count)
                if trial_gains[k] - junction_cost > gain:  # lazy evaluation: gains only decrease
                    trial_gains[k] = _compute_net_gain(coverage, costs, useful[k], trial)
                    if trial_gains[k] - junction_cost > gain:
                        pick, gain = k, trial_gains[k] - junction_cost
        if cost < best - 1e-6:
            best, best_count = cost, added_count
            _copy_prefix(added, best_added, added_count)
    return best, best_count


@jit_inline
def _copy_prefix(source: np.ndarray, target: np.ndarray, count: int) -> None:
    for i in range(count):
        target[i] = source[i]


@jit_inline
def _compute_junction_cost(ends: np.ndarray, i: int, state: np.ndarray, word_count: int) -> float:
    """Return the change in junction cost from adding proposal `i` to `state`."""
    start, end = np.uint64(word_count + ends[i, 0]), np.uint64(word_count + ends[i, 1])
    at_start, at_end = state[start], state[end] + (start == end)
    return (
        _END_COSTS_BY_DEGREE[min(at_start, 2 + (at_start & 1))]
        + _END_COSTS_BY_DEGREE[min(at_end, 2 + (at_end & 1))]
    )


@jit_inline
def _add_to_state(coverage: np.ndarray, ends: np.ndarray, i: int, state: np.ndarray) -> None:
    word_count = coverage.shape[1]
    for word in range(word_count):
        state[word] |= coverage[i, word]
    state[word_count + ends[i, 0]] += 1
    state[word_count + ends[i, 1]] += 1


@jit_inline
def _compute_net_gain(coverage: np.ndarray, costs: np.ndarray, i: int, state: np.ndarray) -> float:
    """Return the area that proposal `i` newly covers, minus its cost."""
    count = 0
    for word in range(coverage.shape[1]):
        count += _count_bits(coverage[np.uint64(i), word] & ~state[word])
    return POINT_AREA * count - costs[i]


@intrinsic
def _count_bits(_: Any, word: Any) -> Any:
    """`int.bit_count`, which Numba lacks."""
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])
