"""Each rule on a level that is small enough to follow by eye."""

import pytest

from arc_games.generator.rules import FOLDERS, rules_of
from arc_games.generator.runtime.board import Board
from arc_games.generator.runtime.machine import Machine

RULES = {rule.name(): rule for folder in FOLDERS for rule in rules_of(folder)}
CONTROLS = {"remapped", "steering", "pointing"}
# For the keys 1 to 5, as `Arrows` and a rule with key 5 list their moves.
MOVES = "^v<>*"


def chosen(names):
    """Each option takes its first value."""
    return [(RULES[n], {k: v[0] for k, v in RULES[n].options.items()}) for n in names]


def board(rules, drawing, legend):
    """`legend` is "SYMBOL=KIND[:VALUE] ...". "/" separates rows, and a wall surrounds them."""
    rows = drawing.split("/")
    edge = "#" * (len(rows[0]) + 2)
    cells = edge + "".join(f"#{row}#" for row in rows) + edge
    things = []
    for entry in f"@=hero {legend}".split():
        kind, _, value = entry[2:].partition(":")
        things += [[kind, n, int(value or 0)] for n, cell in enumerate(cells) if cell == entry[0]]
    level = {"width": len(edge), "things": things, "origin": [0, 0]}
    level["cells"] = "".join("#" if cell == "#" else "." for cell in cells)
    names = rules.split()
    names = ["arrows"] * CONTROLS.isdisjoint(names) + names
    names += ["reach"] * all(RULES[name].part != "goal" for name in names)
    return Board(chosen(names), level, {"tile": 5})


def play(world, moves):
    state = world.start
    for move in moves:
        state = state and world.step(state, move)
    return state


def places(world, state):
    """Where each piece is, as "XY", or "-" if it is gone."""
    if state is None:
        return "dead"
    cells = [divmod(cell, world.width) for cell in state[: world.piece_count]]
    return " ".join("-" if y < 0 else f"{x - 1}{y - 1}" for y, x in cells)


BOARDS = [
    ("", "@./..", "", ">v>", "11"),
    ("remapped", "@.", "", "<", "10"),
    ("steering", "@../...", "", ">^>v", "20"),
    ("pointing", "@./..", "", "v<", "11"),
    ("sliding", "@...", "", ">", "30"),
    ("rhythm", "@....", "", ">>>", "40"),
    ("push", "@c.", "c=crate", ">>", "10 20"),
    ("push", "@cc.", "c=crate", ">", "00 10 20"),
    ("push chain", "@cc.", "c=crate", ">", "10 20 30"),
    ("pull", "c@..", "c=crate", ">><", "30 20"),
    ("swap", "@c.", "c=crate", ">", "10 00"),
    ("carry", "@c/../..", "c=crate", "*v>*v", "02 11"),
    ("gravity", "@b./##./##.", "b=boulder", ">", "10 22"),
    ("gravity inversion", "@i./##./##b", "b=boulder i=inverter", ">", "10 20"),
    ("ice", "@ii..", "i=ice", ">", "30"),
    ("push ice", "@cii.", "c=crate i=ice", ">", "10 20"),
    ("push ice freight", "@cii.", "c=crate i=ice", ">", "10 40"),
    ("belts", "@b/#.", "b=belt:2", ">", "11"),
    ("belts turntable", "@kb./##.#", "b=belt:1 k=crank", ">>", "21"),
    ("portals", "@p#p.", "p=portal", ">>", "40"),
    ("portals relay", "@p#p.#p.", "p=portal", ">><", "30"),
    ("springs", "@s#.", "s=spring", ">", "30"),
    ("keys", "k@L.", "k=key L=lock", ">>", "10"),
    ("keys", "k@LM.", "k=key L=lock:1 M=lock", "<>>>>", "20"),
    ("keys matching", "k@L.", "k=key L=lock:1", "<>>", "10"),
    ("switches", "@sgg.", "s=switch g=gate", ">>>>", "20"),
    ("levers", "@ss.", "s=shutter", ">*>>", "10"),
    ("push plates", "pc@d.", "c=crate p=plate d=door", "><>>>", "40 00"),
    ("timers", "@t...h", "t=timer h=hatch", ">>>>>", "50"),
    ("timers", "@t...h", "t=timer h=hatch", ">>>>^>", "40"),
    ("paint", "@pfg", "p=pool f=filter g=filter:1", ">>>", "20"),
    ("valves", "@v.", "v=valve:1", ">><", "20"),
    ("crumbling", "@w.", "w=weak", ">><", "20"),
    ("cracks", "@b.", "b=block", ">>>", "10"),
    ("pits", "@o", "o=pit", ">", "dead"),
    ("push pits", "@co.", "c=crate o=pit", ">", "00 10"),
    ("push pits filling", "@co.", "c=crate o=pit", ">>>", "30 -"),
    ("spikes", "@s.", "s=spike", ">", "dead"),
    ("spikes", "@s.", "s=spike", "<>>", "20"),
    ("patrols", "@#g.", "g=guard:1", "^^^", "00 20"),
    ("patrols", "@.g", "g=guard:3", ">", "dead"),
    ("chasers", "@#./..c", "c=chaser", "^^", "00 01"),
    ("growth", "r..s/##@#", "r=root:1 s=shears", "v^", "20"),
    ("growth", "r..s/##@#", "r=root:1 s=shears", "vv^", "21"),
    ("twins", "@.#@.", "", ">", "10 40"),
    ("selecting", "@.#@.", "", "*>", "00 40"),
    ("spin", "@c./#.#", "c=compass", ">>", "11"),
    ("bells", "@bg.", "b=bell g=grille", ">>>", "10"),
    ("bells", "@bg.", "b=bell g=grille", ">>>>", "20"),
    ("bells", "@bgg", "b=bell g=grille", ">>>>>", "20"),
    ("turnstiles", "@tT", "t=treadle T=turnstile", ">>", "10"),
    ("turnstiles", "@tT", "t=treadle T=turnstile", "><>>", "20"),
    ("turnstiles", "@tT", "t=treadle T=turnstile", "><><>>", "10"),
    ("vanes", "@vs/..#", "v=vane:1 s=sluice", ">>", "20"),
    ("vanes", "@vs/..#", "v=vane:1 s=sluice", ">v^>", "10"),
    ("stones", "@#s/.##", "s=stone", "*", "20 00"),
    ("stones", "@#s/.##", "s=stone", "v*", "01 20"),
    ("fleeing", "@#m./.###", "m=mouse", "^", "00 30"),
    ("fleeing", "@#m./.###", "m=mouse", "v", "01 20"),
    ("boost", "@b.......", "b=booster", ">>>>", "60"),
    ("dizziness", "@w./#../#../#..", "w=whirl", ">>>>>", "23"),
    ("lag", "@c../##..", "c=clutch", ">v", "20"),
    ("lag", "@c../##..", "c=clutch", ">v>", "21"),
    ("lag", "@c../##..", "c=clutch", "><<<", "00"),
]


