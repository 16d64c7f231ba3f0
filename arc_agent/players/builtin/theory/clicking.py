"""Learns what a click turns each kind of tile into, and which tiles around it turn too."""

from collections.abc import Sequence

from arc_agent.players.builtin.theory.facts import Change, Clicking, Unexplained, settle
from arc_agent.players.builtin.theory.lattice import Kind, Lattice
from events.actions import CLICK_ID

NEIGHBOURS = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]


def learn_clicking(lattice: Lattice, changes: Sequence[Change]) -> Clicking:
    rules = Clicking()
    effective: list[tuple[Change, int]] = []
    for click in changes:
        if click.action_id != CLICK_ID:
            continue
        if click.killed or (click.clicked is None and click.before != click.after):
            raise Unexplained
        if click.clicked is not None and click.before == click.after:
            rules.inert.add(click.before[click.clicked])
        elif click.clicked is not None:
            effective.append((click, click.clicked))
            reach = rules.reaches.setdefault(click.before[click.clicked], set())
            for place, (old, new) in enumerate(zip(click.before, click.after, strict=True)):
                if old != new:
                    settle(rules.turns, old, new)
                    reach.add(lattice.offset(click.clicked, place))
    if rules.inert & rules.reaches.keys():
        raise Unexplained
    _assume_toggles(rules)
    for click, clicked in effective:
        spared = rules.spares.setdefault(click.before[clicked], set())
        for offset in NEIGHBOURS:
            near = lattice.beside(clicked, offset)
            if near is not None and click.after[near] == click.before[near] in rules.turns:
                spared.add(offset)
    if any(rules.reaches[kind] & spared for kind, spared in rules.spares.items()):
        raise Unexplained
    return rules


def _assume_toggles(rules: Clicking) -> None:
    """Until it is seen to do otherwise, a turned tile turns back and reaches as far as before."""
    back: dict[Kind, Kind] = {new: old for old, new in rules.turns.items()}
    for new, old in back.items():
        if new not in rules.inert:
            rules.turns.setdefault(new, old)
    for old, new in rules.turns.items():
        if old in rules.reaches and new not in rules.inert:
            rules.reaches.setdefault(new, rules.reaches[old])
