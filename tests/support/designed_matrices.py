"""Matrix fixtures, one or more for each kind of rule.

A `Design` maps (row, column) to a list of figures. A distractor changes one attribute of the
answer or repeats a context panel, as in published tests.
"""

from dataclasses import dataclass, field
from random import Random

import cv2
import numpy as np

from imagery_solver import MatrixProblem

PANEL_SIZE, SUPERSAMPLING = 180, 3
RED, GREEN, BLUE = (220, 40, 40), (30, 160, 60), (40, 80, 220)


def _make_radial_contour(count, inner_radius=1.0):
    steps = np.arange(count)
    return np.where(steps % 2, inner_radius, 1) * np.exp(2j * np.pi * steps / count - 0.5j * np.pi)


_ANGLES = np.linspace(0, 2 * np.pi, 60, endpoint=False)
CONTOURS = {
    "circle": _make_radial_contour(60),
    "triangle": _make_radial_contour(3),
    "diamond": _make_radial_contour(4),
    "square": _make_radial_contour(4) * np.exp(0.25j * np.pi),
    "pentagon": _make_radial_contour(5),
    "star": _make_radial_contour(10, 0.45),
    **{f"{n} petals": (0.75 + 0.25 * np.cos(n * _ANGLES)) * np.exp(1j * _ANGLES) for n in range(3, 10)},
    "heart": (
        np.sin(_ANGLES) ** 3
        - 1j * (13 * np.cos(_ANGLES) - 5 * np.cos(2 * _ANGLES) - 2 * np.cos(3 * _ANGLES)) / 16
    )
    * 0.9,
    "oval": 0.55 * np.cos(_ANGLES) + 1j * np.sin(_ANGLES),
    "arrow": np.array([-1j, 0.7 - 0.1j, 0.25 - 0.1j, 0.25 + 0.9j, -0.25 + 0.9j, -0.25 - 0.1j, -0.7 - 0.1j]),
    "flag": np.array([-0.5 - 0.9j, 0.7 - 0.5j, -0.2 - 0.1j, -0.2 + 0.9j, -0.5 + 0.9j]),
    "ell": np.array([-0.5 - 0.8j, -0.1 - 0.8j, -0.1 + 0.4j, 0.6 + 0.4j, 0.6 + 0.8j, -0.5 + 0.8j]),
    "cross": np.array([p * 1j**n for n in range(4) for p in (-0.3 - 0.9j, 0.3 - 0.9j, 0.3 - 0.3j)]),
    "bar": np.array([-0.08 - 1j, 0.08 - 1j, 0.08 + 1j, -0.08 + 1j]),
}


def make_figure(shape, size=0.3, position=0j, rotation=0, fill=None, mirror=False, hatch=None):
    """Return a figure's attributes. `size` and `position` (x + iy from the centre) are panel fractions.

    `rotation` and `hatch` are in degrees. `fill` is a grey level, an RGB tuple or None.
    """
    return {
        "shape": shape,
        "size": size,
        "position": position,
        "rotation": rotation,
        "fill": fill,
        "mirror": mirror,
        "hatch": hatch,
    }


def render_panel(figures, is_colour=False, jitter=0j):
    canvas = np.full((PANEL_SIZE * SUPERSAMPLING, PANEL_SIZE * SUPERSAMPLING, 3), 255, np.uint8)
    for figure in figures:
        contour = CONTOURS[figure["shape"]]
        contour = -contour.conj() if figure["mirror"] else contour
        points = (
            contour * figure["size"] * np.exp(1j * np.radians(figure["rotation"]))
            + figure["position"]
            + 0.5
            + 0.5j
        ) * PANEL_SIZE
        path = [
            np.rint(np.column_stack([(points + jitter).real, (points + jitter).imag]) * SUPERSAMPLING).astype(
                np.int32
            )
        ]
        if figure["hatch"] is not None:
            y, x = np.indices(canvas.shape[:2])
            stripes = (
                x * np.cos(np.radians(figure["hatch"])) + y * np.sin(np.radians(figure["hatch"]))
            ) % 30 < 7
            canvas[stripes & (cv2.fillPoly(np.zeros(x.shape, np.uint8), path, 1) > 0)] = 0
        if isinstance(figure["fill"], tuple):
            cv2.fillPoly(canvas, path, figure["fill"])
            continue
        if figure["fill"] is not None:
            cv2.fillPoly(canvas, path, (figure["fill"],) * 3)
        cv2.polylines(canvas, path, True, (0, 0, 0), 2 * SUPERSAMPLING)
    panel = cv2.resize(canvas, (PANEL_SIZE, PANEL_SIZE), interpolation=cv2.INTER_AREA)
    return panel if is_colour else np.ascontiguousarray(panel[..., 0])


