"""Keeps text from users and models as text in a terminal, a spreadsheet or Markdown."""

import re


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def for_spreadsheet(text: str) -> str:
    """A spreadsheet runs a cell that begins like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(text: str) -> str:
    return for_spreadsheet(printable(text))


def for_markdown(text: str) -> str:
    """An underscore within a word has no meaning there, and settings' names are full of them."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))
