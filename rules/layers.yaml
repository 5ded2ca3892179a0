# The parts of a matrix's panels that may follow rules of their own. The layers of one `split` make up the
# panel between them. `prior` is how readily a designer thinks of the part, against the whole.
# A layer with `where` is the figures for which that holds. It may name any concept or measurement of a figure
# in a scene, and least(x) and most(x) among a panel's figures. Perception finds the layers that have none.
# {figures} is "figure" or "group", in the plural where a panel has several. In the name of a layer of
# groups, "figure" becomes "group".
# With `owns`, a sentence says "the layer's size", and otherwise "the size of the layer".
# Of two layers that hold the same figures, the first is kept.
format: 1

layers:
  # Regular figures in slots, and lines
  polygons: {split: layout, says: "the {figures}", owns: true}
  outer: {split: layout, says: "the outer {figures}", owns: true}
  inner: {split: layout, says: "the inner {figures}", owns: true}
  polygon_apart: {split: layout, written: "{side}_polygon", says: "the {side} figure", owns: true}
  guides: {split: layout, says: the lines, owns: true}

  # Pictures
  panel: {split: panel, says: the panel, owns: true}
  parts: {split: parts, says: the panel, owns: true}
  changing_ink: {split: change, prior: 0.3, says: the part that changes}
  silhouette: {prior: 0.09, says: the silhouette}
  interior: {prior: 0.09, says: what lies inside}
  pattern: {split: pattern, says: the pattern, owns: true}
  moving_marks: {split: tracks, says: the marks, owns: true}
  fills: {split: fills, prior: 0.3, says: the black area}
  solid_ink: {split: weight, prior: 0.04, says: the solid part}
  thin_ink: {split: weight, prior: 0.04, says: the thin lines}
  coloured_ink: {split: inks, prior: 0.09, written: "{colour}_ink", says: "the {colour} part"}
  bodies: {prior: 0.09, says: the solid body}
  outskirts: {prior: 0.09, says: what lies around the body}
  top_half: {split: height, prior: 0.003, says: the top half, owns: true}
  bottom_half: {split: height, prior: 0.003, says: the bottom half, owns: true}
  left_half: {split: width, prior: 0.003, says: the left half, owns: true}
  right_half: {split: width, prior: 0.003, says: the right half, owns: true}
  ring: {split: rings, prior: 0.25, written: "ring_{number}", says: "what lies {distance} the centre"}

  # Figures of any shape, or groups of near pieces
  figures: {split: whole, where: "True", says: "the {figures}", owns: true}
  outer_figures: {split: nesting, prior: 0.36, where: not inner, says: "the outer {figures}", owns: true}
  inner_figures: {split: nesting, prior: 0.36, where: inner, says: "the inner {figures}", owns: true}
  figures_at_depth:
    split: depth
    prior: 0.09
    written: "figures_at_depth_{number}"
    says: "the {figures} {number} deep"
  innermost_figures:
    split: core
    prior: 0.09
    where: depth == most(depth)
    says: "the innermost {figures}"
    owns: true
  enclosing_figures:
    split: core
    prior: 0.09
    where: depth < most(depth)
    says: "the enclosing {figures}"
    owns: true
  largest_figures:
    split: size
    prior: 0.09
    where: area >= 0.8 * most(area)
    says: "the largest {figures}"
    owns: true
  smaller_figures:
    split: size
    prior: 0.09
    where: area < 0.8 * most(area)
    says: "the smaller {figures}"
    owns: true
  central_figure:
    split: centre
    prior: 0.09
    where: off_centre < 0.07 and area == most(area * (off_centre < 0.07))
    says: "the central {figures}"
    owns: true
  surrounding_figures:
    split: centre
    prior: 0.09
    where: off_centre >= 0.07 or area < most(area * (off_centre < 0.07))
    says: "the surrounding {figures}"
    owns: true
  figures_at_place: {split: place, prior: 0.09, written: "figures_at_{number}", says: "the {figures} at the {place}"}
  figures_of_shape:
    split: shape
    prior: 0.09
    written: "figures_of_shape_{number}"
    says: "each {shape}"
  figures_of_colour: {split: colour, prior: 0.04, written: "{colour}_figures", says: "the {colour} {figures}", owns: true}
  solid_figures: {split: fill, prior: 0.04, where: solid, says: "the solid {figures}", owns: true}
  open_figures: {split: fill, prior: 0.04, where: not solid, says: "the open {figures}", owns: true}
  leftmost_figures: {split: x, prior: 0.01, where: x <= least(x) + 0.07, says: "the leftmost {figures}", owns: true}
  rightmost_figures: {split: x, prior: 0.01, where: x >= most(x) - 0.07, says: "the rightmost {figures}", owns: true}
  figures_between_leftmost_and_rightmost:
    split: x
    prior: 0.01
    where: least(x) + 0.07 < x < most(x) - 0.07
    says: "the {figures} in between"
  top_figures: {split: y, prior: 0.01, where: y >= most(y) - 0.07, says: "the top {figures}", owns: true}
  bottom_figures: {split: y, prior: 0.01, where: y <= least(y) + 0.07, says: "the bottom {figures}", owns: true}
  figures_between_top_and_bottom:
    split: y
    prior: 0.01
    where: least(y) + 0.07 < y < most(y) - 0.07
    says: "the {figures} in between"
