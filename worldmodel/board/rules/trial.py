"""Plays the mechanics on a step whose outcome is known, with answers chosen to try."""

from collections.abc import Mapping
from math import inf, log2
from typing import Any, NamedTuple

from worldmodel.board.board import Board
from worldmodel.board.cells import MOVES, Cell
from worldmodel.board.layout import NOTHING
from worldmodel.board.rules.change import Change
from worldmodel.board.rules.evidence import ODD
from worldmodel.board.rules.knowledge import Knowledge
from worldmodel.board.rules.learned import may_face
from worldmodel.board.rules.mechanics import Mechanics, Moves, Question

# What an assumption costs. The cheapest account of a step is the one believed.
_NEW_RULE, CONTRADICTION, _NEW_LOOK, _LEFT_OVER = 0.6, 4.0, 2.0, 2.8
# A letter with more cells than this is part of the scenery.
_MOST_PUSHED = 40
_NEAR = [Cell(0, 0), *MOVES.values()]
Options = list[tuple[float, Any]]


class Asked(NamedTuple):
    """Where a question came up. It has either `options` to choose from, or `answers` read off."""

    board: Board
    at: Cell | None
    way: Cell | None
    options: Options
    answers: tuple[Any, ...] = ()


class Trial(Mechanics):
    """A question that is not among the `chosen` gets its cheapest answer."""

    def __init__(self, known: Knowledge, change: Change, chosen: Mapping[Question, Any]) -> None:
        super().__init__(known.avatar, known.trial_tables(change), {})
        self._known, self._change, self.chosen = known, change, dict(chosen)
        self.asked: dict[Question, Asked] = {}
        self.events = ["step"]
        self.moves: Moves = []
        self.board: Board | None
        try:
            self.board = self.act(change.before, change.action, self.events, self.moves)
        except LookupError:
            self.board = None
        changed = len(change.cells) + len(change.before.changes)
        change.work += (1 + len(self.moves)) * (1 + changed // 32)

    def ask(
        self, b: Board, topic: str, subject: Any, at: Cell | None = None, way: Cell | None = None
    ) -> Any:
        question = Question(topic, subject)
        self._change.work += 1
        if (options := self._change.options.get(question)) is None:
            options = self._options(question, self._assumptions(b, question, at))
            self._change.options[question] = options
        if options:
            if question not in self.asked:
                self.asked[question] = Asked(b, at, way, options)
            return self.chosen.setdefault(question, options[0][1])
        if at is None:
            return self.tables[topic][subject]
        answers = self._read_off(b, topic, at, way)
        self.asked.setdefault(question, Asked(b, at, way, [], answers))
        return answers[0]

    def carry(
        self, b: Board, at: Cell, met: str, way: Cell, events: list[str], moves: Moves
    ) -> Board:
        """A letter may take the avatar somewhere by a rule that the mechanics lack."""
        if self.ask(b, "carry", met, at, way) != ODD:
            return super().carry(b, at, met, way, events, moves)
        end = self._change.after.find(self.avatar) or at
        moves.append((at, end, way))
        return b.move(at, end - at)

    def misfit(self) -> float:
        """How badly the moves fit the real board. What changed far from them does not count."""
        change, board = self._change, self.board
        if board is None or not set(change.after.all(self.avatar)) <= {*board.all(self.avatar)}:
            return inf
        own = board.all(self.avatar)
        passed = {cell for move in self.moves for cell in move[:2]}
        things = {*own, *self.resting(self.moves)}
        if "move" in self.events and own == change.before.all(self.avatar):
            return inf
        # A path that doubles back could excuse any change beyond its end.
        steps = {(start, end) for start, end, _ in self.moves if start != end}
        if any((end, start) in steps for start, end in steps):
            return inf
        if (pushed := things.difference(own)) and pushed.isdisjoint(change.cells):
            return inf
        cost = sum(self._look_cost(board, cell) for cell in things)
        if not self.moves and own and not may_face(change.after, own[0], board.facing_of(own[0])):
            cost += _LEFT_OVER
        click = change.before.cell(change.action)
        near = {cell + gap for cell in (*passed, *own, click) if cell for gap in _NEAR}
        # A long piece changes only at its ends.
        met = {q.subject[1] for q in self.asked if q.topic == "meet" and not self._is_floor(q)}
        near.update(c for c in change.cells if change.before[c] in met or change.after[c] in met)
        left_over = near.intersection(change.cells) - passed - things
        return cost + _LEFT_OVER * sum(board[cell] != change.after[cell] for cell in left_over)

    def _is_floor(self, contact: Question) -> bool:
        seen = self._known.evidence.get(contact)
        entered = seen is not None and seen.common[:1] == ("enter",)
        return entered or self._change.counts[contact.subject[1]] > _MOST_PUSHED

    def _look_cost(self, board: Board, cell: Cell) -> float:
        change, letter, real = self._change, board[cell], self._change.after[cell]
        if real == letter or (real in self.avatar and letter in self.avatar):
            return 0
        if real in (change.before[cell], NOTHING):
            return inf
        if letter in self.avatar:
            return inf if change.counts[real] or real in self._known.met else _NEW_LOOK
        seen = self._known.evidence.get(Question("look", letter + board.under(cell)))
        return 0.5 if seen and seen.allowed(real) else _NEW_LOOK

    def _options(self, question: Question, assumptions: Options) -> Options:
        seen = self._known.evidence.get(question)
        if question.topic == "click" and self._known.aims:
            assumptions = [
                (-_NEW_RULE if how == "toward" else cost, how) for cost, how in assumptions
            ]
            seen = None

        def price(cost: float, answer: object) -> float:
            if seen is None:
                return cost + _NEW_RULE
            if answer in seen.lately:
                return 0 if answer == seen.lately[0] else 0.1 + max(cost, 0)
            if seen.allowed(answer):
                return 0.5 + max(cost, 0) / 2
            return cost + CONTRADICTION + log2(seen.count)

        return sorted(((price(*pair), pair[1]) for pair in assumptions), key=lambda pair: pair[0])

    def _assumptions(self, b: Board, question: Question, at: Cell | None) -> Options:
        """The answers that a question may have, and how unlikely each is without evidence."""
        change, (topic, subject) = self._change, question
        ways: Options = [(0.2, way) for way in MOVES.values()]
        if topic in ("key", "click"):
            found: Options = [(0, "nothing")]
            click = b.cell(change.action)
            if click in change.cells and click != at:
                found.append((0.1, "flip"))
            if at and change.on_grid:
                found += ways + [(0.1, "toward")] * (click not in (None, at))
                if b.facing_of(at) and topic == "key":
                    found += [(0.3, ("ahead", quarters)) for quarters in range(4)]
                    found += [(0.1, ("turn", quarters)) for quarters in (1, 2, 3)]
            return found
        if topic == "meet":
            return self._contacts(*subject)
        if topic == "stride":
            return [(-_NEW_RULE, "one cell"), (1.2, "two cells")]
        if topic == "pull":
            return [(0, "no"), (0.3, "yes")]
        if topic == "whole":
            return [(0, "yes"), (0.1, "no")]
        if topic == "carry":
            ends = [change.before[cell] for cell in change.after.all(self.avatar)[:1]]
            jumps = [(1, ("jump", letter)) for letter in ends]
            lost = [(2.5, ODD)] * (change.leaps(self.avatar) and not change.plentiful(subject))
            found = [(-_NEW_RULE, "stop"), (0, "onward"), *jumps, *lost]
            return found + [(1.5, way) for _, way in ways]
        return []

    def _contacts(self, mover: str, letter: str) -> Options:
        wraps = mover in self.avatar and self._change.leaps(self.avatar)
        found: Options = [(1, "wrap")] * (wraps and self._change.plentiful(letter))
        if letter == NOTHING:
            return [(0, "block"), *found]
        found.insert(0, (0, "enter"))
        if self._change.counts[letter] <= _MOST_PUSHED:
            found.append((0.1, "push"))
        if mover in self.avatar:
            # A rare thing that does not give way may only have no room behind it.
            return [*found, (0 if self._change.plentiful(letter) else 1.3, "block")]
        walked = self._known.evidence.get(Question("meet", self.avatar[0] + letter))
        return [*found, (1 if walked and walked.allowed("enter") else 0, "block")]

    def _read_off(self, b: Board, topic: str, at: Cell, way: Cell | None) -> tuple[Any, ...]:
        change = self._change
        if topic == "face" and way:
            same = ("same",) * may_face(change.after, at, b.facing_of(at))
            turns = [n for n in range(4) if change.after.facing_of(at)]
            return (*same, *(n for n in turns if may_face(change.after, at, way.turned(n)))) or (
                "same",
            )
        answers = change.becoming(b, at)
        if topic == "reach":
            return ("no",) if answers == ("same",) else ("yes",)
        return ("same", b[at]) if topic == "look" and answers == ("same",) else answers
