"""MazeBench, played through the bridge of its own package, which is a Node program."""

import shutil
import subprocess
from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files
from itertools import product
from string import ascii_uppercase
from typing import Any

import orjson

from arc_common.errors import BadInput
from arc_games.protocols import Observation, Refusal
from events.actions import RESET_ID, Action
from events.values import GameInfo
from events.worlds import World

_GEMS_TO_WIN = 100
_DIRECTIONS = ("up", "down", "left", "right")
_ROOMS = [f"{x}x{y}" for x, y in product(ascii_uppercase[:16], repeat=2)]
# A room is no place on the grid, so going to one is an action, which is legal once it is visited.
_COMMANDS = {
    **{way: {"command": "move", "direction": way} for way in _DIRECTIONS},
    **{
        f"rotate_camera_{way}": {"command": "rotate_camera", "direction": way}
        for way in _DIRECTIONS
    },
    "undo": {"command": "undo"},
    **{f"go_to_{room}": {"command": "goto_level", "level": room} for room in _ROOMS},
}
_IDS = {name: number for number, name in enumerate(_COMMANDS, 1)}
WORLD = World(
    actions=tuple(_COMMANDS),
    cell=(4, 3),
    reset="level",
    metric="return",
    metric_range=(0, _GEMS_TO_WIN),
    prompt=(
        f"This is a 3D grid game of many rooms. Collect {_GEMS_TO_WIN} different gems to win: each "
        "gives a reward of 1. Moves are relative to the screen, and you are not told when one is "
        "blocked. RESET resets the present room, and keeps your gems. Each room that you have "
        "entered has a go_to action. If the player dies, only undo, RESET and go_to can follow."
    ),
)


class MazeBench:
    def games(self) -> list[GameInfo]:
        _node()
        return [
            GameInfo(game_id="mazebench", digest=f"mazebench=={version('mazebench')}", world=WORLD)
        ]

    def start(self, game_id: str) -> "Maze":
        return Maze()


class Maze:
    """The bridge also gives the position and more, which the benchmark keeps from its players."""

    def __init__(self) -> None:
        script = files("mazebench_cli") / "_runtime" / "scripts" / "maze-bridge.js"
        self.bridge = subprocess.Popen(
            [_node(), str(script)], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._gems = 0

    def opening(self) -> Observation:
        return self._seen(self._ask({"command": "observe"}), None)

    def act(self, action: Action) -> Observation:
        reset = action.id == RESET_ID
        status = self._ask(
            {"command": "reset_level"} if reset else _COMMANDS[WORLD.name_of(action.id)]
        )
        gained, self._gems = status["gem_count"] - self._gems, status["gem_count"]
        return self._seen(status, gained)

    def close(self) -> None:
        self.bridge.kill()
        with suppress(BrokenPipeError):
            self.bridge.communicate()

    def _ask(self, command: dict[str, str]) -> Any:
        assert self.bridge.stdin and self.bridge.stdout
        with suppress(BrokenPipeError):
            self.bridge.stdin.write(orjson.dumps(command) + b"\n")
            self.bridge.stdin.flush()
        if not (line := self.bridge.stdout.readline()):
            raise ChildProcessError(f"the bridge ended with status {self.bridge.wait()}")
        if not (status := orjson.loads(line))["ok"]:
            raise Refusal(status["error"])
        return status

    def _seen(self, status: Any, reward: float | None) -> Observation:
        """A death is no loss, since the game goes on after an undo or a jump to another room."""
        rooms = [_IDS[f"go_to_{_room(level)}"] for level in status["visited_levels"]]
        first = _IDS["undo"] if status["player_dead"] else 1
        message = (
            f"room: {_room(status['current_room'])}; view: {status['current_view']}; "
            f"yaw: {status['yaw']}; gems: {status['gem_count']}"
        )
        return Observation(
            status["level"],
            state="WIN" if status.get("game_won") else "NOT_FINISHED",
            legal=[*range(first, _IDS["undo"] + 1), *rooms],
            message=message + "; the player is dead" * status["player_dead"],
            reward=reward,
        )


def _room(level: str) -> str:
    return level.removeprefix("level_")


def _node() -> str:
    if not (program := shutil.which("node")):
        raise BadInput("mazebench needs Node.js: run `apt install nodejs` or `brew install node`")
    return program
