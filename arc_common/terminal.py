"""Keeps text from models, games and services from giving orders to a terminal."""

import re

# Controls other than tab and newline, what reverses the direction of text, and lone surrogates.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]",
)


def printable(text: str, one_line: bool = False) -> str:
    r"""Spell out each control character, as `\u001b`. Tabs and newlines stay, or become spaces.

    JSON spells them the same way, so a JSON document keeps its meaning.
    """
    text = re.sub(r"\r\n?|[\n\t]", " ", text) if one_line else text.replace("\r\n", "\n")
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
