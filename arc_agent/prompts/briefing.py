"""What a player is told outside tool results. None of it names a game or gives a baseline."""

from arc_agent.prompts.system import system_prompt
from arc_agent.readers import reader_at
from arc_agent.text import boards, grids, steps
from arc_agent.tools.read_history import ReadHistory, history_text
from arc_agent.tools.registry import specifications
from events.episode import Episode
from events.types import AgentTold, ConversationOpened

NUDGE = "Go on by calling a tool. Only a commit moves the game, and nobody else will answer."
AFTER_FAILURE = {
    "truncated": "Your reply was cut off, so none of it was acted on. Think less, or write less.",
    "refusal": "This is only a grid puzzle. Go on by calling a tool.",
}
HANDOVER = (
    "This conversation is about to end, and a fresh one will have only the files that you saved, "
    "the last steps and the present frame. Call write_notes now with all else worth keeping."
)
DOUBT = (
    "This level has taken long. Doubt your representation: what the objects are, what the goal is, "
    "and what you have never tried. Look at the frame afresh before you change another detail."
)
_RECENT_STEPS = 8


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
    reader = reader_at(episode, episode.steps)
    status = f"{steps.status(episode)} {boards.bar_readings(reader.bars)}".rstrip()
    parts.append(f"# Now\n{status}\n{boards.board(reader)}\n{steps.present_frame(episode)}")
    image = grids.png(episode.grid_at(episode.steps))
    return AgentTold(purpose="briefing", text="\n\n".join(parts), image=image)
