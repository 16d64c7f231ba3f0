"""Plays on where the learned rules abstain, as if the least remarkable thing happened."""

from collections.abc import Mapping
from typing import Any

from events.actions import Action
from worldmodel.board.board import Board
from worldmodel.board.cells import Cell
from worldmodel.board.rules.mechanics import Mechanics, Moves, Question

# Any other topic is a change of some letter, which is guessed to stay the same.
_USUAL = {"meet": "enter", "carry": "stop", "whole": "yes", "reach": "no", "pull": "no"}
_HUNCHED = ("key", "click", "meet", "carry", "leave", "reach", "flip", "use")
_NEVER_GUESSED = ("key", "click", "aim")


class Guesser(Mechanics):
    """`hunches` are the latest answers to questions, however little they are trusted."""

    def __init__(self, known: Mechanics, hunches: Mapping[Question, Any]) -> None:
        self._hunches = hunches
        super().__init__(known.avatar, known.tables, known.counters)

    @property
    def follows_clicks(self) -> bool:
        """Whether some click has done something that the rules can express."""
        answers = (hunch for q, hunch in self._hunches.items() if q.topic in ("click", "aim"))
        return any(answer != "nothing" for answer in answers)

    def step(self, board: Board, action: Action) -> Board | None:
        """There is no guess where the action itself is not understood."""
        events = ["step"]
        moves: Moves = []
        try:
            return self.settle(self.act(board, action, events, moves), events, moves)
        except LookupError:
            return None

    def obstacle(self, board: Board, action: Action) -> str | None:
        """The letters of a mover and of what blocks it, if the action is blocked."""
        events: list[str] = []
        try:
            self.act(board, action, events, [])
        except LookupError:
            return None
        return next((event[5:] for event in events if event.startswith("bump ")), None)

    def ask(
        self, b: Board, topic: str, subject: Any, at: Cell | None = None, way: Cell | None = None
    ) -> Any:
        try:
            return super().ask(b, topic, subject, at, way)
        except LookupError:
            entry = self.tables.get(topic, {}).get(subject)
            # The explanations come simplest first.
            for fact, answers in entry if type(entry) is list else ():
                if answer := answers.get(self.fact(b, fact, subject, at, way)):
                    return answer
            if topic in _HUNCHED and (hunch := self._hunches.get(Question(topic, subject))):
                return hunch
            if topic in _NEVER_GUESSED:
                raise
            return _USUAL.get(topic, "same")
