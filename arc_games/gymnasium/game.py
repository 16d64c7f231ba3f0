"""One episode of a Gymnasium environment."""

import enum
from collections.abc import Iterator, Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from arc_games.gymnasium import symbols
from arc_games.protocols import Observation
from events.actions import MOST_ACTIONS, Action
from events.values import GameState
from events.worlds import World

_MOST_NUMBERS, _MOST_KINDS_AT_ONCE = 4096, 64
_OWN_VIEW = (
    "The grid is what you see. You are in the middle of its bottom row, facing its top. That cell "
    "shows what you carry, and not what you stand on."
)


class Unsuitable(Exception):
    """The message says why an environment cannot be played."""


class GymnasiumGame:
    """It shows the observation if that holds a symbolic array, and else the `ansi` rendering."""

    def __init__(self, name: str, seed: int) -> None:
        self._env, self._seed = gymnasium.make(name), seed
        actions, observed = self._env.action_space, self._env.observation_space
        if not isinstance(actions, spaces.Discrete) or actions.n > MOST_ACTIONS:
            raise Unsuitable(
                f"its actions are {actions}, and must be Discrete, up to {MOST_ACTIONS}"
            )
        self._actions = range(int(actions.start), int(actions.start + actions.n))
        self.module = type(self._env.unwrapped).__module__
        self._key = _array_in(observed)
        kinds = type(self._env.unwrapped).__mro__
        self._minigrid = self._key == "image" and any(k.__name__ == "MiniGridEnv" for k in kinds)
        describe: symbols.Describe = symbols.describe_numbers
        if self._minigrid:
            describe = symbols.describe_minigrid
        elif self._key is None:
            if "ansi" not in self._env.metadata.get("render_modes", ()):
                raise Unsuitable(
                    f"it has no `ansi` rendering, and its observation, {str(observed)[:200]}, is "
                    f"not an array of up to {_MOST_NUMBERS} whole numbers"
                )
            self._env.close()
            self._env, describe = (
                gymnasium.make(name, render_mode="ansi"),
                symbols.describe_character,
            )
        self._legend = symbols.Legend(describe)
        self._rewards = _tabulated_rewards(self._env)

    def world(self) -> World:
        return World(
            actions=self._action_names(),
            metric="return",
            metric_range=self._range(),
            prompt=_OWN_VIEW if self._minigrid else "",
        )

    def opening(self) -> Observation:
        first = self._seen(self._env.reset(seed=self._seed)[0], "NOT_FINISHED", None)
        if self._key is not None and len(first.symbols) > _MOST_KINDS_AT_ONCE:
            raise Unsuitable(
                f"it shows {len(first.symbols)} kinds of cell at once, as a picture does"
            )
        return first

    def act(self, action: Action) -> Observation:
        shown, reward, terminated, truncated, info = self._env.step(self._actions[action.id - 1])
        state: GameState = "OUT_OF_TIME" if truncated else "NOT_FINISHED"
        if terminated:
            won = info.get("is_success", self._is_winning(float(reward)))
            state = "WIN" if won else "GAME_OVER"
        return self._seen(shown, state, float(reward))

    def close(self) -> None:
        self._env.close()

    def _seen(self, shown: Any, state: GameState, reward: float | None) -> Observation:
        message = None
        if self._key is None:
            rendering: Any = self._env.render()
            cells = symbols.text_cells(rendering)
        else:
            array = np.asarray(shown[self._key] if self._key else shown)
            # MiniGrid alone indexes its view by x first.
            cells = symbols.array_cells(array.swapaxes(0, 1) if self._minigrid else array)
            message = "; ".join(self._told(shown)) or None
        grid = self._legend.grid(cells)
        known = tuple(self._legend.symbols)
        return Observation(grid, state=state, message=message, reward=reward, symbols=known)

    def _told(self, shown: Any) -> Iterator[str]:
        for name in shown if self._key else ():
            if name != self._key:
                yield f"{name}: {np.asarray(shown[name]).tolist()}"

    def _is_winning(self, reward: float) -> bool:
        """Gymnasium does not say why an episode terminated, so its last reward has to tell."""
        return reward >= max(self._rewards[1]) if self._rewards else reward > 0

    def _range(self) -> tuple[float | None, float | None] | None:
        if self._minigrid:
            least, most = self._env.get_wrapper_attr("reward_range")
            return least, most
        if not self._rewards:
            return None
        steps = self._env.spec and self._env.spec.max_episode_steps
        bounds: list[float | None] = []
        for pick in (min, max):
            each, last = (pick(0.0, *rewards) for rewards in self._rewards)
            bounds.append(None if each and not steps else each * (steps or 0) + last)
        return bounds[0], bounds[1]

    def _action_names(self) -> tuple[str, ...]:
        """Actions have names only where the environment itself gives them."""
        named = getattr(self._env.unwrapped, "actions", None)
        if isinstance(named, enum.EnumType):
            members: Mapping[str, enum.Enum] = named.__members__
            names = {member.value: name for name, member in members.items()}
            if names.keys() >= set(self._actions) and "reset" not in map(str.lower, names.values()):
                return tuple(names[number] for number in self._actions)
        return tuple(f"ACTION{number + 1}" for number in range(len(self._actions)))


def _array_in(space: spaces.Space[Any]) -> str | None:
    """Return the key of the largest symbolic array, or "" if the observation is that array."""
    parts = dict(space.spaces) if isinstance(space, spaces.Dict) else {"": space}
    sizes = {
        key: int(np.prod(part.shape))
        for key, part in parts.items()
        if part.shape and len(part.shape) <= 3 and np.dtype(part.dtype).kind in "biu"
    }
    key = max(sizes, key=sizes.__getitem__, default=None)
    return key if key is not None and sizes[key] <= _MOST_NUMBERS else None


def _tabulated_rewards(env: gymnasium.Env[Any, Any]) -> tuple[set[float], set[float]] | None:
    """Return the rewards on the way and those at an end, if it lists its transitions in `P`."""
    if not isinstance(table := getattr(env.unwrapped, "P", None), dict):
        return None
    rewards = {0.0}, set[float]()
    for state in table.values():
        for outcomes in state.values():
            for _, _, reward, terminated in outcomes:
                rewards[bool(terminated)].add(float(reward))
    return rewards if rewards[1] else None
