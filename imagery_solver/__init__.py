"""Solve Raven's matrices and Bongard problems from pixels, with no learning, and say why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import check, solve
    from .errors import InputError
    from .evaluation.audit.findings import audit
    from .evaluation.comparison import compare
    from .evaluation.exporting import export
    from .evaluation.running import evaluate
    from .formats.datasets.catalogue import Selection
    from .formats.loading import load
    from .perceiving import perceive
    from .predicates.registry import measurement
    from .problems import BongardProblem, MatrixProblem, OddOneOutProblem
    from .solutions import BongardSolution, MatrixSolution, OddOneOutSolution

__version__ = "0.3.0"
__all__ = [
    "BongardProblem",
    "BongardSolution",
    "InputError",
    "MatrixProblem",
    "MatrixSolution",
    "OddOneOutProblem",
    "OddOneOutSolution",
    "Selection",
    "audit",
    "check",
    "compare",
    "evaluate",
    "export",
    "load",
    "measurement",
    "perceive",
    "solve",
]

# Imported on first use, so that the command's help need not wait for NumPy.
_HOMES = {
    "BongardProblem": "problems",
    "BongardSolution": "solutions",
    "InputError": "errors",
    "MatrixProblem": "problems",
    "MatrixSolution": "solutions",
    "OddOneOutProblem": "problems",
    "OddOneOutSolution": "solutions",
    "Selection": "formats.datasets.catalogue",
    "audit": "evaluation.audit.findings",
    "check": "api",
    "compare": "evaluation.comparison",
    "evaluate": "evaluation.running",
    "export": "evaluation.exporting",
    "perceive": "perceiving",
    "load": "formats.loading",
    "measurement": "predicates.registry",
    "solve": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
