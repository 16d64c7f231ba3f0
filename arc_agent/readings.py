"""What the Verifier reads in an episode's frames, as the values that it hands back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from worldmodel.board import Cell
from worldmodel.board.rules import CandidateGoal, Conflict


@dataclass(frozen=True, slots=True)
class BarChange:
    """A bar's spent units went from `before` to `after`. `ys` and `xs` give each unit's pixels."""

    follows: str
    ys: NDArray[np.intp]
    xs: NDArray[np.intp]
    before: int
    after: int


@dataclass(frozen=True, slots=True)
class StepReading:
    """What a step did to the bars and the letters.

    `bar_mask` marks every bar's pixels, and `bar_changes` are those of the trusted bars.
    `letter_lines` account for the `letter_pixels`, which are indices into the flat grid.
    """

    step: int
    bar_mask: NDArray[np.bool_]
    bar_changes: tuple[BarChange, ...]
    bar_news: tuple[str, ...]
    life_lost: bool
    letter_lines: tuple[str, ...]
    letter_pixels: NDArray[np.int32]


StepReadings = Mapping[int, StepReading]


@dataclass(frozen=True)
class BoardView:
    """The board at one step, beside the board before some earlier step.

    `text` has a heading, the `rows`, and the pictures of the `new_letters`.
    """

    tile_size: int
    text: str
    rows: str
    new_letters: list[str]
    changed_letters: dict[Cell, str]
    bar_readings: str


@dataclass(frozen=True)
class RulesView:
    """The learned rules as they stand. `draft` is empty unless it was asked for.

    `letters` has each letter that the game has shown, with the cells in which it is now on top.
    """

    avatar: str = ""
    letters: Mapping[str, list[Cell]] = field(default_factory=dict)
    goals: tuple[CandidateGoal, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    draft: str = ""
