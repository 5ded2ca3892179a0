"""Escaping of user-supplied text for display."""

from unicodedata import category


def escape_control_characters(text: str) -> str:
    r"""Return `text` on one line, with non-printable characters replaced by escape sequences.

    >>> escape_control_characters("a\x1b[2J\nb")
    'a\\x1b[2J\\nb'
    """
    return "".join(
        char if char.isprintable() or category(char) == "Zs" else char.encode("unicode_escape").decode()
        for char in text
    )
