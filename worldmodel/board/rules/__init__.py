"""Rules that are learned from the history alone, and abstain where they have no evidence."""

from worldmodel.board.rules.drafting import draft
from worldmodel.board.rules.explanations import Explanation
from worldmodel.board.rules.goals import CandidateGoal
from worldmodel.board.rules.learned import LearnedRules, differences
from worldmodel.board.rules.learner import Conflict, Learner
from worldmodel.board.rules.mechanics import Question
from worldmodel.board.rules.partial import PartialPrediction
from worldmodel.board.rules.unknown import (
    UNKNOWN,
    Disputed,
    Unconfirmed,
    Unexplained,
    Unknown,
    UntriedAction,
    UntriedContact,
)

__all__ = [
    "UNKNOWN",
    "CandidateGoal",
    "Conflict",
    "Disputed",
    "Explanation",
    "LearnedRules",
    "Learner",
    "PartialPrediction",
    "Question",
    "Unconfirmed",
    "Unexplained",
    "Unknown",
    "UntriedAction",
    "UntriedContact",
    "differences",
    "draft",
]
