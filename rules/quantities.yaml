# The measurements that rules may compare, and the words for them. `high`, `low`, `more` and `less` follow "is".
# `step` is the least difference that a person would notice; on a `relative` scale it is the log of a ratio.
# A quantity with `one` is a whole number of something; with `compares`, it is also set against counts.
format: 1

quantities:
  x: {of: thing, says: horizontal position, step: 0.04, prior: 0.12, high: toward the right, low: toward the left, more: to the right of, less: to the left of}
  y: {of: thing, says: height, step: 0.04, prior: 0.15, high: high up, low: low down, more: above, less: below}
  off_centre: {of: thing, says: distance from the centre, step: 0.04, prior: 0.02, high: far from the centre, low: near the centre, more: further from the centre than, less: nearer the centre than}
  size: {of: body, says: size, step: 0.12, relative: true, prior: 0.25, high: large, low: small, more: larger than, less: smaller than}
  elongation: {of: body, says: elongation, step: 0.15, relative: true, prior: 0.08, high: elongated overall, low: compact overall, more: more elongated than, less: more compact than}
  area: {of: shape, says: area, step: 0.25, relative: true, prior: 0.05, high: large in area, low: small in area, more: larger in area than, less: smaller in area than}
  slenderness: {of: shape, says: slenderness, step: 0.15, relative: true, prior: 0.04, high: long and thin, low: compact, more: more slender than, less: stouter than}
  flare_right: {of: shape, says: widening to the right, step: 0.1, prior: 0.025, high: growing taller from left to right, low: shrinking from left to right}
  flare_up: {of: shape, says: widening upward, step: 0.1, prior: 0.015, high: wider at the top, low: wider at the bottom}
  sides: {of: shape, says: sides, one: side, prior: 0.1, compares: true}
  corner_count: {of: shape, says: angles, one: angle, prior: 0.025}
  dent_count: {of: shape, says: concavities, one: concavity, prior: 0.02}
  segment_count: {of: drawn, says: straight lines, one: straight line, prior: 0.015}
  hole_count: {of: drawn, says: holes, one: hole, prior: 0.02}
  end_count: {of: drawn, says: free ends, one: free end, prior: 0.02}
  contents: {of: drawn, says: figures inside it, one: figure inside it, prior: 0.04}
  thickness: {of: drawn, says: line width, step: 0.25, relative: true, prior: 0.02, high: drawn in thick lines, low: drawn in thin lines, more: drawn more thickly than, less: drawn more thinly than}
  weight_right: {of: drawn, says: extra thickness on the right, step: 0.15, prior: 0.02, high: thicker on its right side, low: thicker on its left side}
  weight_up: {of: drawn, says: extra thickness at the top, step: 0.15, prior: 0.01, high: thicker at its top, low: thicker at its bottom}
  length: {of: span, says: length, step: 0.12, relative: true, prior: 0.15, high: long, low: short, more: longer than, less: shorter than}
  inflections: {of: line, says: changes of turning direction, one: change of turning direction, prior: 0.04}
  turning: {of: line, says: degrees turned, step: 30, prior: 0.03, high: strongly curled, low: little curled, more: more curled than, less: less curled than}
  root_height: {of: line, says: height of the start, step: 0.02, prior: 0.1, high: starting high, low: starting low, more: starting higher than, less: starting lower than}
  tip_height: {of: line, says: height of the end, step: 0.02, prior: 0.1, high: ending high, low: ending low, more: ending higher than, less: ending lower than}
  opening: {of: corner, says: degrees, step: 6, prior: 0.15, high: wide, low: sharp, more: wider than, less: sharper than}
  arms: {of: junction, says: arms, one: arm, prior: 0.4}
  members: {of: group, says: members, one: member, prior: 0.08}
  shape_kinds: {of: group, says: different shapes, one: shape, prior: 0.03}
  runs: {of: group, says: separate runs, one: run, prior: 0.02}
  spacing: {of: group, says: spacing, step: 0.15, relative: true, prior: 0.1, high: far apart, low: close together, more: further apart than, less: closer together than}
  closest_pair: {of: group, says: least distance, step: 0.15, relative: true, prior: 0.08, high: placed with no two close together, low: placed with two close together}
  slope_variety: {of: group, says: widest angle between two, step: 8, prior: 0.05, high: at large angles to each other, low: nearly parallel}
  ink: {of: picture, says: share of ink, step: 0.2, relative: true, prior: 0.03, high: dark with ink, low: light in ink}
  line_length: {of: picture, says: total line length, step: 0.15, relative: true, prior: 0.15, high: drawn with a large total length of line, low: drawn with a small total length of line}
  mirror_axis_count: {of: pattern, says: mirror axes, one: mirror axis, prior: 0.12}
  mirror_axis_slope: {of: pattern, says: direction of the mirror axis, step: 12, period: 180, prior: 0.2}
  rotational_order: {of: pattern, says: rotations that leave it unchanged, one: rotation that leaves it unchanged, prior: 0.04}
  odd_vertex_count: {of: picture, says: points of odd degree, one: point of odd degree, prior: 0.02}
  stroke_count: {of: picture, says: pen strokes, one: pen stroke, prior: 0.15}
  direction_count: {of: picture, says: line directions, one: line direction, prior: 0.03}
  parallel_set_count: {of: picture, says: sets of parallel lines, one: set of parallel lines, prior: 0.08}
  parallel_pair_count: {of: picture, says: pairs of parallel lines, one: pair of parallel lines, prior: 0.02}
  perpendicular_pair_count: {of: picture, says: pairs of perpendicular lines, one: pair of perpendicular lines, prior: 0.02}
  face_depth: {of: marker, says: lines around it, one: line around it, prior: 0.12}
