"""Features, which are expressions with a value in every panel, and batches of features of one domain."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..predicates.primitives import Scale
from ..predicates.values import Values
from .domains import CategoryDomain, Domain, NumberDomain, PoseDomain, SetDomain
from .image_domain import ImageDomain
from .layers import NamedLayer
from .registered_domain import RegisteredImageDomain
from .vocabulary import Term, Vocabulary

DOMAIN_BUILDERS: dict[str, Callable[[str, Any, Sequence[str]], Domain]] = {
    "number": NumberDomain.stack_features,
    "angle": NumberDomain.stack_features,
    "pattern_error": NumberDomain.stack_features,
    "truth": NumberDomain.stack_features,
    "name": CategoryDomain,
    "set": SetDomain,
    "collection": SetDomain,
    "pose": PoseDomain,
    "picture": ImageDomain,
    "registered": RegisteredImageDomain,
}
TOLERANCES_PER_STEP = 2.5  # in a just noticeable difference


@dataclass(eq=False)
class Feature:
    """`text` in the rule language, and its `values` in the observed panels and then in the candidates.

    It is either an `attribute` of a `layer`, or composed from primitives.
    """

    text: str
    values: Values
    log_prior: float
    attribute: Term | None = None
    layer: NamedLayer | None = None
    absent: np.ndarray | None = None  # per candidate: it has nothing to measure

    def is_covered(self, explained: Container[tuple[NamedLayer | None, str]]) -> bool:
        """Return whether its attribute, or one that covers it, is in `explained` as (layer, name)."""
        names = (self.attribute.name, *self.attribute.get("covered_by", ())) if self.attribute else ()
        return any((self.layer, name) in explained for name in names)

    def is_implied(self, determined: Container[tuple[NamedLayer | None, str]]) -> bool:
        """Return whether an attribute that implies its own is in `determined` as (layer, name)."""
        names = self.attribute.get("implied_by", ()) if self.attribute else ()
        return any((self.layer, name) in determined for name in names)

    @property
    def key(self) -> tuple[NamedLayer | None, str]:
        return self.layer, self.attribute.name if self.attribute else self.text


@dataclass(eq=False)
class FeatureBatch:
    """Features of one domain, as columns. Arrays have the shape (column,) unless stated."""

    domain: Domain
    log_priors: np.ndarray
    base_probabilities: np.ndarray  # broadcasts to (observed panel, column): a value's null probability
    noise_rate: float  # the probability that a panel is misperceived
    get_feature: Callable[[int], Feature]
    transform_names: Sequence[str] = ()  # per column, if the features are paired with transforms

    def __len__(self) -> int:
        return len(self.log_priors)


@dataclass(eq=False, kw_only=True)
class AttributeBatch(FeatureBatch):
    """Attributes of layers. Their priors are odds, since several attributes may each follow a rule."""

    features: Sequence[Feature]
    observed_count: int

    def pair_with_transforms(self, vocabulary: Vocabulary) -> "AttributeBatch | None":
        """Return a batch with a column for each feature and each of its transforms, if there is any."""
        pairs = [
            (feature, name)
            for feature in self.features
            for name in getattr(feature.values, "transforms", ())
            if name not in vocabulary.excluded_names
        ]
        if not pairs:
            return None
        features, names = zip(*pairs)
        batch = _stack_attributes(self.domain.name, features, names, self.noise_rate, self.observed_count)
        batch.log_priors -= [vocabulary["moves"][name].cost for name in names]
        return batch


@dataclass(eq=False, kw_only=True)
class ScalarBatch(FeatureBatch):
    """Composed numbers or truth values. `get_scale` returns None for the latter."""

    steps: np.ndarray  # (column, panel): the values in just noticeable differences
    is_whole: bool
    is_negatable: np.ndarray
    get_text: Callable[[int], str]
    get_scale: Callable[[int], Scale | None]
    base_rates: np.ndarray | None = None  # of truth values, where the rule files state them

    @cached_property
    def is_truth(self) -> bool:
        return self.domain.name == "truth"


def build_attribute_batches(
    features: Sequence[Feature], noise_rate: float, observed_count: int
) -> Iterator[AttributeBatch]:
    """Yield one batch for each domain among `features`."""
    features_by_domain: dict[str, list[Feature]] = defaultdict(list)
    for feature in features:
        features_by_domain[feature.values.domain].append(feature)
    for name, members in features_by_domain.items():
        yield _stack_attributes(name, members, (), noise_rate, observed_count)


def _stack_attributes(
    domain_name: str,
    features: Sequence[Feature],
    transform_names: Sequence[str],
    noise_rate: float,
    observed_count: int,
) -> AttributeBatch:
    domain = DOMAIN_BUILDERS[domain_name](
        domain_name, [feature.values for feature in features], transform_names
    )
    rows = [
        (
            each.log_prior,
            each.values.count_levels(each.attribute["levels"] if each.attribute else 1, observed_count),
        )
        for each in features
    ]
    log_priors, level_counts = np.array(rows, np.float32).T
    base_probabilities = domain.estimate_base_probabilities(level_counts, observed_count)
    return AttributeBatch(
        domain,
        log_priors,
        base_probabilities,
        noise_rate,
        features.__getitem__,
        transform_names,
        features=features,
        observed_count=observed_count,
    )


def compute_prior_offset(batches: Sequence[FeatureBatch], prior_mass: float) -> float:
    """Return what to add to the log priors of `batches` so that they sum to `prior_mass`."""
    total = sum(float(np.exp(batch.log_priors).sum()) for batch in batches)
    return float(np.log(prior_mass / total)) if total else 0.0
