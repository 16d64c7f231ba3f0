"""Runs an agent that was written for ARC-AGI-3-Agents, as that project's own loop would."""

import inspect
import math
import pkgutil
import threading
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from typing import Any

import orjson
from arcengine import FrameData, FrameDataRaw, GameAction, GameState

from arc_agent.players.deliberators import GiveUp
from events.actions import Action
from events.episode import Episode
from events.frames import decode_frames
from events.types import FrameObserved
from events.values import Call
from events.worlds import ARC

_MOST_UNPLAYED = 100
_turn = threading.local()


class ToolkitAgent:
    """The agent is made at its first turn, and is then given every frame so far."""

    def __init__(self, path: str) -> None:
        self._class = pkgutil.resolve_name(path)
        self._agent: Any = None
        self._view = SimpleNamespace(observation_space=None, action_space=[])
        self._action_data: dict[tuple[GameAction, str], Any] = {}
        self._told = self._unplayed = 0
        _keep_action_data_apart()

    def deliberate(self, episode: Episode) -> Call | GiveUp:
        if episode.world != ARC:
            raise ValueError("an agent for ARC-AGI-3 can play only that world's games")
        _turn.action_data = self._action_data
        self._view.observation_space = _raw_frame(episode, episode.steps)
        self._view.action_space = [*map(GameAction.from_id, episode.now.legal)]
        self._catch_up(episode)
        agent = self._agent
        if agent.is_done(agent.frames, agent.frames[-1]):
            return GiveUp("the agent is done")
        if agent.action_counter > getattr(agent, "MAX_ACTIONS", math.inf):
            return GiveUp("the agent has reached its MAX_ACTIONS")
        if self._unplayed >= _MOST_UNPLAYED:
            return GiveUp(f"{_MOST_UNPLAYED} of the agent's actions in a row could not be played")
        return _as_call(agent.choose_action(agent.frames, _frame(episode, episode.steps)))

    def _catch_up(self, episode: Episode) -> None:
        news = list(range(self._told + 1, episode.steps + 1))
        if self._agent is None:
            self._agent = self._made(episode)
        elif not news:
            # Its action was refused at no cost, as a RESET that would wipe the game is.
            news = [episode.steps]
        self._unplayed = self._unplayed + 1 if self._told == episode.steps else 0
        self._told, agent = episode.steps, self._agent
        for step in news:
            getattr(agent, "append_frame", agent.frames.append)(_frame(episode, step))
            agent.action_counter += 1

    def _made(self, episode: Episode) -> Any:
        given = {
            **{"card_id": "", "game_id": episode.game.game_id, "ROOT_URL": "", "record": False},
            **{"agent_name": self._class.__name__.lower(), "arc_env": self._view, "tags": []},
        }
        parameters = inspect.signature(self._class).parameters
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            given = {name: value for name, value in given.items() if name in parameters}
        agent = self._class(**given)
        agent.frames, agent.action_counter = [FrameData(levels_completed=0)], 0
        return agent


def _raw_frame(episode: Episode, number: int) -> FrameDataRaw:
    step, opening = episode.timeline[number], episode.timeline[0]
    raw = FrameDataRaw(
        game_id=episode.game.game_id,
        state=GameState[step.state],
        levels_completed=step.level,
        win_levels=step.win_levels,
        guid=(isinstance(opening, FrameObserved) and opening.guid) or episode.stream,
        full_reset=number == 0,
        available_actions=list(step.legal),
    )
    frames: Any = (
        decode_frames(step.frames) if isinstance(step, FrameObserved) else [episode.grid_at(number)]
    )
    raw.frame = list(frames)
    return raw


def _frame(episode: Episode, number: int) -> FrameData:
    raw = _raw_frame(episode, number)
    return FrameData(**dict(raw), frame=[grid.tolist() for grid in raw.frame])


def _as_call(chosen: object) -> Call:
    if not isinstance(chosen, GameAction):
        raise TypeError(f"choose_action() must return a GameAction, not {type(chosen).__name__}")
    data: Any = chosen.action_data
    action = Action(chosen.value, *((int(data.x), int(data.y)) if chosen.is_complex() else ()))
    note = getattr(chosen, "reasoning", None) or ""
    text = note if isinstance(note, str) else orjson.dumps(note, default=str).decode()
    return Call(tool="commit_actions", arguments={"actions": [str(action)], "note": text})


@cache
def _keep_action_data_apart() -> None:
    """An agent writes a click's position into the enum's one member, which all agents share.

    Several games play in one process, so each gets a store of its own behind those attributes.
    """

    def own(name: str) -> property:
        def read(member: GameAction) -> Any:
            with suppress(AttributeError, KeyError):
                return _turn.action_data[member, name]
            return vars(member).get(name)

        def write(member: GameAction, value: Any) -> None:
            if hasattr(_turn, "action_data"):
                _turn.action_data[member, name] = value
            else:
                vars(member)[name] = value

        return property(read, write)

    for name in ("action_data", "reasoning"):
        setattr(GameAction, name, own(name))
