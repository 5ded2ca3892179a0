"""Bring the choices to the scale, position and size of the context."""

from collections.abc import Sequence
from itertools import combinations
from math import dist, log
from typing import NamedTuple

import cv2
import numpy as np

from ...images.arrays import crop_or_pad, resize_image, to_greyscale
from .crops import WHITE, Crops, crop_box, threshold_foreground
from .geometry import Box, X, Y, merge_boxes
from .page import KERNEL_3X3, find_components

SAME_SCALE = 0.04  # in log scale: a smaller difference is uneven cropping
MAX_ASPECT_DIFFERENCE = 0.15  # in log aspect ratio, between frames that map onto each other
SCALES = np.exp([step for step in np.arange(log(0.4), log(2.6), 0.006) if abs(step) > 1.5 * SAME_SCALE])
MIN_FIGURE_EXTENT, MAX_FIGURE_COUNT = 8, 9  # px; in each panel
LENGTH_SIGMA, POSITION_SIGMA = 0.6, 1.5  # px
APPEARANCE_SIGMA = 0.04  # in circularity; a quarter as strict in mean level
SIZE_ONLY_WEIGHT = 0.6  # of a figure that recurs in size but not in appearance
MAX_STROKE_WIDTH, MAX_FILL_DARKNESS = 5, 0.8  # px; a fill against which an outline is measurable
STROKE_SIGMA, STROKE_BLUR = 0.08, 0.33  # in log width; downsampling thins a stroke by up to the latter
MAX_PADDING = 0.35  # in log scale, of a frame around its panel
MAX_CENTRE_SHIFT = 0.15  # of the side; a larger shift means that a frame is not centred on its panel

# Log odds, in nats:
SIZE_SCORE, SPACING_SCORE, STROKE_SCORE = 4.0, 3.0, 2.0  # where all of these recur in the context
FRAME_SCORE, PADDED_FRAME_SCORE, UNIT_SCALE_SCORE, PITCH_SCALE_SCORE, REDUCTION_COST = 4.5, 2.6, 1.5, 0.4, 1.5
EXTENT_COST, EXTENT_TOLERANCE = 4.0, 0.25  # per unit of log ratio between typical contents
OVERFLOW_COST = 40.0  # per unit of log ratio by which content would exceed the other block's frames


class _Figures(NamedTuple):
    """The larger components of some panels. Positions are relative to the panel's centre, in px."""

    centres: np.ndarray  # (figure, 2)
    radii: np.ndarray  # (figure,)
    appearances: np.ndarray  # (figure, 2)
    spacings: np.ndarray  # the distinct half distances between figures of one panel
    stroke_width: float  # NaN if no figure has a measurable outline
    bounds: Box  # of all panels' content
    extents: np.ndarray  # of each panel's content


def align_choices(context: Crops, choices: Crops) -> tuple[list[np.ndarray], float | None]:
    """Return the panels of both, on white, in one size; and the choices' scale if it had to be inferred."""
    size, choice_size = _choose_size(context.images), _choose_size(choices.images)
    log_ratios = np.log(np.divide(size, choice_size))
    is_congruent = context.is_anchored and choices.is_anchored and np.ptp(log_ratios) < MAX_ASPECT_DIFFERENCE
    panels = [crop_or_pad(image, size[::-1]) for image in context.images]
    is_same_frame = abs(log_ratios).max() < SAME_SCALE / (1 if context.is_padded == choices.is_padded else 3)
    if is_congruent and is_same_frame and not choices.has_inner_labels:
        return [*panels, *(crop_or_pad(image, size[::-1]) for image in choices.images)], None
    images = [crop_or_pad(image, choice_size[::-1]) for image in choices.images]
    frame_scale = float(np.exp(log_ratios.mean() if is_congruent else log_ratios.min()))
    scale, given, offered = (
        frame_scale if is_congruent else 1.0,
        _measure_figures(panels),
        _measure_figures(images),
    )
    if given and offered:
        scales, scores = _propose_scales(context, choices, frame_scale, is_congruent)
        scores += _score_scales(given, offered, scales)
        log_extents = np.log(scales * np.quantile(offered.extents, 0.75) / np.quantile(given.extents, 0.75))
        scores -= EXTENT_COST * np.maximum(abs(log_extents) - EXTENT_TOLERANCE, 0) * (not is_congruent)
        if choices.is_anchored:
            scores -= OVERFLOW_COST * np.maximum(np.log(given.extents.max() / scales / max(choice_size)), 0)
        if context.is_anchored:
            scores -= OVERFLOW_COST * np.maximum(np.log(offered.extents.max() * scales / max(size)), 0)
        scale = float(scales[scores.argmax()])
    if is_congruent and scale == frame_scale:
        if abs(log_ratios).max() < SAME_SCALE:
            return [*panels, *(crop_or_pad(image, size[::-1]) for image in choices.images)], None
        interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        return [
            *panels,
            *(cv2.resize(image, size, interpolation=interpolation) for image in choices.images),
        ], None
    if scale != 1:
        images = [resize_image(image, scale) for image in images]
        offered = _measure_figures(images)
    shift = np.zeros(2, int) if is_congruent or not (given and offered) else _infer_shift(given, offered)
    centre = np.zeros(2, int)
    if choices.is_anchored and not context.is_anchored:
        size = images[0].shape[1::-1]
        centre = shift if abs(shift).max() < MAX_CENTRE_SHIFT * min(size) else centre
    if given and offered:
        content = merge_boxes([given.bounds, offered.bounds.translate(*shift)]).translate(*-centre)
        size = tuple(int(max(size[axis], -2 * content[axis], 2 * content[axis + 2])) for axis in (X, Y))
    panels = [_crop_centre(image, centre, size) for image in panels]
    return [
        *panels,
        *(_crop_centre(image, centre - shift, size) for image in images),
    ], scale if scale != 1 else None


