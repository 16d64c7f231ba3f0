"""Which game an episode plays, who plays it, for how long, and how it ended."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from events import types as e
from events.folds.base import Fold
from events.values import GameInfo, Policy
from events.worlds import ARC, World

LIFECYCLE_KINDS = (
    *("episode_started", "episode_resumed", "episode_forked", "episode_ended", "doubt_raised"),
    *("player_resolved", "swap_requested", "model_swapped"),
)
_BEFORE_PLAY = (
    *("episode_started", "episode_resumed", "episode_forked", "model_swapped", "action_requested"),
    *("player_resolved", "swap_requested"),
)


@dataclass
class Lifecycle(Fold):
    """`models` names each player in turn, and `resolved` says what each name last stood for.

    `next_model` is the player that the user has asked for, until it has taken over. `world` is the
    game's, with the symbols that its frames have added.

    `seconds` leaves out the pause before a resume, the time that the actors take to start, and
    the waits for a model call's slot.
    """

    game: GameInfo = field(default_factory=lambda: GameInfo(game_id=""))
    world: World = ARC
    attempt: int = 1
    retry: bool = False
    seed: int = 0
    policy: Policy = field(default_factory=Policy)
    models: list[str] = field(default_factory=list)
    resolved: dict[str, e.PlayerResolved] = field(default_factory=dict)
    next_model: str | None = None
    fork: e.EpisodeForked | None = None
    ending: e.EpisodeEnded | None = None
    doubted_level: int | None = None
    escalated: bool = False
    seconds: float = 0.0
    last_time: datetime | None = None
    clock_running: bool = False

    @property
    def model(self) -> str:
        """The name of the present player."""
        return self.models[-1]

    def apply(self, record: e.Record) -> None:
        event = record.event
        if event.kind in ("episode_resumed", "episode_forked"):
            self.clock_running = False
        if self.last_time and self.clock_running:
            waited = event.waited if event.kind == "model_call_started" else 0
            self.seconds += max((record.time - self.last_time).total_seconds() - waited, 0)
        self.clock_running |= event.kind not in _BEFORE_PLAY
        self.last_time = record.time
        match event.kind:
            case "episode_started":
                self.game, self.attempt, self.policy = event.game, event.attempt, event.policy
                self.retry, self.seed, self.world = event.retry, event.seed, event.game.world
                self.models.append(event.model)
            case "episode_forked":
                self.fork, self.policy, self.ending = event, event.policy, None
                self.escalated, self.seconds, self.next_model = False, 0.0, None
                self.models.append(event.model)
            case "episode_resumed":
                self.policy, self.ending = event.policy, None
            case "player_resolved":
                self.resolved[event.model] = event
            case "swap_requested":
                self.next_model = None if event.model == self.model else event.model
            case "model_swapped":
                if event.reason != "escalation" or event.model == self.next_model:
                    self.next_model = None
                # Escalation happens once, and must not undo the user's own choice.
                self.escalated |= event.reason != "resume"
                self.policy = event.policy or self.policy
                self.models.append(event.model)
            case "frame_observed" if event.new_symbols:
                self.world = replace(self.world, symbols=self.world.symbols + event.new_symbols)
            case "doubt_raised":
                self.doubted_level = event.level
            case "episode_ended":
                self.ending = event
        super().apply(record)


def attempts_at[Found: Lifecycle](game_id: str, episodes: Iterable[Found]) -> list[Found]:
    """Return a game's episodes, the first attempt first."""
    found = [episode for episode in episodes if episode.game.game_id == game_id]
    return sorted(found, key=lambda episode: episode.attempt)
