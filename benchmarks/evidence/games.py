"""The games of each round, which fixed rules choose without a look at them."""

from pathlib import Path

import arc_schema
from arc_common.errors import BadInput

# The number of puzzles in each of PushWorld's levels, without which the indexes mean nothing.
_SIZES = {2: 74, 3: 67, 4: 14}
# The Planner was tuned on these odd indexes of level 2, as well as on the even ones.
_TUNED_ON = (3, 43, 57)
_HELD_OUT = [index for index in range(1, _SIZES[2], 2) if index not in _TUNED_ON]
# A set has one index in each of levels 2, 3 and 4.
SETS = {
    "pilot": [(8, 11, 12), (10, 12, 13)],
    "final": list(zip(_HELD_OUT, (0, 1, 2, 3, 4, 5, 8, 9), range(8), strict=False)),
}
_SEEDS = {"pilot": 2800, "final": 2801}
_COUNTS = {
    "pilot": {"easy": 1, "medium": 1},
    "final": {"easy": 2, "medium": 2, "hard": 2},
}


def write_games(round_name: str, puzzles: Path, folder: Path) -> None:
    """Generated games that are there already are kept, as they take a minute to make."""
    (folder / "hard").mkdir(parents=True, exist_ok=True)
    for number, indexes in enumerate(SETS[round_name], 1):
        lines = [f"{_puzzle(puzzles, *place)}\n" for place in zip(_SIZES, indexes, strict=True)]
        (folder / "hard" / f"set{number}.levels").write_text("".join(lines))
    for tier, count in _COUNTS[round_name].items():
        if not (games := folder / "easy" / tier).exists():
            arc_schema.generate(games, count=count, seed=_SEEDS[round_name], tier=tier)


def _puzzle(puzzles: Path, level: int, index: int) -> Path:
    folder = puzzles.resolve() / f"level{level}"
    if len(files := sorted(folder.glob("*.pwp"), key=lambda file: file.name)) != _SIZES[level]:
        raise BadInput(f"{folder} must hold PushWorld's {_SIZES[level]} puzzles of that level")
    return files[index]
