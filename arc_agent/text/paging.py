"""Cuts a long text to the size of one tool result."""

MAX_CHARACTERS = 12_000


def page(
    text: str, offset: int = 0, hint: str = "go on with offset={end}", most: int = MAX_CHARACTERS
) -> str:
    """Cut the text at the end of a line within `most` characters, and say how to get the rest."""
    if len(text) - offset <= most:
        return text[offset:]
    limit = offset + most - 200
    end = text.rfind("\n", offset + most // 2, limit) + 1 or limit
    return f"{text[offset:end]}[{len(text) - end:,} more characters: {hint.format(end=end)}]"
