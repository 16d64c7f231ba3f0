"""Every type of event.

The `kind` names are stored in logs, so they never change, and a new field needs a default. A field
called `model` holds the name of a player, as `--model` spells it.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import Field, TypeAdapter

from events.backtests import EXPECTATION_FAILED, Backtest, Check, Mismatch
from events.endings import Cause, ending_of
from events.frames import Grid, decode_frames
from events.searches import Search
from events.values import (
    ActionField,
    Call,
    Ending,
    Expectation,
    GameInfo,
    GameState,
    Policy,
    QueueStop,
    Usage,
    Value,
)
from events.worlds import Symbol

RUN_STREAM = "run"
Predictor = Literal["program", "rules", "player"]
FailureCause = Literal[
    "transient", "quota", "refusal", "truncated", "malformed", "overflow", "unsupported", "fatal"
]


# The run's own stream.


class RunStarted(Value):
    """`packages` has the versions, ours among them. A run of an experiment names its place."""

    kind: Literal["run_started"] = "run_started"
    config: dict[str, Any]
    packages: dict[str, str]
    games: tuple[GameInfo, ...] = ()
    arm: str | None = None
    trial: int | None = None


class RunResumed(Value):
    """The run goes on, with this config and these versions."""

    kind: Literal["run_resumed"] = "run_resumed"
    config: dict[str, Any]
    packages: dict[str, str]


class CardOpened(Value):
    """The ARC service has opened the run's scorecard."""

    kind: Literal["card_opened"] = "card_opened"
    card_id: str
    url: str


class CookiesChanged(Value):
    """Formats 1 and 2 stored the ARC service's cookies here. They are not read with the event."""

    kind: Literal["cookies_changed"] = "cookies_changed"


class CardIdle(Value):
    """The scorecard had no action for so many seconds. `detail` says what was done about it."""

    kind: Literal["card_idle"] = "card_idle"
    seconds: float
    kept_alive: bool
    detail: str


class CardClosed(Value):
    """`scorecard` is the service's own, or None where its reply never came."""

    kind: Literal["card_closed"] = "card_closed"
    scorecard: dict[str, Any] | None = None


class ServiceFailed(Value):
    """A request to the ARC service that did not succeed. No status means no reply."""

    kind: Literal["service_failed"] = "service_failed"
    request: str
    status: int | None = None
    body: str = ""


# An episode's life.


class EpisodeStarted(Value):
    """A `retry` was asked for by the user, and takes the place of the attempt before it.

    `seed` decides a local game's random draws.
    """

    kind: Literal["episode_started"] = "episode_started"
    game: GameInfo
    attempt: int = 1
    model: str
    policy: Policy
    retry: bool = False
    seed: int = 0


class EpisodeForked(Value):
    """The events before this one are inherited from another run, up to `step`."""

    kind: Literal["episode_forked"] = "episode_forked"
    parent_run: str
    parent_stream: str
    step: int
    model: str
    policy: Policy


class EpisodeResumed(Value):
    """The episode goes on after a stop, a fault or a limit, under this policy."""

    kind: Literal["episode_resumed"] = "episode_resumed"
    policy: Policy


class PlayerResolved(Value):
    """What a player's name stood for when it was checked, such as a model's id and effort.

    `switched_off` names the settings that the check found the model to lack.
    """

    kind: Literal["player_resolved"] = "player_resolved"
    model: str
    settings: dict[str, Any]
    switched_off: tuple[str, ...] = ()


class SwapRequested(Value):
    """The user has asked that this player take over at the next deliberation."""

    kind: Literal["swap_requested"] = "swap_requested"
    model: str


class ModelSwapped(Value):
    """A swap at the user's `request` brings the new player's `policy` with it."""

    kind: Literal["model_swapped"] = "model_swapped"
    model: str
    reason: Literal["escalation", "resume", "request", "deadline"]
    policy: Policy | None = None


class DoubtRaised(Value):
    """A level has taken long, so the player was told to doubt its view of the game."""

    kind: Literal["doubt_raised"] = "doubt_raised"
    level: int


class ProgramOffered(Value):
    """The player was told, after this step, that a world model of its own would now pay."""

    kind: Literal["program_offered"] = "program_offered"
    step: int
    reason: Literal["misses", "abstentions", "waste", "length"]


class EpisodeEnded(Value):
    """Programs decide by `cause`, or by its broad class `reason`. `detail` is for people."""

    kind: Literal["episode_ended"] = "episode_ended"
    reason: Ending
    cause: Cause = "unknown_fault"
    detail: str = ""
    traceback: str | None = None

    @classmethod
    def because(cls, cause: Cause, detail: str = "") -> Self:
        return cls(reason=ending_of(cause), cause=cause, detail=detail)


# Acting.


