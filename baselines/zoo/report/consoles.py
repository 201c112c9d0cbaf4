"""Printing to any terminal or pipe."""

import io
import sys

from rich.console import Console


def escape_what_the_output_lacks() -> None:
    """Make stdout write an escape, as stderr does, for a character that an encoding such as cp1252 does not have."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors in ("strict", "surrogateescape"):
        sys.stdout.reconfigure(errors="backslashreplace")


def plain(soft_wrap: bool = False) -> Console:
    """Return a console that takes no text for markup."""
    escape_what_the_output_lacks()
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=soft_wrap)
