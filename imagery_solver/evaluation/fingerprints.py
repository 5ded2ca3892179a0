"""Fingerprints and versions that identify the solver behind a result."""

import hashlib
import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

from .. import __version__
from ..resources import shipped

LIBRARIES = ("numpy", "scipy", "opencv-python-headless", "opencv-python", "scikit-image", "shapely", "pillow")


def compute_solver_identity(user_sources: Iterable[bytes] = ()) -> dict[str, str]:
    """Return the package version, and a fingerprint of the built-in rule files and `user_sources`."""
    hasher = hashlib.sha256()
    for content in [*(path.read_bytes() for path in sorted(shipped("rules").glob("*.yaml"))), *user_sources]:
        hasher.update(hashlib.sha256(content.replace(b"\r\n", b"\n")).digest())
    return {"version": __version__, "rules": hasher.hexdigest()[:16]}


def collect_versions() -> dict[str, str]:
    versions_by_name = {"imagery-solver": __version__, "python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            versions_by_name[library] = version(library)
    return versions_by_name
