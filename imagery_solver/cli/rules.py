"""`imagery-solver rules`: the vocabulary, validated and listed."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ..errors import InputError
from ..text import escape_control_characters

if TYPE_CHECKING:
    from ..explain.vocabulary import Listing

EXAMPLE = """\b
Example:
  imagery-solver rules --section concepts
  imagery-solver rules my.yaml
"""
INTERNAL_SECTIONS = ("sentences", "priors")  # no rule names their entries, so they are listed on request
PRINTED_FIELDS = ("written", "says", "meaning", "value", "why", "means", "by", "where")


@click.command(epilog=EXAMPLE)
@click.argument("files", nargs=-1)
@click.option("--rules", multiple=True, metavar="FILE", help="A rule file to add, and list with the rest.")
@click.option("--section", metavar="NAME", help="List one section, such as concepts, forms or measurements.")
@click.option("--json", "as_json", is_flag=True, help="Print every field, as JSON.")
@click.option("--markdown", is_flag=True, help="Print the reference page docs/vocabulary.md.")
def command(
    files: tuple[str, ...], rules: tuple[str, ...], section: str | None, as_json: bool, markdown: bool
) -> None:
    """List and validate the vocabulary.

    Given FILES, it validates them and lists only their terms.
    """
    from dataclasses import replace

    from ..engine.rule_files import load_vocabulary
    from ..engine.validation import find_unused_terms, validate_vocabulary
    from ..explain.vocabulary import format_markdown, list_vocabulary

    vocabulary = load_vocabulary([*rules, *files])
    validate_vocabulary(vocabulary, load_vocabulary())
    for error in find_unused_terms(vocabulary, load_vocabulary()):
        raise error
    listings = list_vocabulary(vocabulary)
    sections = [listing.section for listing in listings]
    if section and section.lower() not in sections:
        raise InputError(f"unknown section {section!r}; there are {', '.join(sections)}")
    if files:
        file_terms = {(term.section, term.name) for term in vocabulary.terms if term.source in files}
        listings = [
            replace(
                listing, entries=[e for e in listing.entries if (listing.section, e["name"]) in file_terms]
            )
            for listing in listings
        ]
    if section:
        listings = [listing for listing in listings if listing.section == section.lower()]
    elif not (files or as_json):
        listings = [listing for listing in listings if listing.section not in INTERNAL_SECTIONS]
    listings = [listing for listing in listings if listing.entries]
    if as_json:
        click.echo(json.dumps({listing.section: listing.entries for listing in listings}))
    elif markdown:
        click.echo(format_markdown(listings))
    else:
        for listing in listings:
            click.echo("\n".join(_format_listing(listing)))
        click.echo(f"The vocabulary is valid: {len(vocabulary.terms)} terms.")


def _format_listing(listing: "Listing") -> Iterator[str]:
    yield f"{listing.section}: {listing.about}"
    names = [entry["name"] + (f" ({entry['of']})" if "of" in entry else "") for entry in listing.entries]
    width = max(map(len, names))
    for name, entry in zip(names, listing.entries):
        line = f"  {name:{width}}  " + "  |  ".join(
            entry[field] for field in PRINTED_FIELDS if field in entry
        )
        yield escape_control_characters(line)
    yield ""
