"""The commits of an episode, and how far the latest one has been played."""

from dataclasses import dataclass, field

from events import types as e
from events.actions import Action
from events.folds.dialogue import Dialogue
from events.folds.timeline import Timeline


@dataclass
class Queue:
    """A commit being played. `used` counts its actions that have had an outcome.

    It is `outdated` once the world model has been revised since the commit. It is `warned` if the
    player sent it again after hearing that it is fatal.
    """

    commit: e.ActionsCommitted
    first_step: int
    used: int = 0
    stop: str | None = None
    answered: bool = False
    outdated: bool = False
    warned: bool = False

    @property
    def rest(self) -> tuple[Action, ...]:
        return self.commit.actions[self.used :] + self.commit.held_back

    @property
    def running(self) -> bool:
        return not self.answered and self.stop is None and self.used < len(self.commit.actions)


@dataclass
class Commits(Timeline, Dialogue):
    """`deliberations` counts the commits, since each one ends a period of thinking.

    `commit_sizes` gives each commit's number of actions, by its first step. `fatal_plans` were
    refused at the present step, each with the number of calls that had been made by then.
    """

    queue: Queue | None = None
    commit_sizes: dict[int, int] = field(default_factory=dict)
    fatal_plans: dict[tuple[Action, ...], int] = field(default_factory=dict)
    deliberations: int = 0
    level_began_at_deliberation: int = 0

    @property
    def final(self) -> bool:
        """Whether no action can follow."""
        return self.won or (self.game_over and self.world.reset == "none")

    def was_warned_of(self, plan: tuple[Action, ...]) -> bool:
        """Whether the oldest waiting call was made after this fatal plan had been refused."""
        calls_before = self.call_count - len(self.calls)
        return plan in self.fatal_plans and self.fatal_plans[plan] <= calls_before

    def apply(self, record: e.Record) -> None:
        event, queue = record.event, self.queue
        if event.kind in ("frame_observed", "frame_lost", "model_swapped", "episode_forked"):
            self.fatal_plans = {}
        match event.kind:
            case "actions_committed":
                warned = any(event.actions[: len(plan)] == plan for plan in self.fatal_plans)
                self.queue = Queue(event, first_step=self.steps + 1, warned=warned)
                self.commit_sizes[self.steps + 1] = len(event.actions)
                self.deliberations += 1
            case "commit_refused":
                self.fatal_plans.setdefault(event.actions, self.call_count)
            case "code_revised" if queue:
                queue.outdated = True
            case "action_refused" if queue and not event.postponed:
                if self.policy.legality:
                    queue.stop = "refused"
                else:
                    queue.used += 1
            case "frame_observed" | "frame_lost":
                if event.level != self.level:
                    self.level_began_at_deliberation = self.deliberations
                if queue:
                    queue.used += 1
            case "step_judged" if queue:
                queue.stop = event.stop
            case "tool_answered" if queue:
                queue.answered = True
            case "model_swapped" if queue and not self.calls:
                # No tool call waits for a recording's queue, so the next player does not finish it.
                queue.answered = True
            case "episode_forked":
                self.queue = None
        super().apply(record)
