"""Overlays of perceived contours and strokes on their panel."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..images.arrays import resize_image, to_rgb
from ..solutions import Mark

# After the Okabe-Ito palette, which is colour-blind safe. Numbers carry the same information without colour.
COLOURS = ((213, 94, 0), (0, 114, 178), (0, 158, 115), (204, 121, 167), (160, 110, 0), (60, 150, 210))
PANEL_OPACITY = 0.45  # over white, so that marks are visible even on a black foreground
SUBPIXEL_BITS = 4
FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw_marks(
    pixels: np.ndarray,
    marks: Sequence[Mark],
    side: int = 512,
    is_numbered: bool = False,
    colour_count: int = len(COLOURS),
) -> np.ndarray:
    """Return `pixels` as faded RGB with a longer side of `side` pixels, with `marks` traced and labelled.

    If `is_numbered`, each distinct label is drawn as its number from 1, for a separate legend.
    """
    scale = side / max(pixels.shape[:2])
    canvas = cv2.convertScaleAbs(
        to_rgb(resize_image(pixels, scale)), alpha=PANEL_OPACITY, beta=255 * (1 - PANEL_OPACITY)
    )
    line_width = 1 if side < 200 else 2
    labels: list[tuple[str, np.ndarray, tuple[int, int, int]]] = []
    numbers = {label: n for n, label in enumerate(dict.fromkeys(m.label for m in marks if m.label))}
    for n, mark in enumerate(marks):
        points = (np.asarray(mark.points, float).reshape(-1, 2) + 0.5) * scale - 0.5
        if not len(points):
            continue
        colour = COLOURS[(numbers.get(mark.label, n) if is_numbered else n) % colour_count]
        fixed_points = np.rint(points * 2**SUBPIXEL_BITS).astype(np.int32)
        if len(points) == 1:
            cv2.circle(
                canvas,
                fixed_points[0],
                2 * line_width << SUBPIXEL_BITS,
                colour,
                -1,
                cv2.LINE_AA,
                SUBPIXEL_BITS,
            )
        cv2.polylines(
            canvas, [fixed_points], bool(mark.closed), colour, line_width, cv2.LINE_AA, SUBPIXEL_BITS
        )
        if mark.label:
            anchor = points[points[:, 1].argmin()] if mark.closed else _compute_midpoint(points)
            labels.append((str(numbers[mark.label] + 1) if is_numbered else mark.label, anchor, colour))
    occupied_boxes: list[tuple[int, int, int, int]] = []
    for text, anchor, colour in labels:
        occupied_boxes.append(_draw_label(canvas, text, anchor, colour, 0.5, occupied_boxes))
    return canvas


def _compute_midpoint(points: np.ndarray) -> np.ndarray:
    return (points[len(points) // 2] + points[(len(points) - 1) // 2]) / 2


def _draw_label(
    canvas: np.ndarray,
    text: str,
    anchor: np.ndarray,
    colour: tuple[int, int, int],
    font_scale: float,
    occupied_boxes: Sequence[tuple[int, int, int, int]],
) -> tuple[int, int, int, int]:
    """Draw `text` near `anchor`, avoiding `occupied_boxes`. Return its (left, top, right, bottom)."""
    (width, height), descent = cv2.getTextSize(text, FONT, font_scale, 1)
    width, height = width + 4, height + descent + 2
    for step in (-1, 0, -2, 1, -3, 2, -1):
        left = int(np.clip(anchor[0] - width / 2, 0, max(0, canvas.shape[1] - width)))
        top = int(np.clip(anchor[1] + step * height, 0, max(0, canvas.shape[0] - height)))
        right, bottom = left + width, top + height
        if not any(left < r and x < right and top < b and y < bottom for x, y, r, b in occupied_boxes):
            break
    cv2.rectangle(canvas, (left, top), (right, bottom), colour, -1)
    cv2.putText(canvas, text, (left + 2, bottom - descent), FONT, font_scale, (255, 255, 255), 1, cv2.LINE_AA)
    return left, top, right, bottom
