"""Attributes of regular polygons in slots."""

from statistics import fmean

import numpy as np

from ...perception.colours import HUE_TOLERANCE, compute_hue_distances, compute_hues, get_hue_name
from ...perception.layers import cluster_values
from ...perception.polygons.layout import SlotLayer
from ...perception.polygons.sampling import REFERENCE_PIXEL, REFERENCE_SIDE
from ...perception.polygons.shapes import ANTIALIASED_HALF_WIDTH, APOTHEMS, CIRCLE, STAR
from ..registry import measurement
from ..values import WHOLE_TOLERANCE, CategoricalValues, NumericValues, SetValues, pack_bits
from .pooling import SHADE_TOLERANCE, ObjectValues, format_pixels, format_shade, quantize_values
from .transforms import list_slot_transforms, name_slots

KIND_NAMES = {
    CIRCLE: "circle",
    STAR: "star",
    3: "triangle",
    4: "square",
    5: "pentagon",
    6: "hexagon",
    7: "heptagon",
    8: "octagon",
}
STAR_RANK = 20  # far from every polygon, so that no progression reaches it
# By kind, as fractions of the panel's side: the bias of a radius from rasterised corners, and its error.
RADIUS_BIASES = np.array([0, 0, 0, 0.15, 0.17, 0.05, -0.05, 0, 0]) * REFERENCE_PIXEL
RADIUS_ERRORS = np.array([0.25, 0.6, 0, 0.5, 0.58, 0.3, 0.3, 0.3, 0.3]) * REFERENCE_PIXEL
ANTIALIASED_ERROR_RATIO, MAX_ERROR_RATIO = 0.4, 1.7  # to those errors
SMALL_RADIUS, LARGE_RADIUS = (
    0.08,
    0.24,
)  # of the side: errors shrink below one, and are negligible above the other
SIZE_TOLERANCES = (0.25 * REFERENCE_PIXEL, 0.028)  # of the side, plus of the radius
REPEAT_TOLERANCE = 0.28 * REFERENCE_PIXEL  # between two measurements of one unchanged figure
SQUARE_SCALE = 1.2  # by which an upright square may be enlarged, to look as large as a circle
UPRIGHT_COSINE = np.cos(4 * np.radians(45 - 6.5))  # of four times a vertex angle: upright within 6.5 degrees
STROKE_WIDTH_ERRORS = np.linspace(-0.3, 0.3, 13)  # reference pixels
RADIUS_BIN_WIDTH, RADIUS_BANDWIDTH = 1 / 3, 0.15  # reference pixels: radii that count once, and that coincide
MIN_COUNT_LEVELS = 5  # possible counts, however few the slots
TOLERANCES_PER_SIZE = 5
SIZE_LEVEL_RANGE = (3, 10)
UNOBSERVED_SIZE_COUNT = 2  # one beyond each end of the observed sizes
EMPTY_SLOT_VALUE = -10  # tolerances: far from any figure's


def rank_kinds(layer: SlotLayer) -> np.ndarray:
    """Return each kind's rank by side count. The circle follows the last polygon, at least the hexagon."""
    kinds = sorted(layer.polygons.figures.kind.take(layer.members).tolist())
    last = kinds[-min(2, len(kinds))]  # a single one may be a misclassified circle
    return np.array([max(6, last) + 1, STAR_RANK, 2, 3, 4, 5, 6, 7, 8])


def estimate_size_corrections(layer: SlotLayer) -> tuple[np.ndarray, np.ndarray]:
    """Return, by kind, what to add to a measured radius and then divide it by, to get the nominal radius.

    Sharp corners magnify any error in the width of a thin stroke, and upright squares are often enlarged.
    Both corrections are chosen so that the sizes of different kinds coincide best.
    """
    polygons, figures = layer.polygons, layer.polygons.figures
    scales = np.ones((2, len(RADIUS_BIASES)))
    if polygons.stroke_half_width > ANTIALIASED_HALF_WIDTH * polygons.side:
        return RADIUS_BIASES * polygons.side, scales[0]
    if np.cos(4 * figures.angle[figures.kind == 4]).max(initial=-1) < UPRIGHT_COSINE:
        scales[1, 4] = SQUARE_SCALE
    pixel = polygons.side * REFERENCE_PIXEL
    keys = np.rint(figures.radius / (RADIUS_BIN_WIDTH * pixel)) * len(APOTHEMS) + figures.kind
    distinct = figures[np.unique(keys, return_index=True)[1]]
    biases = STROKE_WIDTH_ERRORS[:, None] * pixel * (1 / APOTHEMS - 1)
    radii = (distinct.radius + biases[:, distinct.kind]) / scales[:, None, distinct.kind]
    differences = (radii[..., None] - radii[..., None, :])[..., distinct.kind[:, None] < distinct.kind]
    agreement = np.exp(-0.5 * (differences / (RADIUS_BANDWIDTH * pixel)) ** 2).sum(axis=-1) - np.abs(
        STROKE_WIDTH_ERRORS
    )
    scale_index, bias_index = np.unravel_index(agreement.argmax(), agreement.shape)
    return biases[bias_index], scales[scale_index]


