# How a value changes along a line of a matrix. The line's cells are a, b and c, and those of the line
# before it are a0, b0 and c0. Each field says what that cell should be; a line of two cells uses `b`.
# `each` says what any cell of a longer line should be, given the `others` and the `previous` line.
# An `arithmetic` relation states a shade as a percentage.
# A `rare` relation is not tried on regular figures that the others already explain. `orders` lists the cells
# that may also be the result; by default both, if the relation only computes c from a and b.
format: 1

line_relations:
  constant:
    over: [number, angle, name, set, pose, picture]
    b: a
    c: both(a, b)
    prior: 0.3
    says: "{it} stays the same"
    says_of_several: "{it} stay the same"
  progression:
    over: [number, angle]
    b: a + b0 - a0
    c: b + b - a
    prior: 0.15
    says: "{it} {step} at each step ({values})"
  cycle_left:
    over: [number, angle, name, set, pose, picture]
    a: b0
    b: c0
    c: a0
    prior: 0.08
    says: "{it} takes the same values each time, moved one place back ({values})"
  cycle_right:
    over: [number, angle, name, set, pose, picture]
    a: c0
    b: a0
    c: b0
    prior: 0.08
    says: "{it} takes the same values each time, moved one place on ({values})"
  distribution:
    rare: true
    over: [number, angle, name, set, pose, picture]
    a: one_of(a, a0, b0, c0)
    b: one_of(b, a0, b0, c0)
    c: unused(a, b, a0, b0, c0)
    ways: [3, 2, 1]
    prior: 0.06
    says: "{it} takes the same values each time, in some order ({values})"
  sum:
    arithmetic: true
    over: [number, angle]
    c: a + b
    orders: [second]
    prior: 0.06
    says: "{it} in the {third} is the sum of {operands} ({a} + {b} = {c})"
  difference:
    arithmetic: true
    over: [number, angle]
    c: a - b
    orders: []
    prior: 0.06
    says: "{it} in the third is the first less the second ({a} - {b} = {c})"
  product:
    arithmetic: true
    rare: true
    over: [number]
    c: a * b
    prior: 0.01
    says: "{it} in the {third} is the product of {operands} ({a} x {b} = {c})"
  line_total:
    arithmetic: true
    rare: true
    over: [number]
    c: a0 + b0 + c0 - a - b
    prior: 0.03
    says: "{it} has the same total each time ({values})"
  increase:
    rare: true
    over: [number]
    b: above(b, b, a)
    c: above(c, c, b)
    chance: 0.4
    prior: 0.02
    says: "{it} increases at each step ({values})"
  decrease:
    rare: true
    over: [number]
    b: above(b, a, b)
    c: above(c, b, c)
    chance: 0.4
    prior: 0.01
    says: "{it} decreases at each step ({values})"
  acceleration:
    rare: true
    over: [number, angle]
    c: b + (b - a) * 2 - (a - a0)
    directions: [series]
    prior: 0.02
    says: "{it} changes by a step that itself changes evenly ({values})"
  alternation:
    rare: true
    over: [number, angle, name, set, pose, picture]
    c: a
    orders: []
    prior: 0.035
    says: "{it} alternates ({values})"
  repetition:
    rare: true
    over: [number, angle, name, set, pose, picture]
    c: a0
    directions: [series]
    prior: 0.04
    says: "{it} repeats every three cells ({values})"
  permutation:
    rare: true
    over: [number, angle, name, set, pose, picture]
    each: unused(others, previous)
    prior: 0.1
    says: "{it} takes the same values each time, in some order ({values})"
  overlap:
    rare: true
    over: [set]
    b: sharing(b, a)
    c: sharing(c, b)
    directions: [series]
    chance: 0.5
    prior: 0.03
    says: "{it} has a member in common with the cell before ({values})"
  offset_sum:
    arithmetic: true
    over: [number]
    c: (a + b + c0 - a0 - b0) * (c0 > a0) * (c0 > b0)  # a sum is more than either part
    prior: 0.05
    says: "{it} is the sum of the first two, less a fixed amount ({values})"
  offset_difference:
    arithmetic: true
    over: [number]
    c: (a - b + c0 - a0 + b0) * (c0 < a0)
    prior: 0.05
    says: "{it} is the first less the second, plus a fixed amount ({values})"
  same_change:
    rare: true
    over: [number, angle]
    b: a + b0 - a0
    c: b + c0 - b0
    prior: 0.02
    says: "{it} changes by the same amounts each time ({values})"
  steady_change:
    over: [number, angle]
    c: b + b - a
    orders: []
    prior: 0.025
    says: "{it} changes in equal steps ({values})"
  same_ratio:
    rare: true
    over: [number]
    b: a * b0 / a0
    c: b * c0 / b0
    prior: 0.02
    says: "{it} changes in the same ratios each time ({values})"
  union:
    over: [set, collection, picture, registered]
    c: a | b
    prior: 0.08
    says: "{it} in the {third} is {operands} put together ({values})"
  intersection:
    over: [set, collection, picture, registered]
    c: a & b
    prior: 0.04
    says: "{it} in the {third} is what {operands} share ({values})"
  xor:  # drawn parts cancel more often than things in slots do
    over: [picture, registered]
    c: a ^ b
    orders: []
    prior: 0.09
    says: "{it} in the third is what just one of the first two has, their XOR"
  equivalence:
    over: [registered]
    c: ~(a ^ b)
    orders: []
    prior: 0.04
    says: "{it} in the third is where the first two agree, their XNOR"
  joint_denial:
    over: [registered]
    c: ~(a | b)
    orders: []
    prior: 0.01
    says: "{it} in the third is where neither of the first two has any, their NOR"
  alternative_denial:
    over: [registered]
    c: ~(a & b)
    orders: []
    prior: 0.01
    says: "{it} in the third is everywhere but where both of the first two have it, their NAND"
  addition:
    over: [picture]
    b: b - a  # the two do not overlap
    c: a | b
    ways: [1, 99, 1]
    prior: 0.1
    says: "{it} in the third is the first two added together"
  removal:
    over: [picture]
    b: b & a  # the second is part of the first
    c: a - b
    ways: [1, 99, 1]
    prior: 0.1
    says: "{it} in the third is the first with the second taken away"
  exclusion:
    over: [set, collection]
    c: a ^ b
    orders: []
    prior: 0.04
    says: "{it} in the third is what just one of the first two has, their XOR ({values})"
  subtraction:
    over: [set, collection, picture, registered]
    c: a - b
    prior: 0.06
    says: "{it} in the {third} is the {first} less the {second} ({values})"
  reverse_subtraction:
    rare: true
    over: [set, collection, picture, registered]
    c: b - a
    prior: 0.01
    says: "{it} in the {third} is the {second} less the {first} ({values})"
  same_edit:
    rare: true
    over: [set, collection, picture]
    a: (a | (a0 - b0)) - (b0 - a0)  # what is to go must be there, and what is to come must not
    b: (a - (a0 - b0)) | (b0 - a0)
    c: (b - (b0 - c0)) | (c0 - b0)
    ways: [99, 1, 1]
    prior: 0.03
    says: "{it} gains and loses the same parts each time ({values})"
  overlay:  # here the other line is not the one before, but the one that crosses this one in c
    over: [picture]
    crossed: true
    c: (a & b) | (a0 & b0)
    ways: [1, 1, 3]
    prior: 0.1
    says: "{it} is what the other cells of the one line share, laid over what those of the other share"
  mirrored:
    over: [angle]
    b: -a
    c: -b
    prior: 0.15
    says: "{it} is mirrored left to right at each step ({values})"
  upended:
    over: [angle]
    b: 180 - a
    c: 180 - b
    prior: 0.15
    says: "{it} is mirrored top to bottom at each step ({values})"
  like_second:
    rare: true
    over: [name, picture]
    c: b
    orders: []
    prior: 0.02
    says: "{it} in the third is as in the second"
  moves:
    over: [set, pose, picture, registered]
    b: move(a)
    c: move(b)
    prior: 0.15
    says: "{it} {move} at each step ({values})"
  same_moves:
    over: [picture, registered]
    b: mapped(a, a0, b0, b)
    c: mapped(b, b0, c0, c)
    first_ways: [1, 8, 8]
    prior: 0.03
    says: "{it} is turned or mirrored in the same ways each time"
  continuation:
    over: [pattern_error]
    a: "0"
    b: "0"
    c: "0"
    chance: 0.2
    directions: [rows, series]
    prior: 0.5
    says: "{it} continues without a break"
  steady_rotation:
    over: [registered]
    b: mapped(a, a, b, b)
    c: mapped(b, a, b, c)
    ways: [1, 16, 1]
    prior: 0.1
    says: "{it} is turned or mirrored in the same way at each step"
  congruent:
    over: [registered]
    b: rotated(a, b)
    c: rotated(b, c)
    chance: 0.03
    prior: 0.03
    says: "{it} is only ever turned, and never mirrored"
  moved_first_union:
    rare: true
    over: [picture, registered]
    c: move(a) | b
    orders: [first, second]
    prior: 0.01
    says: "{it} in the {third} is {operands} put together, after the {first} {move}"
  moved_second_union:
    rare: true
    over: [picture]
    c: a | move(b)
    orders: [first, second]
    prior: 0.005
    says: "{it} in the {third} is {operands} put together, after the {second} {move}"
  moved_union:
    rare: true
    over: [picture, registered]
    c: move(a) | move(b)
    orders: []
    prior: 0.01
    says: "{it} in the {third} is {operands} put together, after each {move}"
  moved_first_xor:
    rare: true
    over: [picture, registered]
    c: move(a) ^ b
    orders: [first, second]
    prior: 0.01
    says: "{it} in the {third} is what just one of {operands} has, after the {first} {move}"
  moved_second_xor:
    rare: true
    over: [picture, registered]
    c: a ^ move(b)
    orders: [first, second]
    prior: 0.005
    says: "{it} in the {third} is what just one of {operands} has, after the {second} {move}"
  moved_xor:
    rare: true
    over: [picture, registered]
    c: move(a) ^ move(b)
    orders: []
    prior: 0.01
    says: "{it} in the {third} is what just one of {operands} has, after each {move}"
  moved_first_intersection:
    rare: true
    over: [picture]
    c: move(a) & b
    orders: [first, second]
    prior: 0.004
    says: "{it} in the {third} is what {operands} share, after the {first} {move}"
  moved_second_intersection:
    rare: true
    over: [picture]
    c: a & move(b)
    orders: [first, second]
    prior: 0.002
    says: "{it} in the {third} is what {operands} share, after the {second} {move}"
  moved_intersection:
    rare: true
    over: [picture]
    c: move(a) & move(b)
    orders: []
    prior: 0.004
    says: "{it} in the {third} is what {operands} share, after each {move}"
  moved_first_subtraction:
    rare: true
    over: [picture, registered]
    c: move(a) - b
    orders: [first, second]
    prior: 0.006
    says: "{it} in the {third} is the {first} less the {second}, after the {first} {move}"
  moved_second_subtraction:
    rare: true
    over: [picture]
    c: a - move(b)
    orders: [first, second]
    prior: 0.003
    says: "{it} in the {third} is the {first} less the {second}, after the {second} {move}"
  moved_subtraction:
    rare: true
    over: [picture, registered]
    c: move(a) - move(b)
    orders: []
    prior: 0.006
    says: "{it} in the {third} is the {first} less the {second}, after each {move}"

