"""Learns what the keys move, and what the avatar does to each kind of tile that it meets."""

from collections.abc import Sequence

from arc_agent.players.builtin.theory.facts import Change, Unexplained, Walking, settle
from arc_agent.players.builtin.theory.lattice import DIRECTIONS, Board, Kind, Lattice
from events.actions import CLICK_ID


def learn_walking(
    lattice: Lattice, avatar: Kind | None, keys: Sequence[int], changes: Sequence[Change]
) -> tuple[Walking, list[Kind | None]]:
    """The rules, and the kind under the avatar after each change (None where it began)."""
    learner = _Learner(lattice, Walking(avatar))
    presses = [change for change in changes if change.action_id != CLICK_ID]
    learner.find_moves(presses)
    entered: list[Kind | None] = []
    for change in changes:
        standing_on = None if change.opens_try else entered[-1]
        if change.action_id != CLICK_ID:
            standing_on = learner.study(change, standing_on)
        entered.append(standing_on)
    learner.conclude(keys, presses)
    leaves = learner.rules.leaves
    return learner.rules, [kind and leaves.get(kind, kind) for kind in entered]


class _Learner:
    def __init__(self, lattice: Lattice, rules: Walking) -> None:
        self.lattice, self.rules = lattice, rules

    def find_moves(self, presses: Sequence[Change]) -> None:
        for press in presses:
            start, end = self._avatar_in(press.before), self._avatar_in(press.after)
            if start is not None and end is not None and not press.killed:
                offset = self.lattice.offset(start, end)
                if offset in DIRECTIONS:
                    settle(self.rules.moves, press.action_id, offset)

    def study(self, press: Change, standing_on: Kind | None) -> Kind | None:
        """Learns from one key press, and returns the kind last entered."""
        rules, start = self.rules, self._avatar_in(press.before)
        move = rules.moves.get(press.action_id)
        ahead = self.lattice.beside(start, move) if start is not None and move else None
        if start is None or move is None or ahead is None:
            if press.before != press.after or press.killed or press.cleared:
                raise Unexplained
            return standing_on
        kind, beyond = press.before[ahead], self.lattice.beside(ahead, move)
        end = self._avatar_in(press.after)
        if press.killed:
            rules.deadly.add(kind)
            return kind
        if press.cleared and end != ahead:
            # The frame shows the start of a celebration, not the move's result.
            rules.walkable.add(kind)
            return kind
        if press.before == press.after:
            rules.bumps.add((kind, None if beyond is None else press.before[beyond]))
            return standing_on
        if end is None or end == start or press.before[end] != kind:
            raise Unexplained
        if standing_on is None:
            settle(rules.starts_on, press.level, press.after[start])
        else:
            settle(rules.leaves, standing_on, press.after[start])
        if end != ahead:
            rules.portals.add(kind)
        if press.refilled:
            rules.refills.add(kind)
        self._study_side_effects(press, kind, beyond, moved=(start, end))
        return kind

    def _study_side_effects(
        self, press: Change, kind: Kind, beyond: int | None, moved: tuple[int, int]
    ) -> None:
        others = [
            place
            for place, (old, new) in enumerate(zip(press.before, press.after, strict=True))
            if old != new and place not in moved
        ]
        if beyond is not None and others == [beyond]:
            settle(self.rules.pushes, (kind, press.before[beyond]), press.after[beyond])
            return
        self.rules.walkable.add(kind)
        for place in others:
            swaps = self.rules.switches.setdefault(kind, {})
            settle(swaps, press.before[place], press.after[place])

    def conclude(self, keys: Sequence[int], presses: Sequence[Change]) -> None:
        rules = self.rules
        pushed = {kind for kind, _ in rules.pushes}
        bumped = {kind for kind, _ in rules.bumps}
        if rules.walkable & (bumped | pushed | rules.deadly) or rules.bumps & rules.pushes.keys():
            raise Unexplained
        if rules.floor:
            rules.leaves = dict.fromkeys(pushed, rules.floor) | rules.leaves
        # A tile that stood still with no room behind it may yet be pushable.
        rules.walls = {kind for kind, beyond in rules.bumps if beyond in rules.walkable} - pushed
        rules.bumps = {bump for bump in rules.bumps if bump[0] not in rules.walls}
        free = [move for move in DIRECTIONS if move not in rules.moves.values()]
        rules.possible_moves = {key: list(free) for key in keys if key not in rules.moves}
        for press in presses:
            start = self._avatar_in(press.before)
            if press.action_id in rules.possible_moves and start is not None:
                rules.possible_moves[press.action_id] = [
                    move
                    for move in rules.possible_moves[press.action_id]
                    if (ahead := self.lattice.beside(start, move)) is None
                    or press.before[ahead] not in rules.walkable
                ]

    def _avatar_in(self, board: Board) -> int | None:
        avatar = self.rules.avatar
        return board.index(avatar) if avatar and avatar in board else None
