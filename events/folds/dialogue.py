"""What the player has been told, which tools it has called, and how its calls went."""

import json
from dataclasses import dataclass, field

from events import types as e
from events.folds.lifecycle import Lifecycle
from events.values import Call

Turn = e.AgentTold | e.ModelReplied | e.ToolAnswered


def characters_of(call: Call) -> int:
    """Compact JSON is the same however the caller spaced or escaped its arguments."""
    return len(json.dumps(call.arguments, ensure_ascii=False, separators=(",", ":")))


@dataclass
class Conversation:
    """One context of a language model. `tokens` is its size at the last reply.

    It cannot go on once it has `overflowed`, or the model has `rejected` what is in it.
    """

    opening: e.ConversationOpened
    turns: list[Turn] = field(default_factory=list)
    tokens: int = 0
    overflowed: bool = False
    rejected: bool = False


@dataclass
class Dialogue(Lifecycle):
    """`calls` are the tool calls that wait for an answer. `answers` go back to the last commit.

    `failed_calls`, `idle_replies` and `failures` each cover an unbroken series up to now.
    `awaiting_reply` means that a model call has begun and its outcome is not in the log.
    `characters_written` and `computing_seconds` are what the `calls_answered` have used.
    """

    calls: list[e.ToolCalled] = field(default_factory=list)
    answers: list[e.ToolAnswered] = field(default_factory=list)
    call_count: int = 0
    conversation: Conversation | None = None
    awaiting_reply: bool = False
    failed_calls: int = 0
    idle_replies: int = 0
    failures: list[e.ModelCallFailed] = field(default_factory=list)
    characters_sent: int = 0
    calls_answered: int = 0
    characters_written: int = 0
    computing_seconds: float = 0.0

    def apply(self, record: e.Record) -> None:
        event = record.event
        match event.kind:
            case "conversation_opened":
                self.conversation = Conversation(event)
                self.characters_sent += len(event.system)
            case "agent_told":
                self._tell(event)
            case "model_call_started":
                self.awaiting_reply = True
            case "model_replied":
                self.awaiting_reply, self.failures = False, []
                self.idle_replies = 0 if event.calls else self.idle_replies + 1
                if self.conversation:
                    self.conversation.turns.append(event)
                    used = event.usage.total + event.unreported.total
                    self.conversation.tokens = event.context_tokens or used
            case "model_call_failed":
                self.awaiting_reply = False
                self.failures.append(event)
                if conversation := self.conversation:
                    conversation.overflowed |= event.cause == "overflow"
                    # Reasoning is bound to the history, so its images cannot be taken out later.
                    conversation.rejected |= event.cause == "refusal" or event.feature == "vision"
            case "tool_called":
                self.awaiting_reply = False
                self.calls.append(event)
                self.call_count += 1
            case "tool_answered":
                self._tell(event)
                self.calls_answered += 1
                self.characters_written += characters_of(self.calls[0].call) if self.calls else 0
                self.computing_seconds += event.computing_seconds
                self.calls = self.calls[1:]
                self.answers.append(event)
                self.failed_calls = self.failed_calls + 1 if event.is_error else 0
            case "actions_committed":
                self.answers = []
            case "episode_resumed" if self.ending:
                self._clear_failures()
            case "model_swapped" | "episode_forked":
                self.conversation, self.awaiting_reply = None, False
                self.calls = [] if event.kind == "episode_forked" else self.calls
                self._clear_failures()
        super().apply(record)

    def _tell(self, event: e.AgentTold | e.ToolAnswered) -> None:
        self.characters_sent += len(event.text)
        if self.conversation:
            self.conversation.turns.append(event)

    def _clear_failures(self) -> None:
        self.failed_calls, self.idle_replies, self.failures, self.answers = 0, 0, [], []