def compute_nominal_radii(layer: SlotLayer) -> np.ndarray:
    figures, (biases, scales) = layer.polygons.figures, layer.get_cached(estimate_size_corrections)
    return (figures.radius + biases.take(figures.kind)) / scales.take(figures.kind)


def _gather_ranks(layer: SlotLayer) -> ObjectValues:
    ranks = rank_kinds(layer)

    def format_rank(rank: float) -> str:
        kinds = [kind for kind, own in enumerate(ranks.tolist()) if own == round(rank)]
        return KIND_NAMES.get(kinds[0], "no figure") if kinds else f"{round(rank)} sides"

    return ObjectValues(
        layer.gather_values(ranks.take(layer.polygons.figures.kind)), WHOLE_TOLERANCE, format_rank
    )


def _gather_radii(layer: SlotLayer) -> ObjectValues:
    polygons, radii = layer.polygons, compute_nominal_radii(layer)
    side, mean = polygons.side, fmean(radii.take(layer.members).tolist())
    measured = ObjectValues(
        layer.gather_values(radii), SIZE_TOLERANCES[0] * side + SIZE_TOLERANCES[1] * mean, format_pixels
    )
    if mean > LARGE_RADIUS * side:
        return measured
    is_antialiased = polygons.stroke_half_width <= ANTIALIASED_HALF_WIDTH * side
    errors = RADIUS_ERRORS.take(polygons.figures.kind.take(layer.indices)) * (
        ANTIALIASED_ERROR_RATIO if is_antialiased else 1
    )
    source_side = max(side, REFERENCE_SIDE)  # an enlarged image keeps the errors of its original pixels
    return quantize_values(
        measured, errors * min(source_side, mean / SMALL_RADIUS), errors * source_side * MAX_ERROR_RATIO
    )


def _gather_darkness(layer: SlotLayer) -> ObjectValues:
    return ObjectValues(layer.gather_values(255 - layer.polygons.shade), SHADE_TOLERANCE, format_shade)


@measurement(of="slots", name="count")
def count_figures(layer: SlotLayer) -> NumericValues | None:
    """The number of figures in the layer."""
    slot_count = layer.indices.shape[1]
    if slot_count == 1 and len(layer.members) == len(layer.indices):
        return None
    return NumericValues(layer.occupied.sum(axis=1), level_count=max(MIN_COUNT_LEVELS, slot_count))


@measurement(of="slots", name="position")
def collect_occupied_slots(layer: SlotLayer) -> SetValues | None:
    """The set of slots that hold a figure."""
    shape = len(layer.ys), len(layer.xs)
    return (
        None
        if shape == (1, 1)
        else SetValues(pack_bits(layer.occupied), name_slots(*shape), list_slot_transforms(*shape))
    )


@measurement(of="slots", name="sides")
def measure_common_kind(layer: SlotLayer) -> NumericValues:
    """The kind that a panel's figures have in common, ordered by side count, with the circle last."""
    return layer.get_cached(_gather_ranks).pool_common()


@measurement(of="slots", name="size")
def measure_common_radius(layer: SlotLayer) -> NumericValues:
    """The circumradius that a panel's figures have in common."""
    radii = layer.get_cached(_gather_radii)
    sizes = radii.pool_common()
    if layer.has_several:  # small figures allow few distinguishable sizes
        level_count = np.ptp(radii.values[layer.occupied]) / (TOLERANCES_PER_SIZE * radii.tolerance)
        level_count += 0 if radii.bounds else UNOBSERVED_SIZE_COUNT
        sizes.level_count = min(max(level_count, SIZE_LEVEL_RANGE[0]), SIZE_LEVEL_RANGE[1])
    return sizes


