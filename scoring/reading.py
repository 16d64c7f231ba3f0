"""Reads from a log only what a score needs, and can follow a live run."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from arc_common.errors import explain
from events.log import DamagedLog, Log
from events.run import Run
from events.types import Record, parse_event
from events.values import Policy
from scoring.report import SCORED_KINDS

# Without their frames and numbers most steps are alike, so each shape is parsed only once.
_parse_shape: Callable[[str], Any] = lru_cache(maxsize=2**16)(parse_event)
_COLUMNS = """position, stream, version, time, cause, kind,
CASE WHEN kind = 'tool_called' THEN ''
WHEN NOT json_valid(body) THEN body
WHEN kind IN ('frame_observed', 'frame_lost') THEN json_replace(body, '$.frames', '', '$.step', 0)
WHEN kind = 'step_judged' THEN json_remove(
    json_replace(body, '$.step', 0),
    '$.check.mismatch.predicted', '$.check.share', '$.check.unclaimed'
)
ELSE body END,
CASE WHEN kind = 'step_judged' AND json_valid(body) THEN json_extract(body, '$.step') END"""


class ScoringLog(Log):
    """Its `run` is good for a report, and for nothing that needs a step's frames or number.

    `policies` are all that any episode has been played under.
    """

    def __init__(self, run: Path) -> None:
        super().__init__(run)
        self.run = Run()
        self.policies: set[Policy] = set()
        self._position = 0

    def catch_up(self) -> Run:
        """A damaged log gives its intact part, and says so in `damage`."""
        where = f"position > ? AND kind IN ({','.join('?' * len(SCORED_KINDS))})"
        try:
            for row in self._rows(_COLUMNS, where, [self._position, *SCORED_KINDS], self._position):
                self._apply(row)
                self._position = row[0]
        except DamagedLog as error:
            self.run.damage = str(error)
        return self.run

    def _apply(self, row: Any) -> None:
        position, stream, version, time, cause, kind, body, step = row
        try:
            if kind == "step_judged":
                self.run.episodes[stream].verdicts[step] = _parse_shape(body)
            elif kind in ("frame_observed", "frame_lost"):
                self.run.episodes[stream].timeline.append(_parse_shape(body))
            elif kind == "actions_committed":
                episode = self.run.episodes[stream]
                episode.commit_sizes[episode.steps + 1] = len(_parse_shape(body).actions)
            elif kind == "tool_called":
                self.run.episodes[stream].call_count += 1
            else:
                when, event = datetime.fromtimestamp(time / 1e6, UTC), parse_event(body)
                self.run.apply(Record(stream, version, when, cause, event, position))
                if policy := getattr(event, "policy", None):
                    self.policies.add(policy)
        except (ValueError, TypeError, OverflowError, KeyError) as error:
            detail = explain(error) if isinstance(error, ValidationError) else repr(error)
            raise DamagedLog(f"{self.path}: event {position} is damaged: {detail}") from None


def read_for_scoring(path: Path) -> Run:
    with ScoringLog(path) as log:
        return log.catch_up()
