"""Writes runs as JSON Lines to train on: conversations, or transitions."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson

from arc_common.errors import BadInput, Fault
from arc_schema.formats.conversations import Json, chats_of, for_openai, for_trl
from arc_schema.reports.finding_runs import find_runs, has_begun
from events import types as e
from events.log import Log
from events.worlds import World
from scoring.attempts import AttemptScore
from scoring.reading import read_for_scoring
from scoring.results import result_of

_Sources = Sequence[str | Path]


@dataclass(frozen=True)
class _Play:
    """Only what was done with fewer than `below_level` levels cleared is to be kept."""

    key: Json
    result: AttemptScore
    world: World
    events: Iterator[e.Event]
    below_level: float


def write_chats(sources: _Sources, folder: Path, won_only: bool) -> None:
    """The two files have the same conversations, line for line."""
    with (
        (folder / "chat.jsonl").open("wb") as trl,
        (folder / "chat.openai.jsonl").open("wb") as openai,
    ):
        for play in _plays(sources, won_only):
            outcome = play.result.model_dump(
                include={"status", "score", "levels_completed", "levels", "actions"}
            )
            outcome["metric"] = play.result.metric.label
            for number, chat in enumerate(chats_of(play.events), 1):
                if messages := chat.up_to_last_reply(play.below_level):
                    about = {**play.key, "conversation": number, "model": chat.opening.model}
                    tools = {"tools": chat.tools}
                    trl.write(_line(for_trl(messages) | tools | about | {"outcome": outcome}))
                    openai.write(_line(for_openai(messages) | tools))
        if not trl.tell():
            raise BadInput(_nothing("conversation of a model", won_only))


def write_transitions(sources: _Sources, folder: Path, won_only: bool) -> None:
    with (folder / "transitions.jsonl").open("wb") as file:
        for play in _plays(sources, won_only):
            file.writelines(_line(play.key | row) for row in _transitions(play))
        if not file.tell():
            raise BadInput(_nothing("action", won_only))


def _plays(sources: _Sources, won_only: bool) -> Iterator[_Play]:
    for member in filter(has_begun, find_runs(sources)):
        run = read_for_scoring(member.folder)
        if run.damage:
            raise Fault(run.damage)
        with Log(member.folder) as log:
            for result in result_of(run).attempts:
                stream = e.stream_name(result.game_id, result.attempt)
                if stream not in run.episodes:
                    continue
                cut = won_only and result.status != "won"
                yield _Play(
                    {"run": member.name, "game_id": result.game_id, "attempt": result.attempt},
                    result,
                    run.episodes[stream].game.world,
                    (record.event for record in log.read(stream=stream)),
                    result.levels_completed if cut else math.inf,
                )


def _transitions(play: _Play) -> Iterator[Json]:
    """No field is ever null, since loaders take a column's type from its first rows.

    A lost frame leaves out the transitions on both sides of it.
    """
    world, glyphs = play.world, [*play.world.glyphs]
    before: e.FrameObserved | None = None
    shown: list[str] = []
    for step in play.events:
        if isinstance(step, e.FrameLost):
            before = None
        if not isinstance(step, e.FrameObserved):
            continue
        glyphs += [symbol.glyph for symbol in step.new_symbols or ()]
        rows = ["".join(row) for row in np.array(glyphs)[step.grid].tolist()]
        if before and before.level < play.below_level:
            yield {
                "step": step.step,
                "level": before.level + 1,
                "observation": shown,
                "message": before.message or "",
                "action": world.written(step.action),
                "action_id": step.action.id,
                "next_observation": rows,
                "next_message": step.message or "",
                "reward": step.reward or 0.0,
                "level_cleared": step.level > before.level,
                "terminated": step.state in ("WIN", "GAME_OVER"),
                "truncated": step.state == "OUT_OF_TIME",
            }
        before, shown = step, rows


def _line(row: Json) -> bytes:
    return orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)


def _nothing(what: str, won_only: bool) -> str:
    return f"nothing to export: there is no {what}{' in a level that was won' * won_only}"
