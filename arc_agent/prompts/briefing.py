"""What a player is told outside tool results. None of it names a game or gives a baseline."""

from pathlib import Path
from string import Template

from arc_agent.text import grids, steps
from arc_agent.tools.read_history import ReadHistory, history_text
from arc_agent.tools.registry import specifications
from events.episode import Episode
from events.types import AgentTold, ConversationOpened
from events.values import Policy

NUDGE = "Go on by calling a tool. Only commit_actions moves the game, and nobody else will answer."
AFTER_FAILURE = {
    "truncated": "Your reply was cut off, so none of it was acted on. Think less, or write less.",
    "refusal": "This is only a grid puzzle. Go on by calling a tool.",
}
HANDOVER = (
    "This conversation is about to end, and a fresh one will have only your notes, world_model.py, "
    "the last steps and the present frame. Call write_notes now with all else worth keeping."
)
DOUBT = (
    "This level has taken long. Doubt your representation: what the objects are, what the goal is, "
    "and what you have never tried. Look at the frame afresh before you patch another rule."
)
_GATES = {
    "certified": "One action is always allowed. Longer queues, and search, need a certified model.",
    "checked": "The model is optional. One action is always allowed; a longer queue needs a model "
    "that loads, certified or not, or your own expectations (`expect`) for each step.",
    "none": "",
}
_RECENT_STEPS = 8


def system_prompt(policy: Policy) -> str:
    rules = [_GATES[policy.gate]]
    if not policy.stop_on_miss:
        rules.append("In this run a miss is reported, and does not end the queue.")
    if not policy.planner:
        rules.append("In this run there are no search tools: work your plans out yourself.")
    template = Template(Path(__file__).with_name("system_prompt.txt").read_text("utf-8"))
    return template.substitute(gate=" ".join(rules))


def open_conversation(episode: Episode) -> tuple[ConversationOpened, AgentTold]:
    system, tools = system_prompt(episode.policy), specifications(episode.policy)
    return ConversationOpened(model=episode.model, system=system, tools=tools), briefing(episode)


def briefing(episode: Episode) -> AgentTold:
    """Tell a player enough to take a game over, at its start or in the middle."""
    parts = [f"# notes.md\n{episode.notes}"] if episode.notes else []
    if episode.source is not None:
        standing = "certified" if episode.certified else "not certified"
        parts.append(f"# world_model.py ({standing})\n```python\n{episode.source}\n```")
    if episode.steps:
        recent = ReadHistory(first=max(episode.steps - _RECENT_STEPS + 1, 1))
        parts.append(f"# The last steps\n{history_text(episode, recent)}")
    parts.append(f"# Now\n{steps.status(episode)}\n{steps.present_frame(episode)}")
    image = grids.png(episode.grid_at(episode.steps))
    return AgentTold(purpose="briefing", text="\n\n".join(parts), image=image)
