"""The rigid transforms of a whole panel, and the permutations of a lattice's slots."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from ...imagery.transforms import SYMMETRIES, RigidTransform

CYCLIC_SHIFTS = {"shift_on": 1, "shift_back": -1, "shift_on_two": 2, "shift_back_two": -2}
ROW_NAMES = {1: [""], 2: ["top", "bottom"], 3: ["top", "middle", "bottom"]}
COLUMN_NAMES = {1: [""], 2: ["left", "right"], 3: ["left", "centre", "right"]}
RIGID_TRANSFORMS = {
    "quarter_turn": RigidTransform(False, 90),
    "half_turn": RigidTransform(False, 180),
    "three_quarter_turn": RigidTransform(False, -90),
    "mirror_left_right": RigidTransform(True, 0),
    "mirror_top_bottom": RigidTransform(True, 180),
    "mirror_diagonal": RigidTransform(True, -90),
    "mirror_antidiagonal": RigidTransform(True, 90),
    "eighth_turn": RigidTransform(False, 45),
    "eighth_turn_back": RigidTransform(False, -45),
}


@cache
def name_slots(row_count: int, column_count: int) -> list[str]:
    """Return the slots' names in reading order: words in a small lattice, and otherwise numbers."""
    if max(row_count, column_count) > 3 or row_count * column_count > 4:
        return [str(slot + 1) for slot in range(row_count * column_count)]
    return [
        f"{row} {column}".strip() for row in ROW_NAMES[row_count] for column in COLUMN_NAMES[column_count]
    ]


@cache
def list_slot_transforms(row_count: int, column_count: int) -> Mapping[str, list[int]]:
    """Return the distinct cyclic shifts and symmetries of a lattice, as each slot's target bit."""
    slots = np.arange(row_count * column_count)
    grid = slots.reshape(row_count, column_count)
    targets = {name: (slots + step) % len(slots) for name, step in CYCLIC_SHIFTS.items()}
    targets |= {
        name: apply(grid).ravel().argsort()
        for name, apply in SYMMETRIES.items()
        if apply(grid).shape == grid.shape
    }
    if min(grid.shape) > 2:
        border = np.concatenate([grid[0, :-1], grid[:-1, -1], grid[-1, :0:-1], grid[:0:-1, 0]])
        for name, step in (("round_rim", 1), ("round_rim_back", -1)):
            targets[name] = slots.copy()
            targets[name][border] = np.roll(border, -step)
    names = {tuple(slots): ""}
    for name, permutation in targets.items():
        names.setdefault(tuple(permutation), name)
    return {name: [1 << int(slot) for slot in permutation] for permutation, name in names.items() if name}
