# What an object in a scene may be. Each `says` follows "is"; one with a `plural` is a noun.
# Concepts of one `sort` are rivals: where the left side has one, the right may have another.
# A `basic` noun is what a person calls a set whose members all are such; the first that fits is used.
# ramp(x, a, b) rises from false at a to true at b, so a value near the border stays in doubt.
format: 1

concepts:
  # How it is drawn
  solid: {of: drawn, means: filled, says: solid, sort: fill, prior: 0.2}
  outline: {of: drawn, means: encloses, says: outlined, sort: fill, prior: 0.15}
  closed: {of: drawn, means: encloses and end_count == 0, says: closed, sort: closure, prior: 0.1}
  open: {of: drawn, means: end_count > 0 and not encloses, says: open, sort: closure, prior: 0.08}
  branching: {of: drawn, means: junction_count > 0 and end_count > 2, says: branched, denies: unbranched, prior: 0.11}
  cross:
    of: drawn
    means: end_count == 4 and junction_count == 1 and not encloses
    says: a cross
    plural: crosses
    sort: shape
    prior: 0.1
    basic: true
  stroke:
    of: drawn
    means: end_count == 2 and junction_count == 0 and ramp(elongation, 6, 9)
    says: a straight line
    plural: straight lines
    sort: shape
    prior: 0.1
    basic: true
  curve:
    of: drawn
    means: end_count == 2 and not encloses and not stroke
    says: a curve
    plural: curves
    sort: shape
    prior: 0.05
    basic: true
  dot: {of: drawn, means: "solid and ramp(size, 0.11, 0.09)", says: a dot, plural: dots, sort: shape, prior: 0.21, basic: true}
  angular: {of: drawn, means: "ramp(straight_share, 0.7, 0.9)", says: made of straight lines, sort: course, prior: 0.06}
  curving: {of: drawn, means: "ramp(straight_share, 0.7, 0.4)", says: made of curves, sort: course, prior: 0.03}

  # Its shape
  triangle: {of: shape, means: sides == 3, says: a triangle, plural: triangles, sort: shape, prior: 0.2, basic: true}
  circle:
    of: shape
    means: oval and ramp(stretch, 1.42, 1.28)
    says: a circle
    plural: circles
    sort: shape
    prior: 0.2
    basic: true
  quadrilateral:
    of: shape
    means: sides == 4
    says: a quadrilateral
    plural: quadrilaterals
    sort: shape
    prior: 0.12
  rectangle:
    of: shape
    means: quadrilateral and ramp(box_share, 0.78, 0.86)
    says: a rectangle
    plural: rectangles
    sort: shape
    prior: 0.06
    basic: true
  square:
    of: shape
    means: rectangle and ramp(stretch, 1.35, 1.2)
    says: a square
    plural: squares
    sort: shape
    prior: 0.1
    basic: true
  ellipse:
    of: shape
    means: oval and not circle
    says: an ellipse
    plural: ellipses
    sort: shape
    prior: 0.12
    basic: true
  parallelogram:
    of: shape
    means: quadrilateral and parallel_sides == 2
    says: a parallelogram
    plural: parallelograms
    sort: shape
    prior: 0.025
  trapezoid:
    of: shape
    means: quadrilateral and parallel_sides == 1
    says: a trapezoid
    plural: trapezoids
    sort: shape
    prior: 0.02
  star: {of: shape, means: "dent_count > 3 and sides == 2 * dent_count", says: a star, plural: stars, sort: shape, prior: 0.02}
  pentagon: {of: shape, means: sides == 5, says: a pentagon, plural: pentagons, sort: shape, prior: 0.02}
  hexagon: {of: shape, means: sides == 6, says: a hexagon, plural: hexagons, sort: shape, prior: 0.02}
  oval: {of: shape, means: "ramp(ovalness, 0.7, 1.1)", says: round, prior: 0.02}
  polygon: {of: shape, means: sides >= 3, says: a polygon, plural: polygons, sort: edge, prior: 0.1}
  curved: {of: shape, means: dent_count >= 0 and not polygon, says: curvilinear, sort: edge, prior: 0.05}
  convex: {of: shape, means: dent_count == 0, says: convex, sort: convexity, prior: 0.1}
  concave: {of: shape, means: dent_count > 0, says: concave, sort: convexity, prior: 0.07}
  regular:
    of: shape
    means: convex and ramp(side_ratio, 0.8, 0.9) and ramp(stretch, 1.3, 1.15)
    says: a regular polygon
    plural: regular polygons
    prior: 0.03
  equilateral:
    of: shape
    means: triangle and regular
    says: an equilateral triangle
    plural: equilateral triangles
    prior: 0.05
  isosceles:
    of: shape
    means: triangle and symmetric
    says: an isosceles triangle
    plural: isosceles triangles
    prior: 0.05
  symmetric: {of: shape, means: "ramp(asymmetry, 0.07, 0.03)", says: symmetric, prior: 0.04}
  point_symmetric:
    of: shape
    means: ramp(half_turn_asymmetry, 0.14, 0.06)
    says: unchanged by a half turn
    prior: 0.02
  wiggly: {of: shape, means: "ramp(wiggliness, 0.07, 0.12)", says: wiggly, denies: smooth, prior: 0.08}

  # Its size and bearing
  small: {of: body, means: "ramp(size, 0.26, 0.18)", says: small, sort: size, prior: 0.05}
  large: {of: body, means: "ramp(size, 0.26, 0.38)", says: large, sort: size, prior: 0.05}
  twinned: {of: drawn, means: "ramp(twin_difference, 0.085, 0.045)", says: of the same shape as another, sort: repetition, prior: 0.03}
  unique: {of: drawn, means: "ramp(twin_difference, 0.045, 0.085)", says: unlike the others in shape, sort: repetition, prior: 0.03}
  larger: {of: drawn, means: "ramp(relative_size, 0.08, 0.16)", says: relatively large, sort: rank, prior: 0.04}
  smaller: {of: drawn, means: "ramp(relative_size, -0.08, -0.16)", says: relatively small, sort: rank, prior: 0.04}
  vertical: {of: axis, means: "ramp(abs(slope - 90), 32, 16)", says: vertical, sort: bearing, prior: 0.1}
  horizontal: {of: axis, means: "ramp(abs(slope - 90), 58, 74)", says: horizontal, sort: bearing, prior: 0.1}
  rising:
    of: axis
    means: ramp(abs(slope - 45), 43, 35)
    says: sloping up to the right
    sort: bearing
    prior: 0.02
  falling:
    of: axis
    means: ramp(abs(slope - 135), 43, 35)
    says: sloping down to the right
    sort: bearing
    prior: 0.02
  points_up: {of: shape, means: "ramp(abs(pointing - 90), 45, 25)", says: pointing up, sort: pointing, prior: 0.04}
  points_down: {of: shape, means: "ramp(abs(pointing - 270), 45, 25)", says: pointing down, sort: pointing, prior: 0.04}
  points_left: {of: shape, means: "ramp(abs(pointing - 180), 45, 25)", says: pointing left, sort: pointing, prior: 0.03}
  points_right: {of: shape, means: "ramp(abs(pointing - 180), 135, 155)", says: pointing right, sort: pointing, prior: 0.03}

  # Its place among the others
  inner: {of: drawn, means: depth > 0, says: inside another, sort: nesting, prior: 0.1}
  outer: {of: drawn, means: contents > 0, says: around another, sort: nesting, prior: 0.08}
  loose: {of: drawn, means: depth == 0 and contents == 0, says: outside the others, sort: nesting, prior: 0.08}
  nested: {of: drawn, means: depth > 1, says: inside a figure that is inside another, prior: 0.06}
  on_top: {of: drawn, means: layer == 1, says: on top, sort: layer, prior: 0.25}
  beneath: {of: drawn, means: layer == 0, says: underneath, sort: layer, prior: 0.03}
  at_end: {of: drawn, means: links == 1, says: at an end of the chain, prior: 0.06}
  at_fork: {of: drawn, means: links > 2, says: at a fork of the chain, prior: 0.04}

  # Lines and sides
  loop: {of: line, means: directness == 0, says: a loop, plural: loops, sort: path, prior: 0.05}
  straight: {of: line, means: "ramp(directness, 0.93, 0.97)", says: straight, denies: bent, prior: 0.1}
  spiral: {of: line, means: "directness > 0 and ramp(turning, 400, 520)", says: a spiral, plural: spirals, sort: path, prior: 0.05}
  winds_clockwise:
    of: line
    means: ramp(winding, 0.6, 1.1)
    says: spiralling clockwise from its inner end
    sort: winding
    prior: 0.1
  winds_anticlockwise:
    of: line
    means: ramp(winding, -0.6, -1.1)
    says: spiralling anticlockwise from its inner end
    sort: winding
    prior: 0.1
  inflected: {of: line, means: inflections > 0, says: turning both left and right, denies: turning only one way, prior: 0.05}
  trunk: {of: line, means: branch_order == 0, says: a main line, plural: main lines, sort: order, prior: 0.08}
  branch: {of: line, means: branch_order > 0, says: a side branch, plural: side branches, sort: order, prior: 0.1}
  left_branch: {of: line, means: lean < 0, says: a left branch, plural: left branches, sort: lean, prior: 0.06}
  right_branch: {of: line, means: lean > 0, says: a right branch, plural: right branches, sort: lean, prior: 0.06}
  twig: {of: line, means: branch_order > 1, says: a branch of a side branch, plural: branches of side branches, prior: 0.08}
  exterior: {of: primitive, means: exterior_share > 0.5, says: on the outside, sort: side, prior: 0.12}
  interior: {of: primitive, means: not exterior, says: on the inside, sort: side, prior: 0.12}
  bulging: {of: border, means: "ramp(bulge, 8, 24)", says: convex, sort: bulge, prior: 0.2}
  caving: {of: border, means: "ramp(bulge, -8, -24)", says: concave, sort: bulge, prior: 0.2}
  flat: {of: border, means: not bulging and not caving, says: straight, sort: bulge, prior: 0.1}

  # Corners and junctions
  acute: {of: corner, means: "ramp(opening, 84, 70)", says: acute, sort: angle, prior: 0.2}
  right_angled:
    of: corner
    means: ramp(abs(opening - 90), 12, 6)
    says: a right angle
    plural: right angles
    sort: angle
    prior: 0.15
  obtuse: {of: corner, means: "ramp(opening, 98, 110)", says: obtuse, sort: angle, prior: 0.1}
  inward: {of: corner, means: points_in, says: pointing inward, prior: 0.2}
  spike:
    of: corner
    means: acute and not inward
    says: a sharp outward point
    plural: sharp outward points
    prior: 0.12
  crossing: {of: junction, means: arms == 4, says: a crossing, plural: crossings, sort: junction, prior: 0.6, basic: true}
  fork: {of: junction, means: arms == 3, says: a three-way junction, plural: three-way junctions, sort: junction, prior: 0.2}
  tangent: {of: junction, means: tangency, says: a point of tangency, plural: points of tangency, prior: 0.12}
  between_straight_lines: {of: junction, means: curved_arm_fraction == 0, says: between straight lines, sort: meeting, prior: 0.08}
  between_line_and_curve: {of: junction, means: curved_arm_fraction > 0 and curved_arm_fraction < 1, says: between a straight line and a curve, sort: meeting, prior: 0.15}
  between_curves: {of: junction, means: curved_arm_fraction == 1, says: between curves, sort: meeting, prior: 0.04}

  # Markers
  black: {of: marker, means: marker_fill == 1, says: black, sort: fill, prior: 0.3}
  white: {of: marker, means: marker_fill == 0, says: white, sort: fill, prior: 0.2}
  on_line: {of: marker, means: attached, says: touching a line, denies: clear of the lines, prior: 0.15}
  enclosed: {of: marker, means: face_depth > 0, says: inside the drawing, denies: outside the drawing, prior: 0.2}
  in_overlap: {of: marker, means: face_depth > 1, says: where two figures overlap, prior: 0.12}
  in_largest_face: {of: marker, means: face_rank == 0, says: in the largest region, sort: face, prior: 0.15}
  in_smallest_face: {of: marker, means: face_rank == 1, says: in the smallest region, sort: face, prior: 0.1}

  # Groups
  collinear: {of: group, means: "ramp(scatter_from_line, 0.14, 0.06)", says: on one straight line, prior: 0.2}
  three_in_line:
    of: group
    means: ramp(straightest_three, 13, 5)
    says: placed so that three lie on a straight line
    denies: placed so that no three lie on a straight line
    prior: 0.06
  evenly_spaced: {of: group, means: "ramp(unevenness, 1.35, 1.12)", says: evenly spaced, denies: unevenly spaced, prior: 0.12}
  one_colour: {of: group, means: members > 1 and fill_kinds == 1, says: of one colour, denies: of mixed colours, prior: 0.12}
  one_shape: {of: group, means: members > 1 and shape_kinds == 1, says: of one shape, denies: of mixed shapes, prior: 0.1}
  lone: {of: group, means: members == 1, says: of a single figure, prior: 0.06}
  in_row: {of: group, means: "ramp(course, 40, 20)", says: spread out horizontally, sort: spread, prior: 0.1}
  in_column: {of: group, means: "ramp(course, 50, 70)", says: spread out vertically, sort: spread, prior: 0.1}
  concurrent:
    of: group
    means: ramp(focus_miss, 9, 4)
    says: aimed at one point, where their extensions meet
    denies: not aimed at one point
    prior: 0.06

  # The whole picture
  mirrored: {of: pattern, means: mirror_axis_count > 0, says: symmetric about an axis, prior: 0.1}
  mirrored_left_right:
    of: picture
    means: ramp(left_right_error, 0.018, 0.009)
    says: symmetric about a vertical axis
    sort: mirror
    prior: 0.1
  mirrored_top_bottom:
    of: picture
    means: ramp(top_bottom_error, 0.018, 0.009)
    says: symmetric about a horizontal axis
    sort: mirror
    prior: 0.05
  rectilinear: {of: picture, means: "ramp(curved_share, 0.1, 0.04)", says: made of straight lines only, sort: course, prior: 0.2}
  curvilinear: {of: picture, means: "ramp(curved_share, 0.86, 0.94)", says: made of curves only, sort: course, prior: 0.2}
  mixtilinear: {of: picture, means: not rectilinear and not curvilinear, says: made of straight lines and curves, sort: course, prior: 0.12}
  unicursal: {of: picture, means: stroke_count == 1, says: drawn in one pen stroke, prior: 0.06}
  disjoint: {of: picture, means: contact == 0, says: made of separate figures, sort: contact, prior: 0.06}
  point_contact: {of: picture, means: contact == 1, says: made of figures that touch at points, sort: contact, prior: 0.06}
  edge_contact: {of: picture, means: contact == 2, says: made of figures that share an edge, sort: contact, prior: 0.06}
  overlapping: {of: picture, means: contact == 3, says: made of figures that overlap, sort: contact, prior: 0.06}
  containing: {of: picture, means: contact == 4, says: made of one figure inside another, sort: contact, prior: 0.02}
  centrosymmetric: {of: pattern, means: point_symmetry, says: centrally symmetric, prior: 0.12}
  right_handed: {of: pattern, means: chirality == 1, says: twisted clockwise, sort: handedness, prior: 0.02}
  left_handed: {of: pattern, means: chirality == -1, says: twisted anticlockwise, sort: handedness, prior: 0.02}
  rotational: {of: pattern, means: rotational_order > 1, says: unchanged by a turn about its centre, prior: 0.05}
