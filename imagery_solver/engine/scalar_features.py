"""From composed candidates to feature batches: merging equivalent features, and normalising their priors."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import log

import numpy as np

from ..errors import InputError
from ..predicates.primitives import Numbers, Scale
from ..predicates.values import NumericValues, TruthValues
from .candidates import build_candidates, concatenate_candidates, hash_rows
from .composition import Composer, ScalarCandidates
from .domains import NumberDomain
from .evaluator import DRAWING_KIND, Evaluator
from .features import TOLERANCES_PER_STEP, Feature, ScalarBatch
from .object_sets import SetEnumerator
from .parser import Rule
from .scoring import count_allowed_outliers
from .tables import SceneTables
from .vocabulary import Term

QUANTISATION = 4  # levels per step at which two features count as equal
UNDEFINED_LEVEL = -(2**20)
MAX_LISTED_COUNT = 20  # attributes in an error message
TRUTH_TOLERANCE, WHOLE_TOLERANCE = 0.3, 0.2
# Null probabilities of a value: of each truth value; of the count n, 1 / (COUNT_OFFSET + n); of a real
# number, one over its range in steps, within bounds.
TRUE_PROBABILITY, FALSE_PROBABILITY = 0.35, 0.8
COUNT_OFFSET = 1.6
LEVEL_COUNT_RANGE = (2.5, 10)


def compose_batches(
    tables: SceneTables, kind_names: Sequence[str], tier: Term, merge_count: int, member_count: int
) -> list[ScalarBatch]:
    """Return the composed features of `kind_names`, in batches of truth values, counts, reals and angles.

    Features that agree in the first `merge_count` panels form a class, whose prior is the sum of theirs and
    is shared among its `member_count` cheapest members. Each batch keeps the tier's `max_feature_count` most
    probable features.
    """
    kind_names = [name for name in kind_names if name not in tables.vocabulary.excluded_names]
    with np.errstate(all="ignore"):
        pools = SetEnumerator(tables, merge_count).build_pools(kind_names)
        builders = _group_by_type(Composer(tables).compose_features(pools), tables)
        batches = [
            each.build_batch(*each.merge_features(merge_count, member_count, tier["max_feature_count"]))
            for each in builders
        ]
    return [batch for batch in batches if len(batch)]


def list_drawing_concepts(tables: SceneTables) -> list[ScalarBatch]:
    """Return the concepts of a pen drawing as truth values, with the base rates that their terms state."""
    table = tables.get_objects(DRAWING_KIND)
    terms = table.get_terms("concepts")
    entries = [(term.name, -log(term.get("prior", 1.0)), table[term.name][:, 0]) for term in terms]
    batches = _wrap_candidates(ScalarCandidates(build_candidates(entries, table.shape[:1])), tables)
    for batch in batches:
        batch.base_rates = np.array([term.get("usual", 0.5) for term in terms]).clip(0, 1)
    return batches


def evaluate_batch(rule: Rule, evaluator: Evaluator, attribute_texts: Sequence[str]) -> list[ScalarBatch]:
    """Return the expression `rule` as a batch of one feature.

    An error lists the nearest `attribute_texts`.
    """
    try:
        value = evaluator.evaluate_node(rule.tree)
        values, scale = (
            value if isinstance(value, Numbers) else (evaluator.evaluate_statement(rule.tree), None)
        )
    except InputError as error:
        layer = (
            f"({ast.unparse(rule.tree.args[-1])})"
            if isinstance(rule.tree, ast.Call) and rule.tree.args
            else ""
        )
        known = [text for text in attribute_texts if text.endswith(layer)] or attribute_texts
        raise InputError(
            f"{rule}: {error}. Attributes of these panels: {', '.join(known[:MAX_LISTED_COUNT]) or 'none'}"
        ) from None
    shape = (len(evaluator.tables.panels),)
    candidates = build_candidates([(rule.canonical, 0.0, np.broadcast_to(values, shape))], shape)
    return _wrap_candidates(ScalarCandidates(candidates, scale), evaluator.tables)


def _wrap_candidates(group: ScalarCandidates, tables: SceneTables) -> list[ScalarBatch]:
    indices = np.arange(len(group.candidates))
    return [
        builder.build_batch(indices, -group.candidates.costs) for builder in _group_by_type([group], tables)
    ]


def _group_by_type(groups: Iterable[ScalarCandidates], tables: SceneTables) -> list["_BatchBuilder"]:
    groups_by_type: dict[tuple[str, bool], list[ScalarCandidates]] = defaultdict(list)
    for group in groups:
        if len(group.candidates):
            name = "truth" if group.scale is None else "angle" if group.scale.period else "number"
            groups_by_type[name, group.scale is None or group.scale.is_whole].append(group)
    return [_BatchBuilder(members, *key, tables) for key, members in groups_by_type.items()]


def wrap_values(values: np.ndarray, scale: Scale | None, tolerance: float) -> NumericValues:
    """Return one scalar feature's `values`, with the format in which explanations show them."""
    if scale is None:
        return TruthValues(values, tolerance)
    if scale.period:
        return NumericValues(
            values, tolerance, lambda angle: f"{angle % scale.period:.0f} degrees", scale.period
        )
    return (
        NumericValues(values, tolerance)
        if scale.is_whole
        else NumericValues(values, tolerance, "{:.2g}".format)
    )


