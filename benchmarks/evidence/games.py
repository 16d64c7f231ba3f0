"""The games of each round, which fixed rules choose without a look at them."""

from pathlib import Path

import arc_schema
from arc_common.errors import BadInput
from arc_games.pushworld.environment import solution_of

# The number of puzzles in each of PushWorld's levels, without which the indexes mean nothing.
_SIZES = {2: 74, 3: 67, 4: 14}
# The Planner was tuned on these odd indexes of level 2, as well as on the even ones.
_TUNED_ON = (3, 43, 57)
_HELD_OUT = [index for index in range(1, _SIZES[2], 2) if index not in _TUNED_ON]
# A set is two indexes of level 2, and then a level and an index.
_LAST = [*((3, index) for index in range(6)), (4, 0), (4, 1)]
SETS = {
    "pilot": [([0, 2], (3, 6)), ([4, 6], (3, 7))],
    "final": [(_HELD_OUT[2 * number : 2 * number + 2], last) for number, last in enumerate(_LAST)],
}
_SEEDS = {"pilot": 2800, "final": 2801}
_COUNTS = {
    "pilot": {"easy": 1, "medium": 1},
    "final": {"easy": 2, "medium": 2, "hard": 2},
}


def write_games(round_name: str, puzzles: Path, folder: Path) -> None:
    """Generated games that are there already are kept, as they take a minute to make."""
    (folder / "hard").mkdir(parents=True, exist_ok=True)
    for number, (indexes, last) in enumerate(SETS[round_name], 1):
        first = sorted((_puzzle(puzzles, 2, index) for index in indexes), key=_plan_length)
        lines = [f"{file}\n" for file in (*first, _puzzle(puzzles, *last))]
        (folder / "hard" / f"set{number}.levels").write_text("".join(lines))
    for tier, count in _COUNTS[round_name].items():
        if not (games := folder / "easy" / tier).exists():
            arc_schema.generate(games, count=count, seed=_SEEDS[round_name], tier=tier)


def _puzzle(puzzles: Path, level: int, index: int) -> Path:
    folder = puzzles.resolve() / f"level{level}"
    if len(files := sorted(folder.glob("*.pwp"), key=lambda file: file.name)) != _SIZES[level]:
        raise BadInput(f"{folder} must hold PushWorld's {_SIZES[level]} puzzles of that level")
    return files[index]


def _plan_length(puzzle: Path) -> int:
    if not (solution := solution_of(puzzle)) or not solution.plan:
        raise BadInput(f"{puzzle} has no plan in the folder `solutions` beside `puzzles`")
    return len(solution.plan)
