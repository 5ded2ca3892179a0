# Colour, shade and stroke style. Hues are degrees: 0 is red, 120 green and 240 blue.
format: 1
concepts:
  coloured: {of: drawn, means: "ramp(chroma, 0.1, 0.2)", says: coloured, prior: 0.02}
  red: {of: drawn, means: "coloured and ramp(abs(hue - 178), 160, 168)", says: red, sort: colour, prior: 0.1}
  orange: {of: drawn, means: "coloured and ramp(abs(hue - 29), 17, 11) and not brown", says: orange, sort: colour, prior: 0.08}
  brown: {of: drawn, means: "coloured and ramp(abs(hue - 27), 17, 11) and ramp(shade, 0.48, 0.55)", says: brown, sort: colour, prior: 0.05}
  yellow: {of: drawn, means: "coloured and ramp(abs(hue - 58), 18, 12)", says: yellow, sort: colour, prior: 0.1}
  green: {of: drawn, means: "coloured and ramp(abs(hue - 118), 49, 41)", says: green, sort: colour, prior: 0.1}
  cyan: {of: drawn, means: "coloured and ramp(abs(hue - 179), 20, 12)", says: cyan, sort: colour, prior: 0.05}
  blue: {of: drawn, means: "coloured and ramp(abs(hue - 226), 35, 27)", says: blue, sort: colour, prior: 0.1}
  purple: {of: drawn, means: "coloured and ramp(abs(hue - 283), 30, 22)", says: purple, sort: colour, prior: 0.08}
  pink: {of: drawn, means: "coloured and ramp(abs(hue - 326), 21, 13)", says: pink, sort: colour, prior: 0.05}
  black_filled: {of: drawn, means: "not coloured and ramp(shade, 0.72, 0.85)", says: black, sort: colour, prior: 0.04}
  white_filled: {of: drawn, means: "not coloured and ramp(shade, 0.12, 0.06)", says: white, sort: colour, prior: 0.04}
  grey: {of: drawn, means: "shade >= 0 and not (coloured or black_filled or white_filled)", says: grey, sort: colour, prior: 0.06}
  plain: {of: styled, means: style == 0, says: plain, sort: style, prior: 0.1}
  zigzag: {of: styled, means: style == 1, says: a zigzag, plural: zigzags, sort: style, prior: 0.2}
  circle_chain: {of: styled, means: style == 2, says: a chain of circles, plural: chains of circles, sort: style, prior: 0.2}
  square_chain: {of: styled, means: style == 3, says: a chain of squares, plural: chains of squares, sort: style, prior: 0.2}
  triangle_chain: {of: styled, means: style == 4, says: a chain of triangles, plural: chains of triangles, sort: style, prior: 0.2}

quantities:
  shade: {of: drawn, says: darkness, step: 0.08, prior: 0.04, high: dark, low: light, more: darker than, less: lighter than}
  hue: {of: drawn, says: hue, step: 14, period: 360, prior: 0.25}
  slope: {of: axis, says: slope, step: 10, period: 180, prior: 0.05}
  pointing: {of: shape, says: heading, step: 12, period: 360, prior: 0.06}
  colour_difference: {of: pair, to: drawn, says: difference in colour, step: 0.06, prior: 0.15}
  shape_difference: {of: pair, to: shape, says: difference in shape, step: 0.04, prior: 0.06}
  mirror_difference: {of: pair, to: shape, says: difference from a mirror image, step: 0.04, prior: 0.02}
  unturned_difference: {of: pair, to: shape, says: difference in shape or orientation, step: 0.04, prior: 0.02}
  size_ratio: {of: pair, to: body, says: ratio of sizes, step: 0.12, relative: true, prior: 0.02}
  turn_angle: {of: pair, to: shape, says: angle of rotation, step: 10, prior: 0.02}
  mirror_error: {of: picture, says: deviation from mirror symmetry, step: 0.008, prior: 0.04, high: far from mirror symmetric, low: nearly mirror symmetric}
  left_right_error: {of: picture, says: deviation from left-right symmetry, step: 0.008, prior: 0.02, high: far from left-right symmetric, low: nearly left-right symmetric}
  top_bottom_error: {of: picture, says: deviation from top-bottom symmetry, step: 0.008, prior: 0.01, high: far from top-bottom symmetric, low: nearly top-bottom symmetric}
  turn_error: {of: picture, says: deviation from rotational symmetry, step: 0.008, prior: 0.02, high: far from rotationally symmetric, low: nearly rotationally symmetric}
  asymmetry: {of: shape, says: asymmetry, step: 0.03, prior: 0.01, high: asymmetric, low: nearly symmetric}
  half_turn_asymmetry: {of: shape, says: deviation from point symmetry, step: 0.04, prior: 0.005, high: far from point symmetric, low: nearly point symmetric}
  box_share: {of: shape, says: rectangularity, step: 0.04, prior: 0.005, high: nearly rectangular, low: far from rectangular}
  side_ratio: {of: shape, says: shortest side over the longest, step: 0.07, prior: 0.01, high: nearly equilateral, low: far from equilateral}
  scatter_from_line: {of: group, says: scatter from a line, step: 0.04, prior: 0.02, high: scattered, low: nearly collinear}
  unevenness: {of: group, says: unevenness of spacing, step: 0.12, relative: true, prior: 0.02, high: unevenly spaced, low: evenly spaced}
  separation: {of: pair, to: thing, says: distance, step: 0.12, relative: true, prior: 0.06}
  gap: {of: pair, to: body, says: gap, step: 0.03, prior: 0.02}
  axis_angle: {of: pair, to: axis, says: angle, step: 6, prior: 0.04}

relations:
  same_colour:
    of: drawn
    means: ramp(colour_difference, 0.09, 0.04)
    says: the same colour as
    mutually: the same colour
    prior: 0.07
