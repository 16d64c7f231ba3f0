"""The only tool that acts. It checks the actions against the gate, and queues them."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from arc_agent.context import EpisodeContext
from arc_agent.gate import MOST_PROBED, MOST_REPEATED, may_probe, may_queue
from arc_agent.tools import previews
from arc_agent.tools.definition import Arguments, Positive, Text, ToolError, ToolResult, tool
from arc_agent.tools.plans import reaches_goal
from events.actions import CLICK_ID, RESET, Action, parse_action
from events.episode import Episode
from events.types import ActionsCommitted
from events.values import Coordinate, Expectation
from worldmodel.board import Cell

MAX_QUEUE = 1000
# The toolkit calls the actions ACTION1 to ACTION7.
_NAMED = re.compile("^ACTION(?=[1-7])", re.IGNORECASE)
_CELL_CLICK = re.compile(r"6:\[([0-9]+),([0-9]+)\]")
# After these, the game is not where a search expected it to be.
_OFF_COURSE = ("miss", "life", "reset", "plan_fails", "gap")
Written = Annotated[str, Field(max_length=40, coerce_numbers_to_str=True)]


def _as_written(value: Any) -> Any:
    """People also write a click as [6, x, y], alone or in a list, and a key as [1]."""
    if not isinstance(value, list):
        return value
    # As keys, these three would not be valid, since a click needs its position.
    if len(value) == 3 and value[0] == CLICK_ID and all(type(part) is int for part in value):
        value = [value]
    return [
        str(Action(*item)) if isinstance(item, list) and len(item) in (1, 3) else item
        for item in value
    ]


class Expect(Arguments):
    after: int = Field(ge=1, description="Which move, from 1.")
    cells: list[Annotated[list[Coordinate], Field(min_length=3, max_length=3)]] = Field(
        [], max_length=4096, description="[x, y, colour] each."
    )
    level_up: bool | None = None


class CommitActions(Arguments):
    actions: Annotated[list[Written], BeforeValidator(_as_written)] = Field(
        [],
        max_length=MAX_QUEUE,
        description='"1" is a key, "6:25,9" a click at x=25 y=9, "6:[3,1]" a click on a cell, '
        '"4*10" a repeat, "0" RESET.',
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
    probe: bool | None = Field(None, description="Try each action, with no prediction.")
    dry_run: bool | None = Field(None, description="Only simulate, and warn of waste.")
    note: Text = Field("", description="Why, in a line.")


@tool(order=60, phase="executing")
async def commit_actions(
    context: EpisodeContext, arguments: CommitActions
) -> ActionsCommitted | ToolResult:
    """Act: give `actions` or `plan`. Each step is checked against its prediction, and the queue
    ends at the first miss, level-up, death or RESET."""
    episode = context.episode
    require_seen(episode)
    if (arguments.plan is None) == (not arguments.actions):
        raise ToolError('give either actions, such as ["1", "6:25,9"], or plan')
    draft = (
        await _listed(context, arguments.actions)
        if arguments.plan is None
        else stored_plan(episode, arguments.plan)
    )
    if arguments.probe:
        if arguments.expect or not may_probe(draft.actions):
            raise ToolError(
                f"a probe has at most {MOST_PROBED} different actions, or one action "
                f"{MOST_REPEATED} times, and no `expect`"
            )
        draft = draft.model_copy(update={"probe": True})
    actions = draft.actions[: arguments.first]
    if any(expected.after > len(actions) for expected in arguments.expect):
        raise ToolError(f"expect: `after` runs from 1 to {len(actions)}")
    expectations = tuple(
        Expectation.model_validate(dict(expected)) for expected in arguments.expect
    )
    parts = {"actions": actions, "held_back": draft.actions[len(actions) :]}
    draft = draft.model_copy(update=parts | {"expectations": expectations})
    if arguments.dry_run:
        _check_legality(episode, actions)
        return await previews.dry_run(context, actions)
    commit = await checked_commit(context, episode, draft)
    if len(actions) == 1 or commit.searched or commit.probe:
        return commit
    return commit.model_copy(update={"warnings": await previews.warnings(context, actions)})


def require_seen(episode: Episode) -> None:
    if episode.calls[0].seen_step != episode.steps:
        raise ToolError("another commit has moved the game since this call was made")


async def checked_commit(
    context: EpisodeContext, episode: Episode, commit: ActionsCommitted
) -> ActionsCommitted:
    """Every commit of a tool passes through here, and so through the gate."""
    _check_legality(episode, commit.actions)
    gate, is_queue = episode.policy.gate, len(commit.actions) > 1 and not commit.probe
    if is_queue and not may_queue(
        gate, episode.loaded, episode.unrefuted, bool(commit.expectations)
    ):
        wanted = "a certified model" if gate == "certified" else "a model that loads, or `expect`"
        raise ToolError(
            f"more than one action needs {wanted}; one action is always allowed, as is a probe"
        )
    await previews.refuse_once_if_fatal(context, episode, commit.actions)
    return commit


def _check_legality(episode: Episode, actions: tuple[Action, ...]) -> None:
    for action in actions:
        if reason := episode.illegality_of(action):
            raise ToolError(reason)
    if reason := episode.refusal_of(actions[0]):
        raise ToolError(reason)


async def _listed(context: EpisodeContext, texts: list[str]) -> ActionsCommitted:
    moves: list[Action | Cell] = []
    for text in texts:
        written, star, times = text.replace(" ", "").partition("*")
        if star and not re.fullmatch("[1-9][0-9]*", times):
            raise ToolError(f'{text!r}: write a repeat as "4*10"')
        if len(moves) + int(times or 1) > MAX_QUEUE:
            raise ToolError(f"a commit holds at most {MAX_QUEUE} actions")
        moves += [_action_or_cell(_NAMED.sub("", written))] * int(times or 1)
    cells = [move for move in moves if isinstance(move, Cell)]
    clicks = await context.sandboxes.find_clicks(cells) if cells else {}
    if missing := [cell for cell in cells if cell not in clicks]:
        raise ToolError(f"the board has no cell {missing[0]}")
    actions = (clicks[move] if isinstance(move, Cell) else move for move in moves)
    return ActionsCommitted(actions=tuple(actions))


def _action_or_cell(written: str) -> Action | Cell:
    if cell := _CELL_CLICK.fullmatch(written):
        return Cell(*map(int, cell.groups()))
    try:
        return RESET if written.upper() == "RESET" else parse_action(written)
    except ValueError as error:
        raise ToolError(str(error)) from None


def stored_plan(episode: Episode, name: str) -> ActionsCommitted:
    if name == "rest":
        queue = episode.queue
        if not queue or not queue.rest or queue.stop in ("level", "death"):
            raise ToolError("the last commit left nothing that can still be played")
        searched = queue.commit.searched and not queue.outdated and queue.stop not in _OFF_COURSE
        return queue.commit.model_copy(
            update={"actions": queue.rest, "searched": searched, "preface": "", "warnings": ""}
        )
    named = [
        search
        for search in episode.searches_and_offers
        if name == search.plan_id
        or (name == "latest" and not (search.offered and search.experiment))
    ]
    found = named[-1] if named else None
    if not found or not found.report.plan:
        raise ToolError(f"there is no plan {name[:40]!r}: a search that succeeds stores one")
    if found.step != episode.steps:
        raise ToolError(
            f'plan {name} starts from step {found.step}, and the game has moved on: use "rest", '
            "or search again"
        )
    return ActionsCommitted(
        actions=found.report.plan,
        plan_id=found.plan_id,
        searched=reaches_goal(found) and found.revision == episode.revision,
        goal=found.goal,
    )
