"""What an episode's calls have shown about the language model that plays it now."""

from dataclasses import dataclass, field
from typing import NamedTuple

from events import types as e
from events.folds.dialogue import Dialogue

_GAPS_KEPT = 50


class Gap(NamedTuple):
    """The time from the start of one call to the start of the next.

    `cached` is the size of the first call's prompt, and `added` is how much of it was new.
    """

    seconds: float
    cached: int
    added: int


@dataclass
class ModelCalls(Dialogue):
    """`unsupported` has the features that the model rejected, and `truncations` counts its replies
    that were cut off. The times are on the episode's own clock.
    """

    unsupported: tuple[str, ...] = ()
    truncations: int = 0
    call_gaps: list[Gap] = field(default_factory=list)
    call_began: float = 0.0
    failures_began: float = 0.0
    last_prompt: int = 0
    last_added: int = 0

    @property
    def seconds_failing(self) -> float:
        return self.seconds - self.failures_began if self.failures else 0.0

    def apply(self, record: e.Record) -> None:
        super().apply(record)
        event = record.event
        match event.kind:
            case "conversation_opened":
                self.last_prompt = 0
            case "model_call_started":
                # The wait before a retry says nothing of how long the model thinks.
                if self.last_prompt and not self.failures:
                    seconds = self.seconds - self.call_began + event.waited
                    gap = Gap(seconds, self.last_prompt, self.last_added)
                    self.call_gaps = [*self.call_gaps, gap][-_GAPS_KEPT:]
                self.call_began = self.seconds
            case "model_replied":
                self.last_added = max(event.usage.prompt - self.last_prompt, 0)
                self.last_prompt = event.usage.prompt
            case "model_call_failed":
                if len(self.failures) == 1:
                    self.failures_began = self.seconds
                self.truncations += event.cause == "truncated"
                self.unsupported += (event.feature,) if event.feature else ()
            case "model_swapped" | "episode_forked":
                self.unsupported, self.truncations, self.call_gaps = (), 0, []