@pytest.mark.parametrize(("rules", "drawing", "legend", "keys", "expected"), BOARDS)
def test_where_the_pieces_end(rules, drawing, legend, keys, expected):
    world = board(rules, drawing, legend)
    assert places(world, play(world, map(MOVES.index, keys))) == expected


def test_a_gap_leads_to_the_opposite_side():
    things = [["hero", 5, 0], ["gap", 4, 0], ["gap", 7, 0]]
    level = {"width": 4, "cells": "####....####", "things": things}
    world = Board(chosen(["arrows", "wrap", "reach"]), level, {})
    assert play(world, [2, 2, 2])[0] == 6


@pytest.mark.parametrize(
    ("rules", "drawing", "legend", "keys", "target"),
    [
        ("reach", "@..", "", ">>", (8,)),
        ("push cover", "@c..", "c=crate", ">>", (10,)),
        ("push merge", "@c.c", "c=crate", ">>", ()),
        ("clear", "g@g", "g=gem", "<>>", ()),
        ("fetch", "c@.", "c=coin", "><<>>", (8,)),
        ("order", "a@b.", "a=beacon b=beacon:1", ">><<<>>>", (10,)),
        ("pattern", "@ab", "a=lamp b=lamp:1", ">><", (0, 1)),
    ],
)
def test_a_goal_is_met_by_the_last_key_and_no_sooner(rules, drawing, legend, keys, target):
    world, moves = board(rules, drawing, legend), [MOVES.index(key) for key in keys]
    world.target = target
    met = [bool(play(world, moves[: n + 1])) and world.won() for n in range(len(moves))]
    assert met == [False] * (len(moves) - 1) + [True]


@pytest.mark.parametrize(
    ("rules", "things", "moves", "readings"),
    [
        ("clicking nudge", "nudge", [0, 0], (0, 1)),
        ("cursor nudge reflect", "nudge reflector", [1, 2], (1, 1)),
        ("clicking delay nudge", "nudge", [0, 0], (4, 1)),
        ("clicking gears", "gear", [0], (4, 2)),
        ("clicking pour", "spout", [0], (1, 3)),
        ("clicking exchange", "exchanger", [0], (1, 3)),
        ("clicking follow", "follower", [0, 0, 0], (1, 1)),
        ("clicking seesaw", "seesaw", [0, 0, 0], (0, 2)),
        ("clicking nudge fuse", "nudge fuse", [0], None),
        ("clicking nudge overflow", "nudge link", [0, 0], (0, 2)),
        ("clicking nudge gearing", "nudge cog", [0], (2, 1)),
        ("clicking gears interlock", "gear brake", [0, 0], (4, 3)),
        ("clicking nudge motors", "nudge motor", [0], (4, 1)),
        ("clicking nudge motors", "nudge motor", [0, 0], (1, 1)),
        ("clicking nudge ratchets", "nudge ratchet", [0, 0], (4, 1)),
        ("clicking nudge ratchets", "nudge ratchet", [0, 0, 0], (0, 1)),
    ],
)
def test_where_the_gauges_end(rules, things, moves, readings):
    level = {"sizes": [5, 4], "readings": [3, 1], "things": [[k, 0, 1] for k in things.split()]}
    state = play(Machine(chosen([*rules.split(), "marks"]), level, {}), moves)
    assert (state and state[:2]) == readings
