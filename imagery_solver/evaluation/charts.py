"""Bar charts of accuracy, as SVG."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from jinja2 import Environment

from ..explain.pages import create_template_environment
from ..text import escape_control_characters
from .tables import format_percentage


class Bar(NamedTuple):
    """A bar of length `fraction` in [0, 1]. With `fraction` None it is a heading for the bars below it."""

    label: str
    fraction: float | None = None
    interval: Sequence[float] = ()
    style: str = "measured"  # or "model", "published", "symbols"
    marker: float | None = None  # a reference level, such as chance


@cache
def load_templates() -> Environment:
    environment = create_template_environment(__package__)
    environment.filters |= {"format_percentage": format_percentage, "printable": escape_control_characters}
    return environment


def render_bar_chart(title: str, bars: Sequence[Bar]) -> str:
    return load_templates().get_template("chart.svg.j2").render(title=title, bars=bars)
