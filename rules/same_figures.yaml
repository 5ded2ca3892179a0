# Bongard rules that compare a panel with the left side's: same_figures, same_styles and same_ink.
format: 1

priors:
  same_figures_rule:
    value: 0.001
    why: The belief, before looking, that the left repeats its figures. It is about that of a simple scene rule.
  same_styles_rule:
    value: 0.001
    why: The belief that it repeats them in the same styles.
  same_ink_rule:
    value: 0.0002
    why: The belief that it repeats an outline. Any rule that says what the figures are should come first.
  misread_figure:
    value: 0.02
    why: The chance that a figure is read so badly that it seems another, or another seems the same.
  same_figures_by_chance:
    value: 0.03
    why: The least chance that a panel drawn to some other rule repeats the left's figures.
  same_styles_by_chance:
    value: 0.015
    why: The chance that it repeats their styles as well.
  same_ink_by_chance:
    value: 0.8
    why: An outline says little about a figure, and simple outlines often recur.
  # A mismatch is the root-mean-square distance between two figures, in spreads: their points' from the centre.
  finest_mismatch:
    value: 0.01
    why: Smaller mismatches differ only by noise, so this is added to each before they are compared as ratios.
  lowest_border:
    value: 0.025
    why: However exactly the left repeats, a figure with less mismatch is the same one.
  highest_border:
    value: 0.12
    why: However far off the right lies, a figure with more mismatch is another one.
  highest_styled_border:
    value: 0.09
    why: Where styles count, one stroke of nine in another style must still make another figure.
  border_toward_right:
    value: 0.5
    why: The border between same and other lies this share of the way from the left's mismatches to the right's.
  styled_border_toward_right:
    value: 0.7
    why: Where styles count, one misread style is a large mismatch, so the left gets more room.
  border_sharpness:
    value: 10
    why: The odds of being the same fall with this power of the mismatch, so a quarter more is odds of 1 to 9.
  alike_plain:
    value: 0.03
    why: The mismatch that is as likely between two plain figures of one kind as between two readings of one.
  alike_patterned:
    value: 0.11
    why: The same where strokes have styles, which are read less exactly.
  alike_outlines:
    value: 0.07
    why: The same for outlines of ink.
  figure_freedoms:
    value: 3
    why: Figures of one kind vary in about this many ways, so half the mismatch is eight times the surprise.

sentences:
  figure_noun:
    says: figure
  figures_noun:
    says: "{count} figures"
  same_figures:
    says: every panel has the same {figures}, however turned, scaled or styled
  not_same_figures:
    says: a figure is different
  matches_same_figures:
    says: it has the same {figures} as left panel {example}
  same_styles:
    says: every panel has the same {figures} in the same stroke styles, however turned or scaled
  not_same_styles:
    says: a stroke differs in shape or style
  matches_same_styles:
    says: it has the same {figures} as left panel {example}, in the same styles
  same_ink:
    says: every panel has the outline of the same {figures}, however turned or scaled
  not_same_ink:
    says: an outline is different
  matches_same_ink:
    says: its ink can be laid on that of left panel {example}
  figures_laid:
    says: Figure {number} of each left panel, turned and scaled onto the others
  its_figure:
    says: its figure
  one_figure:
    says: one of its figures
  differs_in_count:
    says: its number of figures is {found}, not {wanted}
  not_comparable:
    says: only panels of 1 to {most} figures can be compared
  differs_in_outline:
    says: "{figure} has another shape"
  differs_in_style:
    says: its stroke {number} is {found}, not {wanted}
  differs_in_arc:
    says: its stroke {number} is an arc, not a line
  differs_in_line:
    says: its stroke {number} is a line, not an arc
  differs_in_heading:
    says: its stroke {number} is turned about {degrees} degrees from the left's
  differs_in_sweep:
    says: its stroke {number} curves otherwise, by about {degrees} degrees
  differs_in_longer:
    says: its stroke {number} is too long
  differs_in_shorter:
    says: its stroke {number} is too short
  differs_in_extra:
    says: its stroke {number} has no counterpart on the left
  differs_in_missing:
    says: "{figure} lacks {stroke}"
  an_arc:
    says: an arc
  a_line:
    says: a line
  style_plain:
    says: plain
  style_zigzag:
    says: a zigzag
  style_circles:
    says: a chain of circles
  style_squares:
    says: a chain of squares
  style_triangles:
    says: a chain of triangles
