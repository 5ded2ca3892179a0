"""`solve` and `check`: a problem goes to its objective, and the inference to its explanation."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, overload

from .engine.parser import Rule
from .engine.rule_files import RuleFiles, list_rule_paths, load_vocabulary
from .engine.vocabulary import Vocabulary
from .errors import InputError
from .problems import BongardProblem, MatrixProblem, OddOneOutProblem, Problem
from .solutions import AnySolution, BongardSolution, MatrixSolution, OddOneOutSolution

BASELINES = ("affine", "affine-jaccard", "affine-tversky", "affine-hausdorff", "fractal")
METHODS = ("auto", "imagery", "symbolic", *BASELINES)


@overload
def solve(
    problem: MatrixProblem, method: str = ..., rules: RuleFiles = ..., **options: Any
) -> MatrixSolution: ...
@overload
def solve(
    problem: BongardProblem, method: str = ..., rules: RuleFiles = ..., **options: Any
) -> BongardSolution: ...
@overload
def solve(
    problem: OddOneOutProblem, method: str = ..., rules: RuleFiles = ..., **options: Any
) -> OddOneOutSolution: ...
def solve(  # type: ignore[misc]
    problem: Problem,
    method: str = "auto",
    rules: RuleFiles = (),
    *,
    exclude: Iterable[str] | str = (),
    similarity: str | None = None,
) -> AnySolution:
    """Find the rule of `problem`, answer by it, and explain the answer.

    The `method` "imagery" uses only pixel operators, "symbolic" only rules over measurements, and "auto"
    both. `rules` names rule files that add to the vocabulary. `exclude` names terms, or families of terms,
    that the search must not use. The methods "affine" and "fractal" are classical baselines for matrices;
    "affine" takes a `similarity` of "jaccard" (the default), "tversky" or "hausdorff".
    """
    if similarity is not None and (method := f"{method}-{similarity}") not in BASELINES:
        raise InputError(
            f"similarity={similarity!r}: expected jaccard, tversky or hausdorff, with method='affine'"
        )
    validate_method(method)
    return _run_solver(
        problem,
        method,
        list_rule_paths(rules),
        frozenset([exclude] if isinstance(exclude, str) else exclude),
        None,
    )


@overload
def check(problem: MatrixProblem, rule: Rule | str, rules: RuleFiles = ...) -> MatrixSolution: ...
@overload
def check(problem: BongardProblem, rule: Rule | str, rules: RuleFiles = ...) -> BongardSolution: ...
@overload
def check(problem: OddOneOutProblem, rule: Rule | str, rules: RuleFiles = ...) -> OddOneOutSolution: ...
def check(problem: Problem, rule: Rule | str, rules: RuleFiles = ()) -> AnySolution:
    """Answer `problem` by `rule` alone. The solution's `details.findings` give its value in each panel."""
    return _run_solver(problem, "auto", list_rule_paths(rules), frozenset(), Rule(str(rule)))


def validate_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"method is one of {', '.join(METHODS)}, not {method!r}")


def _run_solver(
    problem: Problem,
    method: str,
    paths: list[str | PathLike[str]],
    excluded: frozenset[str],
    rule: Rule | None,
) -> AnySolution:
    vocabulary = load_vocabulary(paths)
    if excluded:
        from .engine.exclusion import exclude_terms

        vocabulary = exclude_terms(vocabulary, excluded)
    solution = _build_solution(problem, method, vocabulary, rule)
    return replace(solution, _solve_again=partial(_run_solver, problem, method, paths, excluded, rule))


def _build_solution(problem: Problem, method: str, vocabulary: Vocabulary, rule: Rule | None) -> AnySolution:
    # Each objective is imported on first use, so that a matrix does not wait for the others' modules.
    if method in BASELINES:
        from .solvers.baselines.solver import solve_baseline

        return solve_baseline(problem, *method.split("-"))
    if isinstance(problem, MatrixProblem):
        from .explain.matrix import MatrixExplainer, MatrixInference

        return MatrixExplainer(MatrixInference(problem, vocabulary, method, rule)).build_solution()
    if isinstance(problem, BongardProblem):
        from .explain.bongard import BongardExplainer, BongardInference

        return BongardExplainer(BongardInference(problem, vocabulary, method, rule)).build_solution()
    if isinstance(problem, OddOneOutProblem):
        from .explain.odd_one_out import OddOneOutExplainer, OddOneOutInference

        return OddOneOutExplainer(OddOneOutInference(problem, vocabulary, method, rule)).build_solution()
    raise InputError(
        "expected a MatrixProblem, a BongardProblem or an OddOneOutProblem,"
        f" not {type(problem).__name__}; see load()"
    )
