"""Which game an episode plays, who plays it, for how long, and how it ended."""

from dataclasses import dataclass, field
from datetime import datetime

from events import types as e
from events.folds.base import Fold
from events.values import GameInfo, Policy


@dataclass
class Lifecycle(Fold):
    """`models` names each player in turn. `seconds` leaves out the pause before a resume."""

    game: GameInfo = field(default_factory=lambda: GameInfo(game_id=""))
    attempt: int = 1
    policy: Policy = field(default_factory=Policy)
    models: list[str] = field(default_factory=list)
    fork: e.EpisodeForked | None = None
    ending: e.EpisodeEnded | None = None
    doubted_level: int | None = None
    escalated: bool = False
    seconds: float = 0.0
    last_time: datetime | None = None

    @property
    def model(self) -> str:
        """The name of the present player."""
        return self.models[-1]

    def apply(self, record: e.Record) -> None:
        event = record.event
        if self.last_time and event.kind not in ("episode_resumed", "episode_forked"):
            self.seconds += (record.time - self.last_time).total_seconds()
        self.last_time = record.time
        match event.kind:
            case "episode_started":
                self.game, self.attempt, self.policy = event.game, event.attempt, event.policy
                self.models.append(event.model)
            case "episode_forked":
                self.fork, self.policy, self.ending = event, event.policy, None
                self.escalated, self.seconds = False, 0.0
                self.models.append(event.model)
            case "episode_resumed":
                self.policy, self.ending = event.policy, None
            case "model_swapped":
                self.escalated |= event.reason == "escalation"
                self.models.append(event.model)
            case "doubt_raised":
                self.doubted_level = event.level
            case "episode_ended":
                self.ending = event
        super().apply(record)
