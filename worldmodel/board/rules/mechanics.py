"""Plays an action on a board by looking its questions up in tables.

A draft is this class written out with its tables, so the methods use only what a world model has.
A draft leaves out each `if` that tests for a word which the tables lack.
"""

from typing import Any, NamedTuple

from events.actions import Action
from worldmodel.board.board import Board
from worldmodel.board.cells import Cell

# By topic and subject. An entry is an answer, None, or a list of (fact, {its value: answer}).
Tables = dict[str, dict[Any, Any]]
# By name: a kind, an event, and a number or a second event.
Counters = dict[str, tuple[str, str, Any]]
# Where a thing was, where it went, and its way.
Moves = list[tuple[Cell, Cell, Cell]]


class Question(NamedTuple):
    topic: str
    subject: Any


class Mechanics:
    def __init__(self, avatar: str, tables: Tables, counters: Counters) -> None:
        self.avatar, self.tables, self.counters = avatar, tables, counters

    def act(self, b: Board, action: Action, events: list[str], moves: Moves) -> Board:
        """Move what the action moves."""
        own, click = b.all(self.avatar), b.cell(action)
        at = own[0] if own else None
        letter = b[click] if click else " "
        events.append(f"key {action.id}" if action.x is None else f"click {letter}")
        if action.x is None:
            way = self.ask(b, "key", action.id, at)
        elif "aim" in self.tables and at and click and click != at:
            way = self.ask(b, "aim", "in line" if 0 in click - at else "aslant", at)
        else:
            way = self.ask(b, "click", letter, at)
        if way == "flip" and click:
            return self.flip(b, click)
        if way == "toward" and at and click:
            x, y = click - at
            way = Cell((x > 0) - (x < 0), 0) if abs(x) > abs(y) else Cell(0, (y > 0) - (y < 0))
        if way[0] == "turn" and at:
            return b.turn_to(own, self.facing(b, at).turned(way[1]))
        if way[0] == "ahead" and at:
            way = self.facing(b, at).turned(way[1])
        if "front" in self.tables and way == "nothing" and at and action.x is None:
            cell = at + self.facing(b, at).turned(self.tables["front"][""])
            events.append(f"use {action.id}{b[cell]}")
            return self.change(b, cell, self.ask(b, "use", f"{action.id}{b[cell]}", cell))
        if isinstance(way, str):
            return b
        if not 0 < len(own) <= 100:
            raise LookupError("avatar", self.avatar)
        if "stride" in self.tables and self.ask(b, "stride", "", at, way) == "two cells":
            b = self.advance(b, own, way, events, moves)
            return (
                b if "dead" in b.values else self.advance(b, b.all(self.avatar), way, events, moves)
            )
        return self.advance(b, own, way, events, moves)

    def advance(
        self, b: Board, own: list[Cell], way: Cell, events: list[str], moves: Moves
    ) -> Board:
        """Each piece of the avatar takes a step, the foremost first."""
        for piece in (
            [own] if len(own) == 1 else sorted(b.groups(self.avatar), reverse=way > (0, 0))
        ):
            b = self.walk(b, piece, way, events, moves)
        return b

    def walk(
        self, b: Board, piece: list[Cell], way: Cell, events: list[str], moves: Moves
    ) -> Board:
        """Move a piece of the avatar, with all that it pushes, unless something blocks them."""
        moving, contacts, met = list(piece), [], b[piece[0] + way]
        for cell in moving:
            if (to := cell + way) in moving:
                continue
            pair = (self.avatar[0] if cell in piece else b[cell]) + b[to]
            how = self.ask(b, "meet", pair, cell, way)
            contacts.append(f"meet {pair}")
            if how == "block":
                if not moves:
                    events += ["bump", f"bump {pair}"]
                moves += [(cell, cell, way) for cell in piece if not moves]
                return b
            if how == "die":
                return b.set(dead=True)
            if how == "wrap":
                return self.wrap(b, cell, way, events, moves)
            if how == "push":
                if len(moving) > 200:
                    raise LookupError("meet", pair)
                # Only a piece of several cells is looked for, which keeps most pushes local.
                joined = any(b[to + Cell(0, 1).turned(n)] == b[to] for n in range(4))
                whole = joined and self.ask(b, "whole", b[to], to, way) == "yes"
                group = next(group for group in b.groups(b[to]) if to in group) if whole else [to]
                moving += [part for part in group if part not in moving]
                events.append("push")
        if "take" in self.tables:
            for to in (cell + way for cell in piece):
                b = self.change(b, to, self.tables["take"].get(b[to], "same"))
        if (
            "pull" in self.tables
            and not moves
            and b[behind := piece[0] - way] in self.tables["pull"]
        ):
            moving += [behind] * (self.ask(b, "pull", b[behind], behind, way) == "yes")
        b = b.move(moving, way)
        events += ["move", *contacts]
        moves += [(cell, cell + way, way) for cell in sorted(moving, reverse=way > (0, 0))]
        if "carry" in self.tables and len(piece) == 1:
            return self.carry(b, piece[0] + way, met, way, events, moves)
        return b

    def wrap(self, b: Board, at: Cell, way: Cell, events: list[str], moves: Moves) -> Board:
        """Leave by one edge, and come in by the opposite one."""
        edge, end, cell = b[at + way], at, at
        while b[cell := cell - way] != " ":
            end = end if b[cell] == edge else cell
        pair = self.avatar[0] + b[end]
        pulls = b[at - way] in self.tables.get("pull", ())
        if pulls or end == at or self.ask(b, "meet", pair, at, way) != "enter":
            raise LookupError("meet", self.avatar[0] + edge)
        events += ["move", f"meet {pair}"]
        moves.append((at, end, way))
        return b.move(at, end - at)

    def carry(
        self, b: Board, at: Cell, met: str, way: Cell, events: list[str], moves: Moves
    ) -> Board:
        """Go on from a cell that does not let the avatar rest."""
        how = self.ask(b, "carry", met, at, way)
        if how == "stop":
            return b
        if how[0] == "jump":
            if len(ends := b.all(how[1])) != 1:
                raise LookupError("carry", met)
            moves.append((at, ends[0], way))
            return b.move(at, ends[0] - at)
        if len(moves) > 100 or moves.count(moves[-1]) > 1:
            raise LookupError("carry", met)
        return self.walk(b, [at], way if how == "onward" else how, events, moves)

    def flip(self, b: Board, click: Cell) -> Board:
        """Change the clicked cell, and those near it that change with it."""
        clicked = b[click]
        for offset in (Cell(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)):
            cell, place = click + offset, f"{clicked} {offset}"
            if (
                b[cell] in self.tables.get("flip", ())
                and self.ask(b, "reach", place, cell) == "yes"
            ):
                b = self.change(b, cell, self.ask(b, "flip", b[cell], cell))
        return b

    def settle(self, b: Board, events: list[str], moves: Moves) -> Board:
        """Apply what follows from the moves and events."""
        ends = self.resting(moves)
        trail = [c for c in dict.fromkeys(start for start, _, _ in moves) if c not in ends]
        events += [f"leave {b[cell]}" for cell in trail]
        b = self.switch(b, events, list(ends))
        for cell in trail:
            b = self.change(b, cell, self.ask(b, "leave", b[cell], cell))
        if "look" in self.tables:
            for cell, way in ends.items():
                thing = self.avatar[0] if b[cell] in self.avatar else b[cell]
                subject = thing + b.under(cell) if "move" in events else thing
                b = self.change(b, cell, self.ask(b, "look", subject, cell, way))
        if "face" in self.tables:
            for cell, way in (end for end in ends.items() if b[end[0]] in self.avatar):
                subject = events[1] if "move" in events else f"{events[1]}, blocked"
                quarters = self.ask(b, "face", subject, cell, way)
                b = b if quarters == "same" else b.turn_to(cell, way.turned(quarters))
        if self.counters:
            b = self.count(b, events)
        return b

    def resting(self, moves: Moves) -> dict[Cell, Cell]:
        """Where things came to rest, each with its last way."""
        ends: dict[Cell, Cell] = {}
        for start, end, way in moves:
            ends.pop(start, None)
            ends[end] = way
        return ends

    def switch(self, b: Board, events: list[str], covered: list[Cell]) -> Board:
        """An event may change every cell of a letter, even one that something has moved onto."""
        before = b
        for event in dict.fromkeys(events):
            for letter in self.tables.get(event, ()):
                cells = before.all(letter)
                beneath = [cell for cell in covered if before.under(cell) == letter]
                if not cells and letter != "any":
                    continue
                if (new := self.ask(before, event, letter)) != "same":
                    b = b.replace(cells, new)
                    for cell in beneath:
                        b = b.remove(cell).replace(cell, new).put(cell, before[cell])
        return b

    def change(self, b: Board, cell: Cell, new: str) -> Board:
        return b if new == "same" else b.replace(cell, new)

    def facing(self, b: Board, cell: Cell) -> Cell:
        if (way := b.facing_of(cell)) is None:
            raise LookupError("avatar", self.avatar)
        return way

    def count(self, b: Board, events: list[str]) -> Board:
        """Bring the hidden counters up to date."""
        values = {}
        for name, (kind, event, n) in self.counters.items():
            value, happened = b.values.get(name, 0), event in events
            if kind == "modulo":
                value = (value + happened) % n
            if kind == "threshold":
                value = min(value + happened, n)
            if kind == "timer":
                value = n if happened else max(value - 1, 0)
            if kind == "delay":
                value = n if happened else max(value - 1, 0)
            if kind == "mode":
                value = 1 if happened else 0 if n in events else value
            values[name] = value
        return b.set(**values)

    def ask(
        self, b: Board, topic: str, subject: Any, at: Cell | None = None, way: Cell | None = None
    ) -> Any:
        """The answer in the tables. Where it depends on facts, all of them must agree."""
        answer = self.tables.get(topic, {}).get(subject)
        if type(answer) is list:
            answers = {table.get(self.fact(b, name, subject, at, way)) for name, table in answer}
            if len(answers) > 1:
                raise LookupError(topic, subject, answers)
            answer = answers.pop()
        if answer is None:
            raise LookupError(topic, subject)
        return answer

    def fact(self, b: Board, name: str, subject: Any, at: Cell | None, way: Cell | None) -> Any:
        if self.counters and name in self.counters:
            (kind, _, n), value = self.counters[name], b.values.get(name, 0)
            if kind == "delay":
                return value == 1
            return value if kind == "modulo" else value == n if kind == "threshold" else value > 0
        if name[:4] == "has ":
            return name[4:] in b
        if name[:4] == "had ":
            return name[4:] in b.start
        if name == "way":
            return way
        if name == "level":
            return b.level
        if name == "letter":
            return at and b[at]
        if name == "floor":
            return at and b.under(at)
        if name == "way and floor":
            return at and (way, b.under(at))
        if name == "facing ahead":
            return at and way and (way, b.facing_of(at + way))
        if name == "near":
            gaps = (own - cell for own in b.all(self.avatar) for cell in b.all(subject))
            return any(abs(x) + abs(y) <= 2 for x, y in gaps)
        raise LookupError("fact", name)
