"""Puts a run's system prompt together. It names no game and gives no baseline."""

from pathlib import Path
from string import Template

from events.values import Policy

_GATES = {
    "certified": "One action is always allowed, and so is a `probe` of up to 6 different actions, "
    "or of one action 3 times. Other queues, and search, need a certified or untested model.",
    "checked": "The model is optional. One action is always allowed; a longer queue needs a model "
    "that loads, certified or not, or your own expectations (`expect`) for each step.",
}


def system_prompt(policy: Policy) -> str:
    shipped = _method_prompt(policy) if policy.world_model else _control_prompt()
    parts = [policy.system_prompt or "\n".join([shipped, *_changes(policy), ""])]
    if policy.append_system_prompt:
        parts.append(policy.append_system_prompt)
    return "\n".join(parts)


def _method_prompt(policy: Policy) -> str:
    rules = [_GATES.get(policy.gate, "")]
    if not policy.stop_on_miss:
        rules.append("In this run a miss is reported, and does not end the queue.")
    if not policy.planner:
        rules.append("In this run there are no search tools: work your plans out yourself.")
    return "\n\n".join(
        [
            _part("introduction"),
            _part("score", free="Thinking, looking and searching"),
            _part("method", rules=" ".join(rules)),
            *map(_part, ("game", "world_model", "advice")),
        ]
    )


def _control_prompt() -> str:
    """The parts on the score and the game are the method's own, so the two cannot drift apart."""
    return "\n\n".join(
        [
            _part("introduction"),
            _part("score", free="Thinking and looking"),
            *map(_part, ("control_acting", "game", "control_advice")),
        ]
    )


def _changes(policy: Policy) -> list[str]:
    """Say where the run's config makes the shipped prompt untrue."""
    lines = []
    if policy.modules:
        names = ", ".join(module.name for module in policy.modules)
        lines.append(f"- In this run your code may also import: {names}.")
    if policy.world_model and policy.removed_tools:
        lines.append(f"- In this run you do not have: {', '.join(policy.removed_tools)}.")
    return lines


def _part(name: str, **values: str) -> str:
    text = Path(__file__).with_name(f"{name}.txt").read_text("utf-8")
    return Template(text).substitute(values).rstrip()