directions:
  rows: {prior: 0.6, says: Along each row}
  columns: {prior: 0.2, says: Down each column}
  series:
    prior: 1
    says: Along the series
    only: [constant, progression, same_ratio, sum, acceleration, increase, decrease, alternation, repetition,
      union, xor, exclusion, overlap, moves, steady_rotation, congruent, continuation]
  alternate_cells:
    prior: 0.1
    says: In every second cell
    only: [progression, moves]
  snake:
    prior: 0.005
    says: Along the rows, forward and back in turn
    only: [progression]
  spiral:
    prior: 0.005
    says: Clockwise round the edge
    only: [progression, moves]
  diagonals:
    prior: 0.03
    says: Along each wrapped diagonal, down to the right
    only: [constant, progression, same_ratio, moves]
  antidiagonals:
    prior: 0.03
    says: Along each wrapped diagonal, down to the left
    only: [constant, progression, same_ratio, moves]
  diagonals_across:
    prior: 0.01
    says: Along each wrapped diagonal, rightward and down
    only: [progression, same_ratio, moves]
  antidiagonals_across:
    prior: 0.01
    says: Along each wrapped diagonal, rightward and up
    only: [progression, same_ratio, moves]
  outward:
    prior: 0.05
    says: Outward from the top left corner
    only: [progression, cycle_left, moves]
  reading_order:
    prior: 0.02
    says: In reading order
    only: [constant, progression, alternation, moves]
  row_ends:
    prior: 0.03
    says: From the first cell of each row to the last
    only: [constant, moves]
  column_ends:
    prior: 0.02
    says: From the top of each column to the bottom
    only: [constant, moves]
  opposite_cells:
    prior: 0.0005  # a symmetric grid satisfies it in every feature at once
    says: Between cells on opposite sides of the centre
    only: [constant, moves]
  rows_and_columns: {prior: 0.3, says: Where a row and a column cross}
  rows_and_diagonals: {prior: 0.1, says: Where a row and a falling diagonal cross}
  rows_and_antidiagonals: {prior: 0.1, says: Where a row and a rising diagonal cross}
  columns_and_diagonals: {prior: 0.1, says: Where a column and a falling diagonal cross}
  columns_and_antidiagonals: {prior: 0.1, says: Where a column and a rising diagonal cross}
  diagonals_and_antidiagonals: {prior: 0.3, says: Where two wrapped diagonals cross}

