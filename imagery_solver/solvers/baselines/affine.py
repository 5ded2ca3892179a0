"""The affine model of Kunda, McGreggor and Goel, scored as in ASTI+ by Yang, McGreggor and Kunda."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from statistics import fmean

import numpy as np

from ... import imagery
from ...errors import InputError
from ...imagery.morphology import dilate_mask, make_square_kernel
from ...images.arrays import limit_image_size, to_greyscale
from .grid import BaselineResult, list_lines

WORKING_SIDE = 96  # px
FOREGROUND_THRESHOLD = 0.7 * 255
HAUSDORFF_SCALE = 0.02  # of the panel side: the distance at which the similarity is 1/2
CONTAINMENT_PENALTY = 0.1  # containment is a weaker test than equality
MIN_CONFIDENT_SCORE, MIN_CONFIDENT_MARGIN = 0.9, 0.02

Similarity = Callable[[np.ndarray, np.ndarray], float]
SIMILARITIES: dict[str, Similarity] = {
    "jaccard": imagery.jaccard,
    "tversky": partial(imagery.tversky, alpha=1.0, beta=0.5),
    "hausdorff": lambda a, b: 1 / (1 + imagery.modified_hausdorff(a, b) / (HAUSDORFF_SCALE * len(a))),
}
SET_OPERATIONS = {
    "the union of the other two": imagery.union,
    "the intersection of the other two": imagery.intersection,
    "the exclusive or of the other two": imagery.xor,
    "the first of the other two minus the second": imagery.difference,
    "the second of the other two minus the first": lambda a, b: imagery.difference(b, a),
}


@dataclass(frozen=True)
class Analogy:
    """Each of `examples` lists input cells and then an output cell. `inputs` lead to the missing cell."""

    direction: str
    examples: list[tuple[int, ...]]
    inputs: tuple[int, ...]


@dataclass(frozen=True)
class Hypothesis:
    description: str
    example_fits: list[float]
    prediction: np.ndarray
    choice_fits: list[float]
    penalty: float = 0.0  # subtracted from the example fit when there are no choices

    @property
    def scores(self) -> np.ndarray:
        """For each choice, the mean of the example fits and that choice's fit."""
        return (sum(self.example_fits) + np.array(self.choice_fits)) / (len(self.example_fits) + 1)


def solve_affine(
    context: Mapping[int, np.ndarray], choices: Sequence[np.ndarray], shape: tuple[int, int], similarity: str
) -> BaselineResult:
    """Score `choices` for the one cell of a `shape` grid whose index is not a key of `context`."""
    cells = {index: _threshold_panel(panel) for index, panel in context.items()}
    model = _AffineModel(cells, list(map(_threshold_panel, choices)), SIMILARITIES[similarity])
    pairs = [(a, h) for a in _list_analogies(shape, cells) for h in model.generate_hypotheses(a)]
    if not pairs:
        raise InputError(f"method='affine' found no complete example in a {shape[0]}x{shape[1]} grid")
    analogy, best = max(
        pairs, key=lambda p: max(p[1].scores) if choices else fmean(p[1].example_fits) - p[1].penalty
    )
    scores = np.max([hypothesis.scores for _, hypothesis in pairs], axis=0)
    first, second, *_ = [*sorted(scores, reverse=True), 0, 0]
    return BaselineResult(
        scores,
        bool(first >= MIN_CONFIDENT_SCORE and first - second >= MIN_CONFIDENT_MARGIN),
        f"Along each {analogy.direction}, a panel is {best.description}: the mean fit to the known panels "
        f"is {fmean(best.example_fits):.2f} ({similarity.capitalize()} similarity).",
        best.prediction,
    )


def _threshold_panel(panel: np.ndarray) -> np.ndarray:
    return to_greyscale(limit_image_size(panel, WORKING_SIDE)) < FOREGROUND_THRESHOLD


