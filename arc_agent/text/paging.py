"""Cuts a long text to the size of one tool result."""

MAX_CHARACTERS = 12_000


def page(text: str, offset: int = 0, hint: str = "go on with offset={end}") -> str:
    """Cut the text at the end of a line within MAX_CHARACTERS, and say how to get the rest."""
    if len(text) - offset <= MAX_CHARACTERS:
        return text[offset:]
    limit = offset + MAX_CHARACTERS - 200
    end = text.rfind("\n", offset + MAX_CHARACTERS // 2, limit) + 1 or limit
    return f"{text[offset:end]}[{len(text) - end:,} more characters: {hint.format(end=end)}]"
