"""The registry of measurements that rules and rule files may name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from inspect import getdoc
from pkgutil import walk_packages
from runpy import run_path
from typing import Any, TypeVar

from ..errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Measurement:
    """A Python function of one subject type (`of`), under its `name` in the rule language."""

    name: str
    of: str
    function: Callable[..., Any]

    @property
    def meaning(self) -> str:
        """The first paragraph of the function's docstring, on one line."""
        return " ".join((getdoc(self.function) or "").split("\n\n")[0].split())


MEASUREMENTS: dict[str, dict[str, Measurement]] = {}
USER_SUBJECTS: dict[str, str] = {}  # by name, the subject type of each measurement from outside the package


def measurement(of: str, name: str | None = None) -> Callable[[Function], Function]:
    """Register a function as a measurement of the subject type `of`.

    `name` is its name in the rule language, by default the function's own. A measurement of a scene object
    takes one object and returns a number, or NaN if undefined. Registering a name again replaces the
    earlier function.
    """
    if not isinstance(of, str):
        raise TypeError(f'of={of!r}: expected a subject type, as in @measurement(of="shape")')

    def register_function(function: Function) -> Function:
        registered_name = name or function.__name__
        MEASUREMENTS.setdefault(of, {})[registered_name] = Measurement(registered_name, of, function)
        if not getattr(function, "__module__", "").startswith(__package__):
            USER_SUBJECTS[registered_name] = of
        return function

    return register_function


def find_measurement(name: str, subjects: Iterable[str]) -> Measurement | None:
    """Return the measurement `name` of the first of `subjects` that has one."""
    return next((entry for of in subjects if (entry := MEASUREMENTS.get(of, {}).get(name))), None)


def list_measurements() -> list[Measurement]:
    """Return every measurement, after importing all modules that register one."""
    package = import_module(__package__)
    for module in walk_packages(package.__path__, f"{__package__}."):
        import_module(module.name)
    return [entry for entries in MEASUREMENTS.values() for entry in entries.values()]


def import_measurements(path: str) -> None:
    """Execute the Python file at `path`, which the user has named for the measurements that it registers."""
    try:
        run_path(path)
    except Exception as error:
        raise InputError(f"{path}: {type(error).__name__}: {error}") from error
