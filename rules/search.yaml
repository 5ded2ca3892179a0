# The tiers of the search, in order. A tier scores the features of its `segmentations` for its `puzzles`.
# `stop` names the prior that gives the evidence at which the later tiers are skipped. The prior odds of a tier's
# composed features, which are of all `kinds` by default, sum to its `total_odds`,
# and each type keeps its `max_feature_count` most probable features.
# A tier may raise the priors of the families that it `favours`, and lower those that it `disfavours`.
# In a 2x2, where one coincidence can decide, its priors are multiplied by its `analogy_factor`.
format: 1
tiers:
  pattern_rules: {puzzles: [matrix], segmentations: [tiles], stop: pattern_evidence_to_stop}
  polygon_rules: {puzzles: [matrix], segmentations: [polygons], constraints: common}
  rare_polygon_rules: {puzzles: [matrix], segmentations: [polygons], constraints: rare}
  image_rules: {puzzles: [matrix], segmentations: [images], stop: picture_evidence_to_stop}
  layer_rules: {puzzles: [matrix], segmentations: [regions, figures], stop: layer_evidence_to_stop}
  registered_image_rules: {puzzles: [matrix], segmentations: [registered_images], analogy_factor: 0.15, stop: picture_evidence_to_stop}
  matrix_compositions:
    puzzles: [matrix]
    segmentations: [figures, scenes]
    rare: true
    disfavours: [poses]
    max_feature_count: 600
    total_odds: 40
    analogy_factor: 0.15
  stroke_prototypes: {puzzles: [bongard], segmentations: [stroke_clouds], stop: evidence_to_stop}
  drawing_concepts: {puzzles: [bongard], segmentations: [drawings], stop: drawing_evidence_to_stop}
  contour_prototypes: {puzzles: [bongard], segmentations: [contour_clouds], stop: evidence_to_stop}
  bongard_compositions: {puzzles: [bongard], segmentations: [scenes, strokes], max_feature_count: 8000}
  outlier_attributes: {puzzles: [odd], segmentations: [figures], total_odds: 0.2}
  outlier_compositions:
    puzzles: [odd]
    segmentations: [figures, scenes]
    kinds: [figures, components, picture, parts, holes, silhouettes, clusters]
    favours: [pair_statistics, sameness, nesting]
    disfavours: [shape_classes, poses, line_counts]
    rare: true
    max_feature_count: 2000
    stop: odd_evidence_to_stop
  outlier_details:
    puzzles: [odd]
    segmentations: [scenes]
    kinds: [lines, segments, arcs, borders, ends, junctions, corners, vertex_angles, markers, angles, dents, necks, hatchings]
    max_feature_count: 1000
    total_odds: 0.04

priors:
  pattern_evidence_to_stop:
    value: 2
    unit: nats
    why: The tiles of a continuous pattern cut through its figures, so no other segmentation of them means much.
  favoured_family:
    value: 4
    why: The factor on the priors of the terms that a tier favours, and the divisor for those that it disfavours.
  drawing_evidence_to_stop:
    value: 1
    unit: nats
    why: Where strokes explain the panels, a rule on them that is likelier than none ends the search.
  odd_unspoken_rules:
    value: 0.05
    why: The odds of each panel being the odd one for a reason that the language cannot state.
  odd_evidence_to_stop:
    value: 1.5
    unit: nats
    why: With this much evidence from whole figures, their lines and angles are not examined.
  odd_attribute_odds:
    value: 0.15
    why: The prior odds of a rule on the attributes of a layer, relative to a tier's composed features.
  odd_evidence_scale:
    value: 4
    unit: nats
    why: Agreement beyond this counts logarithmically, since a constant is sometimes misperceived in one panel.
  odd_noise_floor:
    value: 0.15
    unit: steps
    why: Equal values still differ by about this much when measured.
  odd_evidence_to_trust:
    value: 0
    unit: nats
    why: The odd panel needs this much evidence before its rule is stated with confidence.

families:
  image_operations: {terms: [images, regions, registered_images, tiles, contour_clouds]}
  arithmetic: {terms: [sum, difference, product, offset_sum, offset_difference, line_total, total]}
  progressions:
    terms: [progression, same_change, steady_change, same_ratio, acceleration, increase, decrease]
  permutations: {terms: [cycle_left, cycle_right, distribution, permutation, alternation, repetition]}
  set_operations:
    terms: [union, intersection, xor, exclusion, addition, removal, subtraction, reverse_subtraction, same_edit,
      overlay, moved_first_union, moved_second_union, moved_union, moved_first_xor, moved_second_xor, moved_xor,
      moved_first_intersection, moved_second_intersection, moved_intersection, moved_first_subtraction,
      moved_second_subtraction, moved_subtraction, equivalence, joint_denial, alternative_denial]
  unrenderable:
    terms: [increase, decrease, overlap, same_moves, moved_first_union, moved_second_union, moved_union, moved_first_intersection,
      moved_second_intersection, moved_intersection, moved_first_subtraction, moved_second_subtraction,
      moved_subtraction]
  transforms: {terms: [moves, same_moves, steady_rotation, congruent, mirrored, upended]}
  topology: {terms: [holes, hole_count, ends, end_count, junctions, junction_count, closed, open, branching]}
  symmetry:
    terms: [symmetric, point_symmetric, mirrored, mirrored_left_right, mirrored_top_bottom, rotational,
      is_mirror_symmetric, is_point_symmetric, is_doubly_symmetric]
  pair_statistics:
    terms: [mutual, pair_count, class_count, largest_class, smallest_class, implies, excludes, least_pair, most_pair,
      worst_match, most_related, spread_related]
  sameness:
    terms: [similar, best_match, same_colour, mirror_image, shape_difference, mirror_difference, unturned_difference,
      colour_difference, size_ratio, twinned, unique]
  nesting: {terms: [inner, outer, loose, inside, contents, touching, components]}
  shape_classes:
    terms: [curved, curving, angular, convex, concave, polygon, wiggly, oval, ellipse, quadrilateral, closed, outline,
      corner_count, dent_count]
  poses:
    terms: [rising, falling, horizontal, vertical, points_up, points_down, points_left, points_right, at_end, at_fork,
      middlemost, chain]
  line_counts:
    terms: [stroke_count, line_length, direction_count, parallel_set_count, parallel_pair_count,
      perpendicular_pair_count, odd_vertex_count, segment_count, end_count, holes]
  compositions: {terms: [scenes]}

sentences:
  odd_choice: {says: "Panel {label} of {count} is the odd one out."}
  odd_statement: {says: "In the others, {common}. In panel {label}, {own}."}
  odd_value: {says: "In the others, {feature} is {common}. In panel {label} it is {own}."}
  odd_differs: {says: "The others agree in {feature}, and panel {label} differs."}
  odd_alternative: {says: "Panel {label} is defensible too. {rule}"}
  odd_guess: {says: "The evidence is weak, so this is a guess."}
  odd_verdict: {says: It differs from the others.}
  odd_inlier: {says: It follows the rule.}
