"""An episode's documents: one outline, then frames and thinking in chunks of steps."""

import zlib
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import get_args

from zstandard import ZstdError

from arc_schema.viewer.entries import Entry, answer_for, entry_for, error_text
from arc_schema.viewer.overview import Document
from arc_schema.viewer.revisions import compare
from events import types as e
from events.actions import RESET_ID
from events.episode import Episode
from events.frames import PALETTE, decode_frames

CHUNK = 64
# Requests are a third of a long log, and no page shows them.
SHOWN_KINDS = {event.model_fields["kind"].default for event in get_args(e.Event)} - {
    "action_requested"
}
# Most of the rest, and nothing for the feed.
_EVERY_STEP = ("frame_observed", "step_judged")


@dataclass
class Playback:
    """A *moment* is all that the agent did between one step's frame and the next action."""

    episode: Episode
    moments: dict[int, list[Entry]] = field(default_factory=dict)
    # By chunk, the last version that changed it: a page refetches only what changed.
    stamps: dict[int, int] = field(default_factory=dict)
    unanswered: list[tuple[str, int, Entry]] = field(default_factory=list)
    files: dict[str, list[tuple[int, str]]] = field(
        default_factory=lambda: {"code": [], "notes": []}
    )
    commits: list[Document] = field(default_factory=list)
    backtests: list[Document] = field(default_factory=list)
    # The steps at which the world model lost its certificate, or regained it, with no backtest.
    certificates: list[Document] = field(default_factory=list)
    swaps: list[int] = field(default_factory=list)
    forks: list[int] = field(default_factory=list)

    def apply(self, record: e.Record) -> None:
        before = self.episode.loaded, self.episode.certified
        self.episode.apply(record)
        event, step = record.event, self.episode.steps
        self.stamps[step // CHUNK] = record.version
        if event.kind == "step_judged" and before != (self.episode.loaded, self.episode.certified):
            self._note_certificate(event)
        if event.kind in _EVERY_STEP:
            return
        entry = entry_for(event)
        if entry:
            self.moments.setdefault(step, []).append(entry)
        match event:
            case e.ToolCalled() if entry:
                self.unanswered.append((event.call.id, step, entry))
            case e.ToolAnswered():
                self._answer(event, record.version)
            case e.CodeRevised():
                self._revise("code", event.source)
            case e.NotesRevised():
                self._revise("notes", event.text)
            case e.WorldModelBacktested() if entry:
                self.backtests.append({**entry, "step": step})
            case e.ActionsCommitted() if entry:
                self.commits.append({**entry, "step": step})
            case e.ModelSwapped():
                self.swaps.append(step)
            case e.EpisodeForked():
                self.forks.append(step)
                self.unanswered.clear()

    def _note_certificate(self, verdict: e.StepJudged) -> None:
        episode = self.episode
        state = {"loaded": episode.loaded, "certified": episode.certified, "missed": verdict.missed}
        state["untested"] = bool(verdict.check and verdict.check.untested)
        self.certificates.append({"step": verdict.step, "revision": episode.revision, **state})

    def _answer(self, event: e.ToolAnswered, version: int) -> None:
        """A commit is answered many steps later, and is shown with its call."""
        for index, (call_id, step, call) in enumerate(self.unanswered):
            if call_id == event.call_id:
                call["answer"] = answer_for(event)
                self.stamps[step // CHUNK] = version
                del self.unanswered[index]
                return

    def _revise(self, file: str, text: str) -> None:
        step = self.episode.steps
        self.files[file].append((step, text))
        entry = {"kind": "revision", "file": file, "index": len(self.files[file]) - 1}
        self.moments.setdefault(step, []).append(entry)

    def parts(self) -> Iterator[tuple[str, int]]:
        for chunk in self.stamps:
            yield from (("frames", chunk), ("moments", chunk))
        for file, revisions in self.files.items():
            yield from ((file, index) for index in range(len(revisions)))

    def part(self, name: str, number: int) -> Document:
        """Raises LookupError for a part that `parts` does not name."""
        if name in self.files:
            revisions = self.files[name]
            before = revisions[number - 1][1] if number else ""
            return {"lines": compare(before, revisions[number][1])}
        if number not in self.stamps:
            raise LookupError(number)
        steps = range(number * CHUNK, (number + 1) * CHUNK)
        return {"frames": self._frames, "moments": self._moments}[name](steps)

    def outline(self) -> Document:
        episode, timeline = self.episode, self.episode.timeline
        return {
            "version": episode.version,
            "palette": PALETTE,
            "chunk": CHUNK,
            "stamps": self.stamps,
            "step_actions": [str(step.action) for step in timeline],
            "step_levels": [step.level for step in timeline],
            "misses": sorted(step for step, verdict in episode.verdicts.items() if verdict.missed),
            "reset_steps": [step.step for step in timeline[1:] if step.action.id == RESET_ID],
            "deaths": [step.step for step in timeline if step.state == "GAME_OVER"],
            "moments": list(self.moments),
            "commits": self.commits,
            "backtests": self.backtests,
            "certificates": self.certificates,
            "swaps": self.swaps,
            "forks": self.forks,
            "files": {file: [step for step, _ in texts] for file, texts in self.files.items()},
        }

    def _frames(self, steps: range) -> Document:
        grids = [
            _cells(step.frames) if isinstance(step, e.FrameObserved) else b""
            for step in self.episode.timeline[steps.start : steps.stop]
        ]
        verdicts = self.episode.verdicts
        return {
            "sizes": [len(cells) for cells in grids],
            "cells": _packed(b"".join(grids)),
            "verdicts": {step: _verdict(verdicts[step]) for step in steps if step in verdicts},
        }

    def _moments(self, steps: range) -> Document:
        return {str(step): self.moments[step] for step in steps if step in self.moments}


def _verdict(verdict: e.StepJudged) -> Document:
    check = verdict.check
    if check is None or verdict.probed:
        return {"stop": verdict.stop}
    predicted = _cells(check.mismatch.predicted) if check.mismatch else b""
    return {
        "stop": verdict.stop,
        "checked": check.checked,
        "causes": check.mismatch.causes if check.mismatch else None,
        "predicted": _packed(predicted) if predicted else None,
        "error": error_text(check.error) if check.error else None,
        "pruned": [*check.pruned.items()],
    }


def _cells(blob: bytes) -> bytes:
    """A blob that is empty or damaged shows as a step with no frame."""
    try:
        return decode_frames(blob).tobytes()
    except (ZstdError, ValueError):
        return b""


def _packed(cells: bytes) -> str:
    """Deflate, which every browser can undo by itself."""
    return b64encode(zlib.compress(cells, 6)).decode()
