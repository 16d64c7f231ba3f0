"""What each tier asks of a game."""

from typing import NamedTuple


class Tier(NamedTuple):
    levels: tuple[int, ...]
    mechanics: int
    # The chance that a game has a style, which is a rule that alters every move.
    styled: float
    # The fewest actions that solve the first, the second and the last level.
    lengths: tuple[int, int, int]
    # How many mechanics and twists matter on the first level, and on those of the later half.
    first_rules: int
    later_rules: int
    # The budget bar allows this many times the shortest solution.
    slack: tuple[float, float]
    # A level has at least about this many states that are nearer than its goal.
    states: int = 0
    resists_chance: bool = True
    resists_greed: bool = False


TIERS = {
    "easy": Tier((5, 6), 2, 0.1, (3, 6, 13), 0, 2, (5, 8), resists_chance=False),
    "medium": Tier((6, 7), 3, 0.2, (6, 12, 22), 1, 2, (3.5, 6)),
    "hard": Tier((7, 8), 5, 0.3, (15, 19, 30), 2, 3, (2.5, 4), states=180, resists_greed=True),
}
# In a tier that resists greed, no level of the later half is shorter.
LATER_LENGTH = 25
