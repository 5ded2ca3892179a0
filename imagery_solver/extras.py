"""Imports of optional dependencies."""

from importlib import import_module
from typing import Any

from .errors import InputError


def import_extra(module_name: str, extra: str, purpose: str) -> Any:
    """Return the module `module_name`, or raise an InputError that names the `extra` that `purpose` needs."""
    try:
        return import_module(module_name)
    except ImportError:
        package = module_name.partition(".")[0]
        raise InputError(
            f'{purpose} needs {package}: install the extra, as in pip install ".[{extra}]"'
        ) from None