@dataclass
class Design:
    make_cell: object
    shape: tuple = (3, 3)
    is_colour: bool = False
    expected_text: str = ""  # a substring of the explanation
    distractors: list = field(default_factory=list)  # figure lists that are always among the choices

    def get_answer_figures(self):
        return self.make_cell(self.shape[0] - 1, self.shape[1] - 1)

    def build_problem(self, seed=0):
        """Return the problem and the index of its answer."""
        rng = Random(seed)
        cells = [self.make_cell(r, c) for r in range(self.shape[0]) for c in range(self.shape[1])]
        answer_figures = cells.pop()
        choices, images = [answer_figures], [render_panel(answer_figures, self.is_colour)]
        candidates = [
            *self.distractors,
            cells[-1],
            *rng.sample(cells, 2),
            *(_perturb_figures(answer_figures, cells, rng) for _ in range(30)),
        ]
        for candidate in candidates:
            image = render_panel(candidate, self.is_colour) if len(choices) < 6 else images[0]
            if all(np.count_nonzero(cv2.absdiff(image, other) > 50) > 150 for other in images):
                choices.append(candidate)
                images.append(image)
        order = rng.sample(range(len(choices)), len(choices))
        panels = [
            render_panel(figures, self.is_colour, complex(rng.uniform(-0.7, 0.7), rng.uniform(-0.7, 0.7)))
            for figures in [*cells, *(choices[index] for index in order)]
        ]
        return MatrixProblem(panels[: len(cells)], panels[len(cells) :], self.shape), order.index(0)


def _perturb_figures(answer_figures, cells, rng):
    """Drop a figure, add one from the context, or copy one attribute from a context figure."""
    figures, context_figures = (
        [dict(figure) for figure in answer_figures],
        [figure for cell in cells for figure in cell],
    )
    operation_selector = rng.random()
    if operation_selector < 0.2 and len(figures) > 1:
        figures.pop(rng.randrange(len(figures)))
    elif operation_selector < 0.35 or not figures:
        figures.append(rng.choice(context_figures))
    else:
        argument = rng.choice(["shape", "size", "rotation", "fill", "mirror", "hatch", "position"])
        rng.choice(figures)[argument] = rng.choice(context_figures)[argument]
    return figures