def _list_analogies(shape: tuple[int, int], cells: Mapping[int, np.ndarray]) -> Iterator[Analogy]:
    """Yield the pairs and triples that end in the missing cell. Examples have the same offsets."""
    for direction, lines in list_lines(shape, has_diagonals=True).items():
        incomplete = next(line for line in lines if not all(cell in cells for cell in line))
        gap = next(position for position, cell in enumerate(incomplete) if cell not in cells)
        neighbours = sorted(sorted(range(len(incomplete)), key=lambda position: abs(position - gap))[1:3])
        for sources in (*combinations(neighbours, 1), *combinations(neighbours, 2)):
            positions = (*sources, gap)
            examples = [
                tuple(line[position + offset] for position in positions)
                for offset in sorted(range(-min(positions), len(incomplete) - max(positions)), key=abs)[::-1]
                for line in lines
            ]
            if examples := [example for example in examples if all(cell in cells for cell in example)]:
                yield Analogy(direction, examples, tuple(incomplete[position] for position in sources))


def _align_mask(moving: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Return `moving` shifted to its maximum overlap with `fixed`, wrapping around the border."""
    return np.roll(moving, imagery.best_shift(moving, fixed), axis=(1, 0))


def _subtract_mask(minuend: np.ndarray, subtrahend: np.ndarray) -> np.ndarray:
    return imagery.difference(minuend, dilate_mask(subtrahend, make_square_kernel(3)))


@dataclass(frozen=True)
class _AffineModel:
    cells: Mapping[int, np.ndarray]
    choices: Sequence[np.ndarray]
    similarity: Similarity
    _fits: dict[tuple[bytes, bytes], float] = field(default_factory=dict)

    def compare_masks(self, predicted: np.ndarray, observed: np.ndarray) -> float:
        """Return the similarity at maximum overlap. Results are cached, since many predictions coincide."""
        if (key := (np.packbits(predicted).tobytes(), np.packbits(observed).tobytes())) not in self._fits:
            self._fits[key] = self.similarity(_align_mask(predicted, observed), observed)
        return self._fits[key]

    def generate_hypotheses(self, analogy: Analogy) -> Iterator[Hypothesis]:
        examples = [[self.cells[cell] for cell in example] for example in analogy.examples]
        inputs = [self.cells[cell] for cell in analogy.inputs]
        transforms: Mapping[str, Callable[..., np.ndarray]] = SET_OPERATIONS
        if len(inputs) == 1:
            transforms = {
                f"another one under the transform {name.replace('_', ' ')}": symmetry
                for name, symmetry in imagery.SYMMETRIES.items()
                if symmetry(inputs[0]).shape == inputs[0].shape
            }
        for description, transform in transforms.items():
            prediction = transform(*inputs)
            yield Hypothesis(
                description,
                [self.compare_masks(transform(*example[:-1]), example[-1]) for example in examples],
                prediction,
                [self.compare_masks(prediction, choice) for choice in self.choices],
            )
        if len(inputs) == 1:
            yield from (self._fit_difference(examples, inputs[0], is_added) for is_added in (True, False))

    def _fit_difference(
        self, examples: list[list[np.ndarray]], source: np.ndarray, is_added: bool
    ) -> Hypothesis:
        """Add to `source`, or remove from it, the difference between the panels of the last example."""

        def split_pair(before: np.ndarray, after: np.ndarray) -> tuple[float, np.ndarray]:
            """Return how well the larger panel contains the smaller one, and their difference."""
            part, whole = (before, after) if is_added else (after, before)
            part = _align_mask(part, whole)
            return imagery.tversky(part, whole, beta=0), _subtract_mask(whole, part)

        containments, changes = zip(*(split_pair(*example) for example in examples))
        prediction = imagery.union(source, changes[-1]) if is_added else _subtract_mask(source, changes[-1])
        choice_fits = []
        for choice in self.choices:
            containment, change = split_pair(source, choice)
            agreement = self.compare_masks(changes[-1], change)
            choice_fits.append(fmean([self.compare_masks(prediction, choice), containment, agreement]))
        description = f"another one with a part {'added' if is_added else 'removed'}"
        return Hypothesis(description, list(containments), prediction, choice_fits, CONTAINMENT_PENALTY)
