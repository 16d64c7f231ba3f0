"""A folder of `.pwp` files. Each is a game, and a plan that lies beside it is its baseline."""

from collections.abc import Sequence
from pathlib import Path

import yaml
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from arc_common.errors import BadInput, explain
from arc_common.files import read_text
from arc_games.pushworld.game import PushGame
from arc_games.pushworld.rules import Puzzle
from arc_games.sources import GameId, as_id, digest_of, leave_out
from events.run import begins_with
from events.values import GameInfo

_SOURCE = "`git clone https://github.com/google-deepmind/pushworld` has them in benchmark/puzzles"
_ID: TypeAdapter[str] = TypeAdapter(GameId)


class Solution(BaseModel):
    """A planner that found no plan leaves it empty."""

    planner: str = ""
    plan: str | None = Field(pattern=r"^[LRUD]*$")


class PuzzleFolder:
    def __init__(self) -> None:
        self._files: dict[str, Path] = {}

    def games(self, folder: Path | None, names: Sequence[str]) -> list[GameInfo]:
        if not folder:
            raise BadInput(f"pushworld needs a folder of .pwp files as --games-dir: {_SOURCE}")
        files = sorted(folder.rglob("[!.]*.pwp", case_sensitive=False))
        if not files:
            raise BadInput(f"{folder}: no .pwp file: {_SOURCE}")
        # The benchmark's first level alone has over 15,000 puzzles, so only those named are read.
        named = [[f for f in files if begins_with(as_id(f.stem), name)] for name in names]
        games, broken = dict[str, GameInfo](), dict[str, BadInput]()
        for file in sorted(set().union(*named)) if named and all(named) else files:
            if (first := self._files.setdefault(game_id := as_id(file.stem), file)) != file:
                raise BadInput(f"{first} and {file} are two games with one id: rename one")
            try:
                games[game_id] = _described(game_id, file)
            except BadInput as error:
                broken[game_id] = error
        leave_out(broken, games, names)
        return list(games.values())

    def game_text(self, game_id: str) -> str:
        return read_text(self._files[game_id])

    def start(self, game_id: str, text: str) -> PushGame:
        return PushGame(Puzzle.read(text))


def solution_of(file: Path) -> Solution | None:
    """The repository keeps the plan of puzzles/level1/X.pwp in solutions/level1/X.yaml."""
    beside = file.absolute().with_suffix(".yaml")
    apart = [
        folder.with_name("solutions") / beside.relative_to(folder)
        for folder in beside.parents
        if folder.name == "puzzles"
    ]
    if not (found := next(filter(Path.is_file, [beside, *apart]), None)):
        return None
    try:
        return Solution.model_validate(yaml.safe_load(read_text(found)))
    except ValidationError as error:
        raise BadInput(f"{found}: {explain(error)}") from None
    except yaml.YAMLError as error:
        raise BadInput(f"{found}: not YAML: {' '.join(str(error).split())}") from None


def _described(game_id: str, file: Path) -> GameInfo:
    text, solution = read_text(file), solution_of(file)
    plan = (solution and solution.plan) or ""
    try:
        _ID.validate_python(game_id)
        puzzle = Puzzle.read(text)
        world = PushGame(puzzle).world("rhae" if plan else "success")
    except ValidationError:
        raise BadInput(f"{file}: its name needs 1 to 100 Latin letters or digits") from None
    except ValueError as error:
        raise BadInput(f"{file}: {error}") from None
    if plan and not puzzle.is_solved_by(plan):
        raise BadInput(f"{file}: the plan in {file.stem}.yaml does not solve it")
    table = "\n".join(" ".join(line.split()) for line in text.upper().strip().splitlines())
    return GameInfo(
        game_id=game_id,
        title=file.stem,
        baselines=(len(plan),) if plan else (),
        baseline_kind="reference" if solution and solution.planner != "human" else "human",
        digest=digest_of(table),
        world=world,
    )
