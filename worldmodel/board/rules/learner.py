"""Learns a game's rules from its history, one step at a time."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from events.actions import RESET_ID, Action
from worldmodel.board.board import Board
from worldmodel.board.reader import BoardReader
from worldmodel.board.rules.avatar import AvatarFinder
from worldmodel.board.rules.evidence import ODD
from worldmodel.board.rules.explanations import Explanation
from worldmodel.board.rules.following import Follower
from worldmodel.board.rules.knowledge import UNDO
from worldmodel.board.rules.learned import LearnedRules, differences
from worldmodel.board.rules.mechanics import Question
from worldmodel.board.rules.wording import asking, saying

# Within this many steps the avatar may prove to be another thing, and they are learned again.
# Fewer are kept of a large board, so that they hold no more cells than this.
_OPENING, _OPENING_CELLS = 40, 200_000
# It takes this many right predictions to make up for a miss. While more than one miss is to be
# made up for, predictions are still checked, but are withheld.
_MISS = 12


@dataclass(frozen=True)
class Conflict:
    """One question had two `outcomes`, on two `steps`. No explanation may fit, as with chance."""

    question: Question
    steps: tuple[int, int]
    outcomes: tuple[str, str]
    explanations: tuple[Explanation, ...]

    @property
    def hidden(self) -> bool:
        """Whether nothing that the board shows is known to tell the outcomes apart."""
        return all(explanation.hidden for explanation in self.explanations)

    def __str__(self) -> str:
        (first, second), (one, other) = self.steps, self.outcomes
        return f"Steps {first} and {second} differ in {asking(self.question)}: {one}, then {other}."


class _Lesson(NamedTuple):
    """With no action, an attempt begins."""

    number: int
    action: Action | None
    board: Board
    cleared: bool = False
    died: bool = False


class Learner:
    """Give it every step in order, either with `read` or with `begin` and `see`."""

    def __init__(self) -> None:
        self._follower: Follower | None = None
        self._finder = AvatarFinder()
        self._opening: list[_Lesson] = []
        self._rules: LearnedRules | None = None
        self._number, self._playing, self._is_opening = 0, False, True
        # Of whole predictions, and of partial ones.
        self._distrust = self._distrust_of_parts = 0

    def read(self, reader: BoardReader) -> None:
        """Learn from the step that the reader has just seen."""
        step, bars = reader.now, reader.bars
        if step is None or step.grid is None:
            self._playing = False
            return
        board, self._number = reader.board(), reader.steps - 1
        cleared = step.won or (
            self._follower is not None and step.level > self._follower.board.level
        )
        died = not cleared and (step.dead or bars.life_lost)
        # Running out of actions says nothing of the rules.
        if self._playing and step.action.id != RESET_ID and not (died and bars.ran_out):
            self._number -= 1
            self.see(step.action, board, cleared=cleared, died=died)
        else:
            self._playing = False
        if not self._playing and not step.won and not step.dead:
            self.begin(board)

    def begin(self, board: Board) -> None:
        """Begin an attempt, at a level's first board or the one after a RESET."""
        self._take(_Lesson(self._number, None, board))
        self._playing = True

    def see(
        self, action: Action, after: Board, *, cleared: bool = False, died: bool = False
    ) -> None:
        """Learn from a step from `board`. If it ended the attempt, `after` is not looked at."""
        if not self._playing or self._follower is None:
            raise ValueError("no attempt is under way: call begin with its first board")
        self._number += 1
        self._playing = not cleared and not died
        if self._playing and self._is_another_place(after):
            self.begin(after)
        else:
            if self._playing:
                self._check(action, after)
            self._take(_Lesson(self._number, action, after, cleared, died))

    @property
    def rules(self) -> LearnedRules:
        return self._trusting().withheld(self._distrust > _MISS, self._distrust_of_parts > _MISS)

    def _trusting(self) -> LearnedRules:
        if self._rules is None:
            if self._follower is None:
                raise ValueError("there are no rules yet: call read or begin first")
            known = self._follower.known
            mechanics = known.mechanics(self._follower.letters)
            goals = self._follower.goals.candidates(known.avatar)
            self._rules = LearnedRules(mechanics, goals, known.unexplained())
        return self._rules

    @property
    def board(self) -> Board | None:
        """The present state, with its hidden counters. It is None between attempts."""
        if not self._playing or self._follower is None:
            return None
        return self._follower.valued(self._trusting().mechanics.counters)

    @property
    def conflicts(self) -> list[Conflict]:
        """The latest comes last."""
        found = []
        for topic, seen in self._follower.known.subjects.items() if self._follower else ():
            for subject, evidence in seen.items():
                if evidence.clash and topic != "aim":
                    one, other = evidence.clash
                    outcomes = saying(one.answers[0]), saying(other.answers[0])
                    fitting = tuple(evidence.explanations)
                    found.append(
                        Conflict(
                            Question(topic, subject), (one.step, other.step), outcomes, fitting
                        )
                    )
        return sorted(found, key=lambda conflict: conflict.steps[1])

    @property
    def hunches(self) -> dict[Question, Any]:
        """The latest answer to each question, even where the rules do not trust it."""
        evidence = self._follower.known.evidence if self._follower else {}
        latest = {question: seen.lately[0] for question, seen in evidence.items()}
        return {q: answer for q, answer in latest.items() if answer not in (ODD, UNDO)}

    def has_tried(self, board: Board, action: Action) -> bool:
        """Whether the action has been played with the same letters near the avatar or the click."""
        follower = self._follower
        return follower is not None and follower.surroundings(board, action) in follower.tried

    def _check(self, action: Action, after: Board) -> None:
        assert self._follower is not None
        rules = self._trusting()
        board = self._follower.valued(rules.mechanics.counters)
        if part := self.rules.withheld(False, False).partly(board, action):
            self._distrust_of_parts = _distrust(self._distrust_of_parts, part.differences(after))
        if isinstance(predicted := rules.step(board, action), Board):
            wrong = rules.is_dead(predicted) or differences(predicted, after)
            self._distrust = _distrust(self._distrust, wrong)

    def _is_another_place(self, after: Board) -> bool:
        assert self._follower is not None
        old, new = self._follower.board._layout, after._layout
        return old.on_grid != new.on_grid or (
            new.on_grid and old.stacks.keys() != new.stacks.keys()
        )

    def _take(self, lesson: _Lesson) -> None:
        self._rules = None
        follower = self._follower = self._follower or Follower(lesson.board, "")
        if lesson.action and not lesson.cleared and not lesson.died:
            change, avatar = follower.change(lesson.action, lesson.board), follower.known.avatar
            movers, scores = self._finder.see(change), self._finder.scores
            if movers and movers[0] not in avatar:
                beaten = scores[movers[0]] > sum(scores[letter] for letter in avatar) + 1
                absent = not any(change.counts[letter] for letter in avatar)
                proven = any(earlier.cleared for earlier in self._opening)
                mistaken = beaten and not absent and not proven
                if self._is_opening and (not avatar or mistaken):
                    follower = self._follower = Follower(self._opening[0].board, movers[0])
                    for earlier in self._opening:
                        _teach(follower, earlier)
                elif absent and movers[0] not in follower.known.met:
                    follower.known.note_looks(movers[0])
        if self._is_opening:
            self._opening.append(lesson)
            cells = sum(len(earlier.board._layout.stacks) for earlier in self._opening)
            self._is_opening = len(self._opening) < _OPENING and cells < _OPENING_CELLS
        _teach(follower, lesson)


def _distrust(before: int, wrong: object) -> int:
    return min(before + _MISS, 2 * _MISS) if wrong else max(before - 1, 0)


def _teach(follower: Follower, lesson: _Lesson) -> None:
    follower.number = lesson.number
    if lesson.action is None:
        follower.begin(lesson.board)
        return
    follower.tried.add(follower.surroundings(follower.board, lesson.action))
    if lesson.cleared:
        follower.win(lesson.action)
    elif lesson.died:
        follower.die(lesson.action)
    else:
        follower.go_on(follower.change(lesson.action, lesson.board))