moves:
  shift_on: {prior: 0.25, says: moves on one place in reading order}
  shift_back: {prior: 0.25, says: moves back one place in reading order}
  shift_on_two: {prior: 0.2, says: moves on two places in reading order}
  shift_back_two: {prior: 0.2, says: moves back two places in reading order}
  round_rim: {prior: 0.05, says: moves one place clockwise round the rim}
  round_rim_back: {prior: 0.05, says: moves one place anticlockwise round the rim}
  quarter_turn: {prior: 0.1, says: turns a quarter clockwise}
  three_quarter_turn: {prior: 0.1, says: turns a quarter anticlockwise}
  half_turn: {prior: 0.08, says: turns half round}
  mirror_left_right: {prior: 0.3, says: is mirrored left to right}
  mirror_top_bottom: {prior: 0.3, says: is mirrored top to bottom}
  mirror_diagonal: {prior: 0.02, says: is mirrored in the falling diagonal}
  mirror_antidiagonal: {prior: 0.02, says: is mirrored in the rising diagonal}
  eighth_turn: {prior: 0.08, says: turns 45 degrees clockwise}
  eighth_turn_back: {prior: 0.08, says: turns 45 degrees anticlockwise}
  fill: {prior: 0.2, says: is filled in}
  unfill: {prior: 0.2, says: loses its filling}
  invert: {prior: 0.05, says: swaps black and white within its outline}
  swap_sides: {prior: 0.03, says: swaps its left and right halves}
  swap_top_and_bottom: {prior: 0.03, says: swaps its top and bottom halves}
  change_sides: {prior: 0.05, says: "has its pieces change sides, unturned,"}
  change_top_and_bottom: {prior: 0.05, says: "has its upper and lower pieces change places, unturned,"}
  complete_left_right: {prior: 0.02, says: gains its mirror image from left to right}
  complete_top_bottom: {prior: 0.02, says: gains its mirror image from top to bottom}
  # The amounts of these are read from the first cell and the one beside it, or the one below it.
  turn: {prior: 0.03, says: turns by the same angle}
  shift: {prior: 0.08, says: shifts by the same amount}
  scale: {prior: 0.05, says: is scaled by the same amount}
  repeat: {prior: 0.03, says: gains a shifted copy}
  orbit: {prior: 0.1, says: "has its pieces travel round the centre, unturned,"}
  orbit_down: {prior: 0.1, says: "has its pieces travel round the centre, unturned,"}
  turn_down: {prior: 0.03, says: turns by the same angle}
  shift_down: {prior: 0.08, says: shifts by the same amount}
  scale_down: {prior: 0.05, says: is scaled by the same amount}
  repeat_down: {prior: 0.03, says: gains a shifted copy}
