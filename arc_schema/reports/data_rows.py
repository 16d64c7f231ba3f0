"""A run's games, levels, steps, tool calls and world-model revisions as rows of plain values."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic_core import to_json

from events import types as e
from events.episode import Episode
from events.run import Run
from scoring.attempts import AttemptScore
from scoring.report import report
from scoring.status import FINISHED, status_of

Row = dict[str, Any]


@dataclass
class _Notes:
    """What an episode's own fold does not keep."""

    step_times: list[datetime] = field(default_factory=list)
    tool_calls: list[Row] = field(default_factory=list)
    unanswered: dict[str, list[Row]] = field(default_factory=dict)
    revisions: list[Row] = field(default_factory=list)


class RunRows:
    """A fold of a run's records."""

    def __init__(self) -> None:
        self.run = Run()
        self._notes: dict[str, _Notes] = {}

    def apply(self, record: e.Record) -> None:
        self.run.apply(record)
        if record.stream == e.RUN_STREAM:
            return
        event, notes = record.event, self._notes.setdefault(record.stream, _Notes())
        when = {"time": record.time, "step": self.run.episodes[record.stream].steps}
        match event.kind:
            case "frame_observed" | "frame_lost":
                notes.step_times.append(record.time)
            case "tool_called":
                given = event.call.arguments
                arguments = given if isinstance(given, str) else to_json(given).decode()
                notes.tool_calls.append({**when, "tool": event.call.tool, "arguments": arguments})
                notes.unanswered.setdefault(event.call.id, []).append(notes.tool_calls[-1])
            case "tool_answered" if notes.unanswered.get(event.call_id):
                call = notes.unanswered[event.call_id].pop(0)
                seconds = (record.time - call["time"]).total_seconds()
                call.update(answer=event.text, is_error=event.is_error, seconds=seconds)
            case "episode_forked":
                notes.unanswered.clear()
            case "code_revised":
                notes.revisions.append({**when, "revision": event.revision, "source": event.source})
            case "model_backtested" if notes.revisions and "loaded" not in notes.revisions[-1]:
                shown = {"loaded", "certified", "checked", "exact", "claimed"}
                notes.revisions[-1].update(event.report.model_dump(include=shown))

    def rows(self, live: bool) -> Iterator[tuple[str, Row]]:
        """Each row with the name of its table."""
        scores = report([self.run])
        best = {(game.game_id, game.attempt) for game in scores.games}
        for score in scores.attempts:
            stream = e.stream_name(score.game_id, score.attempt)
            episode = self.run.episodes.get(stream, Episode(stream))
            notes = self._notes.get(stream, _Notes())
            status = status_of(score, live, bool(self.run.damage))
            game = _game(score, episode, status) | {"best": (score.game_id, score.attempt) in best}
            tables = {
                "games": [game],
                "levels": _levels(score),
                "steps": _steps(episode, notes.step_times),
                "tool_calls": notes.tool_calls,
                "revisions": notes.revisions,
            }
            key = {"game_id": score.game_id, "attempt": score.attempt}
            yield from ((name, key | row) for name, rows in tables.items() for row in rows)


def _game(score: AttemptScore, episode: Episode, status: str) -> Row:
    return {
        **dict(score),
        **{f"{kind}_tokens": tokens for kind, tokens in score.usage},
        "model": score.models[-1] if score.models else None,
        "status": status,
        "finished": status in FINISHED,
        "baseline_kind": None if score.score is None else score.baseline_kind,
        "misses": episode.mispredictions,
        "revisions": episode.revision,
        "tokens": score.usage.total,
        "seconds": episode.seconds,
    }


def _levels(score: AttemptScore) -> list[Row]:
    rows: list[Row] = [
        {"level": index + 1, "cleared": index < score.levels_completed, "actions": actions}
        for index, actions in enumerate(score.level_actions)
    ]
    for row, baseline, points in zip(rows, score.baselines, score.level_scores, strict=False):
        row.update(baseline=baseline, score=points, baseline_kind=score.baseline_kind)
    return rows


def _steps(episode: Episode, times: list[datetime]) -> list[Row]:
    rows, cleared = [], 0
    for step, time in zip(episode.timeline, times, strict=True):
        verdict = episode.verdicts.get(step.step)
        check = verdict.check if verdict and not verdict.probed else None
        rows.append(
            {
                "step": step.step,
                "time": time,
                "level": cleared + 1,
                "action": step.action.id,
                "x": step.action.x,
                "y": step.action.y,
                "levels_completed": step.level,
                "state": step.state,
                "frame_lost": isinstance(step, e.FrameLost),
                "checked": bool(check and (check.checked or check.mismatch)),
                "missed": bool(verdict and verdict.missed),
                "stop": verdict and verdict.stop,
            }
        )
        cleared = step.level
    return rows
