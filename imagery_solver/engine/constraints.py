"""Line relations and directions, compiled for one grid into tables of checks.

A constraint is a relation along a direction, with its cells in some order. A check predicts one cell from
others. Checks that involve the missing cell, as the target or as an operand, are repeated with each
candidate in its position, so constraints are undirected and any cell may be missing.
"""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise, product
from math import log
from typing import Literal

import numpy as np

from .grid_lines import WINDOW_LENGTH, Grid, Line, split_into_windows
from .parser import Rule
from .scoring import GAUSSIAN_EXPONENT
from .vocabulary import Term, Vocabulary

CELL_NAMES = "abcde"  # the cells of a line; with the suffix 0, those of the previous line
# For each order, which of a line's cells the relation takes as a, b and c.
ROLE_ORDERS = {"": (0, 1, 2), "first": (2, 1, 0), "second": (0, 2, 1)}
MAX_TESTING_WAY_COUNT = 3  # a check that more values would pass is only a precondition
EXPENSIVE_DOMAINS = ("registered",)  # searched in the usual directions, and with a transform in one order
COPY = Rule("a")
Rarity = Literal["common", "rare", "all", "unrestricted"]


@dataclass(frozen=True)
class Check:
    """`rule`, with its cell names bound by `operands`, should equal panel `target`.

    `way_count` values would pass. `null_probability`, if above 0, replaces the estimate from the values.
    """

    rule: Rule
    operands: tuple[tuple[str, int], ...]
    target: int
    way_count: int = 1
    null_probability: float = 0.0

    @property
    def panels(self) -> set[int]:
        return {self.target, *(panel for _, panel in self.operands)}

    def substitute_panel(self, old: int, new: int) -> "Check":
        operands = tuple((name, new if panel == old else panel) for name, panel in self.operands)
        target = new if self.target == old else self.target
        return Check(self.rule, operands, target, self.way_count, self.null_probability)


@dataclass(frozen=True, eq=False)
class Constraint:
    """`relation` along `direction`. `line` is the incomplete line, in the order of the relation's roles."""

    relation: Term
    direction: Term
    order: str
    line: Line
    context_checks: list[Check]
    open_checks: list[Check]  # they involve the missing cell
    log_prior: float
    missing: int  # the missing cell's panel index

    @cached_property
    def forecast(self) -> Check | None:
        """The check that computes the missing cell from observed cells alone, if there is one."""
        direct = (check for check in self.open_checks if self.missing not in dict(check.operands).values())
        return next(direct, None)

    def format_text(self, feature_text: str, transform_name: str = "") -> str:
        relation = f"{self.relation.name}({transform_name})" if transform_name else self.relation.name
        relation = f"{self.order}({relation})" if self.order else relation
        return f"{self.direction.name}({relation}, {feature_text})"


class CheckTable:
    """The checks of `constraints` as arrays, for the candidates with the panel indices `candidates`.

    The rows are the context checks, followed by the open checks for each candidate in turn. Equal predictions
    are evaluated once: `expressions` lists each rule with the operands of its distinct predictions.
    """

    def __init__(self, constraints: Sequence[Constraint], candidates: Sequence[int]) -> None:
        self.constraints, self.candidate_count = constraints, len(candidates)
        context = [(n, check) for n, each in enumerate(constraints) for check in each.context_checks]
        unbound = [(n, check) for n, each in enumerate(constraints) for check in each.open_checks]
        bound = [
            check.substitute_panel(constraints[n].missing, k) for k in candidates for n, check in unbound
        ]
        self.checks = [*(check for _, check in context), *bound]
        self.context_count, self.open_count = len(context), len(unbound)
        forecasts = [(n, each.forecast) for n, each in enumerate(constraints) if each.forecast]
        self.expressions, rows = _index_predictions([*self.checks, *(check for _, check in forecasts)])
        self.prediction_rows, self.forecast_rows = rows[: len(self.checks)], rows[len(self.checks) :]
        self.forecast_owners = np.array([n for n, _ in forecasts], int)
        self.targets = np.array([check.target for check in self.checks], int)
        # Per context check and open check, the panel whose null probability applies.
        self.null_rows = np.array(
            [*(check.target for _, check in context), *(constraints[n].missing for n, _ in unbound)], int
        )
        # The errors of several operands add up, which widens the tolerance.
        variances = [(1 + _count_error_terms(check.rule.tree)) / 2 for check in self.checks]
        self.exponents = GAUSSIAN_EXPONENT / np.array(variances, np.float32)[:, None]
        owners = np.array([n for n, _ in (*context, *unbound)], int)
        ownership = (np.arange(len(constraints))[:, None] == owners).astype(np.float32)
        self.context_owners, self.open_owners = ownership[:, : len(context)], ownership[:, len(context) :]
        self.open_starts = np.searchsorted(owners[len(context) :], np.arange(len(constraints)))
        weights = [(check.way_count, check.null_probability) for _, check in (*context, *unbound)]
        self.way_counts, self.fixed_probabilities = np.array(weights, np.float32).reshape(-1, 2).T[:, :, None]
        self.way_counts *= self.fixed_probabilities == 0
        self.log_priors = np.array([each.log_prior for each in constraints], np.float32)[:, None]
        self.direction_costs = np.array([each.direction.cost for each in constraints])[:, None]


