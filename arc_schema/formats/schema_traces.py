"""Reads the `events.jsonl` that Schema writes: its steps, thinking, tool calls and misses."""

from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from pydantic import ValidationError

from arc_common.errors import BadInput, explain
from arc_common.json_lines import read_lines
from arc_schema.formats import schema_records as records
from arc_schema.formats.recordings import encode_colours
from arc_schema.formats.transcripts import UNKNOWN_MODEL, Transcript
from arc_schema.formats.unknown_kinds import warn_of_unknown_kinds
from events import types as e
from events.actions import RESET, Action
from events.backtests import Check, Mismatch
from events.frames import SIDE, encode_frames
from events.values import Call, GameInfo, GameState

_READ_KINDS = (
    *("run_started", "turn_started", "action_taken", "thinking_delta", "text_delta"),
    *("tool_started", "tool_finished", "turn_committed", "model_mispredicted", "run_finished"),
)


def read_trace(path: Path) -> list[Transcript]:
    """Return a transcript for each play. A RESET that wipes the game begins another play."""
    reader, last_seq = _Reader(), None
    unknown = Counter[str]()
    for number, fields in read_lines(path):
        if isinstance(kind := fields.get("kind"), str) and kind not in _READ_KINDS:
            unknown[kind] += 1
            continue
        try:
            line = records.Line.model_validate(fields)
            if line.seq is not None and line.seq == last_seq:
                raise ValueError(f"seq {line.seq} is repeated")
            last_seq, reader.time = line.seq, line.ts
            reader.read(line.kind, fields)
        except ValidationError as error:
            raise BadInput(f"{path}, line {number}: {explain(error)}") from None
        except ValueError as error:
            raise BadInput(f"{path}, line {number}: {error}") from None
    if not reader.plays:
        raise BadInput(f"{path}: not a trace of Schema's: it has no run_started")
    reader.flush()
    warn_of_unknown_kinds(path, unknown)
    return reader.plays


