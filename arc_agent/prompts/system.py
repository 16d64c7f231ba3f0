"""Puts a run's system prompt together. It names no game and gives no baseline."""

from pathlib import Path
from string import Template

from events.actions import RESET, Action
from events.values import Policy
from events.worlds import ARC, World

_ACTIONS_NAMED = 30
_WITH_NO_CODE = (
    "Start with no code: the harness learns simple rules from your steps. Try each action, then "
    "commit whole routes, or let run_bfs find one. Write a program only if the rules keep missing; "
    "its step may return learned(b, action) for what they get right."
)
_WITH_A_PROGRAM = "Write the game's rules as a program, and play the plans that write_code finds."
_COMPILED = (
    "- A board, or a state with each piece as a frozenset of cells, gets a compiled search of "
    "millions of moves a second from run_bfs (method auto). Guide it before writing a solver."
)
_GATES = {
    "certified": "One action is always allowed, as is a `probe` of up to 6 different actions, "
    "or of one 3 times. Other queues, and search, need a certified or untested model.",
    "checked": "The model is optional. One action is always allowed; a longer queue needs a model "
    "that loads, certified or not, or an `expect` for each step.",
}


def system_prompt(policy: Policy, world: World = ARC) -> str:
    parts = [policy.system_prompt or "\n".join([_shipped(policy, world), *_changes(policy), ""])]
    if policy.append_system_prompt:
        parts.append(policy.append_system_prompt)
    return "\n".join(parts)


def _shipped(policy: Policy, world: World) -> str:
    """The control shares the parts on the score and the game, so the two cannot drift apart."""
    if not policy.world_model:
        names = ["control_acting", "game", "control_advice"]
    elif policy.small:
        names = ["game", "small_method"]
    else:
        by_program = "" if policy.gate == "learned" else "_program"
        names = [f"method{by_program}", "game", "world_model", f"advice{by_program}"]
    values = {
        "free": "Thinking, looking and searching" if policy.world_model else "Thinking and looking",
        "rules": _rules(policy),
        "start": _WITH_NO_CODE if policy.gate == "learned" else _WITH_A_PROGRAM,
        "compiled": _COMPILED * (policy.planner and "run_bfs" not in policy.removed_tools),
        "paragraph": world.prompt,
        "actions": _actions(world),
        "board": _board(world),
    }
    names = ["introduction", f"score_{world.metric}", *names]
    return "\n\n".join(_part(name, world, values) for name in names)


def _rules(policy: Policy) -> str:
    rules = [_GATES[policy.gate]] if policy.gate in _GATES else []
    if not policy.stop_on_miss:
        rules.append("In this run a miss is reported, and does not end the queue.")
    if not policy.planner:
        rules.append("In this run there are no search tools: work your plans out yourself.")
    return " ".join(rules)


def _actions(world: World) -> str:
    forms = [
        f'"{world.written(Action(number))}{":x,y" * (number in world.positional_ids)}"'
        for number in world.ids
    ]
    text = f"Write actions as {', '.join(forms)}."
    if len(forms) > _ACTIONS_NAMED:
        text = f"Of the {len(forms)} actions you are told those that are legal. Write their names."
        text += ' One that takes a position is written "NAME:x,y".' * bool(world.positional)
    if world.positional and (world.pixels or world.cell != (1, 1)):
        name = world.written(Action(world.positional_ids[0]))
        text += f' "{name}:[x,y]" aims at a cell of the board.'
    if world.reset == "none":
        return f"{text} There is no RESET, so GAME OVER is final."
    reset = '"RESET"' if world.written(RESET) == "RESET" else f'"{RESET}" is RESET, which'
    return f"{text} {reset} restarts the level. After GAME OVER only RESET works."


def _board(world: World) -> str:
    if world.cell == (1, 1):
        return "The board is the grid itself, and its letters are the grid's glyphs."
    return (
        "The board cuts the grid into cells of {}×{} glyphs, and gives each look a letter; [x,y] "
        "is a cell of it, and (x,y) a place in the grid."
    ).format(*world.cell)


def _changes(policy: Policy) -> list[str]:
    """Say where the run's config makes the shipped prompt untrue."""
    lines = []
    if policy.modules:
        names = ", ".join(module.name for module in policy.modules)
        lines.append(f"- In this run your code may also import: {names}.")
    if policy.world_model and policy.removed_tools:
        lines.append(f"- In this run you do not have: {', '.join(policy.removed_tools)}.")
    return lines


def _part(name: str, world: World, values: dict[str, str]) -> str:
    """A line that begins with [pixels] or [symbols] is only for that kind of world."""
    own, other = ("[pixels] ", "[symbols] ")[:: 1 if world.pixels else -1]
    lines = Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines()
    kept = [
        Template(line.removeprefix(own)).substitute(values)
        for line in lines
        if not line.startswith(other) and (line != "$paragraph" or world.prompt)
    ]
    return "\n".join(kept).rstrip()
