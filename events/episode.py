"""The whole state of an episode, for readers that need all of its folds."""

from dataclasses import dataclass

from events.folds.commits import Commits
from events.folds.model_calls import ModelCalls
from events.folds.spending import Spending
from events.folds.theory import Theory


@dataclass
class Episode(Commits, ModelCalls, Theory, Spending):
    """One attempt at one game. Its fields are described in the folds of `events/folds/`."""
