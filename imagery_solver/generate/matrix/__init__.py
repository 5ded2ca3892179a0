"""New matrices with known rules, in the styles of RAVEN and PGM."""

from .pgm import generate_pgm
from .raven import LAYOUTS, generate_raven
from .types import GeneratedMatrix, TrueRule

__all__ = ["LAYOUTS", "GeneratedMatrix", "TrueRule", "generate_pgm", "generate_raven"]
