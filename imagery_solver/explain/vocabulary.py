"""The vocabulary as tables: every term of the rule files, and every measurement that they may name."""

from collections.abc import Iterator
from dataclasses import dataclass
from inspect import getdoc
from operator import attrgetter

from ..engine.schema import SECTIONS
from ..engine.vocabulary import Vocabulary
from ..predicates.primitives import PRIMITIVES, Primitive
from ..predicates.registry import list_measurements

MEASUREMENTS = "measurements"
PAGE_HEADER = """\
# Vocabulary

The terms in `rules/`, by section, and every measurement that a definition may name.
[rules.md](rules.md) explains how to write rules with them and how to add your own.
`imagery-solver rules --section priors` and `--section sentences` list the priors and sentence templates.
This page is generated: `imagery-solver rules --markdown > docs/vocabulary.md`."""
CODE_FIELDS = ("name", "means", "by", "written")


@dataclass(frozen=True)
class Listing:
    """One section's entries, each as its name and the fields that it gives."""

    section: str
    about: str
    entries: list[dict[str, str]]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(field for entry in self.entries for field in entry))


def list_vocabulary(vocabulary: Vocabulary) -> list[Listing]:
    """Return a listing for each section, and last the measurements."""
    listings = [
        Listing(
            name,
            section.about,
            [
                {"name": term.name} | {field: _format_value(value) for field, value in term.fields.items()}
                for term in vocabulary[name].values()
            ],
        )
        for name, section in SECTIONS.items()
    ]
    forms = next(listing for listing in listings if listing.section == "forms")
    list_measurements()  # registers the primitives
    forms.entries[:0] = [
        _describe_primitive(each) for name, each in PRIMITIVES.items() if name not in vocabulary["forms"]
    ]
    measurements = [
        {"name": entry.name, "of": entry.of, "meaning": entry.meaning}
        for entry in sorted(list_measurements(), key=attrgetter("of", "name"))
    ]
    return [*listings, Listing(MEASUREMENTS, "A function in Python, of the subject `of`.", measurements)]


def _describe_primitive(primitive: Primitive) -> dict[str, str]:
    arguments = ", ".join(value_type.name.lower() for value_type in primitive.argument_types)
    return {
        "name": primitive.name,
        "written": f"{primitive.name}({arguments})",
        "prior": f"{primitive.prior:g}",
        "meaning": getdoc(primitive.evaluate) or "",
    }


def format_markdown(listings: list[Listing]) -> str:
    """Return the page that documents the vocabulary."""
    contents = ", ".join(f"[{listing.section}](#{listing.section})" for listing in listings)
    return "\n\n".join(
        [PAGE_HEADER, f"Sections: {contents}.", *("\n".join(_format_table(listing)) for listing in listings)]
    )


def _format_value(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else " ".join(str(value).split())


def _format_table(listing: Listing) -> Iterator[str]:
    columns = listing.columns
    yield f"## {listing.section}\n\n{listing.about}\n"
    yield f"| {' | '.join(columns)} |\n|{' --- |' * len(columns)}"
    for entry in listing.entries:
        cells = (f"`{entry[c]}`" if c in CODE_FIELDS and c in entry else entry.get(c, "") for c in columns)
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
