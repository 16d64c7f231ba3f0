"""The learned rules as the world model of a sandbox that has no program."""

from worldmodel.backtest import Backtester
from worldmodel.contract import DecodedStep
from worldmodel.faults import Json
from worldmodel.loading import Program
from worldmodel.rivals import Rivals


class LearnedModel(Backtester):
    """It checks no step, as the host does that. Its state is always the learner's own board."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        assert program.past_rules is not None
        self._past, self.reader = program.past_rules, program.past_rules.reader
        self._rivals = Rivals(program, self.reader, None, self._present)

    @property
    def standing(self) -> Json:
        return {"certified": False, "untested_model": False}

    def advance(self, step: DecodedStep) -> None:
        self.position += 1
        self._present.see(step)
        if len(self._past) == self.position:
            self._past.learn(step)
        if len(self._past) == self.position + 1:
            self._take_rules(self.position)
            rival, board = self.survivors[0], self._past.learner.board
            self._grounded, rival.state = board is not None, board
            rival.first_state = None if board is None else board.start