@measurement(of="slots", name="shade")
def measure_common_shade(layer: SlotLayer) -> NumericValues:
    """The darkness that a panel's figures have in common."""
    return layer.get_cached(_gather_darkness).pool_common()


@measurement(of="slots", name="colour")
def compare_colours(layer: SlotLayer) -> CategoricalValues | None:
    """The fill colours of a panel's figures, if there are several hues."""
    if layer.polygons.fill_colours is None:
        return None
    [hues], [has_hue] = compute_hues(layer.polygons.fill_colours[None].astype(np.uint8))
    both, neither = np.outer(has_hue, has_hue), np.outer(~has_hue, ~has_hue)
    residuals = np.where(
        both, compute_hue_distances(hues) / (HUE_TOLERANCE / 2), np.where(neither, 0, np.inf)
    )
    members = [slots[slots >= 0] for slots in layer.indices]
    observed = np.concatenate(members[: layer.observed_count])
    if not ((residuals > 2) & both)[np.ix_(observed, observed)].any():
        return None  # tints of one hue are shades
    nearest = np.array([residuals[:, figures].min(axis=1, initial=np.inf) for figures in members])
    directed = np.array([nearest[:, figures].max(axis=1, initial=0) for figures in members])
    names = [get_hue_name(hue) if is_named else "no colour" for hue, is_named in zip(hues.tolist(), has_hue)]
    return CategoricalValues(
        np.maximum(directed, directed.T),
        lambda panel: " and ".join(sorted({names[n] for n in members[panel]})),
    )


@measurement(of="slots", name="shapes")
def collect_kinds(layer: SlotLayer) -> SetValues | None:
    """The set of kinds in a panel, if they are mixed."""
    return layer.get_cached(_gather_ranks).pool_levels(layer.observed_count)


@measurement(of="slots", name="sizes")
def collect_sizes(layer: SlotLayer) -> SetValues | None:
    """The set of sizes in a panel, if they are mixed."""
    return layer.get_cached(_gather_radii).pool_levels(layer.observed_count)


@measurement(of="slots", name="shades")
def collect_shades(layer: SlotLayer) -> SetValues | None:
    """The set of shades in a panel, if they are mixed."""
    return layer.get_cached(_gather_darkness).pool_levels(layer.observed_count)


def _stack_mixed_attributes(layer: SlotLayer) -> np.ndarray | None:
    """Return (attribute, panel, slot), in tolerances, for attributes that vary within a panel."""
    if not layer.has_several:
        return None
    mixed = [
        each
        for each in map(layer.get_cached, (_gather_ranks, _gather_darkness))
        if each.is_mixed(layer.observed_count)
    ]
    if layer.get_cached(_gather_radii).is_mixed(layer.observed_count):
        # An unchanged figure measures the same again, so its size is better left unquantised.
        radii = layer.gather_values(compute_nominal_radii(layer))
        mixed.append(ObjectValues(radii, REPEAT_TOLERANCE * layer.polygons.side, format_pixels))
    return (
        np.where(layer.occupied, [each.values / each.tolerance for each in mixed], EMPTY_SLOT_VALUE)
        if mixed
        else None
    )


def _compare_slotwise(values: np.ndarray) -> CategoricalValues:
    return CategoricalValues(np.abs(values[:, :, None] - values[:, None]).max(axis=(0, 3)) / 2)


@measurement(of="slots", name="arrangement")
def compare_arrangements(layer: SlotLayer) -> CategoricalValues | None:
    """Which kind, size or shade is in which slot, if a panel's figures differ in it."""
    mixed = layer.get_cached(_stack_mixed_attributes)
    return None if mixed is None else _compare_slotwise(mixed)


@measurement(of="slots", name="assortment")
def compare_multisets(layer: SlotLayer) -> CategoricalValues | None:
    """The multiset of a panel's figures, regardless of their slots, if they differ from one another."""
    mixed = layer.get_cached(_stack_mixed_attributes)
    if mixed is None:
        return None
    # Sizes are the last sort key. The others are clustered, so that noise cannot reorder the figures.
    keys = [mixed[-1], *(cluster_values(each.ravel(), 2)[0].reshape(each.shape) for each in mixed[-2::-1])]
    return _compare_slotwise(np.take_along_axis(mixed, np.lexsort(keys)[None], axis=2))
