"""What the player's own code raised or printed, as text."""

from arc_agent.text.paging import page
from events.values import CodeError

_PRINTED_CHARACTERS = 1500


def code_error(error: CodeError) -> str:
    where = [f"step {error.step}"] if error.step is not None else []
    where += [f"line {error.line}"] if error.line else []
    where += [f"in {error.function}"] if error.function else []
    times = f" ({error.count:,} times)" if error.count > 1 else ""
    place = f" at {', '.join(where)}" if where else ""
    source = f"\n    {error.source}" if error.source else ""
    return f"Error{place}{times}: {error.message}{source}"


def printed(output: str) -> list[str]:
    shown = page(output, hint="print less", most=_PRINTED_CHARACTERS).rstrip()
    return [f"The model printed:\n{shown}"] if output else []
