# What a matrix's rules can be about. Each name is a measurement of a layer, or else a measurement or concept
# of a figure in a scene. `levels` is about how many values a designer would tell apart, and `free` is the
# prior odds that it follows no rule. A `rare` one is measured only if the others leave the choice open.
# A rule is not stated where a like one on an attribute under `implied_by` is, and an attribute is not
# called free where one under `covered_by` has a rule.
# A choice with several faults is rejected for one that is not `subtle`.
format: 1

attributes:
  ink: {noun: form, levels: 100, free: 0.07}
  repetition_error: {noun: repetition, levels: 10, free: 0.2}
  line_error: {noun: ruling, levels: 10, free: 0.2, implied_by: [repetition_error]}
  track_error: {noun: motion, levels: 10, free: 0.1}
  members: {noun: combination of parts, levels: 60, free: 0.07}
  drawing: {noun: drawing, levels: 500, free: 0.025}
  position: {noun: position, levels: 60, free: 0.2}
  count: {noun: count, levels: 5, free: 0.15, implied_by: [position], covered_by: [position, places]}
  sides: {noun: shape, levels: 5, free: 0.1, rises: "gains {sides}", falls: "loses {sides}", covered_by: [shapes, assortment, arrangement]}
  shape: {noun: shape, levels: 8, free: 0.1, covered_by: [shapes, assortment, arrangement]}
  size: {noun: size, subtle: true, levels: 6, free: 0.03, rises: "grows by {amount}", falls: "shrinks by {amount}", covered_by: [sizes, assortment, arrangement]}
  shade: {noun: shade, levels: 8, free: 0.1, rises: darkens evenly, falls: lightens evenly, implied_by: [colour], covered_by: [colour, shades, assortment, arrangement]}
  colour: {noun: colour, levels: 4, free: 0.1}
  texture: {noun: texture, levels: 8, free: 0.2}
  pose: {noun: orientation, levels: 5, free: 0.2}
  heading: {noun: heading, levels: 6, free: 0.3, rises: "turns {amount} clockwise", falls: "turns {amount} anticlockwise"}
  tilt: {noun: tilt, subtle: true, levels: 5, free: 0.3, implied_by: [heading], rises: "grows by {amount}", falls: "falls by {amount}"}
  slant: {noun: slant, levels: 2.5, free: 0.4, rises: "turns {amount}", falls: "turns {amount}"}
  pattern: {noun: inner pattern, levels: 6, free: 1}
  place: {noun: place, levels: 6, free: 1}
  places: {noun: set of places, levels: 30, free: 0.4}
  bearing: {noun: bearing, levels: 5, free: 0.5, rises: "moves {amount} clockwise", falls: "moves {amount} anticlockwise"}
  corners: {noun: number of corners, levels: 4, free: 0.6, rare: true}
  balance: {noun: signed count, levels: 7, free: 0.12, implied_by: [count]}
  origin: {noun: source in the first cell, levels: 6, free: 0.01}
  holes: {noun: number of enclosed areas, levels: 4, free: 1}
  scale: {noun: size for its shape, subtle: true, levels: 4, free: 1, rises: grows in the same ratio, falls: shrinks in the same ratio}
  span: {noun: span, subtle: true, levels: 4, free: 1}
  width: {noun: width, subtle: true, levels: 4, free: 1}
  height: {noun: height, subtle: true, levels: 4, free: 1}
  across: {noun: distance from the left, levels: 4, free: 3}
  down: {noun: distance from the top, levels: 4, free: 3}
  area: {noun: amount of ink, subtle: true, levels: 6, free: 1}
  assortment: {noun: assortment, levels: 8, free: 0.5, implied_by: [arrangement]}
  arrangement: {noun: arrangement, levels: 8, free: 1}
  shapes: {noun: set of shapes, levels: 30, free: 0.25, implied_by: [sides, shape, assortment, arrangement]}
  sizes: {noun: set of sizes, levels: 30, free: 0.25, implied_by: [size, assortment, arrangement]}
  shades: {noun: set of shades, levels: 30, free: 0.25, implied_by: [shade, assortment, arrangement]}
  upright_shape: {noun: shape and orientation, levels: 10, free: 1.5, rare: true}
  chiral_shape: {noun: shape and handedness, levels: 10, free: 1, rare: true}
  layout: {noun: layout, levels: 8, free: 0.3, rare: true}
  constellation: {noun: layout up to rotation and scale, levels: 8, free: 0.3, rare: true}
  end_count: {noun: number of line ends, levels: 5, free: 0.6, rare: true}
  junction_count: {noun: number of junctions, levels: 4, free: 0.6, rare: true}
  segment_count: {noun: number of straight lines, levels: 6, free: 0.4, rare: true}
  dent_count: {noun: number of concavities, levels: 4, free: 0.6, rare: true}