class ActionsCommitted(Value):
    """The player has queued these actions. `held_back` are kept for a later commit.

    A `searched` plan is stopped once it no longer reaches `goal`, or the level's own goal if None.
    A `probe` is a few actions that are played to see what they do, with no prediction.
    `preface` and `warnings` are text that goes into the commit's answer.
    With `no_search`, that answer comes with no search of its own.
    """

    kind: Literal["actions_committed"] = "actions_committed"
    actions: tuple[ActionField, ...]
    held_back: tuple[ActionField, ...] = ()
    expectations: tuple[Expectation, ...] = ()
    plan_id: str | None = None
    searched: bool = False
    probe: bool = False
    goal: str | None = None
    preface: str = ""
    warnings: str = ""
    no_search: bool = False


class CommitRefused(Value):
    """The world model predicts that the last of these actions is fatal. Sent again, they play."""

    kind: Literal["commit_refused"] = "commit_refused"
    actions: tuple[ActionField, ...]


class ActionRequested(Value):
    """An action is about to be sent. This is on disk before the game can see it."""

    kind: Literal["action_requested"] = "action_requested"
    step: int
    action: ActionField


class ActionRefused(Value):
    """The requested action was certainly not played, and cost nothing.

    One that is `postponed` was not at fault, and keeps its place in the queue for a resume.
    """

    kind: Literal["action_refused"] = "action_refused"
    reason: str
    game_over: bool = False
    postponed: bool = False


class ActionResent(Value):
    """A request had no answer, and the scorecard did not count it, so it is sent once more."""

    kind: Literal["action_resent"] = "action_resent"
    step: int


class _Outcome(Value):
    """Step 0 is the opening RESET. `level` counts the levels cleared."""

    step: int
    action: ActionField
    level: int
    state: GameState
    legal: tuple[int, ...]
    win_levels: int


class FrameObserved(_Outcome):
    """The game's answer to an action, with every frame of its animation.

    `new_symbols` are added to those of the episode's world.
    """

    kind: Literal["frame_observed"] = "frame_observed"
    frames: bytes
    guid: str | None = None
    message: str | None = None
    reward: float | None = None
    new_symbols: tuple[Symbol, ...] | None = None

    @property
    def grid(self) -> Grid:
        last: Grid = decode_frames(self.frames)[-1]
        return last


class FrameLost(_Outcome):
    """No frame came back for an action. `level` and `state` are the best that is known."""

    kind: Literal["frame_lost"] = "frame_lost"
    outcome: Literal["applied", "unknown"]


Step = FrameObserved | FrameLost


class RuleCheck(Value):
    """A live step, held to the learned rules. Unless they `predicted` it, `gap` says why not.

    A gap is `unexplained` if no simple rule fits what was seen, so that more steps may not fill it.
    A step that went as predicted is `unclaimed` if the frame also changed where no rule speaks.
    """

    predicted: bool = False
    mismatch: Mismatch | None = None
    gap: str = ""
    unexplained: bool = False
    unclaimed: bool = False


class StepJudged(Value):
    """The verdict on a step. A `stop` voids the rest of the queue.

    `check` holds the step to the program and to the player's own expectations. `rules` holds it to
    the learned rules, where no program predicted it. A `probed` step was sent with no prediction,
    and its check only keeps the world model up to date.
    """

    kind: Literal["step_judged"] = "step_judged"
    step: int
    check: Check | None = None
    rules: RuleCheck | None = None
    stop: QueueStop | None = None
    probed: bool = False

    @property
    def predicted_by(self) -> Predictor | None:
        """Who predicted the step, rightly or wrongly. To claim nothing is to predict nothing."""
        check = self.check
        if self.probed or self.stop == "unclaimed":
            return None
        if check and check.mismatch and check.mismatch.causes == (EXPECTATION_FAILED,):
            return "player"
        if self.rules and self.rules.predicted:
            return "rules"
        if not check or not (check.checked or check.mismatch):
            return None
        if not check.mismatch and (self.rules or check.unknown or not check.loaded):
            return "player"
        return "rules" if check.by_learned else "program"

    @property
    def mismatch(self) -> Mismatch | None:
        """What was predicted, if it was wrong."""
        found = (self.check and self.check.mismatch) or (self.rules and self.rules.mismatch)
        return None if self.probed else found or None

    @property
    def missed(self) -> bool:
        return self.mismatch is not None

    @property
    def as_predicted(self) -> bool:
        return self.predicted_by is not None and not self.missed


# Thinking.


class ConversationOpened(Value):
    """Prompt and tools are kept whole, because providers bind reasoning to their exact text."""

    kind: Literal["conversation_opened"] = "conversation_opened"
    model: str
    system: str
    tools: tuple[dict[str, Any], ...]


