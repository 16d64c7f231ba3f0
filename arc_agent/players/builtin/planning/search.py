"""One search of the learned rules, which weighs all that it meets against the walk to it."""

from collections.abc import Sequence
from typing import NamedTuple

from arc_agent.players.builtin.planning.frontier import Frontier, Node
from arc_agent.players.builtin.planning.memory import MOST_TRIES, Memory, Outcome, key_of
from arc_agent.players.builtin.planning.situations import Census, Situation
from events.actions import Action
from worldmodel.board.board import FACINGS, Board
from worldmodel.board.cells import MOVES
from worldmodel.board.rules import Disputed, Unexplained, Unknown, UntriedAction, UntriedContact

# What it is worth to reach each kind of end.
GOAL, EXPERIMENT, NEW_OUTLINE, SECOND_TRY, NEW_SITUATION = 1000.0, 4.0, 3.0, 2.0, 1.0
# The topics that decide what an action itself does, as against what follows from it.
_MOVING = (
    "key",
    "click",
    "aim",
    "meet",
    "whole",
    "carry",
    "stride",
    "pull",
    "use",
    "reach",
    "flip",
)
_COST_OF_A_TRY, _COST_OF_A_GUESS = 3, 0.5
_STEPS_IN_A_GUESS = 2
# With an experiment in hand, a search goes on for only this many steps.
_STEPS_BEFORE_A_WIN, _STEPS_AFTER_A_WIN = 300, 1500


class Route(NamedTuple):
    """`actions` end with the first move that is a guess. `length` counts the whole way."""

    actions: tuple[Action, ...]
    length: float
    worth: float
    reason: str

    @property
    def score(self) -> float:
        return self.worth / (_COST_OF_A_TRY + self.length)


NOWHERE = Route((), 0, 0, "")


class RouteFinder:
    """It is bounded by a count of steps and never by time, so it always finds the same route."""

    def __init__(
        self, memory: Memory, start: Board, keys: Sequence[int], clicks: bool, full: float
    ) -> None:
        self._memory, self._rules, self._start, self._full = memory, memory.rules, start, full
        self._guesser, self._avatar = memory.guesser, self._rules.mechanics.avatar
        self._census = Census(start, self._avatar)
        self._keys = [Action(key) for key in keys]
        self._clicks = {cell: start.click(cell) for cell in start.all()} if clicks else {}
        self._best, self._steps = NOWHERE, 0

    def find(self, left: float, most_steps: int) -> Route:
        """`left` is the number of actions that the bar allows."""
        frontier, root = Frontier(), Node(self._start, (), False, True, 0, left)
        frontier.admits(root)
        frontier.add(root, self._census.situation(root.board), 0)
        enough = _STEPS_AFTER_A_WIN if self._rules.goals else _STEPS_BEFORE_A_WIN
        for node in frontier:
            if self._steps >= enough and self._best.worth >= NEW_OUTLINE:
                break
            played = self._memory.outcomes.get(key_of(node.board), {})
            for action in self._actions(node.board) if node.left > 0 else ():
                self._steps += 1
                if self._steps > most_steps:
                    return self._best
                if (child := self._step(node, action, played.get(action))) is None:
                    continue
                if child.sure and child.board.changes == node.board.changes:
                    self._weigh_idle(node, action, child)
                if frontier.admits(child):
                    situation = self._census.situation(child.board)
                    self._weigh(child, situation)
                    if self._best.worth == GOAL:
                        return self._best
                    frontier.add(child, situation, self._census.used_up(situation))
        return self._best

    def _actions(self, board: Board) -> list[Action]:
        tables, own = self._rules.mechanics.tables, board.find(self._avatar)
        if not self._clicks:
            return self._keys
        if "aim" in tables and own:
            cells = [own + way for way in MOVES.values() if own + way in self._clicks]
        else:
            known = tables.get("click", {})
            cells = [cell for cell in self._clicks if known.get(board[cell]) != "nothing"]
        return self._keys + [self._clicks[cell] for cell in cells]

    def _step(self, node: Node, action: Action, played: Outcome | None) -> Node | None:
        board, cut, sure, length = node.board, node.cut, node.sure, node.length + 1
        after: Board | Unknown | None = self._rules.step(board, action)
        actions = node.actions if cut else (*node.actions, action)
        if isinstance(after, Unknown):
            gap, tries = after, self._memory.tries[after]
            is_new = not played or (isinstance(gap, Disputed) and played.values != board.values)
            if is_new and tries < MOST_TRIES and not isinstance(gap, Unexplained):
                self._offer(Route(actions, length, _worth(gap) / (1 + tries) ** 2, str(gap)))
                if not tries and isinstance(gap, UntriedAction | UntriedContact):
                    return None
            after = self._guesser.step(board, action)
            self._steps += _STEPS_IN_A_GUESS
            if played:
                after = self._recalled(played.board, after or board)
            else:
                cut, sure, length = cut or _bears_on_moves(gap), False, length + _COST_OF_A_GUESS
        elif played and played.missed:
            after = self._recalled(played.board, after or board)
        if after is None or self._rules.is_dead(after):
            return None
        refills = self._memory.refills
        refilled = refills and any(board[cell] in refills for cell in after.all(self._avatar))
        return Node(after, actions, cut, sure, length, self._full if refilled else node.left - 1)

    def _recalled(self, old: Board | None, counted: Board) -> Board | None:
        """A board of any attempt at the level, as one of this attempt with `counted`'s counters."""
        if old is None:
            return None
        values = {name: value for name, value in old.values.items() if name == FACINGS}
        values |= {name: counted.values.get(name, 0) for name in self._rules.mechanics.counters}
        return Board(self._start._layout, old.changes, values)

    def _weigh(self, node: Node, situation: Situation) -> None:
        memory = self._memory
        if self._rules.is_goal(node.board) and key_of(node.board) not in memory.visited:
            worth, reason = GOAL, f"The goal may be that {self._rules.goals[0].description}."
        elif situation in memory.situations:
            return
        else:
            is_new = self._census.outline(situation) not in memory.outlines
            if not is_new and not node.sure:
                return
            worth, reason = NEW_OUTLINE if is_new else NEW_SITUATION, "This has not been seen yet."
        self._offer(Route(node.actions, node.length, worth, reason))

    def _weigh_idle(self, node: Node, action: Action, child: Node) -> None:
        """What did nothing before may work now: a door may have opened, or a rule be wrong."""
        if action.x is not None or self._best.score * child.length > SECOND_TRY:
            return
        obstacle = self._guesser.obstacle(node.board, action)
        if obstacle is None or self._census.is_scenery(obstacle[-1]):
            return
        idle = self._memory.idle
        tries = idle[obstacle, action, self._census.situation(node.board).gains]
        if tries < MOST_TRIES:
            worth = SECOND_TRY / (1 + tries) ** 2 / (1 + idle[obstacle])
            self._offer(Route(child.actions, child.length, worth, "This may work by now."))

    def _offer(self, route: Route) -> None:
        if route.score > self._best.score:
            self._best = route


def _bears_on_moves(gap: Unknown) -> bool:
    """If a guess at anything else is wrong, the rest of a plan most likely still holds."""
    question = getattr(gap, "question", None)
    return question is None or question.topic in _MOVING


def _worth(gap: Unknown) -> float:
    return EXPERIMENT if _bears_on_moves(gap) else NEW_SITUATION
