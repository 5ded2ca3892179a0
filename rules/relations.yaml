# How one thing may stand to another. `says` follows "is"; `mutually` follows "two things are".
# first(name) and second(name) give a measurement or a concept of either thing alone.
# With `selects`, the search also speaks of the set that stands so to one thing: what is inside the square.
format: 1

relations:
  inside: {of: body, to: shape, means: "ramp(share_within, 0.3, 0.9)", says: inside, prior: 0.4, selects: true}
  touching: {of: thing, means: "ramp(gap, 0.045, 0.025)", says: touching, mutually: touching, prior: 0.08, selects: true}
  meeting: {of: shape, means: "ramp(gap, 0.02, 0.005)", says: intersecting, mutually: intersecting, prior: 0.06}
  near: {of: thing, means: "ramp(gap, 0.16, 0.08)", says: close to, mutually: close together, prior: 0.04}
  over:
    of: drawn
    means: ramp(first(y) - second(y), 0, 0.06) and ramp(abs(first(x) - second(x)), 0.1, 0.04)
    says: directly above
    prior: 0.02
  level_with:
    of: drawn
    means: ramp(abs(first(y) - second(y)), 0.06, 0.025)
    says: level with
    mutually: level with each other
    prior: 0.02
  parallel: {of: axis, means: "ramp(axis_angle, 28, 14)", says: parallel to, mutually: parallel, sort: angle, prior: 0.15}
  perpendicular:
    of: axis
    means: ramp(axis_angle, 60, 75)
    says: perpendicular to
    mutually: perpendicular
    sort: angle
    prior: 0.12
  on_axis_of: {of: drawn, means: "ramp(bearing, 18, 8)", says: on the extended axis of, prior: 0.06}
  facing: {of: drawn, means: "ramp(hollow_side, -0.1, 0.3)", says: on the concave side of, sort: side, prior: 0.05}
  behind: {of: drawn, means: "ramp(hollow_side, 0.1, -0.3)", says: on the convex side of, sort: side, prior: 0.04}
  same_size:
    of: body
    means: ramp(abs(first(size) - second(size)) / (first(size) + second(size)), 0.14, 0.07)
    says: the same size as
    mutually: the same size
    prior: 0.06
  same_fill:
    of: drawn
    means: first(solid) == second(solid)
    says: of the same colour as
    mutually: of the same colour
    prior: 0.08
  similar:
    of: shape
    means: ramp(shape_difference - raggedness, 0.085, 0.045) and ((first(oval) > 0.5) == (second(oval) > 0.5) or shape_difference < 0.025)
    says: the same shape as
    mutually: the same shape
    prior: 0.15
  best_match:
    of: shape
    means: ramp(match_deficit, 0.01, 0) and ramp(shape_difference - raggedness, 0.12, 0.08)
    says: the best match in shape for
    mutually: best matches in shape
    prior: 0.06
  identical:
    of: drawn
    means: similar and same_size and same_fill
    says: identical to
    mutually: identical
    prior: 0.15
  same_kind:
    of: shape
    means: first(family) == second(family)
    says: the same kind of shape as
    mutually: the same kind of shape
    prior: 0.08
  mirror_image:
    of: shape
    means: ramp(mirror_difference, 0.1, 0.06) and ramp(shape_difference - mirror_difference, 0.01, 0.04)
    says: a mirror image of
    mutually: mirror images
    prior: 0.04
  same_way_up:
    of: shape
    means: ramp(unturned_difference, 0.16, 0.1)
    says: the same shape, the same way up, as
    mutually: the same shape and the same way up
    prior: 0.04
  concentric:
    of: body
    means: ramp(separation, 0.06, 0.025)
    says: centred on
    mutually: concentric
    prior: 0.08
  nearest_to: {of: drawn, means: "ramp(nearness_rank, 1.12, 1)", says: nearest to, prior: 0.07, selects: true}
  same_region:
    of: drawn
    means: first(region) == second(region)
    says: in the same region as
    mutually: in the same region
    prior: 0.06
  in_sight_of:
    of: drawn
    means: obstacles == 0
    says: in sight of
    mutually: in sight of each other
    prior: 0.05
  pointing_at: {of: drawn, means: "ramp(aim_error, 25, 10)", says: pointing at, prior: 0.12}
  through_centre_of: {of: drawn, means: "ramp(centre_miss, 0.045, 0.02)", says: passing through the centre of, prior: 0.12}

  # Where a feature, such as a hole or a gap, lies on its figure
  on_left_of: {of: feature, to: drawn, means: "ramp(second(x) - first(x), 0, 0.05)", says: on the left of, sort: flank, prior: 0.05}
  on_right_of: {of: feature, to: drawn, means: "ramp(first(x) - second(x), 0, 0.05)", says: on the right of, sort: flank, prior: 0.05}
  at_top_of: {of: feature, to: drawn, means: "ramp(first(y) - second(y), 0, 0.05)", says: toward the top of, sort: flank, prior: 0.05}
  at_bottom_of: {of: feature, to: drawn, means: "ramp(second(y) - first(y), 0, 0.05)", says: toward the bottom of, sort: flank, prior: 0.05}