class AgentTold(Value):
    """What the player was told outside a tool's answer."""

    kind: Literal["agent_told"] = "agent_told"
    purpose: Literal["briefing", "nudge", "handover"]
    text: str
    image: bytes = b""


class ModelCallStarted(Value):
    """A call that may cost money has begun. It counts as in flight until the next event.

    `reserved` is the most that it can cost, if its player can tell. `waited` is the seconds spent
    waiting for a slot, which are not the episode's own.
    """

    kind: Literal["model_call_started"] = "model_call_started"
    reserved: float | None = None
    waited: float = 0.0


class ModelReplied(Value):
    """A complete reply. `output` is the provider's own, and goes back to it verbatim.

    `unreported` is an estimate of the tokens that the server did not count, and `cost` includes it.
    `context_tokens` is the size of the conversation, where that is not the total of the usage.
    """

    kind: Literal["model_replied"] = "model_replied"
    model: str
    output: tuple[dict[str, Any], ...]
    text: str = ""
    reasoning: str = ""
    calls: tuple[Call, ...] = ()
    usage: Usage = Usage()
    cost: float | None = None
    unreported: Usage = Usage()
    context_tokens: int | None = None


class ModelCallFailed(Value):
    """A call with no usable reply. What it was billed still counts, as in `ModelReplied`.

    If the cause is `unsupported`, `feature` is what later calls must do without.
    """

    kind: Literal["model_call_failed"] = "model_call_failed"
    model: str
    cause: FailureCause
    detail: str
    retry_after: float | None = None
    usage: Usage = Usage()
    cost: float | None = None
    unreported: Usage = Usage()
    feature: str | None = None


class ToolCalled(Value):
    """`seen_step` is the last step whose outcome the caller could have known."""

    kind: Literal["tool_called"] = "tool_called"
    call: Call
    seen_step: int


class ToolAnswered(Value):
    """The answer to the oldest tool call that had none.

    A `refused` call was turned down before it ran, unlike one whose code failed.
    `computing_seconds` is the time of its scripts, searches and backtests.
    `searching` means that a search in the background had still to be told of.
    """

    kind: Literal["tool_answered"] = "tool_answered"
    call_id: str
    tool: str
    text: str
    is_error: bool = False
    refused: bool = False
    searching: bool = False
    image: bytes = b""
    computing_seconds: float = 0.0


class CodeRevised(Value):
    """The whole text of a new revision of the world model."""

    kind: Literal["code_revised"] = "code_revised"
    revision: int
    source: str


class HelpersRevised(Value):
    """The player's helpers.py, which its scripts and its world model can import."""

    kind: Literal["helpers_revised"] = "helpers_revised"
    source: str


class NotesRevised(Value):
    """The whole text of the player's notes."""

    kind: Literal["notes_revised"] = "notes_revised"
    text: str


class WorldModelBacktested(Value):
    """A revision of the world model was held to the history up to `step`."""

    kind: Literal["model_backtested"] = "model_backtested"
    revision: int
    step: int
    report: Backtest


class WorldModelSearched(Value):
    """An `offered` search was run for another tool's answer, without being asked for.

    With `form_offered`, its answer showed how to write `packed`.
    """

    kind: Literal["model_searched"] = "model_searched"
    revision: int
    step: int
    plan_id: str | None = None
    goal: str | None = None
    experiment: bool = False
    offered: bool = False
    form_offered: bool = False
    report: Search


Event = (
    RunStarted
    | RunResumed
    | CardOpened
    | CookiesChanged
    | CardIdle
    | CardClosed
    | ServiceFailed
    | EpisodeStarted
    | EpisodeForked
    | EpisodeResumed
    | PlayerResolved
    | SwapRequested
    | ModelSwapped
    | DoubtRaised
    | ProgramOffered
    | EpisodeEnded
    | ActionsCommitted
    | CommitRefused
    | ActionRequested
    | ActionRefused
    | ActionResent
    | FrameObserved
    | FrameLost
    | StepJudged
    | ConversationOpened
    | AgentTold
    | ModelCallStarted
    | ModelReplied
    | ModelCallFailed
    | ToolCalled
    | ToolAnswered
    | CodeRevised
    | HelpersRevised
    | NotesRevised
    | WorldModelBacktested
    | WorldModelSearched
)


@dataclass(frozen=True, slots=True)
class Record:
    """An event with its place in a stream and in the log.

    `cause` is the version of the event that led to this one. `position` is 0 until it is stored.
    """

    stream: str
    version: int
    time: datetime
    cause: int | None
    event: Event
    position: int = 0


@cache
def _adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Annotated[Event, Field(discriminator="kind")])


def parse_event(body: str | bytes) -> Event:
    return _adapter().validate_json(body)


def stream_name(game_id: str, attempt: int) -> str:
    return f"{game_id}@{attempt}"
