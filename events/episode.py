"""An episode as a pure fold of its stream: timeline, notes, model, conversation and cost."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from events import types as e
from events.actions import CLICK_ID, RESET, RESET_ID, Action
from events.backtests import Backtest
from events.frames import SIDE, Grid
from events.values import GameInfo, Policy, Usage

Turn = e.AgentTold | e.ModelReplied | e.ToolAnswered


@dataclass
class Queue:
    """The latest commit and how far it has run."""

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
class Conversation:
    opening: e.ConversationOpened
    turns: list[Turn] = field(default_factory=list)
    tokens: int = 0
    overflowed: bool = False


@dataclass
class Episode:
    """One attempt at one game. `timeline[n]` is the outcome of the n-th action."""

    stream: str
    version: int = 0
    game: GameInfo = field(default_factory=lambda: GameInfo(game_id=""))
    attempt: int = 1
    policy: Policy = field(default_factory=Policy)
    models: list[str] = field(default_factory=list)
    fork: e.EpisodeForked | None = None
    ending: e.EpisodeEnded | None = None

    timeline: list[e.Step] = field(default_factory=list)
    verdicts: dict[int, e.StepJudged] = field(default_factory=dict)
    request: e.ActionRequested | None = None
    refusals: int = 0
    refusal: e.ActionRefused | None = None
    queue: Queue | None = None
    level_began_at_step: int = 0
    level_began_at_deliberation: int = 0

    notes: str = ""
    source: str | None = None
    revision: int = 0
    backtest: Backtest | None = None
    loaded: bool = False
    certified: bool = False
    searches: list[e.WorldModelSearched] = field(default_factory=list)

    calls: list[e.ToolCalled] = field(default_factory=list)
    answers: list[e.ToolAnswered] = field(default_factory=list)
    call_count: int = 0
    conversation: Conversation | None = None
    deliberations: int = 0
    mispredictions: int = 0
    doubted_level: int | None = None
    escalated: bool = False
    failed_calls: int = 0
    idle_replies: int = 0
    failures: list[e.ModelCallFailed] = field(default_factory=list)

    usage: Usage = field(default_factory=Usage)
    cost: float = 0.0
    unpriced: bool = False
    characters_sent: int = 0
    seconds: float = 0.0
    last_time: datetime | None = None

    @property
    def model(self) -> str:
        return self.models[-1]

    @property
    def steps(self) -> int:
        """The actions played."""
        return max(len(self.timeline) - 1, 0)

    @property
    def now(self) -> e.Step:
        return self.timeline[-1]

    @property
    def level(self) -> int:
        return self.now.level if self.timeline else 0

    @property
    def won(self) -> bool:
        return bool(self.timeline) and self.now.state == "WIN"

    @property
    def game_over(self) -> bool:
        return self.now.state == "GAME_OVER" or bool(self.refusal and self.refusal.game_over)

    @property
    def reset_would_wipe(self) -> bool:
        """The engine restarts the whole game on a RESET that no action in the level precedes."""
        if self.steps == 0 or self.won:
            return True
        now, before = self.now, self.timeline[-2]
        if isinstance(now, e.FrameLost):
            return not self.game_over
        if isinstance(before, e.FrameLost) and self.game_over:
            # A level that seems new began in the gap, before the action that lost it.
            return False
        return now.action.id == RESET_ID or now.level != before.level

    def refusal_of(self, action: Action) -> str | None:
        """Why an action cannot be sent now, under the policy in force."""
        if action.id == RESET_ID:
            if not self.reset_would_wipe:
                return None
            if isinstance(self.now, e.FrameLost):
                return "RESET might wipe the game, as the last frame was lost: play another action"
            return "the level is at its start already, and a RESET there would wipe the whole game"
        if self.game_over:
            return 'the game is over: only RESET ("0") restarts the level'
        return self.illegality_of(action)

    def illegality_of(self, action: Action) -> str | None:
        if not self.policy.legality or action == RESET:
            return None
        if action.id != RESET_ID and action.id not in self.now.legal:
            legal = ", ".join(map(str, self.now.legal))
            return f"action {action.id} is not legal in this game; legal are {legal}"
        if action.id != CLICK_ID:
            return None if action.x is None else f'only a click has a position: write "{action.id}"'
        if action.x is None or action.y is None:
            return 'a click needs a position: write "6:x,y"'
        if not (0 <= action.x < SIDE and 0 <= action.y < SIDE):
            return f"{action} is off the grid: x and y run from 0 to {SIDE - 1}"
        return None

    def grid_at(self, step: int) -> Grid:
        """The last frame known at a step."""
        while not isinstance(found := self.timeline[step], e.FrameObserved):
            if step == 0:
                raise LookupError(f"{self.stream} has no frames")
            step -= 1
        return found.grid

    def apply(self, record: e.Record) -> None:
        event = record.event
        if self.last_time and not isinstance(event, e.EpisodeResumed | e.EpisodeForked):
            self.seconds += (record.time - self.last_time).total_seconds()
        self.version, self.last_time = record.version, record.time
        self._apply_acting(event)
        self._apply_thinking(event)
        self._apply_life(event)

    def _apply_life(self, event: e.Event) -> None:
        match event:
            case e.EpisodeStarted():
                self.game, self.attempt, self.policy = event.game, event.attempt, event.policy
                self.models.append(event.model)
            case e.EpisodeForked():
                self.fork, self.policy, self.ending = event, event.policy, None
                self.queue, self.calls, self.escalated = None, [], False
                self.usage, self.cost, self.unpriced, self.seconds = Usage(), 0.0, False, 0.0
                self._change_model(event.model)
            case e.EpisodeResumed():
                self.policy = event.policy
                if self.ending:
                    self._forgive()
                self.ending = None
            case e.ModelSwapped():
                self.escalated |= event.reason == "escalation"
                self._change_model(event.model)
            case e.DoubtRaised():
                self.doubted_level = event.level
            case e.EpisodeEnded():
                self.ending = event

    def _change_model(self, model: str) -> None:
        self.models.append(model)
        self.conversation = None
        if self.queue and not self.calls:
            # A recording's queue, which no call waits for, is not the next model's to finish.
            self.queue.answered = True
        self._forgive()

    def _forgive(self) -> None:
        self.failed_calls, self.idle_replies, self.failures, self.answers = 0, 0, [], []

    def _apply_acting(self, event: e.Event) -> None:
        match event:
            case e.ActionsCommitted():
                self.queue = Queue(event, first_step=self.steps + 1)
                self.deliberations += 1
                self.answers = []
            case e.ActionRequested():
                self.request = event
            case e.ActionRefused(postponed=True):
                self.request = None
            case e.ActionRefused():
                self.request, self.refusal = None, event
                self.refusals += 1
                if self.queue and self.policy.legality:
                    self.queue.stop = "refused"
                elif self.queue:
                    self.queue.used += 1
            case e.FrameObserved() | e.FrameLost():
                if event.level != self.level:
                    self.level_began_at_step = event.step
                    self.level_began_at_deliberation = self.deliberations
                self.timeline.append(event)
                self.request, self.refusal = None, None
                if self.queue:
                    self.queue.used += 1
            case e.StepJudged():
                self.verdicts[event.step] = event
                self.mispredictions += event.missed
                if event.check and self.loaded:
                    self.loaded, self.certified = event.check.loaded, event.check.certified
                if self.queue:
                    self.queue.stop = event.stop

    def _apply_thinking(self, event: e.Event) -> None:
        match event:
            case e.ConversationOpened():
                self.conversation = Conversation(event)
                self.characters_sent += len(event.system)
            case e.AgentTold():
                self._hear(event)
            case e.ModelReplied():
                self._pay(event)
                self.failures = []
                self.idle_replies = 0 if event.calls else self.idle_replies + 1
                if self.conversation:
                    self.conversation.turns.append(event)
                    self.conversation.tokens = event.usage.total
            case e.ModelCallFailed():
                self._pay(event)
                self.failures.append(event)
                if self.conversation and event.cause == "overflow":
                    self.conversation.overflowed = True
            case e.ToolCalled():
                self.calls.append(event)
                self.call_count += 1
            case e.ToolAnswered():
                self._hear(event)
                self.calls = self.calls[1:]
                self.answers.append(event)
                self.failed_calls = self.failed_calls + 1 if event.is_error else 0
                if self.queue:
                    self.queue.answered = True
            case e.NotesRevised():
                self.notes = event.text
            case e.CodeRevised():
                self.source, self.revision = event.source, event.revision
            case e.WorldModelBacktested():
                self.backtest = event.report
                self.loaded, self.certified = event.report.loaded, event.report.certified
            case e.WorldModelSearched():
                self.searches.append(event)

    def _hear(self, event: e.AgentTold | e.ToolAnswered) -> None:
        self.characters_sent += len(event.text)
        if self.conversation:
            self.conversation.turns.append(event)

    def _pay(self, event: e.ModelReplied | e.ModelCallFailed) -> None:
        self.usage += event.usage
        self.cost += event.cost or 0.0
        self.unpriced |= event.cost is None and event.usage.total > 0


def fold(stream: str, records: Iterable[e.Record]) -> Episode:
    episode = Episode(stream)
    for record in records:
        episode.apply(record)
    return episode
