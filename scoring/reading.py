"""Reads from a log only what its tally needs, and can follow a live run."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from events import types as e
from events.log import DamagedLog, Log
from events.migrations import upgraded
from scoring.tally import RunTally, Tally

# Nearly all of a long log. These go straight to their counters, since making a record of each
# would double the time to score it.
_OF_EVERY_STEP: dict[str, tuple[type[e.Event], Callable[[Tally, Any], None]]] = {
    "frame_observed": (e.FrameObserved, Tally.count_step),
    "step_judged": (e.StepJudged, Tally.count_verdict),
    "actions_committed": (e.ActionsCommitted, Tally.count_commit),
    "tool_called": (e.ToolCalled, Tally.count_call),
}
_KINDS = (
    *("run_started", "run_resumed", "card_opened", "card_closed", "episode_started"),
    *("episode_forked", "episode_resumed", "episode_ended", "player_resolved", "swap_requested"),
    *("model_swapped", "model_replied", "model_call_failed", "frame_lost"),
    *_OF_EVERY_STEP,
)


def _parser(event: type[e.Event]) -> Callable[[str], Any]:
    """Its own validator is a third quicker than the one that chooses among all events."""
    event.model_rebuild()
    return event.__pydantic_validator__.validate_json


class TallyReader(Log):
    """It skips events, so its tallies' `seconds` and `version` are not the episodes' own."""

    def __init__(self, run: Path) -> None:
        super().__init__(run)
        self._tally, self._position = RunTally(), 0

    def catch_up(self) -> RunTally:
        """A damaged log gives its intact part, and says so in `damage`."""
        try:
            self._read_on()
        except DamagedLog as error:
            self._tally.damage = str(error)
        return self._tally

    def _read_on(self) -> None:
        where = f"position > ? AND kind IN ({','.join('?' * len(_KINDS))})"
        episodes = self._tally.episodes
        counters = {
            kind: (_parser(event), count) for kind, (event, count) in _OF_EVERY_STEP.items()
        }
        values = [self._position, *_KINDS]
        rows = self._rows("position, stream, kind, body", where, values, self._position)
        for position, stream, kind, body in rows:
            try:
                parse, count = counters[kind]
                count(episodes[stream], upgraded(parse(body)))
            except (KeyError, ValidationError):
                # Any other row is read as usual, which also says how one is damaged.
                self._tally.apply(next(self.read(self._position, kinds=_KINDS)))
            self._position = position


def read_for_scoring(path: Path) -> RunTally:
    with TallyReader(path) as reader:
        return reader.catch_up()
