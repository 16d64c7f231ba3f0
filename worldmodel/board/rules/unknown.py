"""What rules answer in place of a board, when they do not know an action's outcome."""

from dataclasses import dataclass

from worldmodel.board.rules.mechanics import Question
from worldmodel.board.rules.wording import asking


@dataclass(frozen=True)
class Unknown:
    """Equal values stand for the same gap in the rules, wherever on a board it is met."""

    def __str__(self) -> str:
        return "The outcome is not known."


UNKNOWN = Unknown()


@dataclass(frozen=True)
class UntriedAction(Unknown):
    """A key, or a click on a `letter`, of which too little has been seen."""

    key: int | None = None
    letter: str | None = None

    def __str__(self) -> str:
        what = f"a click on {self.letter!r}" if self.key is None else f"action {self.key}"
        return f"It is not known yet what {what} does."


@dataclass(frozen=True)
class UntriedContact(Unknown):
    mover: str
    letter: str

    def __str__(self) -> str:
        return f"It is not known yet what happens when {self.mover} meets {self.letter!r}."


@dataclass(frozen=True)
class Unconfirmed(Unknown):
    """Some other part of the step has not been seen, or not often enough. Playing it teaches."""

    question: Question

    def __str__(self) -> str:
        return f"It is not known yet {asking(self.question)}."


@dataclass(frozen=True)
class Disputed(Unknown):
    """The explanations that fit the history disagree on this step, so playing it parts them."""

    question: Question

    def __str__(self) -> str:
        return f"The explanations that fit disagree on {asking(self.question)}."


@dataclass(frozen=True)
class Unexplained(Unknown):
    """No simple rule fits what was seen, as in a random world. Playing it may teach nothing."""

    question: Question

    def __str__(self) -> str:
        return f"No simple rule tells {asking(self.question)}."
