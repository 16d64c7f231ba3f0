"""The rows of the dataframes: a run's attempts, and the steps, calls and revisions within them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

from pydantic_core import to_json

from arc_schema.reports.flat_rows import SPLIT_COLUMNS, flat
from events import types as e
from events.worlds import World
from scoring.attempts import AttemptScore
from scoring.games import by_game, counting_attempt
from scoring.results import RunResult
from scoring.split import RunSplitter, Split
from scoring.step_classes import StepClass
from scoring.tally import RunTally, Tally

Fields = dict[str, Any]


@dataclass
class _Details:
    """A row for each of the events that an episode's tally only counts."""

    steps: list[Fields] = field(default_factory=list)
    stops: dict[int, str | None] = field(default_factory=dict)
    tool_calls: list[Fields] = field(default_factory=list)
    unanswered: dict[str, list[Fields]] = field(default_factory=dict)
    revisions: list[Fields] = field(default_factory=list)


class RunRows:
    """Keeps the details of a run's records, and hands each record on to its tally."""

    def __init__(self) -> None:
        self.tally, self._splitter = RunTally(), RunSplitter()
        self._details: dict[str, _Details] = {}

    def apply(self, record: e.Record) -> None:
        self.tally.apply(record)
        self._splitter.apply(record)
        if record.stream == e.RUN_STREAM:
            return
        event, kept = record.event, self._details.setdefault(record.stream, _Details())
        when = {"time": record.time, "step": self.tally.episodes[record.stream].steps}
        match event.kind:
            case "frame_observed" | "frame_lost":
                cleared = kept.steps[-1]["levels_completed"] if kept.steps else 0
                outcome = _outcome(event, self.tally.episodes[record.stream].world)
                kept.steps.append({**when, "level": cleared + 1, **outcome})
            case "step_judged":
                kept.stops[event.step] = event.stop
            case "tool_called":
                given = event.call.arguments
                arguments = given if isinstance(given, str) else to_json(given).decode()
                kept.tool_calls.append({**when, "tool": event.call.tool, "arguments": arguments})
                kept.unanswered.setdefault(event.call.id, []).append(kept.tool_calls[-1])
            case "tool_answered" if kept.unanswered.get(event.call_id):
                call = kept.unanswered[event.call_id].pop(0)
                seconds = (record.time - call["time"]).total_seconds()
                call.update(answer=event.text, is_error=event.is_error, seconds=seconds)
            case "episode_forked":
                kept.unanswered.clear()
            case "code_revised":
                kept.revisions.append({**when, "revision": event.revision, "source": event.source})
            case "model_backtested" if kept.revisions and "loaded" not in kept.revisions[-1]:
                report = event.report
                shown = report.model_dump(include={"loaded", "checked", "exact", "claimed"})
                kept.revisions[-1].update(shown, certified=report.certified and not report.untested)

    def rows(self, result: RunResult) -> Iterator[tuple[str, Fields]]:
        """Each row with the name of its table. `result` is that of this run's tally."""
        best = {game: counting_attempt(tried) for game, tried in by_game(result.attempts).items()}
        place = {"run": result.name, "arm": result.arm, "trial": result.trial}
        splits = self._splitter.splits()
        for score in result.attempts:
            stream = e.stream_name(score.game_id, score.attempt)
            tally = self.tally.episodes.get(stream, Tally(stream))
            kept = self._details.get(stream, _Details())
            split = splits.get(stream, Split([], []))
            game = _game(score, tally, kept) | _counts(split.total)
            levels = zip(score.level_rows(), chain(split.levels, repeat({})), strict=False)
            tables = {
                "games": [game | {"best": score is best[score.game_id]}],
                "levels": [row | _counts(counts) for row, counts in levels],
                "steps": [
                    row | _verdict(row["step"], tally, kept) | {"step_class": found}
                    for row, found in zip(kept.steps, split.steps, strict=True)
                ],
                "tool_calls": kept.tool_calls,
                "revisions": kept.revisions,
            }
            key = {**place, "game_id": score.game_id, "attempt": score.attempt}
            key |= {"base_id": score.base_id, "seed": score.seed}
            yield from ((name, row | key) for name, rows in tables.items() for row in rows)


def _counts(split: dict[StepClass, int]) -> Fields:
    return {column: split.get(name, 0) for column, name in SPLIT_COLUMNS.items()}


def _game(score: AttemptScore, tally: Tally, kept: _Details) -> Fields:
    return {
        **flat(score),
        **{f"{kind}_tokens": tokens for kind, tokens in score.usage},
        "model": score.models[-1] if score.models else None,
        "baseline_kind": score.baseline_kind if score.level_scores else None,
        "misses": len(tally.missed),
        "revisions": kept.revisions[-1]["revision"] if kept.revisions else 0,
        "tokens": score.usage.total,
        "seconds": tally.seconds,
    }


def _outcome(step: e.Step, world: World) -> Fields:
    seen = step if step.kind == "frame_observed" else None
    return {
        "action": step.action.id,
        "x": step.action.x,
        "y": step.action.y,
        "levels_completed": step.level,
        "state": step.state,
        "frame_lost": seen is None,
        "action_name": world.name_of(step.action.id),
        "message": seen and seen.message,
        "reward": seen and seen.reward,
    }


def _verdict(step: int, tally: Tally, kept: _Details) -> Fields:
    return {
        "checked": step in tally.checked,
        "missed": step in tally.missed,
        "stop": kept.stops.get(step),
        "predicted_by": tally.predictors.get(step, "nobody") if step else None,
    }
