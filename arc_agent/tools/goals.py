"""The short forms of a search's goal, such as "reach D", as Python over a board."""

import re

from arc_agent.context import EpisodeContext
from arc_agent.readings import RulesView
from arc_agent.tools.definition import ToolError

_PLACE = r"(?:\[(?P<x>\d{1,3}), ?(?P<y>\d{1,3})\]|(?P<letters>[^\s\[]\S*))"
# None of these is of any use as Python, so an expression is never taken for one.
_SHORT = re.compile(rf"(?:(?P<verb>reach|no|cover)|(?P<things>\S+) on) {_PLACE}")


async def goal_expression(context: EpisodeContext, goal: str | None) -> str | None:
    terms = [_SHORT.fullmatch(term.strip()) for term in (goal or "").split(" and ")]
    if not all(terms):
        return goal or None
    view = await context.sandboxes.read_rules()
    return " and ".join(_expression(term, view) for term in terms if term)


def _expression(term: re.Match[str], view: RulesView) -> str:
    verb, things, letters = term["verb"], term["things"], term["letters"]
    named = (things or "") + (letters or "")
    if missing := [letter for letter in named if letter not in view.letters]:
        raise ToolError(f"goal: the game has shown no {missing[0]}")
    if verb == "reach" and not view.avatar:
        raise ToolError('goal: it is not known yet which thing moves. Name it, as in "C on D"')
    things = things or view.avatar
    if letters is None:
        if verb in ("no", "cover"):
            raise ToolError(f"goal: `{verb}` takes letters, and not a cell")
        return f"state[{int(term['x'])}, {int(term['y'])}] in {things!r}"
    if verb == "no":
        return f"{letters!r} not in state"
    if verb == "cover":
        return f"all(state[c] not in {letters + things!r} for c in state.start.all({letters!r}))"
    # A letter that is collected lies under nothing, so its present cells count too.
    cells = [tuple(cell) for letter in letters for cell in view.letters[letter]]
    is_on = f"(state.under(c) in {letters!r} or c in {cells} for c in state.all({things!r}))"
    return f"any{is_on}" if verb else f"{things!r} in state and all{is_on}"