def _make_grid(count, shape, **attributes):
    return [
        make_figure(shape, 0.075, complex(n % 4 * 0.22 - 0.33, n // 4 * 0.25 - 0.25), **attributes)
        for n in range(count)
    ]


def _make_signed_count(count):
    return _make_grid(abs(count), "heart", fill=0 if count > 0 else None)


def _make_set_operation(operation, rows, parts):
    def make_cell(r, c):
        first, second = map(set, rows[r])
        return [parts[n] for n in sorted((first, second, operation(first, second))[c])]

    return make_cell


SHAPES = ("heart", "cross", "arrow")
SPOKES = [make_figure("bar", 0.4, rotation=45 * n, fill=0) for n in range(4)]
SCATTERED = [
    make_figure(s, 0.11, 0.27 * 1j**n * (1 + 1j), fill=0)
    for n, s in enumerate(("heart", "star", "ell", "arrow"))
]
OVERLAID = [
    make_figure("circle", 0.42),
    make_figure("triangle", 0.38),
    make_figure("cross", 0.3),
    make_figure("oval", 0.4, rotation=90),
]
ROWS = [((0, 1), (1, 2)), ((0, 2, 3), (1, 3)), ((0, 1, 3), (0, 2, 3))]
CORNERS = [0.28 * 1j**n * (-1 - 1j) for n in range(4)]

DESIGNS = {
    "shapes in a Latin square": Design(lambda r, c: [make_figure(SHAPES[(r + c) % 3])]),
    "shape by row, size by column": Design(lambda r, c: [make_figure(SHAPES[r], 0.16 + 0.1 * c)]),
    "shape, shade and size on their own lines": Design(
        lambda r, c: [make_figure(SHAPES[(r - c) % 3], 0.18 + 0.09 * r, fill=(255, 170, 60)[(r + c) % 3])]
    ),
    "quarter turns": Design(
        lambda r, c: [make_figure(("flag", "ell", "arrow")[r], rotation=90 * c)],
        expected_text="turns a quarter",
    ),
    "turns of 30 degrees": Design(
        lambda r, c: [make_figure(("flag", "ell", "arrow")[r], 0.4, rotation=30 * c + 10 * r, fill=0)]
    ),
    "turns down the columns": Design(
        lambda r, c: [make_figure(("flag", "ell", "heart")[c], rotation=45 * r)], expected_text="column"
    ),
    "turns outward from a corner": Design(lambda r, c: [make_figure("flag", rotation=45 * (r + c), fill=0)]),
    "count grows both ways": Design(
        lambda r, c: _make_grid(1 + r + 2 * c, "heart", fill=0), distractors=[_make_grid(8, "heart", fill=0)]
    ),
    "counts add up": Design(
        lambda r, c: _make_grid(((1, 3, 4), (3, 2, 5), (2, 4, 6))[r][c], SHAPES[r]), expected_text="sum"
    ),
    "union": Design(_make_set_operation(set.__or__, ROWS, SCATTERED), expected_text="put together"),
    "intersection": Design(_make_set_operation(set.__and__, ROWS, SPOKES), expected_text="share"),
    "xor of crossing bars": Design(_make_set_operation(set.__xor__, ROWS, SPOKES), expected_text="XOR"),
    "xor of overlaid outlines": Design(_make_set_operation(set.__xor__, ROWS, OVERLAID), expected_text="XOR"),
    "xor around a steady centre": Design(
        lambda r, c: [
            make_figure("cross", 0.12, fill=0),
            *_make_set_operation(set.__xor__, ROWS, SCATTERED)(r, c),
        ],
        expected_text="XOR",
    ),
    "difference": Design(_make_set_operation(set.__sub__, ROWS, SCATTERED)),
    "inner and outer on crossing diagonals": Design(
        lambda r, c: [
            make_figure(("circle", "square", "heart")[(r + c) % 3], 0.44),
            make_figure(SHAPES[(r - c) % 3], 0.13, fill=0),
        ]
    ),
    "touching parts on crossing diagonals": Design(
        lambda r, c: [make_figure(("circle", "square", "diamond")[(r + c) % 3], 0.4), SPOKES[(r - c) % 3]]
    ),
    "halves joined": Design(
        lambda r, c: [
            make_figure((("heart", "star"), ("arrow", "ell"), ("cross", "oval"))[r][c % 2], 0.17, -0.24j),
            make_figure(
                (("oval", "flag"), ("cross", "heart"), ("star", "arrow"))[r][c > 0], 0.17, 0.24j, fill=0
            ),
        ]
    ),
    "a dot walks round the corners": Design(
        lambda r, c: [make_figure(SHAPES[r], 0.15), make_figure("circle", 0.06, CORNERS[(r + c) % 4], fill=0)]
    ),
    "two walkers in opposite directions": Design(
        lambda r, c: [
            make_figure("heart", 0.1, CORNERS[(2 * r + c) % 4]),
            make_figure("star", 0.08, CORNERS[(r - c) % 4] * 0.4, fill=0),
        ]
    ),
    "two figures move apart": Design(
        lambda r, c: [make_figure(SHAPES[r], 0.11, side * (0.13 + 0.11 * c), fill=0) for side in (-1, 1)]
    ),
    "nesting deepens": Design(
        lambda r, c: [make_figure(("oval", "diamond", "circle")[r], 0.45 - 0.13 * n) for n in range(c + 1)]
    ),
    "hatching": Design(
        lambda r, c: [make_figure(("circle", "heart", "square")[r], 0.4, hatch=(0, 90, 45)[(r + c) % 3])]
    ),
    "colours and shapes in two places": Design(
        lambda r, c: [
            make_figure(SHAPES[(r + c) % 3], 0.17, -0.24, fill=(RED, GREEN, BLUE)[c]),
            make_figure(SHAPES[r], 0.17, 0.24, fill=(RED, GREEN, BLUE)[(r - c) % 3]),
        ],
        is_colour=True,
        expected_text="colour",
    ),
    "a body and its spokes on crossing diagonals": Design(
        lambda r, c: [
            make_figure(("circle", "square", "triangle")[(r + c) % 3], 0.24, fill=0),
            *(
                make_figure("bar", 0.45, rotation=rotation, fill=0)
                for rotation in ((0,), (90,), (45, 135))[(r - c) % 3]
            ),
        ]
    ),
    "solid and open figures cancel": Design(
        lambda r, c: _make_signed_count(((3, -1, 2), (-4, 1, -3), (2, -5, -3))[r][c]),
        expected_text="sum",
        distractors=[_make_signed_count(3), _make_signed_count(-7), _make_signed_count(7)],
    ),
    "concavities increase": Design(
        lambda r, c: [make_figure(f"{3 + r + c} petals", 0.42, rotation=17 * r * c, fill=0)],
        expected_text="rises by 1 at each step (5, 6, 7)",
        distractors=[[make_figure(f"{n} petals", 0.42, rotation=68, fill=0)] for n in (6, 8, 9)],
    ),
    "analogy: the pieces change sides": Design(
        lambda r, c: [
            make_figure(shape, 0.17, side * (1 - 2 * c) * 0.25)
            for shape, side in zip((("flag", "ell"), ("ell", "arrow"))[r], (-1, 1))
        ],
        (2, 2),
    ),
    "the matrix is mirror symmetric": Design(
        lambda r, c: [
            make_figure(
                ("flag", "ell", "arrow")[r] if c != 1 else SHAPES[r], rotation=(20, 0, -20)[c], mirror=c == 2
            )
        ]
    ),
    "analogy: mirrored": Design(
        lambda r, c: [make_figure(("flag", "ell")[r], mirror=c == 1)], (2, 2), expected_text="mirrored"
    ),
    "analogy: turned": Design(
        lambda r, c: [make_figure(("flag", "ell")[r], rotation=120 * c, fill=0)], (2, 2)
    ),
    "analogy: filled": Design(
        lambda r, c: [make_figure(("heart", "cross")[r], fill=(None, 0)[c])], (2, 2), expected_text="filled"
    ),
    "analogy: enlarged": Design(lambda r, c: [make_figure(("heart", "arrow")[r], 0.18 + 0.2 * c)], (2, 2)),
    "analogy: shifted": Design(
        lambda r, c: [make_figure(("ell", "star")[r], 0.15, 0.45 * c - 0.2 + 0.1j * r)], (2, 2)
    ),
    "analogy: a part is added": Design(
        lambda r, c: [make_figure(("heart", "oval")[r], 0.42), *[make_figure("cross", 0.1, fill=0)] * c],
        (2, 2),
    ),
    "analogy: doubled": Design(
        lambda r, c: [
            make_figure(("heart", "flag")[r], 0.17, position) for position in ((0,), (-0.24, 0.24))[c]
        ],
        (2, 2),
    ),
    "analogy: inner and outer change places": Design(
        lambda r, c: [
            make_figure((("circle", "square"), ("heart", "diamond"))[r][c], 0.44),
            make_figure((("circle", "square"), ("heart", "diamond"))[r][1 - c], 0.09, 0.04j),
        ],
        (2, 2),
    ),
    "analogy: each figure changes in its own way": Design(
        lambda r, c: [
            make_figure("arrow", 0.17, (-0.25, 0.25j)[r], rotation=90 * c),
            make_figure("heart", 0.17, (0.25, -0.25j)[r], fill=(None, 0)[c]),
        ],
        (2, 2),
    ),
    "series: turning": Design(
        lambda r, c: [make_figure("flag", rotation=45 * c)], (1, 5), expected_text="series"
    ),
    "series: alternating": Design(lambda r, c: [make_figure(SHAPES[c % 2], 0.15 + 0.05 * c)], (1, 6)),
    "series: counting": Design(
        lambda r, c: _make_grid(2 * c + 1, "star", fill=0),
        (1, 4),
        distractors=[_make_grid(8, "star", fill=0)],
    ),
}
