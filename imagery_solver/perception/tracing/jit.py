"""Numba decorators for the tracer's inner loops.

Compilation takes about 10 ms per line. Only hot loops are compiled, and they use only arithmetic and
indexing: a list, a sort or an array expression adds much more code to compile.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from numba import njit
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from ..geometry import curves
from . import styles

F = TypeVar("F", bound=Callable[..., Any])

# These fastmath flags allow reciprocals and fused multiply-add, but preserve infinity and NaN.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "fastmath": {"arcp", "contract", "nsz"}}
_INNER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True, "_nrt": False}


@cache
def _log_compilation_once() -> None:
    logging.getLogger(__name__).info("Compiling the stroke tracer. This takes a few seconds on first use.")


class _OptionalCache(FunctionCache):
    """A disk cache that falls back to compilation if it cannot be read or written."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        with suppress(OSError):
            if (result := super().load_overload(signature, target_context)) is not None:
                return result
        _log_compilation_once()

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)


def jit_compile(function: F) -> F:
    """Compile `function` on its first call from Python, with a disk cache if one is writable."""
    dispatcher = njit(function, **_OPTIONS)
    with suppress(RuntimeError):  # no cache directory is writable
        dispatcher._cache = _OptionalCache(function)
    return dispatcher


def jit_inline(function: F) -> F:
    """Inline `function` into its compiled callers. It cannot allocate arrays or be called from Python."""
    return njit(function, **_INNER_OPTIONS)


def register_for_jit(function: F) -> F:
    """Make `function` callable from compiled code. Python callers get the interpreted function."""
    return register_jitable(**_INNER_OPTIONS)(function)


# These modules do not import Numba, since graphs and generated drawings have no need of it.
for _function in (
    *(
        curves.dot_product,
        curves.make_unit_vector,
        curves.evaluate_curve,
        curves.evaluate_tangent,
        curves.project_onto_curve,
        curves.make_curve,
    ),
    *(styles.count_path_vertices, styles.get_path_vertex),
):
    register_for_jit(_function)
