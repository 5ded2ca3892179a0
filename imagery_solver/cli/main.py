"""The `imagery-solver` command: subcommand dispatch and one-line error reporting."""

import errno
import logging
import os
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

from .. import __version__
from ..errors import InputError
from ..text import escape_control_characters

# Each is a module of this package that defines `command`.
COMMANDS = (
    "demo",
    "solve",
    "check",
    "describe",
    "evaluate",
    "export",
    "compare",
    "audit",
    "generate",
    "rules",
)
OUTPUT_ERRORS = (errno.EPIPE, errno.EBADF, errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
EXAMPLES = """\b
Examples:
  imagery-solver demo
  imagery-solver solve puzzle.png --report why.html
  imagery-solver solve --help
"""


class CommandInputError(click.ClickException):
    exit_code = 2


class LazyCommandGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"{__package__}.{name}").command if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        if sys.stdout is None:
            raise CommandInputError("cannot write to standard output: it is closed")
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except OSError as error:
            if error.errno not in OUTPUT_ERRORS:
                raise
            if sys.stdout is sys.__stdout__:  # else the interpreter's final flush fails again
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            target = escape_control_characters(str(error.filename or "the output"))
            raise CommandInputError(f"cannot write {target}: {error.strerror}") from None
        except InputError as error:
            raise CommandInputError(escape_control_characters(str(error))) from None


@click.group(cls=LazyCommandGroup, epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Solve Raven's matrices and Bongard problems from pixels, and say why."""
    if isinstance(sys.stdout, TextIOWrapper):  # a file name may not be encodable in the locale's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.stderr and sys.stderr.isatty():  # show the library's progress messages
        logging.basicConfig(format="%(message)s")
        logging.getLogger("imagery_solver").setLevel(logging.INFO)
