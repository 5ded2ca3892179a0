"""What a rule file may hold: its sections, and each section's fields."""

from dataclasses import dataclass, field

from ..predicates.comparisons import DEFINITION_FUNCTIONS
from .parser import Rule

FORMAT_VERSION = 1
POSITIVE_FIELDS = ("free", "levels", "step", "period", "max_feature_count")


@dataclass(frozen=True)
class Section:
    """The fields of one section's entries. `Rule` marks an expression; `str` is a word or a sentence."""

    required: dict[str, type]
    optional: dict[str, type] = field(default_factory=dict)
    # Names that an expression here may use besides measurements and other entries.
    variables: frozenset[str] = frozenset()
    about: str = ""  # what an entry is, for the vocabulary's page


SECTIONS = {
    "concepts": Section(
        about="A named property of a subject (`of`), defined over that subject's measurements and concepts.",
        required={"of": str, "means": Rule, "says": str},
        optional={"denies": str, "prior": float, "usual": float, "plural": str, "sort": str, "basic": bool},
        variables=frozenset(DEFINITION_FUNCTIONS),
    ),
    "kinds": Section(
        about="A kind of object in a scene, found by the measurement of the same name. `are` lists what it"
        " counts as.",
        required={"are": list, "says": str, "plural": str},
        optional={"prior": float, "meets": list, "composes": bool, "segmentation": str},
    ),
    "wholes": Section(
        about="The object that a set of objects forms, found by the measurement of the same name.",
        required={"are": list, "from": list, "fewest": int, "says": str},
        optional={"prior": float, "meets": list},
    ),
    "quantities": Section(
        about="The words for a measurement, and how finely it is seen. With `one`, it is a whole number"
        " of something.",
        required={"of": str, "says": str},
        optional={
            "prior": float,
            "step": float,
            "relative": bool,
            "compares": bool,
            "period": float,
            "to": str,
        }
        | dict.fromkeys(("one", "high", "low", "more", "less"), str),
    ),
    "extremes": Section(
        about="The one member of a set that has the most of something.",
        required={"of": str, "by": Rule, "says": str},
        optional={"prior": float},
    ),
    "relations": Section(
        about="A relation of one object (`of`) to another (`to`), defined over measurements of the pair.",
        required={"of": str, "means": Rule, "says": str},
        optional={"to": str, "mutually": str, "sort": str, "prior": float, "selects": bool},
        variables=frozenset({*DEFINITION_FUNCTIONS, "first", "second"}),
    ),
    "forms": Section(
        about="A form of statement about scenes: how it is written, its prior and its wording.",
        required={"written": str, "prior": float},
        optional={"says": str, "denies": str},
    ),
    "attributes": Section(
        about="What a matrix's rules are about: the measurement of this name, taken of each layer in each"
        " cell, or else of each figure.",
        required={"noun": str, "levels": float, "free": float},
        optional={
            "rises": str,
            "falls": str,
            "implied_by": list,
            "covered_by": list,
            "rare": bool,
            "subtle": bool,
        },
    ),
    "layers": Section(
        about="A part of a matrix's panels that may follow rules of its own: the figures `where` something"
        " holds, or what perception finds under this name.",
        required={"says": str},
        optional={"split": str, "prior": float, "where": Rule, "written": str, "owns": bool},
        variables=frozenset({*DEFINITION_FUNCTIONS, "least", "most"}),
    ),
    "line_relations": Section(
        about="How the cells a, b, c of a line in a matrix follow from those before, and from the last"
        " line's.",
        required={"over": list, "prior": float, "says": str},
        optional=dict.fromkeys(("a", "b", "c", "each"), Rule)
        | dict.fromkeys(("ways", "first_ways", "orders", "directions"), list)
        | {"chance": float, "crossed": bool, "rare": bool, "arithmetic": bool, "says_of_several": str},
        variables=frozenset(
            {"a", "b", "c", "a0", "b0", "c0", "others", "previous"}
            | {"move", "mapped", "rotated", "both", "one_of", "unused", "above", "sharing", "abs"}
        ),
    ),
    "directions": Section(
        about="The ways in which lines run through a matrix.",
        required={"prior": float, "says": str},
        optional={"only": list},
    ),
    "moves": Section(about="What `move` may do in a relation.", required={"prior": float, "says": str}),
    "tiers": Section(
        about="One step of the search: the features of some segmentations, for some puzzle types.",
        required={"puzzles": list, "segmentations": list},
        optional=dict.fromkeys(("kinds", "favours", "disfavours"), list)
        | {
            "total_odds": float,
            "analogy_factor": float,
            "max_feature_count": int,
            "constraints": str,
            "stop": str,
            "rare": bool,
        },
    ),
    "families": Section(about="Terms that `exclude` removes together.", required={"terms": list}),
    "priors": Section(
        about="A named number: a prior probability or a tolerance.",
        required={"value": float, "why": str},
        optional={"unit": str},
    ),
    "sentences": Section(about="Wording that belongs to no single term.", required={"says": str}),
}
