"""The commits of an episode, and how far the latest one has been played."""

from dataclasses import dataclass, field

from events import types as e
from events.actions import Action
from events.folds.dialogue import Dialogue
from events.folds.timeline import Timeline


@dataclass
class Queue:
    """A commit being played. `used` counts its actions that have had an outcome."""

    commit: e.ActionsCommitted
    first_step: int
    used: int = 0
    stop: str | None = None
    answered: bool = False

    @property
    def rest(self) -> tuple[Action, ...]:
        return self.commit.actions[self.used :] + self.commit.held_back

    @property
    def running(self) -> bool:
        return not self.answered and self.stop is None and self.used < len(self.commit.actions)


@dataclass
class Commits(Timeline, Dialogue):
    """`deliberations` counts the commits, since each one ends a period of thinking.

    `commit_sizes` gives each commit's number of actions, by its first step.
    """

    queue: Queue | None = None
    commit_sizes: dict[int, int] = field(default_factory=dict)
    deliberations: int = 0
    level_began_at_deliberation: int = 0

    def apply(self, record: e.Record) -> None:
        event, queue = record.event, self.queue
        match event.kind:
            case "actions_committed":
                self.queue = Queue(event, first_step=self.steps + 1)
                self.commit_sizes[self.steps + 1] = len(event.actions)
                self.deliberations += 1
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
