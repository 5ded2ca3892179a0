# Concepts of a pen drawing, over the measurements of its stroke graph. Each sentence follows "the figure".
# ramp(x, a, b) rises from false at a to true at b, so a value near the border stays in doubt.
# `usual` is roughly how often a concept holds by chance: sharing a rare one is better evidence.
format: 1

concepts:
  has_curve:
    of: drawing
    means: ramp(widest_sweep, 5, 25)
    says: has a curve
    denies: has no curve
    usual: 0.45
  has_straight_line:
    of: drawing
    means: most_lines > 0
    says: has a straight line
    denies: has no straight line
    usual: 0.85
  has_one_line:
    of: drawing
    means: fewest_lines <= 1 <= most_lines
    says: has one straight line
    denies: does not have one straight line
    usual: 0.2
  has_two_lines:
    of: drawing
    means: fewest_lines <= 2 <= most_lines
    says: has two straight lines
    denies: does not have two straight lines
    usual: 0.2
  has_three_lines:
    of: drawing
    means: fewest_lines <= 3 <= most_lines
    says: has three straight lines
    denies: does not have three straight lines
    usual: 0.2
  has_four_lines:
    of: drawing
    means: fewest_lines <= 4 <= most_lines
    says: has four straight lines
    denies: does not have four straight lines
    usual: 0.2
  has_five_lines:
    of: drawing
    means: fewest_lines <= 5 <= most_lines
    says: has five straight lines
    denies: does not have five straight lines
    usual: 0.2
  has_six_lines:
    of: drawing
    means: fewest_lines <= 6 <= most_lines
    says: has six straight lines
    denies: does not have six straight lines
    usual: 0.2
  has_seven_lines:
    of: drawing
    means: fewest_lines <= 7 <= most_lines
    says: has seven straight lines
    denies: does not have seven straight lines
    usual: 0.2
  has_eight_lines:
    of: drawing
    means: fewest_lines <= 8 <= most_lines
    says: has eight straight lines
    denies: does not have eight straight lines
    usual: 0.2
  has_nine_lines:
    of: drawing
    means: fewest_lines <= 9 <= most_lines
    says: has nine straight lines
    denies: does not have nine straight lines
    usual: 0.2
  has_ten_lines:
    of: drawing
    means: fewest_lines <= 10 <= most_lines
    says: has ten straight lines
    denies: does not have ten straight lines
    usual: 0.2
  is_closed:
    of: drawing
    means: free_ends == 0 and regions > 0
    says: is closed
    denies: has a loose end
    usual: 0.85
  is_convex:
    of: drawing
    means: is_closed and regions == 1 and ramp(hull_share, 0.992, 0.999)
    says: is convex
    denies: is not convex
    usual: 0.2
  is_mirror_symmetric:
    of: drawing
    means: ramp(mirror_mismatch, 0.035, 0.012)
    says: is its own mirror image
    denies: has no mirror symmetry
    usual: 0.4
  is_point_symmetric:
    of: drawing
    means: ramp(half_turn_mismatch, 0.035, 0.018)
    says: looks the same after a half turn
    denies: looks different after a half turn
    usual: 0.2
  is_doubly_symmetric:
    of: drawing
    means: is_mirror_symmetric and is_point_symmetric
    says: has both mirror and half-turn symmetry
    denies: lacks mirror or half-turn symmetry
    usual: 0.1
  is_thin:
    of: drawing
    means: ramp(widest_room, 0.28, 0.2) or ramp(least_width, 0.3, 0.2)
    says: is thin
    denies: is not thin
    usual: 0.2
  is_necked:
    of: drawing
    means: ramp(neck_ratio, 0.8, 0.6)
    says: narrows to a neck
    denies: has no neck
    usual: 0.15
  has_angle:
    of: drawing
    means: ramp(sharpest_angle, 174, 162)
    says: has a corner
    denies: has no corner
    usual: 0.95
  has_acute_angle:
    of: drawing
    means: ramp(sharpest_angle, 89, 83)
    says: has an acute angle
    denies: has no acute angle
    usual: 0.65
  has_obtuse_angle:
    of: drawing
    means: ramp(obtuseness, 2, 9)
    says: has an obtuse angle
    denies: has no obtuse angle
    usual: 0.65
  has_crossing:
    of: drawing
    means: ramp(crossing_bend, 13, 7) or busiest_node >= 5
    says: has lines that cross
    denies: has no lines that cross
    usual: 0.25
  has_two_parts:
    of: drawing
    means: regions == 2
    says: has two parts
    denies: does not have two parts
    usual: 0.35
  has_two_equal_parts:
    of: drawing
    means: has_two_parts and ramp(region_balance, 0.45, 0.65)
    says: has two parts of like size
    denies: does not have two parts of like size
    usual: 0.15
  has_two_unequal_parts:
    of: drawing
    means: has_two_parts and ramp(region_balance, 0.65, 0.45)
    says: has a large part and a small one
    denies: does not have one large part and one small
    usual: 0.15
  has_regular_part:
    of: drawing
    means: ramp(regularity, 0.97, 0.998)
    says: contains a regular polygon or a circle
    denies: contains no regular polygon or circle
    usual: 0.15
  has_triangle:
    of: drawing
    means: triangular_regions > 0
    says: contains a triangle
    denies: contains no triangle
    usual: 0.25
  has_quadrangle:
    of: drawing
    means: quadrangular_regions > 0
    says: contains a quadrangle
    denies: contains no quadrangle
    usual: 0.2
  has_sector:
    of: drawing
    means: ramp(sector_offset, 0.3, 0.05)
    says: contains a sector of a circle
    denies: contains no sector of a circle
    usual: 0.15

priors:
  missed_property:
    value: 0.05
    why: The chance of missing a property that a drawing has. One misread stroke can open a region.
  imagined_property:
    value: 0.02
    why: The chance of finding one that it lacks. A misreading seldom makes a figure regular.
  panels_worth_of_usual:
    value: 24
    why: How many panels a concept's `usual` outweighs. What is common in this problem is less of a surprise.
  denied_property:
    value: 0.05
    why: The left side is far more often defined by having a property than by lacking it.
  one_property:
    value: 0.2
    why: The share of belief in rules of one property, spread over them all.
  two_properties:
    value: 0.77
    why: The share for two properties. There are many more such rules, so each is less likely.
  three_properties:
    value: 0.03
    why: The share for three properties.

sentences:
  drawing_subject:
    says: the figure
  drawing_meets:
    says: meets `{rule}`
  drawing_fails:
    says: fails `{rule}`
  lines_whole:
    says: if lines run on through junctions
  lines_cut:
    says: if every junction cuts its lines
  lines_partly_cut:
    says: "if some junctions cut their lines: {fewest} if none does, {most} if all do"
  lines_counted:
    says: it has {fewest}
  lines_range:
    says: it has {fewest} to {most}, as junctions cut them or not
