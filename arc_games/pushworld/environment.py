"""A folder of `.pwp` files. Each is a game, and a plan that lies beside it is its baseline.

A `.levels` file is a game too. Each of its lines is the path of a puzzle, which is one level.
"""

from collections.abc import Sequence
from pathlib import Path

import yaml
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from arc_common.errors import BadInput, explain
from arc_common.files import read_text
from arc_games.observations import MOST_LEVELS
from arc_games.pushworld.game import PushGame
from arc_games.pushworld.rules import Puzzle
from arc_games.sources import GameId, as_id, digest_of, leave_out
from events.run import begins_with
from events.values import GameInfo

_SOURCE = "`git clone https://github.com/google-deepmind/pushworld` has them in benchmark/puzzles"
_NEXT_LEVEL = "\0"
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
        patterns = ("[!.]*.pwp", "[!.]*.levels")
        files = sorted(f for each in patterns for f in folder.rglob(each, case_sensitive=False))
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
        return _NEXT_LEVEL.join(map(read_text, _levels_of(self._files[game_id])))

    def start(self, game_id: str, text: str) -> PushGame:
        return PushGame([Puzzle.read(level) for level in text.split(_NEXT_LEVEL)])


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


def _levels_of(file: Path) -> list[Path]:
    if file.suffix.lower() == ".pwp":
        return [file]
    names = [line.strip() for line in read_text(file).splitlines() if line.strip()]
    if not 1 <= len(names) <= MOST_LEVELS:
        raise BadInput(f"{file}: it must name 1 to {MOST_LEVELS} puzzles, one on each line")
    return [file.parent / name for name in names]


def _read(file: Path) -> tuple[Puzzle, Solution | None, str]:
    """The text is the puzzle's table, spelled so that the way it was saved makes no difference."""
    text, solution = read_text(file), solution_of(file)
    try:
        puzzle = Puzzle.read(text)
    except ValueError as error:
        raise BadInput(f"{file}: {error}") from None
    if solution and solution.plan and not puzzle.is_solved_by(solution.plan):
        raise BadInput(f"{file}: the plan in {file.stem}.yaml does not solve it")
    table = "\n".join(" ".join(line.split()) for line in text.upper().strip().splitlines())
    return puzzle, solution, table


def _described(game_id: str, file: Path) -> GameInfo:
    puzzles, solutions, tables = zip(*map(_read, _levels_of(file)), strict=True)
    lengths = tuple(len((solution and solution.plan) or "") for solution in solutions)
    try:
        _ID.validate_python(game_id)
        world = PushGame(puzzles).world("rhae" if all(lengths) else "success")
    except ValidationError:
        raise BadInput(f"{file}: its name needs 1 to 100 Latin letters or digits") from None
    except ValueError as error:
        raise BadInput(f"{file}: {error}") from None
    by_humans = all(solution.planner == "human" for solution in solutions if solution)
    return GameInfo(
        game_id=game_id,
        title=file.stem,
        baselines=lengths if all(lengths) else (),
        baseline_kind="human" if by_humans else "reference",
        digest=digest_of(_NEXT_LEVEL.join(tables)),
        world=world,
    )
