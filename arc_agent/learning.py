"""Feeds an episode's boards to the rule learner, and holds steps and plans to its rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from arc_agent.history_index import look_alike
from events.actions import RESET_ID, Action
from events.backtests import Mismatch
from events.frames import Grid, encode_frames
from events.searches import PlanForecast
from events.types import RuleCheck
from events.worlds import World
from worldmodel.board import Board, BoardReader
from worldmodel.board.drawing import draw
from worldmodel.board.rules import (
    LearnedRules,
    Learner,
    PartialPrediction,
    Unexplained,
    Unknown,
    differences,
)

_CELLS_TOLD, _MOST_REDRAWN = 4, 0.25
_WRONG = "the learned rules were wrong: "
_NO_BOARD = "No board could be read before this step."


@dataclass(frozen=True)
class Prediction:
    """What the `rules` made of a step before it was played. `avatar` was then on the board.

    Where the outcome is unknown, they may still know a `part` of it, such as the avatar's move.
    """

    rules: LearnedRules
    outcome: Board | Unknown
    part: PartialPrediction | None
    avatar: bool


def view_stayed(before: Grid, after: Grid, world: World) -> bool:
    """False where the whole view has turned or scrolled. One drawn tile may be much of a frame."""
    if world.pixels and before.shape == after.shape:
        return bool((before != after).mean() <= _MOST_REDRAWN)
    return look_alike(before, after)


class Learning:
    """It follows one reader. `predict` comes before the reader sees a step, and the rest after."""

    def __init__(self, reader: BoardReader) -> None:
        self._reader, self.learner = reader, Learner()

    @property
    def board(self) -> Board | None:
        return self.learner.board if self._reader.fits else None

    def predict(self, action: Action) -> Prediction | None:
        if action.id == RESET_ID or (board := self.board) is None:
            return None
        rules = self.learner.rules
        outcome = rules.step(board, action)
        part = rules.partly(board, action) if isinstance(outcome, Unknown) else None
        return Prediction(rules, outcome, part, rules.mechanics.avatar in board)

    def check(self, prediction: Prediction | None, before: Grid, cleared: bool) -> RuleCheck:
        reader, step = self._reader, self._reader.now
        if step is None or step.grid is None or step.action.id == RESET_ID:
            return RuleCheck()
        if prediction is None:
            return RuleCheck(gap=_NO_BOARD, unexplained=not reader.fits)
        rules, board = prediction.rules, prediction.outcome
        died = not cleared and (step.dead or reader.bars.life_lost)
        if isinstance(board, Unknown):
            # A part that is wrong is a miss. One that is right does not make the step predicted.
            part = None if cleared or died else prediction.part
            if part and (wrong := part.differences(reader.board())):
                return self._miss(_first(wrong))
            return RuleCheck(gap=str(board), unexplained=isinstance(board, Unexplained))
        clears, dies = rules.clears(board), rules.is_dead(board)
        # The rules do not count the actions that are left.
        if (cleared and clears is None) or (died and reader.bars.ran_out):
            return RuleCheck()
        if cleared or died or clears or dies:
            if (bool(clears), dies) == (cleared, died):
                return RuleCheck(predicted=True)
            return self._miss(f"it was {_ending(cleared, died)}, not {_ending(bool(clears), dies)}")
        drawn = draw(board)
        if drawn.shape != step.grid.shape or drawn.shape != before.shape:
            return self._miss("the grid changed its shape")
        if wrong := differences(board, reader.board()):
            return self._miss(_first(wrong), encode_frames(drawn))
        unclaimed = (step.grid != before) & (step.grid != drawn) & ~reader.bars.mask
        return RuleCheck(predicted=True, unclaimed=bool(unclaimed.any()))

    def learn(self) -> None:
        self.learner.read(self._reader)

    def vanished(self, prediction: Prediction | None, before: Grid) -> bool:
        """Whether the avatar has left the board. Ask after `learn`, as it may have a new look."""
        if prediction is None or not prediction.avatar or (board := self.board) is None:
            return False
        gone = self.learner.rules.mechanics.avatar not in board
        return gone and view_stayed(before, self._reader.grid, self._reader.world)

    def forecast(self, plan: Sequence[Action]) -> PlanForecast | None:
        """Play a plan up to its end, or to the first move that the rules do not know."""
        if (board := self.board) is None:
            return None
        rules, no_ops = self.learner.rules, list[int]()
        for move, action in enumerate(plan, 1):
            after, so_far = rules.step(board, action), tuple(no_ops)
            if isinstance(after, Unknown):
                return PlanForecast(moves=move, ending="unknown", gap=str(after), no_ops=so_far)
            if rules.is_dead(after):
                return PlanForecast(moves=move, ending="dead", fatal=True, no_ops=so_far)
            if rules.is_goal(after):
                return PlanForecast(moves=move, ending="cleared", no_ops=so_far)
            no_ops += [move] * (after == board)
            board = after
        return PlanForecast(moves=len(plan), ending="none", no_ops=tuple(no_ops))

    def _miss(self, cause: str, predicted: bytes = b"") -> RuleCheck:
        step = self._reader.steps - 1
        mismatch = Mismatch(step=step, causes=(_WRONG + cause,), predicted=predicted)
        return RuleCheck(predicted=True, mismatch=mismatch)


def _first(wrong: list[str]) -> str:
    more = len(wrong) - _CELLS_TOLD
    return "; ".join(wrong[:_CELLS_TOLD] + [f"{more} more"] * (more > 0))


def _ending(cleared: bool, died: bool) -> str:
    return "a win" if cleared else "a death" if died else "an ordinary step"