class _Reader:
    def __init__(self) -> None:
        self.plays: list[Transcript] = []
        self.time: datetime | None = None
        self._turn = records.TurnStarted()
        self._win_levels = 0
        self._last: e.Step | None = None
        # A verdict waits for the next line, which may tell of a miss.
        self._verdict: e.StepJudged | None = None
        self._said: dict[str, list[str]] = {"thinking_delta": [], "text_delta": []}

    def read(self, kind: str, fields: dict[str, Any]) -> None:
        if not self.plays and kind != "run_started":
            raise ValueError("a trace of Schema's begins with run_started")
        if kind in self._said:
            self._said[kind].append(records.Delta.model_validate(fields).text)
            return
        if kind == "model_mispredicted":
            self._miss(records.Mispredicted.model_validate(fields))
        self.flush()
        match kind:
            case "run_started":
                self._start(records.Header.model_validate(fields))
            case "turn_started":
                self._begin_turn(records.TurnStarted.model_validate(fields))
            case "action_taken":
                self._act(records.ActionTaken.model_validate(fields))
            case "tool_started":
                self._call(records.ToolUse.model_validate(fields))
            case "tool_finished":
                self._answer(records.ToolUse.model_validate(fields))
            case "turn_committed":
                self._commit(records.Committed.model_validate(fields))
            case "run_finished":
                self.plays[-1].last_words = "Schema's run finished without a win"

    def flush(self) -> None:
        if self._verdict:
            self._add(self._verdict)
            self._verdict = None
        reasoning, text = ("".join(pieces) for pieces in self._said.values())
        if reasoning or text:
            self._say(text, reasoning)
            self._said = {kind: [] for kind in self._said}

    def _add(self, event: e.Event) -> None:
        self.plays[-1].events.append((self.time, event))

    def _say(self, text: str, reasoning: str = "") -> None:
        model = self.plays[-1].model
        self._add(e.ModelReplied(model=model, output=(), text=text, reasoning=reasoning))

    def _start(self, start: records.Header) -> None:
        self._win_levels = start.win_levels or self._win_levels
        same_game = self.plays and self.plays[-1].game.game_id == start.game_id
        if start.resumed_transitions and not (same_game and self._last):
            raise ValueError("the run is resumed, and the steps before that are not in the file")
        if not start.resumed_transitions and not (same_game and self._last is None):
            model = ":".join(filter(None, (start.provider, start.model))) or UNKNOWN_MODEL
            self.plays.append(Transcript(GameInfo(game_id=start.game_id), model))
            self._last = None

    def _begin_turn(self, turn: records.TurnStarted) -> None:
        self._turn, self._win_levels = turn, turn.win_levels or self._win_levels
        if self._last is None:
            if turn.level or turn.env_step:
                raise ValueError("the trace starts in the middle of a play")
            self._step(RESET, 0, "NOT_FINISHED", [] if turn.grid is None else [turn.grid])

    def _act(self, taken: records.ActionTaken) -> None:
        if (before := self._last) is None:
            raise ValueError("an action comes before the first turn_started")
        if taken.level < before.level:
            if taken.played != RESET:
                raise ValueError(f"level falls to {taken.level} without a RESET")
            self.plays[-1].last_words = "a RESET restarted the game"
            self.plays.append(Transcript(self.plays[-1].game, self.plays[-1].model))
            self._last = None
        step = self._step(taken.played, taken.level, taken.outcome, _animation(taken, before))
        if self._turn.has_world_model and taken.played != RESET:
            self._verdict = e.StepJudged(step=step, check=Check(checked=True))

    def _step(self, action: Action, level: int, state: GameState, frames: list[Any]) -> int:
        outcome: dict[str, Any] = {
            "step": self._last.step + 1 if self._last else 0,
            "action": action,
            "level": level,
            "state": state,
            "legal": self._turn.legal,
            "win_levels": self._win_levels,
        }
        if frames:
            self._last = e.FrameObserved(**outcome, frames=_encoded(frames))
        else:
            self._last = e.FrameLost(**outcome, outcome="applied")
        self._add(self._last)
        return self._last.step

    def _miss(self, miss: records.Mispredicted) -> None:
        if self._last is None or not self._last.step:
            raise ValueError("a misprediction comes before any action")
        causes = (miss.surprise,) if miss.surprise else ()
        mismatch = Mismatch(step=self._last.step, causes=causes, predicted=_guess(miss.predicted))
        check = Check(checked=True, mismatch=mismatch)
        self._verdict = e.StepJudged(step=self._last.step, check=check, stop="miss")

    def _call(self, tool: records.ToolUse) -> None:
        arguments = tool.args if isinstance(tool.args, dict) else _text(tool.args or "")
        call = Call(tool=tool.name, arguments=arguments, id=tool.call_id)
        self._add(e.ToolCalled(call=call, seen_step=self._last.step if self._last else 0))

    def _answer(self, tool: records.ToolUse) -> None:
        text, failed = _text(tool.output), tool.is_error
        self._add(e.ToolAnswered(call_id=tool.call_id, tool=tool.name, text=text, is_error=failed))

    def _commit(self, commit: records.Committed) -> None:
        if commit.reason:
            self._say(commit.reason)
        self._add(e.ActionsCommitted(actions=tuple(commit.plan)))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def _encoded(frames: list[Any]) -> bytes:
    try:
        return encode_colours(frames)
    except ValueError:
        raise ValueError("a grid is not 64×64 colours") from None


def _animation(taken: records.ActionTaken, before: e.Step) -> list[Any]:
    """A tick is a whole grid, or the cells that differ from the frame before it."""
    if taken.grid is None:
        return []
    frames: list[Any] = []
    shown = before.grid if isinstance(before, e.FrameObserved) else taken.grid
    for tick in taken.ticks or []:
        shown = np.array(shown if tick.g is None else tick.g)
        if shown.shape != (SIDE, SIDE):
            raise ValueError("a tick is not 64×64 colours")
        for x, y, colour in tick.d:
            shown[y, x] = colour
        frames.append(shown)
    return frames if frames and np.array_equal(frames[-1], taken.grid) else [*frames, taken.grid]


def _guess(grid: Any) -> bytes:
    """A wrong model may predict anything. What is no grid leaves the miss without a picture."""
    try:
        return encode_frames(grid)
    except (ValueError, TypeError, OverflowError):
        return b""
