"""Lays what changed away from the moves at the door of one of the step's events."""

from collections.abc import Collection, Iterator
from typing import Any

from worldmodel.board.board import Board
from worldmodel.board.cells import Cell
from worldmodel.board.layout import NOTHING
from worldmodel.board.rules.change import Change
from worldmodel.board.rules.evidence import ODD
from worldmodel.board.rules.knowledge import Knowledge
from worldmodel.board.rules.mechanics import Question

Answers = tuple[Any, ...]
_SAME = ("same",)


def effects(
    known: Knowledge, change: Change, board: Board, touched: Collection[Cell], events: list[str]
) -> dict[Question, Answers]:
    """What each event did to each letter. `board` has the step's moves, on the cells `touched`."""
    suspects = sorted(_suspects(known, change, events), key=lambda e: _frequency(known, e))
    found: dict[Question, Answers] = {
        Question(event, "any"): _SAME for event in [*suspects, "step"]
    }
    for letter, answers in _outcomes(change, board, touched, known.avatar).items():
        cause = "" if answers == _SAME else _cause(known, letter, answers, suspects)
        found |= {Question(event, letter): _SAME for event in suspects}
        if cause in ("", "step"):
            found[Question("step", letter if letter != NOTHING else "any")] = answers
        else:
            found[Question(cause, "any" if answers == (ODD,) else letter)] = answers
    return found


def _outcomes(
    change: Change, board: Board, touched: Collection[Cell], avatar: str
) -> dict[str, Answers]:
    """For each letter, the one change of all its cells, or ODD."""
    counts = change.counts.copy()
    counts.subtract(change.before[cell] for cell in touched)
    outcomes: dict[str, Answers] = {
        k: _SAME for k, n in counts.items() if n > 0 and k not in avatar
    }
    changed: dict[str, list[Cell]] = {}
    for cell in (cell for cell in change.cells if cell not in touched):
        changed.setdefault(board[cell], []).append(cell)
    odd = set()
    for letter, cells in changed.items():
        ways = [change.becoming(board, cell) for cell in cells]
        shared = tuple(answer for answer in ways[0] if all(answer in way for way in ways))
        if len(cells) == counts[letter] and shared:
            outcomes[letter] = shared
            continue
        for cell in cells:
            # A thing that moves by itself is to blame, and not the floor that it came onto.
            pair = [k for k in (letter, change.after[cell]) if change.counts[k] > 0]
            odd.add(min(pair, key=change.counts.__getitem__, default=NOTHING))
    return outcomes | dict.fromkeys(sorted(odd), (ODD,))


def _suspects(known: Knowledge, change: Change, events: list[str]) -> Iterator[str]:
    """The events that are particular enough to be a cause."""
    for event in dict.fromkeys(events):
        kind, _, subject = event.partition(" ")
        if kind in ("key", "click"):
            if "move" not in events and "bump" not in events:
                yield event
        elif subject and (known.subjects.get(event) or not change.plentiful(subject[-1])):
            yield event


def _frequency(known: Knowledge, event: str) -> tuple[int, bool]:
    seen = known.evidence.get(Question(event, "any"))
    return seen.count if seen else 0, event.startswith("leave")


def _cause(known: Knowledge, letter: str, answers: Answers, suspects: list[str]) -> str:
    by_itself = known.evidence.get(Question("step", letter))
    if answers == (ODD,) and known.avatar and (by_itself is None or by_itself.allowed(ODD)):
        return "step"
    earlier = [event for event in suspects if letter in known.subjects.get(event, ())]
    if letter in known.restless and not earlier and answers != (ODD,):
        return "step"
    return (earlier or suspects or ["step"])[0]
