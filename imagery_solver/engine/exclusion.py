"""Ablation: a vocabulary whose search omits some terms, or whole families of terms."""

from difflib import get_close_matches
from functools import lru_cache

from ..errors import InputError
from ..predicates.primitives import PRIMITIVES
from ..predicates.registry import list_measurements
from .enumeration import SEGMENTATIONS
from .vocabulary import Vocabulary

SEARCHED_SECTIONS = (
    *("concepts", "kinds", "wholes", "quantities", "extremes", "relations"),
    *("attributes", "layers", "line_relations", "directions", "moves", "tiers"),
)
PROTOTYPE_RULES = ("same_figures", "same_styles", "same_ink")


@lru_cache(maxsize=8)
def exclude_terms(vocabulary: Vocabulary, names: frozenset[str]) -> Vocabulary:
    """Return `vocabulary` without the terms, primitives, segmentations and families `names` in its search."""
    list_measurements()  # registers the primitives
    families = vocabulary["families"]
    known = {
        *PRIMITIVES,
        *SEGMENTATIONS,
        *PROTOTYPE_RULES,
        *(name for section in SEARCHED_SECTIONS for name in vocabulary[section]),
    }
    if unknown := names - known - families.keys():
        matches = get_close_matches(min(unknown), [*known, *families], 1)
        hint = f"did you mean {matches[0]!r}?" if matches else f"the families are {', '.join(families)}"
        raise InputError(f"exclude={min(unknown)!r} is neither a term nor a family; {hint}")
    members = [member for name in names if name in families for member in families[name]["terms"]]
    return Vocabulary(vocabulary.terms, names.union(members))
