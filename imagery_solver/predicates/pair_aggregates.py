"""Primitives that aggregate over the pairs within one set: relation graphs, and pair quantities."""

import numpy as np

from .aggregates import reduce_maximum, reduce_minimum
from .primitives import COUNT_SCALE, NAN, Numbers, ObjectSets, Scale, ValueType, register_primitive

SEVERAL, RELATION, SYMMETRIC = ValueType.SEVERAL, ValueType.RELATION, ValueType.SYMMETRIC_RELATION
PAIR_QUANTITY, NUMBER, TRUTH = ValueType.PAIR_QUANTITY, ValueType.NUMBER, ValueType.TRUTH
PAIR_AXES = (-2, -1)


def select_related(relation: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the truth value, (..., panel, object), that each object has `relation` to one of `targets`."""
    return (relation * targets[..., None, :]).max(axis=-1)


def _build_adjacency(relation: np.ndarray, objects: ObjectSets) -> np.ndarray:
    adjacency = (relation > 0.5) & objects.pairs
    return adjacency | adjacency.swapaxes(-2, -1)


def _compute_class_sizes(relation: np.ndarray, objects: ObjectSets) -> np.ndarray:
    """Return the size of each member's connected component, (..., panel, object); NaN for non-members."""
    object_count = objects.members.shape[-1]
    reachable = (_build_adjacency(relation, objects) | np.eye(object_count, dtype=bool)).astype(np.float32)
    for _ in range((object_count - 1).bit_length()):  # each squaring doubles the path length
        reachable = np.minimum(reachable @ reachable, 1)
    return np.where(objects.members, reachable.sum(axis=-1), NAN)


@register_primitive(
    "mutual", SYMMETRIC, SEVERAL, returns=TRUTH, prior=0.5, says="{1} are {0}", denies="{1} are not {0}"
)
def is_mutual(relation: np.ndarray, objects: ObjectSets) -> np.ndarray:
    """Whether the relation holds between every two members."""
    return reduce_minimum(relation, objects.pairs, PAIR_AXES)


@register_primitive(
    "pair_count",
    SYMMETRIC,
    SEVERAL,
    returns=NUMBER,
    prior=0.05,
    says="the number of pairs of {many} that are {0}",
)
def count_pairs(relation: np.ndarray, objects: ObjectSets) -> Numbers:
    """The number of unordered pairs of members that have the relation."""
    return Numbers(_build_adjacency(relation, objects).sum(axis=PAIR_AXES, dtype=np.float32) / 2, COUNT_SCALE)


@register_primitive(
    "class_count",
    SYMMETRIC,
    SEVERAL,
    returns=NUMBER,
    prior=0.1,
    says="the number of sets of {many} that are {0}",
)
def count_classes(relation: np.ndarray, objects: ObjectSets) -> Numbers:
    """The number of classes into which the relation links the members. An unlinked member is a class."""
    return Numbers(np.rint(np.nansum(1 / _compute_class_sizes(relation, objects), axis=-1)), COUNT_SCALE)


@register_primitive(
    "largest_class",
    SYMMETRIC,
    SEVERAL,
    returns=NUMBER,
    prior=0.05,
    says="the greatest number of {many} that are {0}",
)
def measure_largest_class(relation: np.ndarray, objects: ObjectSets) -> Numbers:
    """The size of the largest of those classes."""
    return Numbers(np.fmax.reduce(_compute_class_sizes(relation, objects), axis=-1), COUNT_SCALE)


@register_primitive(
    "smallest_class",
    SYMMETRIC,
    SEVERAL,
    returns=NUMBER,
    prior=0.03,
    says="the size of the smallest set of {many} that are {0}",
)
def measure_smallest_class(relation: np.ndarray, objects: ObjectSets) -> Numbers:
    """The size of the smallest of those classes."""
    return Numbers(np.fmin.reduce(_compute_class_sizes(relation, objects), axis=-1), COUNT_SCALE)


@register_primitive(
    "implies",
    RELATION,
    SYMMETRIC,
    SEVERAL,
    returns=TRUTH,
    prior=0.1,
    says="any two {many} that are {0} are {1}",
    denies="two {many} are {0} but not {1}",
    needs_layout=True,
)
def is_implied_in_pairs(condition: np.ndarray, consequence: np.ndarray, objects: ObjectSets) -> np.ndarray:
    """Whether all pairs that have the first relation, of which there is at least one, have the second."""
    return reduce_minimum(consequence, (condition > 0.5) & objects.pairs, PAIR_AXES)


@register_primitive(
    "excludes",
    RELATION,
    SYMMETRIC,
    SEVERAL,
    returns=TRUTH,
    prior=0.05,
    says="two {many} that are {0} are never {1}",
    denies="two {many} are {0} and {1}",
    needs_layout=True,
)
def is_excluded_in_pairs(condition: np.ndarray, consequence: np.ndarray, objects: ObjectSets) -> np.ndarray:
    """Whether all pairs that have the first relation, of which there is at least one, lack the second."""
    return is_implied_in_pairs(condition, 1 - consequence, objects)


@register_primitive(
    "least_pair", PAIR_QUANTITY, SEVERAL, returns=NUMBER, prior=0.2, says="the least {0} between two of {1}"
)
def compute_pair_minimum(quantity: Numbers, objects: ObjectSets) -> Numbers:
    """The least value over the pairs of members."""
    return Numbers(reduce_minimum(quantity.values, objects.pairs, PAIR_AXES), quantity.scale)


@register_primitive(
    "most_pair",
    PAIR_QUANTITY,
    SEVERAL,
    returns=NUMBER,
    prior=0.15,
    says="the greatest {0} between two of {1}",
)
def compute_pair_maximum(quantity: Numbers, objects: ObjectSets) -> Numbers:
    """The greatest value over the pairs of members."""
    return Numbers(reduce_maximum(quantity.values, objects.pairs, PAIR_AXES), quantity.scale)


@register_primitive(
    "worst_match",
    PAIR_QUANTITY,
    SEVERAL,
    returns=NUMBER,
    prior=0.08,
    says="the greatest {0} between one of {1} and its best match",
)
def compute_worst_match(quantity: Numbers, objects: ObjectSets) -> Numbers:
    """The greatest, over the members, of the least value to another member: small if all have a partner."""
    return Numbers(np.fmax.reduce(reduce_minimum(quantity.values, objects.pairs), axis=-1), quantity.scale)


@register_primitive(
    "most_related",
    PAIR_QUANTITY,
    RELATION,
    SEVERAL,
    returns=NUMBER,
    prior=0.08,
    says="the greatest {0} between two of {2} that are {1}",
    needs_layout=True,
)
def compute_related_maximum(quantity: Numbers, relation: np.ndarray, objects: ObjectSets) -> Numbers:
    """The greatest value over the pairs of members that have the relation."""
    return Numbers(
        reduce_maximum(quantity.values, (relation > 0.5) & objects.pairs, PAIR_AXES), quantity.scale
    )


@register_primitive(
    "spread_related",
    PAIR_QUANTITY,
    RELATION,
    SEVERAL,
    returns=NUMBER,
    prior=0.2,
    says="the spread in {0} among the pairs of {2} that are {1}",
    accepts_scale=lambda scale: scale.is_relative,
    needs_layout=True,
)
def compute_related_range(quantity: Numbers, relation: np.ndarray, objects: ObjectSets) -> Numbers:
    """The log of the greatest value over the least, among two or more pairs that have the relation."""
    pairs = _build_adjacency(relation, objects)
    ratios = reduce_maximum(quantity.values, pairs, PAIR_AXES) / reduce_minimum(
        quantity.values, pairs, PAIR_AXES
    )
    return Numbers(
        np.where(pairs.sum(axis=PAIR_AXES) > 2, np.log(ratios), NAN), Scale(quantity.scale.step / 2)
    )
