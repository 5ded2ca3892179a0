"""The template settings of every HTML page. User-supplied text is autoescaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def create_template_environment(package: str) -> Environment:
    """Return a Jinja environment for the `templates` directory of `package`."""
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