def _crop_centre(image: np.ndarray, offset: np.ndarray, size: Sequence[int]) -> np.ndarray:
    left, top = (np.floor_divide(image.shape[1::-1], 2) + offset - np.floor_divide(size, 2)).tolist()
    return crop_box(image, Box.from_rect(left, top, *size), WHITE)


def _choose_size(images: Sequence[np.ndarray]) -> tuple[int, ...]:
    """Return the (width, height) that holds all of `images` but outliers."""
    sizes = np.array([image.shape[1::-1] for image in images])
    return tuple(np.minimum(sizes.max(axis=0), np.median(sizes, axis=0) * 1.25).astype(int).tolist())


def _measure_figures(images: Sequence[np.ndarray]) -> _Figures | None:
    rows, bounds, spacings, widths = [], [], set(), []
    for image in images:
        mask, grey, centres = threshold_foreground(image, WHITE, 64), to_greyscale(image), []
        components, (dy, dx) = find_components(mask, 2), (side // 2 for side in mask.shape)
        boxes = sorted(
            (box for box in components if box.extent >= MIN_FIGURE_EXTENT), key=lambda box: -box.area
        )
        for box in boxes[:MAX_FIGURE_COUNT]:
            (x, y), radius = cv2.minEnclosingCircle(components[box])
            circularity = cv2.contourArea(cv2.convexHull(components[box])) / (np.pi * radius**2)
            rows.append((x - dx, y - dy, radius, circularity, box.slice_image(grey).mean() / 255 / 4))
            centres.append((x, y))
        spacings |= {
            round(dist(*pair)) / 2 for pair in combinations(centres, 2) if dist(*pair) > MIN_FIGURE_EXTENT
        }
        widths += [width for box in boxes[:1] if (width := _measure_stroke_width(grey, box, components[box]))]
        bounds += [merge_boxes(components).translate(-dx, -dy)] if components else []
    if not rows:
        return None
    table, extents = np.array(rows), np.array([box.extent for box in bounds])
    width = float(np.median(widths)) if widths else np.nan
    return _Figures(
        table[:, :2],
        table[:, 2],
        table[:, 3:],
        np.array(sorted(spacings)),
        width,
        merge_boxes(bounds),
        extents,
    )


def _measure_stroke_width(grey: np.ndarray, box: Box, contour: np.ndarray) -> float | None:
    """Return the width in px of the line along `contour`, or None if the figure is thin or dark."""
    darkness = 1 - crop_box(grey, box.expand(2), WHITE) / np.float32(255)
    body = cv2.fillPoly(np.zeros(darkness.shape, np.uint8), [contour - box.expand(2)[:2]], 1)
    depth = cv2.distanceTransform(body, cv2.DIST_L2, 3)
    fill = float(np.median(darkness[depth > depth.max() / 2]))
    if fill > MAX_FILL_DARKNESS or depth.max() < 2 * MAX_STROKE_WIDTH:
        return None
    is_stroke = (cv2.dilate(body, KERNEL_3X3) > 0) & (depth <= MAX_STROKE_WIDTH)
    length = cv2.arcLength(cv2.approxPolyDP(contour, 1, True), True)
    return float(np.maximum(darkness[is_stroke] - fill, 0).sum() / (1 - fill) / length)


def _propose_scales(
    context: Crops, choices: Crops, frame_scale: float, is_congruent: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the factors by which `choices` may need resizing, and the log prior odds of each."""
    if is_congruent:  # frames give the scale, unless their padding differs
        is_padded = choices.has_inner_labels or context.is_padded != choices.is_padded
        priors = [(frame_scale, PADDED_FRAME_SCORE if is_padded else FRAME_SCORE), (1.0, UNIT_SCALE_SCORE)]
        priors += [(scale, 0.0) for scale in SCALES if abs(log(scale / frame_scale)) < MAX_PADDING]
    else:
        priors = [(1.0, UNIT_SCALE_SCORE), *((s, -abs(log(s)) - REDUCTION_COST * (s < 1)) for s in SCALES)]
        if context.is_anchored and choices.is_anchored:
            priors.append((frame_scale, UNIT_SCALE_SCORE))
        elif context.pitch and choices.pitch:
            priors.append((context.pitch / choices.pitch, PITCH_SCALE_SCORE))
    scales, scores = np.array(priors).T
    return scales, scores


def _apply_kernel(errors: np.ndarray, sigma: np.ndarray | float) -> np.ndarray:
    return np.exp(-0.5 * np.square(errors / sigma))


def _compute_similarities(given: _Figures, offered: _Figures) -> np.ndarray:
    """Return how similar each pair of figures is, whatever its size: shape (offered, given)."""
    kernel = _apply_kernel(offered.appearances[:, None] - given.appearances, APPEARANCE_SIGMA).prod(axis=2)
    return SIZE_ONLY_WEIGHT + (1 - SIZE_ONLY_WEIGHT) * kernel


def _score_scales(given: _Figures, offered: _Figures, scales: np.ndarray) -> np.ndarray:
    """Return the log likelihood of each of `scales`, from how the lengths in `offered` recur in `given`."""

    def measure_recurrence(lengths: np.ndarray, known: np.ndarray, weights: np.ndarray | float) -> np.ndarray:
        factors = scales.astype(np.float32)[:, None, None]
        errors = factors * lengths.astype(np.float32)[:, None] - known.astype(np.float32)
        return (
            (_apply_kernel(errors, LENGTH_SIGMA * np.maximum(factors, 1)) * weights).max(axis=2).mean(axis=1)
        )

    scores = SIZE_SCORE * measure_recurrence(
        offered.radii, given.radii, _compute_similarities(given, offered)
    )
    if given.spacings.size and offered.spacings.size:
        scores += SPACING_SCORE * measure_recurrence(offered.spacings, given.spacings, 1.0)
    thinning = np.log(given.stroke_width / offered.stroke_width / scales)
    scores += STROKE_SCORE * np.nan_to_num(
        _apply_kernel(thinning - np.clip(thinning, 0, STROKE_BLUR * (scales > 1)), STROKE_SIGMA)
    )
    return scores


def _infer_shift(given: _Figures, offered: _Figures) -> np.ndarray:
    """Return the translation (x, y) of `offered` that puts the most figures on a figure of `given`."""
    default = np.subtract(given.bounds.centre, offered.bounds.centre)
    tolerance = abs(np.subtract(given.bounds.size, offered.bounds.size)) / 2 + 0.1 * given.bounds.extent
    shifts = (given.centres - offered.centres[:, None]).reshape(-1, 2)
    is_same_size = abs(offered.radii[:, None] - given.radii) < 2 * LENGTH_SIGMA
    weights = (_compute_similarities(given, offered) * (1 + is_same_size)).ravel()
    plausible = np.flatnonzero((abs(shifts - default) <= tolerance).all(axis=1))
    plausible = plausible[np.argsort(-weights[plausible], kind="stable")[:400]]
    candidates = np.vstack([(0, 0), default, shifts[plausible]])
    votes = (
        _apply_kernel(candidates[:, None] - shifts[plausible], POSITION_SIGMA).prod(axis=2)
        @ weights[plausible]
    )
    votes[:2] = 1.2 * votes[:2] + len(offered.radii) / 2  # the priors of no shift, and of centring
    votes[0] *= (abs(default) <= tolerance).all()
    return candidates[votes.argmax()].round().astype(int)