def _index_predictions(
    checks: Sequence[Check],
) -> tuple[list[tuple[Rule, dict[str, np.ndarray]]], np.ndarray]:
    """Return each distinct rule with arrays of its operands, and each check's row in the results."""
    operands_by_text: dict[str, tuple[Rule, dict[tuple, None]]] = {}
    for check in checks:
        operands_by_text.setdefault(check.rule.text, (check.rule, {}))[1][check.operands] = None
    rows: dict[tuple, int] = {}
    expressions = []
    for text, (rule, bindings) in operands_by_text.items():
        for operands in bindings:
            rows[text, operands] = len(rows)
        panels = np.array([[panel for _, panel in operands] for operands in bindings], int)
        expressions.append((rule, {name: panels[:, n] for n, (name, _) in enumerate(next(iter(bindings)))}))
    return expressions, np.array([rows[check.rule.text, check.operands] for check in checks], int)


@cache
def _count_error_terms(node: ast.AST) -> int:
    if isinstance(node, ast.Name | ast.Call):
        return 1
    return 0 if isinstance(node, ast.Compare) else sum(map(_count_error_terms, ast.iter_child_nodes(node)))


class ConstraintCompiler:
    """Compiles the line relations of `vocabulary`. Results are cached, since a grid shape recurs."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.list_constraints = cache(self._list_constraints)
        self.build_table = cache(self._build_table)

    def _build_table(
        self, grid: Grid, domain_name: str, uses_transform: bool, rarity: Rarity, candidate_count: int
    ) -> CheckTable:
        candidates = range(grid.observed_count, grid.observed_count + candidate_count)
        return CheckTable(self.list_constraints(grid, domain_name, uses_transform, rarity), candidates)

    def _list_constraints(
        self, grid: Grid, domain_name: str, uses_transform: bool, rarity: Rarity
    ) -> list[Constraint]:
        """Return the constraints over a domain.

        With the rarity "unrestricted", directions take any relation.
        """
        vocabulary = self.vocabulary
        relations = [
            term
            for term in vocabulary.get_terms("line_relations")
            if domain_name in term["over"] and ("move" in term.names) == uses_transform
        ]
        directions = [
            term
            for term in vocabulary.get_terms("directions")
            if term.name in grid.lines_by_direction | grid.crossings
        ]
        constraints = []
        for direction, relation in product(directions, relations):
            is_listed = rarity == "unrestricted" or relation.name in direction.get("only", [relation.name])
            is_listed &= direction.name in relation.get("directions", [direction.name])
            if not is_listed or relation.get("crossed", False) != (direction.name in grid.crossings):
                continue
            is_rare = relation.get("rare") or direction["prior"] < vocabulary.get_prior("usual_direction")
            orders = _list_orders(relation, rarity == "unrestricted")
            if domain_name in EXPENSIVE_DOMAINS and rarity != "unrestricted":
                is_usual = direction["prior"] >= vocabulary.get_prior("usual_direction")
                orders = (orders[:1] if uses_transform else orders) * is_usual
            for order in orders:
                if rarity != ("common" if is_rare or order else "rare"):
                    constraints.append(self._build_constraint(grid, relation, direction, order))
        return [constraint for constraint in constraints if constraint]

    def _build_constraint(self, grid: Grid, relation: Term, direction: Term, order: str) -> Constraint | None:
        """Return None if the relation does not constrain the missing cell, or if it would be a bare guess."""
        missing = grid.observed_count
        if relation.get("crossed"):
            pairs = grid.crossings[direction.name]
            lines = [line for _, line in pairs]
            checks = [_build_check(relation, "c", line, crossing) for crossing, line in pairs]
        elif "each" in relation.fields:
            lines = grid.lines_by_direction[direction.name]
            checks = list(_iterate_whole_line_checks(relation, lines))
        else:
            lines = split_into_windows(grid.lines_by_direction[direction.name])
            if order and any(len(line) < WINDOW_LENGTH for line in lines):
                return None
            lines = [tuple(line[n] for n in ROLE_ORDERS[order] if n < len(line)) for line in lines]
            checks = list(_iterate_window_checks(relation, lines))
        open_checks = [check for check in checks if check and missing in check.panels]
        context_checks = [check for check in checks if check and missing not in check.panels]
        is_pair = len(lines[0]) < WINDOW_LENGTH
        if not any(check.way_count <= MAX_TESTING_WAY_COUNT for check in open_checks):
            return None
        if not context_checks and not is_pair and len(lines) > 1:
            return None
        log_prior = (
            -relation.cost - direction.cost + (log(self.vocabulary.get_prior("role_order")) if order else 0)
        )
        if is_pair and not any(check.way_count <= MAX_TESTING_WAY_COUNT for check in context_checks):
            log_prior += log(self.vocabulary.get_prior("untested_relation"))
        if grid.is_analogy and direction.name == "columns":
            log_prior += log(self.vocabulary.get_prior("analogy_columns"))
        if not is_pair and not context_checks:
            log_prior += log(self.vocabulary.get_prior("bare_extrapolation"))
        line = [line for line in lines if missing in line][-1]
        return Constraint(relation, direction, order, line, context_checks, open_checks, log_prior, missing)


def _list_orders(relation: Term, is_unrestricted: bool) -> list[str]:
    """By default, a relation that only computes c from a and b takes its roles in every order."""
    is_ternary = not {"a", "b", "each"} & relation.fields.keys() and not relation.names & {"a0", "b0", "c0"}
    return [
        "",
        *(
            list(ROLE_ORDERS)[1:]
            if is_unrestricted
            else relation.get("orders", list(ROLE_ORDERS)[1:] * is_ternary)
        ),
    ]


def _bind_cells(line: Line, previous: Line) -> dict[str, int]:
    return dict(zip(CELL_NAMES, line)) | {f"{name}0": panel for name, panel in zip(CELL_NAMES, previous)}


def _build_check(
    relation: Term, name: str, line: Line, previous: Line, ways_field: str = "ways"
) -> Check | None:
    """Return the check of the cell `name`, or None if it has no rule or needs a cell that the lines lack."""
    rule, cells = relation.get(name), _bind_cells(line, previous)
    if rule is None or not rule.names & {"a", "b", "c", "a0", "b0", "c0"} <= cells.keys():
        return None
    way_count = max(1, int(relation.get(ways_field, (1, 1, 1))[CELL_NAMES.index(name)]))
    operands = tuple((cell, panel) for cell, panel in cells.items() if cell in rule.names)
    if rule.text in cells:  # all plain copies share one expression, and so one evaluation
        rule, operands = COPY, ((COPY.text, cells[rule.text]),)
    return Check(rule, operands, cells[name], way_count, relation.get("chance", 0.0))


def _iterate_window_checks(relation: Term, lines: Sequence[Line]) -> Iterator[Check | None]:
    """Yield a check for each cell when a line first reaches it, so that no cell is predicted twice."""
    if len(lines[-1]) < WINDOW_LENGTH and any(
        name in relation.fields and relation[name].names & {"c", "c0"} for name in "ab"
    ):
        return
    visited: set[int] = set()
    for number, line in enumerate(lines):
        # With `first_ways`, the first line is its own predecessor: the relation must be able to describe it.
        is_own_predecessor = number == 0 and "first_ways" in relation.fields
        previous = line if is_own_predecessor else lines[number - 1] if number else ()
        for name, panel in zip(CELL_NAMES, line):
            if panel not in visited:
                yield _build_check(
                    relation, name, line, previous, "first_ways" if is_own_predecessor else "ways"
                )
        visited.update(line)


def _iterate_whole_line_checks(relation: Term, lines: Sequence[Line]) -> Iterator[Check]:
    """Yield checks of the rule `each`, in which `others` and `previous` stand for lists of cells."""
    if not WINDOW_LENGTH < len(lines[0]) <= len(CELL_NAMES):
        return
    for previous, line in pairwise(lines):
        for target in line:
            cells = _bind_cells(tuple(panel for panel in line if panel != target), previous)
            names = list(cells)
            text = relation["each"].text.replace("others", ", ".join(names[: len(line) - 1]))
            rule = Rule(text.replace("previous", ", ".join(names[len(line) - 1 :])))
            yield Check(rule, tuple(cells.items()), target, MAX_TESTING_WAY_COUNT)
