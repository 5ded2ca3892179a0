"""The location of the built-in rule files and data."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """Return the `rules` or `data` directory: in the installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