class _BatchBuilder:
    def __init__(
        self, groups: Sequence[ScalarCandidates], domain_name: str, is_whole: bool, tables: SceneTables
    ) -> None:
        self.groups, self.domain_name, self.is_whole = groups, domain_name, is_whole
        self.observed_count, self.noise_rate = (
            tables.observed_count,
            tables.vocabulary.get_prior("scene_slip"),
        )
        self.candidates = concatenate_candidates([group.candidates for group in groups])
        self.owners = np.repeat(np.arange(len(groups)), [len(group.candidates) for group in groups])
        self.steps = np.concatenate(list(self._iterate_steps()), dtype=np.float32)

    def _iterate_steps(self) -> Iterator[np.ndarray]:
        for group in self.groups:
            values = group.candidates.values
            yield values if group.scale is None else group.scale.convert_to_steps(values)

    def merge_features(
        self, merge_count: int, member_count: int, max_count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices and log priors of the features kept. Those often undefined are dropped."""
        undefined_counts = (~np.isfinite(self.steps[:, : self.observed_count])).sum(axis=1)
        indices = np.flatnonzero(undefined_counts <= count_allowed_outliers(self.observed_count))
        scaled = self.steps[indices, :merge_count] * QUANTISATION
        hashes = hash_rows(np.where(np.isfinite(scaled), np.rint(scaled), UNDEFINED_LEVEL).astype(np.int64))
        order = np.lexsort((self.candidates.costs[indices], hashes))
        _, starts, classes = np.unique(hashes[order], return_index=True, return_inverse=True)
        indices = indices[order]
        priors, is_kept = (
            np.exp(-self.candidates.costs[indices]),
            np.arange(len(indices)) - starts[classes] < member_count,
        )
        factors = np.bincount(classes, priors) / np.bincount(classes, priors * is_kept)
        indices, log_priors = indices[is_kept], np.log(priors * factors[classes])[is_kept]
        best = np.lexsort((indices, -log_priors.round(6)))[:max_count]
        return indices[best], log_priors[best]

    def build_batch(self, indices: np.ndarray, log_priors: np.ndarray) -> ScalarBatch:
        log_priors = log_priors.astype(np.float32)
        values, owners = self.candidates.values[indices], self.owners[indices]
        scales = [group.scale or Scale() for group in self.groups]
        steps, is_relative, periods = np.array(
            [(s.step, s.is_relative, s.period) for s in scales], np.float32
        )[owners].T
        observed = values[:, : self.observed_count]
        if self.is_whole:
            tolerances = np.full(
                len(indices), TRUTH_TOLERANCE if self.domain_name == "truth" else WHOLE_TOLERANCE, np.float32
            )
        else:
            magnitudes = np.nan_to_num(np.abs(observed), posinf=0).mean(axis=1) + 1e-6
            tolerances = steps / TOLERANCES_PER_STEP * np.where(is_relative, magnitudes, 1)

        def get_scale(column: int) -> Scale | None:
            return self.groups[owners[column]].scale

        def get_text(column: int) -> str:
            return self.candidates.get_text(indices[column])

        @cache
        def get_feature(column: int) -> Feature:
            wrapped = wrap_values(values[column], get_scale(column), tolerances.item(column))
            return Feature(get_text(column), wrapped, log_priors.item(column))

        return ScalarBatch(
            NumberDomain(
                self.domain_name,
                values.T.copy(),
                tolerances,
                periods if self.domain_name == "angle" else None,
            ),
            log_priors,
            self._estimate_base_probabilities(observed, tolerances),
            self.noise_rate,
            get_feature,
            steps=self.steps[indices],
            is_whole=self.is_whole,
            is_negatable=np.array([group.is_negatable for group in self.groups])[owners],
            get_text=get_text,
            get_scale=get_scale,
        )

    def _estimate_base_probabilities(self, observed: np.ndarray, tolerances: np.ndarray) -> np.ndarray:
        """Return the null probability of each of the `observed` values, shape (panel, column)."""
        if self.domain_name == "truth":
            return np.where(observed.T > 0.5, TRUE_PROBABILITY, FALSE_PROBABILITY).astype(np.float32)
        if self.is_whole:
            return 1 / (COUNT_OFFSET + np.abs(np.nan_to_num(observed.T)))
        ranges = np.fmax.reduce(observed, axis=1) - np.fmin.reduce(observed, axis=1)
        return 1 / np.clip(ranges / (tolerances * 2 * TOLERANCES_PER_STEP) + 1, *LEVEL_COUNT_RANGE)
