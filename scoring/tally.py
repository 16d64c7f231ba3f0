"""The one fold behind every result. It keeps counts, and neither frames nor conversations."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, Self

from events import types as e
from events.actions import RESET_ID
from events.episode import Episode
from events.folds.lifecycle import Lifecycle
from events.folds.spending import Spending
from events.run import Run
from events.values import GameState, Policy


@dataclass
class Tally(Lifecycle, Spending):
    """The counts of one episode. Each set of integers holds numbers of steps.

    `clears` has the step at which the level changed, and the new level. `predictors` says who
    predicted a step, and `checked` also has the steps at which a program claimed nothing.
    `rejected` are the features that a model refused in play.
    """

    steps: int = 0
    now: e.Step | None = None
    level: int = 0
    reward: float = 0.0
    states: set[GameState] = field(default_factory=set)
    clears: list[tuple[int, int]] = field(default_factory=list)
    resets: set[int] = field(default_factory=set)
    unknown_actions: int = 0
    commit_sizes: dict[int, int] = field(default_factory=dict)
    checked: set[int] = field(default_factory=set)
    missed: set[int] = field(default_factory=set)
    predictors: dict[int, e.Predictor] = field(default_factory=dict)
    probed: set[int] = field(default_factory=set)
    call_count: int = 0
    policies: set[Policy] = field(default_factory=set)
    resolutions: list[e.PlayerResolved] = field(default_factory=list)
    rejected: set[str] = field(default_factory=set)

    @classmethod
    def of_episode(cls, episode: Episode) -> Self:
        """For a caller that has the whole episode at hand. Only its latest settings are known."""
        shared = {f.name: getattr(episode, f.name) for f in (*fields(Lifecycle), *fields(Spending))}
        tally = cls(**shared, commit_sizes={**episode.commit_sizes}, call_count=episode.call_count)
        tally.policies, tally.resolutions = {episode.policy}, [*episode.resolved.values()]
        for step in episode.timeline:
            tally.count_step(step)
        for verdict in episode.verdicts.values():
            tally.count_verdict(verdict)
        return tally

    def apply(self, record: e.Record) -> None:
        super().apply(record)
        event = record.event
        match event.kind:
            case "frame_observed" | "frame_lost":
                self.count_step(event)
            case "step_judged":
                self.count_verdict(event)
            case "actions_committed":
                self.count_commit(event)
            case "tool_called":
                self.count_call(event)
            case "player_resolved":
                self.resolutions.append(event)
            case "model_call_failed" if event.feature:
                self.rejected.add(event.feature)
            case "episode_started" | "episode_resumed" | "episode_forked" | "model_swapped":
                self.policies.add(self.policy)

    def count_step(self, step: e.Step) -> None:
        if self.now is not None:
            self.steps += 1
            if step.level != self.level:
                self.level = step.level
                self.clears.append((self.steps, step.level))
            if step.action.id == RESET_ID:
                self.resets.add(self.steps)
            if step.kind == "frame_observed" and step.reward:
                self.reward += step.reward
        if step.kind == "frame_lost":
            self.unknown_actions += step.outcome == "unknown"
        self.now = step
        self.states.add(step.state)

    def count_verdict(self, verdict: e.StepJudged) -> None:
        if verdict.probed:
            self.probed.add(verdict.step)
        elif verdict.check or verdict.rules:
            if predictor := verdict.predicted_by:
                self.predictors[verdict.step] = predictor
            if verdict.mismatch:
                self.missed.add(verdict.step)
            if (
                predictor
                or verdict.step in self.missed
                or (verdict.check and verdict.check.checked)
            ):
                self.checked.add(verdict.step)

    def count_commit(self, commit: e.ActionsCommitted) -> None:
        self.commit_sizes[self.steps + 1] = len(commit.actions)

    def count_call(self, _: e.ToolCalled) -> None:
        self.call_count += 1

    def level_actions(self, official: bool = True) -> tuple[list[int], int]:
        """The actions of each cleared level, and those spent since the last was cleared.

        The official scorecard counts a jump of several levels as one level. Without `official`,
        each level that was jumped over is listed with no actions.
        """
        cleared: list[int] = []
        began = level = 0
        for step, reached in self.clears:
            cleared += [step - began, *[0] * (0 if official else reached - level - 1)]
            began, level = step, reached
        return cleared, self.steps - began

    def method_shares(self) -> tuple[float, float] | tuple[None, None]:
        """The share of actions sent with a prediction, and of those sent singly without one.

        A probe counts as singly. A play with no commits, such as a recording, does not tell.
        """
        if not self.commit_sizes or not self.steps:
            return None, None
        predicted = self.predictors.keys() | self.missed
        alone = self.probed | {step for step, size in self.commit_sizes.items() if size == 1}
        single = sum(step <= self.steps for step in alone - predicted - self.resets)
        return len(predicted) / self.steps, single / self.steps


@dataclass
class RunTally(Run):
    """A run with a tally in the place of each episode. A run's own fold needs no more of them."""

    episodes: dict[str, Tally] = field(default_factory=dict)  # type: ignore[assignment]

    @classmethod
    def fold(cls, records: Iterable[e.Record]) -> Self:
        run = cls()
        for record in records:
            run.apply(record)
        return run

    @classmethod
    def of(cls, run: Run) -> Self:
        if isinstance(run, cls):
            return run
        episodes = {stream: Tally.of_episode(episode) for stream, episode in run.episodes.items()}
        parts: dict[str, Any] = {**vars(run), "episodes": episodes}
        return cls(**parts)

    def apply(self, record: e.Record) -> None:
        if record.stream != e.RUN_STREAM and record.stream not in self.episodes:
            self.episodes[record.stream] = Tally(record.stream)
        super().apply(record)
