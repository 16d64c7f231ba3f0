"""The only tool that acts. It checks the actions against the gate, and queues them."""

import re
from typing import Annotated

from pydantic import Field

from arc_agent.context import EpisodeContext
from arc_agent.gate import may_queue
from arc_agent.tools.definition import (
    Arguments,
    Positive,
    Text,
    ToolError,
    tool,
)
from arc_agent.tools.plans import BY_SCRIPT
from events.actions import Action, parse_action
from events.episode import Episode
from events.types import (
    ActionsCommitted,
)
from events.values import Coordinate, Expectation

MAX_QUEUE = 1000


class Expect(Arguments):
    after: int = Field(ge=1, description="Which action of this commit, from 1.")
    cells: list[Annotated[list[Coordinate], Field(min_length=3, max_length=3)]] = Field(
        [], max_length=4096, description="[x, y, colour] each."
    )
    level_up: bool | None = None


class CommitActions(Arguments):
    actions: list[Annotated[str, Field(max_length=40, coerce_numbers_to_str=True)]] = Field(
        [],
        max_length=MAX_QUEUE,
        description='"1" is a key, "6:25,9" a click at x=25 y=9, "4*10" a repeat, "0" RESET.',
    )
    plan: str | None = Field(
        None,
        description='A plan\'s id; "latest" for the last search\'s; "rest" for what the last '
        "commit left unplayed.",
    )
    first: Positive | None = Field(None, description="Play only this many, and keep the rest.")
    expect: list[Expect] = Field(
        [], max_length=MAX_QUEUE, description="Predictions to check, beside the model's."
    )
    note: Text = Field("", description="Why, in a line, for whoever watches the run.")


@tool(order=60, phase="executing")
async def commit_actions(context: EpisodeContext, arguments: CommitActions) -> ActionsCommitted:
    """The only way to act: give `actions` or `plan`. Each step is checked against its prediction,
    and the queue ends at the first miss, level-up, death or RESET."""
    episode = context.episode
    if episode.calls[0].seen_step != episode.steps:
        raise ToolError("another commit has moved the game since this call was made")
    if (arguments.plan is None) == (not arguments.actions):
        raise ToolError('give either actions, such as ["1", "6:25,9"], or plan')
    draft = (
        _listed(arguments.actions) if arguments.plan is None else _stored(episode, arguments.plan)
    )
    actions = draft.actions[: arguments.first]
    held_back = draft.actions[len(actions) :]
    for action in actions:
        if reason := episode.illegality_of(action):
            raise ToolError(reason)
    if reason := episode.refusal_of(actions[0]):
        raise ToolError(reason)
    if any(expected.after > len(actions) for expected in arguments.expect):
        raise ToolError(f"expect: `after` runs from 1 to {len(actions)}")
    gate = episode.policy.gate
    if len(actions) > 1 and not may_queue(
        gate, episode.loaded, episode.certified, bool(arguments.expect)
    ):
        wanted = "a certified model" if gate == "certified" else "a model that loads, or `expect`"
        raise ToolError(f"more than one action needs {wanted}; one action is always allowed")
    expectations = tuple(
        Expectation.model_validate(dict(expected)) for expected in arguments.expect
    )
    return draft.model_copy(
        update={"actions": actions, "held_back": held_back, "expectations": expectations}
    )


def _listed(texts: list[str]) -> ActionsCommitted:
    actions: list[Action] = []
    for text in texts:
        written, star, times = text.replace(" ", "").partition("*")
        if star and not re.fullmatch("[1-9][0-9]{0,3}", times):
            raise ToolError(f'{text!r}: write a repeat as "4*10"')
        try:
            actions += [parse_action(written)] * int(times or 1)
        except ValueError as error:
            raise ToolError(str(error)) from None
        if len(actions) > MAX_QUEUE:
            raise ToolError(f"a commit holds at most {MAX_QUEUE} actions")
    return ActionsCommitted(actions=tuple(actions))


def _stored(episode: Episode, name: str) -> ActionsCommitted:
    if name == "rest":
        queue = episode.queue
        if not queue or not queue.rest or queue.stop in ("level", "death"):
            raise ToolError("the last commit left nothing that can still be played")
        return queue.commit.model_copy(update={"actions": queue.rest})
    named = [search for search in episode.searches if name in (search.plan_id, "latest")]
    found = named[-1] if named else None
    if not found or not found.report.plan:
        raise ToolError(f"there is no plan {name[:40]!r}: a search that succeeds stores one")
    if found.step != episode.steps:
        raise ToolError(
            f'plan {name} starts from step {found.step}, and the game has moved on: use "rest", '
            "or search again"
        )
    searched = not found.experiment and found.report.method != BY_SCRIPT
    return ActionsCommitted(
        actions=found.report.plan, plan_id=found.plan_id, searched=searched, goal=found.goal
    )
