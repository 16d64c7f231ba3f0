"""Picks a goal that held whenever a level was cleared, and at no other time."""

from collections.abc import Sequence
from typing import NamedTuple

from arc_agent.players.builtin.theory.facts import Clicking, Goal, Unexplained, Walking
from arc_agent.players.builtin.theory.lattice import Board, Kind


class Moment(NamedTuple):
    present: frozenset[Kind]
    standing_on: Kind | None
    cleared: bool


def choose_goal(
    moments: Sequence[Moment], kinds: Sequence[Kind], board: Board, mutable: set[Kind]
) -> Goal:
    """Before any level is cleared, this guesses that the scarcest changeable colour must go."""
    colours = sorted({colour for kind in kinds for colour in kind})
    groups = [frozenset(kind for kind in kinds if colour in kind) for colour in colours]
    groups.sort(key=lambda group: (not group <= mutable, sum(kind in group for kind in board)))
    groups = [group for group in groups if not group.isdisjoint(board)]
    wins = [moment for moment in moments if moment.cleared]
    if wins:
        exits = frozenset(win.standing_on for win in wins if win.standing_on)
        groups += [frozenset([kind]) for kind in kinds]
        candidates = [Goal(reach=exits), *(Goal(remove=group) for group in groups)]
    else:
        candidates = [*(Goal(remove=group) for group in groups if group <= mutable), Goal()]
    for goal in candidates:
        if all(_holds(goal, moment) == moment.cleared for moment in moments):
            return goal
    raise Unexplained


def mutable_kinds(walking: Walking, clicking: Clicking) -> set[Kind]:
    """Those that some known rule turns into another kind."""
    return {
        *clicking.turns,
        *(kind for kind, left in walking.leaves.items() if kind != left),
        *(kind for swaps in walking.switches.values() for kind in swaps),
    }


def _holds(goal: Goal, moment: Moment) -> bool:
    all_removed = bool(goal.remove) and goal.remove.isdisjoint(moment.present)
    return all_removed or moment.standing_on in goal.reach
