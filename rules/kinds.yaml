# What a scene is made of, and what sets of things make together.
# `are` says which concepts, quantities and relations apply: those `of` one of the subjects listed.
# `meets` lists the kinds to which the search relates it. With `composes`, it also joins two concepts
# in one set, and compares the places of sets.
format: 1

kinds:
  figures:
    are: [thing, body, axis, shape, drawn]
    says: a figure
    plural: figures
    prior: 1
    meets: [figures, hull, chain, corners, ends, dents]
    composes: true
  components: {are: [pattern], says: a connected part, plural: connected parts, prior: 0.4}
  picture: {are: [picture, pattern], says: a picture, plural: pictures, prior: 0.9}
  parts:
    are: [thing, body, axis, shape, drawn]
    says: a part
    plural: parts
    prior: 0.2
    meets: [parts, lines]
    composes: true
  holes: {are: [thing, feature, body, axis, shape], says: a hole, plural: holes, prior: 0.6, meets: [figures, holes]}
  silhouettes: {are: [shape], says: an overall shape, plural: overall shapes, prior: 0.12, meets: [figures]}
  clusters: {are: [group], says: a cluster, plural: clusters, prior: 0.25}
  lines: {are: [thing, span, line], says: a line, plural: lines, prior: 0.25, meets: [lines]}
  segments: {are: [thing, axis, span, primitive], says: a straight line, plural: straight lines, prior: 0.35, meets: [segments]}
  arcs: {are: [span, primitive], says: a curved line, plural: curved lines, prior: 0.5}
  pieces:
    are: [span]
    says: a straight piece between junctions, corners or ends
    plural: straight pieces between junctions, corners or ends
    prior: 0.08
  borders: {are: [span, border], says: a side, plural: sides, prior: 0.1}
  ends: {are: [thing, feature, axis], says: a line end, plural: line ends, prior: 0.12, meets: [ends, figures]}
  junctions: {are: [thing, junction], says: a junction, plural: junctions, prior: 0.25}
  corners: {are: [thing, corner], says: an angle, plural: angles, prior: 0.25}
  vertices: {are: [junction], says: an intersection point, plural: intersection points, prior: 0.35}
  vertex_angles: {are: [corner], says: an angle between straight lines, plural: angles between straight lines, prior: 0.06}
  markers: {are: [thing, marker, corner], says: a marker, plural: markers, prior: 0.3}
  copies: {are: [], says: a copy of the commonest shape, plural: copies of the commonest shape, prior: 0.05}
  angles: {are: [corner], says: an angle between lines, plural: angles between lines, prior: 0.15}
  dents: {are: [thing, feature, body, axis], says: a concavity, plural: concavities, prior: 0.14, meets: [dents, figures]}
  necks: {are: [axis], says: a neck, plural: necks, prior: 0.25}
  hatchings: {are: [axis], says: a hatching, plural: hatchings, prior: 0.2}

  drawings: {are: [drawing], says: a drawing, plural: drawings, prior: 1, segmentation: drawings}
  strokes: {are: [thing, span, styled], says: a stroke, plural: strokes, prior: 0.1, segmentation: strokes}
wholes:
  group: {are: [group], from: [figures, parts, ends, junctions], fewest: 2, says: "{set}", prior: 0.7}
  hull:
    are: [body, shape]
    from: [figures]
    fewest: 1
    says: the convex hull of {set}
    prior: 0.1
    meets: [hull]
  chain:
    are: [thing, body, axis, shape, drawn]
    from: [figures, parts]
    fewest: 5
    says: the line formed by {set}
    prior: 0.3
    meets: [chain]

extremes:
  largest: {of: body, by: size, says: largest, prior: 0.2}
  smallest: {of: body, by: -size, says: smallest, prior: 0.15}
  longest: {of: span, by: length, says: longest, prior: 0.2}
  shortest: {of: span, by: -length, says: shortest, prior: 0.08}
  leftmost: {of: thing, by: -x, says: leftmost, prior: 0.05}
  rightmost: {of: thing, by: x, says: rightmost, prior: 0.05}
  highest: {of: thing, by: y, says: highest, prior: 0.06}
  lowest: {of: thing, by: -y, says: lowest, prior: 0.06}
  middlemost: {of: drawn, by: centrality, says: middle, prior: 0.12}
