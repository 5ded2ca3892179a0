"""The solver configuration of a run, picklable for workers that share no disk or module with the client."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from inspect import getsource
from pathlib import Path
from tempfile import TemporaryDirectory

from ..api import BASELINES, solve, validate_method
from ..engine.exclusion import exclude_terms
from ..engine.rule_files import RuleFiles, list_rule_paths, load_vocabulary
from ..engine.vocabulary import Vocabulary
from ..errors import InputError
from ..predicates.registry import MEASUREMENTS, USER_SUBJECTS, Measurement, list_measurements, measurement
from ..problems import Problem
from ..solutions import AnySolution
from .fingerprints import compute_solver_identity

_PACKAGE = __name__.partition(".")[0]


@dataclass(frozen=True)
class Solver:
    method: str = "auto"
    all_turns: bool = False
    rule_files: tuple[tuple[str, bytes], ...] = ()  # each one's name and content
    measurements: tuple[Measurement, ...] = ()  # the user's own
    sources: tuple[bytes, ...] = ()  # of those measurements
    similarity: str | None = None
    exclude: tuple[str, ...] = ()

    @classmethod
    def create_validated(
        cls,
        method: str,
        all_turns: bool,
        rules: RuleFiles,
        similarity: str | None = None,
        exclude: Iterable[str] | str = (),
    ) -> "Solver":
        """Return a Solver, raising InputError once for invalid arguments instead of once per problem."""
        validate_method(method)
        if similarity is not None and f"{method}-{similarity}" not in BASELINES:
            raise InputError(
                f"similarity={similarity!r}: expected jaccard, tversky or hausdorff, with method='affine'"
            )
        paths = list_rule_paths(rules)
        user_defined = list_user_measurements(load_vocabulary(paths))
        if excluded := tuple(sorted({exclude} if isinstance(exclude, str) else set(exclude))):
            exclude_terms(load_vocabulary(paths), frozenset(excluded))
        files = tuple((str(path), Path(path).read_bytes()) for path in paths)
        return cls(
            method,
            all_turns,
            files,
            user_defined,
            tuple(map(_get_source, user_defined)),
            similarity,
            excluded,
        )

    def compute_identity(self) -> dict[str, str]:
        return compute_solver_identity([*(content for _, content in self.rule_files), *self.sources])

    def register_rules(self) -> None:
        """Register the user's measurements and load the rule files in this process."""
        for name in USER_SUBJECTS.keys() - {entry.name for entry in self.measurements}:
            del USER_SUBJECTS[name]  # left on a cluster's worker by an earlier run
        if self.measurements:
            list_measurements()  # else a built-in one that is imported later would replace the user's
        for user_defined in self.measurements:
            measurement(user_defined.of, name=user_defined.name)(user_defined.function)
        load_vocabulary(self._get_rule_paths())

    def solve(self, problem: Problem) -> AnySolution:
        try:
            return solve(
                problem, self.method, self._get_rule_paths(), similarity=self.similarity, exclude=self.exclude
            )
        except InputError as error:
            message = str(error)
        for path, (name, _) in zip(self._get_rule_paths(), self.rule_files):
            message = message.replace(str(path), name)
        raise InputError(message)

    def _get_rule_paths(self) -> list[Path]:
        return _materialize_rule_files(self.rule_files, self.sources)[1] if self.rule_files else []


def list_user_measurements(vocabulary: Vocabulary) -> tuple[Measurement, ...]:
    """Return the measurements that the vocabulary names, and that were registered outside this package."""
    registered = (entry for entries in MEASUREMENTS.values() for entry in entries.values())
    user_defined = [
        entry for entry in registered if str(entry.function.__module__).partition(".")[0] != _PACKAGE
    ]
    named = {name for term in vocabulary.terms for name in (term.name, *term.names)} if user_defined else ()
    return tuple(
        sorted((entry for entry in user_defined if entry.name in named), key=lambda e: (e.of, e.name))
    )


def _get_source(user_defined: Measurement) -> bytes:
    with suppress(OSError, TypeError):
        return getsource(user_defined.function).encode()
    return user_defined.name.encode()  # typed at a prompt, which keeps no source


@cache
def _materialize_rule_files(
    rule_files: tuple[tuple[str, bytes], ...], sources: tuple[bytes, ...]
) -> tuple[TemporaryDirectory, list[Path]]:
    """Write `rule_files` to a temporary directory, once per worker. The cache keeps the directory alive.

    `sources` is part of the cache key because a vocabulary is cached by path and holds its measurements.
    """
    directory = TemporaryDirectory()
    paths = [Path(directory.name, f"{number}.yaml") for number in range(len(rule_files))]
    for path, (_, content) in zip(paths, rule_files):
        path.write_bytes(content)
    return directory, paths
