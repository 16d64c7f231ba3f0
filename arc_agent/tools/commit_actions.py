"""The only tool that acts. It checks the actions against the gate, and queues them."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from arc_agent.context import EpisodeContext
from arc_agent.gate import MOST_PROBED, MOST_REPEATED, may_probe, may_queue
from arc_agent.tools import previews
from arc_agent.tools.definition import Arguments, Positive, Text, ToolError, ToolResult, tool
from arc_agent.tools.plans import reaches_goal
from events.actions import Action
from events.episode import Episode
from events.types import ActionsCommitted, WorldModelSearched
from events.values import Expectation
from events.worlds import World
from worldmodel.board import Cell

MAX_QUEUE = 1000
_CELL = re.compile(r"(\w+):\[([0-9]+),([0-9]+)\]")
_THREE_NUMBERS = re.compile(r"([0-9]+),([0-9]+),([0-9]+)")
# After these, the game is not where a search expected it to be.
_OFF_COURSE = ("miss", "life", "reset", "plan_fails", "gap")
Written = Annotated[str, Field(max_length=40, coerce_numbers_to_str=True)]


def _as_written(value: Any) -> Any:
    """People also write a position as [id, x, y], alone or in a list, and a key as [id]."""
    if not isinstance(value, list):
        return value
    # Only the world can say whether these are three keys, or one action and its position.
    if len(value) == 3 and all(type(part) is int and part >= 0 for part in value):
        return [",".join(map(str, value))]
    return [
        str(Action(*item)) if isinstance(item, list) and len(item) in (1, 3) else item
        for item in value
    ]


class Expect(Arguments):
    after: int = Field(ge=1, description="Which move, from 1.")
    cells: list[Annotated[list[int | str], Field(min_length=3, max_length=3)]] = Field(
        [], max_length=4096, description="[x, y, symbol] each."
    )
    level_up: bool | None = None


class CommitActions(Arguments):
    actions: Annotated[list[Written], BeforeValidator(_as_written)] = Field(
        [], max_length=MAX_QUEUE, description='As the prompt writes them. "X*10" repeats X.'
    )
    plan: str | None = Field(
        None,
        description='A plan\'s id; "latest" for the last search\'s; "rest" for what the last '
        "commit left unplayed.",
    )
    first: Positive | None = Field(None, description="Play only this many, and keep the rest.")
    expect: list[Expect] = Field(
        [], max_length=MAX_QUEUE, description="Your own predictions, to check."
    )
    probe: bool | None = Field(None, description="Play on, whatever is predicted.")
    dry_run: bool | None = Field(None, description="Only simulate, and warn of waste.")
    no_search: bool | None = None
    note: Text = Field("", description="Why, in a line.")


@tool(order=60, phase="executing")
async def commit_actions(
    context: EpisodeContext, arguments: CommitActions
) -> ActionsCommitted | ToolResult:
    """Act: give `actions` or `plan`. The queue ends at a miss, level-up, death or RESET."""
    episode = context.episode
    require_seen(episode)
    if (arguments.plan is None) == (not arguments.actions):
        example = episode.world.written(Action(1))
        raise ToolError(f'give either actions, such as ["{example}"], or plan')
    draft = (
        await _listed(context, arguments.actions)
        if arguments.plan is None
        else stored_plan(episode, arguments.plan)
    )
    if arguments.probe:
        if arguments.expect:
            raise ToolError("a probe has no prediction, so it takes no `expect`")
        if not may_probe(episode.policy.gate, draft.actions):
            raise ToolError(
                f"a probe has at most {MOST_PROBED} different actions, or one action "
                f"{MOST_REPEATED} times"
            )
        draft = draft.model_copy(update={"probe": True})
    actions = draft.actions[: arguments.first]
    if any(expected.after > len(actions) for expected in arguments.expect):
        raise ToolError(f"expect: `after` runs from 1 to {len(actions)}")
    expectations = tuple(_expectation(episode, expected) for expected in arguments.expect)
    parts = {"actions": actions, "held_back": draft.actions[len(actions) :]}
    asked = {"expectations": expectations, "no_search": bool(arguments.no_search)}
    draft = draft.model_copy(update=parts | asked)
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
    for number, action in enumerate(actions):
        if reason := episode.illegality_of(action, later=number > 0):
            raise ToolError(reason)
    if reason := episode.refusal_of(actions[0]):
        raise ToolError(reason)


def _expectation(episode: Episode, expected: Expect) -> Expectation:
    glyphs, (height, width) = episode.world.glyphs, episode.grid_at(episode.steps).shape
    cells = []
    for *position, symbol in expected.cells:
        is_glyph = isinstance(symbol, str) and len(symbol) == 1 and symbol in glyphs
        parts = [*map(str, position), str(glyphs.index(str(symbol)) if is_glyph else symbol)]
        x, y, value = (int(part) if re.fullmatch("[0-9]{1,3}", part) else -1 for part in parts)
        if not (0 <= x < width and 0 <= y < height and 0 <= value < len(glyphs)):
            raise ToolError(
                f"expect: a cell is [x, y, symbol], with x under {width}, y under {height}, and "
                "a symbol that the game has shown"
            )
        cells.append((x, y, value))
    return Expectation(after=expected.after, cells=tuple(cells), level_up=expected.level_up)


async def _listed(context: EpisodeContext, texts: list[str]) -> ActionsCommitted:
    world, moves = context.episode.world, list[tuple[Action, Cell | None]]()
    if len(texts) == 1 and (numbers := _THREE_NUMBERS.fullmatch(texts[0])):
        first, x, y = numbers.groups()
        texts = [f"{first}:{x},{y}"] if int(first) in world.positional_ids else [first, x, y]
    for text in texts:
        written, star, times = text.replace(" ", "").partition("*")
        if star and not re.fullmatch("[1-9][0-9]*", times):
            raise ToolError(f'{text!r}: write a repeat as "{written}*10"')
        if len(moves) + int(times or 1) > MAX_QUEUE:
            raise ToolError(f"a commit holds at most {MAX_QUEUE} actions")
        moves += [_action_and_cell(world, written)] * int(times or 1)
    cells = [cell for _, cell in moves if cell is not None]
    clicks = await context.sandboxes.find_clicks(cells) if cells else {}
    if missing := [cell for cell in cells if cell not in clicks]:
        raise ToolError(f"the board has no cell {missing[0]}")
    actions = (
        action if cell is None else clicks[cell]._replace(id=action.id) for action, cell in moves
    )
    return ActionsCommitted(actions=tuple(actions))


def _action_and_cell(world: World, written: str) -> tuple[Action, Cell | None]:
    on_cell = _CELL.fullmatch(written)
    try:
        action = world.read(on_cell[1] if on_cell else written)
    except ValueError as error:
        raise ToolError(str(error)) from None
    if on_cell and action.id not in world.positional_ids:
        raise ToolError(f'"{on_cell[1]}" takes no position')
    return action, Cell(int(on_cell[2]), int(on_cell[3])) if on_cell else None


def stored_plan(episode: Episode, name: str) -> ActionsCommitted:
    if name == "rest":
        queue = episode.queue
        if not queue or not queue.rest or queue.stop in ("level", "death", "time"):
            raise ToolError("the last commit left nothing that can still be played")
        searched = queue.commit.searched and not queue.outdated and queue.stop not in _OFF_COURSE
        return queue.commit.model_copy(
            update={"actions": queue.rest, "searched": searched, "preface": "", "warnings": ""}
        )
    found = _named(episode.searches_at(episode.steps), name)
    found = found or _named(episode.searches_and_offers, name)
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


def _named(searches: list[WorldModelSearched], name: str) -> WorldModelSearched | None:
    for search in reversed(searches):
        if name == search.plan_id or (
            name == "latest" and not (search.offered and search.experiment)
        ):
            return search
    return None
