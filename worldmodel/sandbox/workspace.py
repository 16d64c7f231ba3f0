"""One episode's model and history inside a sandbox, and what can be asked of them."""

import sys
import time
from dataclasses import replace
from typing import Any

from events.actions import Action
from events.worlds import ARC
from worldmodel.backtest import Backtester
from worldmodel.board import Board, BoardReader
from worldmodel.board.bars import Bars
from worldmodel.board.reader import Tiles
from worldmodel.board.rules import Unknown
from worldmodel.contract import SECONDS_PER_STEP, DecodedStep, State, as_action
from worldmodel.faults import Abort, ContractError, Json, describe
from worldmodel.helper_module import HelperModule, forget_helpers
from worldmodel.learned_model import LearnedModel
from worldmodel.learning import PastRules
from worldmodel.loading import Program
from worldmodel.present import Present
from worldmodel.sandbox import wire
from worldmodel.sandbox.limits import Alarm
from worldmodel.sandbox.wire import Message
from worldmodel.search.planning import aimed, expression
from worldmodel.search.problem import Problem, problem_of, reaches


class Workspace:
    def __init__(self, alarm: Alarm, memory_bytes: int) -> None:
        self.alarm = alarm
        self.history: list[DecodedStep] = []
        self.source: str | None = None
        self.memory_bytes = memory_bytes
        self.helpers = HelperModule()
        sys.meta_path.insert(0, self.helpers)
        self._backtester: Backtester | None = None
        self._failure: Json | None = None
        self._seconds = 0.0
        # `world` has the symbols that the history added, and a backtest starts without them.
        self.world = self._first_world = ARC
        self._learned_rules = False
        self._past_rules: dict[Tiles, PastRules] = {}
        self._reader: BoardReader | None = None

    def update(self, request: Message, blob: bytes) -> None:
        """Take in new steps and a new source, and bring the backtest up to date."""
        began = time.perf_counter()
        if "world" in request:
            self._first_world = wire.unpack_world(request["world"])
            self.helpers.present = Present(self._first_world)
        for step in wire.unpack_steps(request["steps"], blob):
            self.history.append(step)
            self.helpers.present.see(step)
        self.world = self.helpers.present.world
        self._learned_rules = request.get("learned_rules", False)
        if (helpers := request.get("helpers", "")) != self.helpers.source:
            self.helpers.source, self._backtester, self._failure = helpers, None, None
            forget_helpers()
        if "source" in request:
            self.source, self._backtester, self._failure = request["source"], None, None
        if self.source is not None and not self._failure and not self.on_learned_rules:
            try:
                self._catch_up(self.source, request["step_seconds"])
            except BaseException as error:
                position = self._backtester.position if self._backtester else None
                self._backtester, self._failure = None, describe(error, position)
            self.alarm.clear()
        self._seconds = time.perf_counter() - began

    def _catch_up(self, source: str, seconds: float) -> None:
        if not self._backtester:
            self.alarm.set(seconds, f"loading the model took over {seconds:g} s")
            program = Program(source, self._first_world, self._past_rules, self.world.glyphs)
            self._backtester = Backtester(program)
        steps = self.history[self._backtester.position + 1 :]
        allowed = seconds + SECONDS_PER_STEP * len(steps)
        deadline = time.monotonic() + allowed
        for step in steps:
            if time.monotonic() > deadline:
                progress = self._progress()
                raise Abort(f"time limit: the backtest took over {allowed:.0f} s. {progress}")
            self.alarm.set(seconds, f"one step took over {seconds:g} s. {self._progress()}")
            self._backtester.advance(step)

    def _progress(self) -> str:
        """What a backtest had found when its time ran out, and how to give it more."""
        done = self.backtester
        return (
            f"It had checked {done.checked} of {len(self.history) - 1} steps, and {done.exact} of "
            "those were exact. Make the world model faster, or raise the limit: `seconds` under "
            "[sandbox] in a run's config, or `arc-schema backtest --seconds`"
        )

    @property
    def on_learned_rules(self) -> bool:
        return self._learned_rules and not (self.source or "").strip()

    def learn(self) -> None:
        """Bring the learned rules up to date, where they stand in for a program."""
        if self.on_learned_rules:
            if not isinstance(self._backtester, LearnedModel):
                program = Program(None, self._first_world, self._past_rules)
                self._backtester, self._failure = LearnedModel(program), None
            for step in self.history[self._backtester.position + 1 :]:
                self._backtester.advance(step)

    def action(self, value: Any) -> Action:
        return as_action(value, self.world)

    @property
    def backtester(self) -> Backtester:
        self.learn()
        if self._failure:
            message, line = self._failure["message"], self._failure["line"]
            raise ContractError(f"the model does not load: {message}", line)
        if not self._backtester or self._backtester.program.only_learned != self.on_learned_rules:
            raise ContractError("there is no world_model.py yet")
        return self._backtester

    def backtest(self, request: Message) -> Message:
        if self._failure:
            return {"failure": self._failure}
        return self.backtester.report() | {"seconds": self._seconds}

    def check(self, request: Message) -> Message:
        """The verdict on the last step, and whether the rest of a searched plan still holds."""
        if self._failure:
            return {"failure": self._failure}
        backtester = self.backtester
        verdict = backtester.verdict | {"certified": backtester.certified}
        verdict["untested"] = not backtester.checked
        verdict |= {"share": round(backtester.claimed, 4), "survivors": len(backtester.survivors)}
        model = backtester.survivors[0].model
        news = not verdict.keys().isdisjoint(("pruned", "new_looks", "unknown"))
        belief_changed = news or verdict.get("by_chance") or model.observe or model.rules()
        ended = self.history[-1].dead or self.history[-1].clears(self.history[-2])
        if request["rest"] and belief_changed and not ended and "mismatch" not in verdict:
            self.allow(request["step_seconds"], "simulating the plan")
            try:
                rest = [self.action(action) for action in request["rest"]]
                verdict["plan_holds"] = reaches(_open_ended(self.problem(request["goal"])), rest)
            except Exception as error:
                verdict |= {"plan_holds": False, "error": describe(error)}
        return verdict

    def problem(self, goal: str | None = None, heuristic: str | None = None) -> Problem:
        rival = self.backtester.believed()[0]
        problem = problem_of(rival.model, rival.state, self.history[-1])
        if goal:
            problem = aimed(problem, expression(rival.model, goal))
        if heuristic:
            problem = replace(problem, heuristic=expression(rival.model, heuristic))
        return problem

    def bars(self) -> Bars:
        self.learn()
        if self._backtester and self._backtester.reader:
            return self._backtester.reader.bars
        bars = Bars(self.world)
        for step in self.history if self.world.pixels else self.history[-1:]:
            if step.level >= self.history[-1].level - 1:
                bars.see(step)
        return bars

    def board(self) -> Board:
        """The last frame as a board, whether or not the world model is on the board."""
        reader = self._backtester.reader if self._backtester else None
        if reader is None or reader.steps < len(self.history):
            reader = self._reader = self._reader or BoardReader((), self._first_world)
            for step in self.history[reader.steps :]:
                reader.see(step)
        return reader.board()

    def allow(self, seconds: float, what: str) -> None:
        self.alarm.set(seconds, f"{what} did not end within {seconds:.0f} s")


def _open_ended(problem: Problem) -> Problem:
    """A plan may lead up to a step whose outcome is not known, and then still holds."""
    edge = object()

    def step(state: State, action: Action) -> State:
        return edge if isinstance(after := problem.step(state, action), Unknown) else after

    return replace(
        problem, step=step, is_goal=lambda state: state is edge or problem.is_goal(state)
    )
