"""Stroke recovery: from pixels to styled lines and arcs. The method is in docs/perception.md."""

from .recovery import recover_strokes

__all__ = ["recover_strokes"]
