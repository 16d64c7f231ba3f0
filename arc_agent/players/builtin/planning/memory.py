"""The learned rules, with what they do not keep: whole boards, and how well they have foreseen."""

from collections import Counter, deque
from collections.abc import Hashable
from typing import Any, NamedTuple

from arc_agent.players.builtin.history import History
from arc_agent.players.builtin.planning.guessing import Guesser
from arc_agent.players.builtin.planning.situations import Census, Situation
from events.actions import Action
from worldmodel.board.board import FACINGS, Board
from worldmodel.board.rules import LearnedRules, Learner, Unexplained, Unknown, differences

_RECENT_STEPS = 12
# A gap in the rules that this many tries on a level did not close is no longer an experiment.
MOST_TRIES = 4


class Outcome(NamedTuple):
    """What a step led to, where the rules `missed` it or abstained. A loss leads to no board.

    `values` are those of the board before it, with the hidden counters.
    """

    board: Board | None
    values: dict[str, Any]
    missed: bool


def key_of(board: Board) -> Hashable:
    """What a board shows. Unlike the board itself, it is the same in every attempt at a level."""
    return frozenset(board.changes.items()), board.values.get(FACINGS)


def _agree(guess: Board, real: Board, avatar: str) -> bool:
    """To find its way, a guess need only put the avatar in the right place."""
    return guess.all(avatar) == real.all(avatar) if avatar else not differences(guess, real)


class Memory:
    """`board` is None where there is nothing to plan on. `refills` are letters that fill the bar.

    The last step went `as_foreseen`, or the rules `missed` it, or else they abstained. It
    `has_news` if it was a miss, a first try or a new beginning. The rest is of the present level.
    """

    def __init__(self, history: History) -> None:
        self._history, self._learner = history, Learner()
        self.board: Board | None = None
        self.refills: set[str] = set()
        self.as_foreseen = self.missed = self.has_news = False
        self._recent: deque[bool] = deque(maxlen=_RECENT_STEPS)
        self._open_level(0)

    def _open_level(self, level: int) -> None:
        self._level = level
        self.outcomes: dict[Hashable, dict[Action, Outcome]] = {}
        self.tries: Counter[Unknown] = Counter()
        self.situations: set[Situation] = set()
        self.outlines: set[Situation] = set()
        # How often an obstacle has blocked a key: in all, and by key and the letters gained.
        self.idle: Counter[Hashable] = Counter()
        self.visited: set[Hashable] = set()

    @property
    def rules(self) -> LearnedRules:
        return self._learner.rules

    @property
    def guesser(self) -> Guesser:
        return Guesser(self.rules.mechanics, self._learner.hunches)

    @property
    def is_credible(self) -> bool:
        """Whether the rules, or the guesses beyond them, foresaw most of the recent changes."""
        return self._recent.count(False) <= self._recent.count(True) + 2

    @property
    def is_exact(self) -> bool:
        return self._recent.count(False) <= 1

    def observe(self) -> None:
        """Call this after each step that the history takes in."""
        reader, sight = self._history.reader, self._history.sights[-1]
        before, known = self.board, (self.rules, self.guesser) if self.board else None
        self._learner.read(reader)
        board = self._learner.board
        self.board = board if board and reader.on_grid and reader.fits else None
        self.as_foreseen, self.missed, self.has_news = False, False, True
        if sight.level != self._level:
            self._open_level(sight.level)
        elif before and known and (seen := sight.transition) and not seen.ran_out:
            lost = seen.died or reader.bars.life_lost
            if lost or (self.board and self.board.start == before.start):
                self._compare(*known, before, seen.action, lost)
            else:
                # This is another place, whose boards say nothing of the last one's.
                self._open_level(sight.level)
        if self.board:
            census = Census(self.board, self.rules.mechanics.avatar)
            situation = census.situation(self.board)
            self.situations.add(situation)
            self.outlines.add(census.outline(situation))
            self.visited.add(key_of(self.board))

    def _compare(
        self, rules: LearnedRules, guesser: Guesser, before: Board, action: Action, lost: bool
    ) -> None:
        after, predicted = None if lost else self.board, rules.step(before, action)
        avatar = rules.mechanics.avatar
        if isinstance(predicted, Unknown):
            self.tries[predicted] += 1
            self.has_news = self.tries[predicted] == 1 and not isinstance(predicted, Unexplained)
            guess = guesser.step(before, action)
            # To foresee that nothing happens is no credit.
            idle = guess and after and guess.changes == after.changes == before.changes
            if after and not self.has_news and not idle:
                self._recent.append(guess is not None and _agree(guess, after, avatar))
        else:
            dead = rules.is_dead(predicted)
            self.as_foreseen = not (dead or differences(predicted, after)) if after else dead
            self.missed = self.has_news = not self.as_foreseen
            if not self.as_foreseen or predicted.changes != before.changes:
                self._recent.append(self.as_foreseen)
        if action.x is None and (obstacle := guesser.obstacle(before, action)):
            gains = Census(before, avatar).situation(before).gains
            self.idle.update([obstacle, (obstacle, action, gains)])
        if self.as_foreseen:
            self.outcomes.get(key_of(before), {}).pop(action, None)
        else:
            outcome = Outcome(after, before.values, self.missed)
            self.outcomes.setdefault(key_of(before), {})[action] = outcome
        if after and self._history.clock.refilled:
            self.refills.update(before[c] for c in after.all(avatar) if before[c] not in avatar)
