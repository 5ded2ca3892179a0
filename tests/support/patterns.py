"""Sheets that show a continuous pattern with a hole, above four choices."""

import cv2
import numpy as np

Y, X = np.mgrid[:300, :480]
PATTERNS = {
    "vertical stripes": X % 22 < 5,
    "horizontal stripes": Y % 22 < 5,
    "diagonal stripes": (X + Y) % 30 < 6,
    "grid": (X % 26 < 4) | (Y % 26 < 4),
    "dots": np.hypot(X % 28 - 14, Y % 28 - 14) < 8,
    "waves": (Y + 8 * np.sin(X / 9)) % 34 < 5,
    "widening stripes": (X**1.5 / 20) % 24 < 5,
    "crossing bands": (np.abs(X - 350) % 16 < 5) & (np.abs(X - 350) < 40)
    | (np.abs(Y - 200) < 8)
    | (X % 150 < 5),
    "rings": np.hypot(X - 240, Y - 150) % 36 < 6,
}
TAB = np.array([(0, 0), (70, 0), (86, 12), (94, 32), (86, 52), (70, 64), (0, 64), (8, 32)])
RECTANGLE = np.array([(0, 0), (94, 0), (94, 64), (0, 64)])


def render_pattern_sheet(
    name, distractor_names, answer, shape=TAB, colours=((255,) * 3, (0,) * 3), origin=(305, 170)
):
    """Return an RGB sheet of the pattern `name`, whose choice number `answer`, from 0, completes it."""
    palette = np.array(colours, np.uint8)
    sheet = np.full((480, 580, 3), 255, np.uint8)
    sheet[20:320, 50:530] = palette[PATTERNS[name].astype(int)]
    cv2.rectangle(sheet, (50, 20), (530, 320), 0, 2)
    hole = shape + origin + (50, 20)
    cv2.polylines(cv2.fillPoly(sheet, [hole], (255,) * 3), [hole], True, 0, 2)
    mask = cv2.fillPoly(np.zeros((65, 95), np.uint8), [shape], 1) > 0
    names = [*distractor_names[:answer], name, *distractor_names[answer:]]
    for index, each in enumerate(names):
        left, content = 40 + 135 * index, PATTERNS[each][origin[1] :, origin[0] :][:65, :95]
        sheet[360:425, left : left + 95][mask] = palette[content.astype(int)][mask]
        cv2.polylines(sheet, [shape + np.array([left, 360])], True, 0, 2)
        cv2.putText(sheet, "ABCD"[index], (left + 38, 455), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 0, 2, cv2.LINE_AA)
    return sheet
