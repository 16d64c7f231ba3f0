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
    # A game also draws from the `hard_` rules: up to two mechanics, and a twist for its last level.
    hard_rules: bool = False
    # The names of rules that the tier never draws.
    left_out: tuple[str, ...] = ()
    # What is left of these steps of search, once the levels are found, hardens them.
    steps: int = 0
    # Many kinds of thing need room to look different. A tile is at least this many pixels wide,
    # and two sprites differ in this many pixels where their roles allow it.
    least_tile: int = 4
    least_difference: int = 1


TIERS = {
    "easy": Tier((5, 6), 2, 0.1, (3, 6, 13), 0, 2, (5, 8), resists_chance=False),
    "medium": Tier((6, 7), 3, 0.2, (6, 12, 22), 1, 2, (3.5, 6)),
    "hard": Tier(
        (7, 8), 6, 0.3, (15, 19, 30), 2, 3, (1.5, 2.2),
        states=180, resists_greed=True, hard_rules=True, steps=3_400_000,
        # A death by spikes comes from a count that is not shown, and is unfair on a long level.
        left_out=("spikes",), least_tile=5, least_difference=8,
    ),
}  # fmt: skip
# In a tier that resists greed, no level of the later half is shorter.
LATER_LENGTH = 25
# Before the later half, a machine may be this short, since length invites a repeated button.
MACHINE_LENGTH = 12
# The levels before this one, counted from 0, are for learning and are never hardened.
FIRST_HARDENED = 2
