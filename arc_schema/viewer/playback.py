"""An episode's documents: one outline, then frames, letters and thinking in chunks of steps."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from arc_schema.reports.finding_runs import distinct_names
from arc_schema.viewer.entries import Entry, answer_for, entry_for, notice
from arc_schema.viewer.frames import frames_document
from arc_schema.viewer.letters import Letters
from arc_schema.viewer.overview import Document
from arc_schema.viewer.revisions import Revisions
from events import types as e
from events.actions import RESET_ID
from events.episode import Episode
from worldmodel.board.reader import Tiles

CHUNK = 64
# Requests are a third of a long log, and no page shows them.
SHOWN_KINDS = {event.model_fields["kind"].default for event in get_args(e.Event)} - {
    "action_requested"
}


class Playback:
    """A *moment* is all that the agent did between one step's frame and the next action."""

    def __init__(self, stream: str, run: Path) -> None:
        self.episode, self._run = Episode(stream), run
        self._moments: dict[int, list[Entry]] = {}
        # By chunk, the last version that changed it: a page refetches only what changed.
        self._stamps: dict[int, int] = {}
        self._unanswered: list[tuple[str, int, Entry]] = []
        self._files = {name: Revisions() for name in ("code", "notes", "helpers")}
        self._commits: list[Document] = []
        self._backtests: list[Document] = []
        # The steps at which the world model lost its certificate, or regained it, with no backtest.
        self._certificates: list[Document] = []
        self._turns: list[Document] = []
        self._returns: list[float] = []
        self._tiles: list[Tiles] = []
        self._letters = Letters(self.episode, self._tiles)

    def apply(self, record: e.Record) -> None:
        episode, event = self.episode, record.event
        before = episode.loaded, episode.certified
        episode.apply(record)
        self._stamps[episode.steps // CHUNK] = record.version
        # The first two cases are most of a log, and have nothing for the feed.
        match event.kind:
            case "frame_observed" | "frame_lost":
                reward = event.reward if event.kind == "frame_observed" else None
                self._returns.append(self._returns[-1] + (reward or 0) if self._returns else 0)
                self._tiles.append(episode.tiles)
            case "step_judged":
                if before != (episode.loaded, episode.certified):
                    self._note_certificate(event)
            case "tool_answered":
                self._answer(event, record.version)
            case _:
                self._note(event)

    def _note(self, event: e.Event) -> None:
        step = self.episode.steps
        if entry := entry_for(event, self.episode.world):
            self._feed(entry)
        match event:
            case e.ToolCalled() if entry:
                self._unanswered.append((event.call.id, step, entry))
            case e.CodeRevised():
                self._revise("code", event.source)
            case e.NotesRevised():
                self._revise("notes", event.text)
            case e.HelpersRevised():
                self._revise("helpers", event.source)
            case e.WorldModelBacktested() if entry:
                self._backtests.append({**entry, "step": step})
            case e.ActionsCommitted() if entry:
                self._commits.append({**entry, "step": step})
            case e.EpisodeStarted() | e.ModelSwapped():
                self._turns.append({"step": step, "player": event.model, "kind": event.kind})
            case e.EpisodeForked():
                self._fork(event)

    def _feed(self, entry: Entry) -> None:
        self._moments.setdefault(self.episode.steps, []).append(entry)

    def _fork(self, event: e.EpisodeForked) -> None:
        """A fork has its parent's stream, so only the run's name tells the two apart."""
        run, _ = distinct_names([Path(event.parent_run), self._run])
        turn = {"step": self.episode.steps, "player": event.model, "kind": event.kind}
        self._turns.append({**turn, "parent": run})
        parent = f"{event.parent_stream} of the run {run}"
        self._feed(notice(f"Forked here from {parent}, to go on with {event.model}."))
        self._unanswered.clear()

    def _note_certificate(self, verdict: e.StepJudged) -> None:
        episode = self.episode
        state = {"loaded": episode.loaded, "certified": episode.certified, "missed": verdict.missed}
        state["untested"] = bool(verdict.check and verdict.check.untested)
        self._certificates.append({"step": verdict.step, "revision": episode.revision, **state})

    def _answer(self, event: e.ToolAnswered, version: int) -> None:
        """A commit is answered many steps later, and its answer is kept with its call."""
        for index, (call_id, step, call) in enumerate(self._unanswered):
            if call_id == event.call_id:
                call["answer"] = {**answer_for(event), "step": self.episode.steps}
                self._stamps[step // CHUNK] = version
                del self._unanswered[index]
                return

    def _revise(self, file: str, text: str) -> None:
        index = self._files[file].add(self.episode.steps, text)
        self._feed({"kind": "revision", "file": file, "index": index, "step": self.episode.steps})

    @property
    def _has_letters(self) -> bool:
        """Not where a cell is one glyph, nor where no player of ours was shown a board."""
        episode = self.episode
        has_tiles = episode.world.pixels or episode.world.cell != (1, 1) or any(self._tiles)
        return has_tiles and episode.call_count > 0 and not episode.policy.imported

    def parts(self) -> Iterator[tuple[str, int]]:
        chunked = ("frames", "moments", *["letters"] * self._has_letters)
        yield from ((name, chunk) for chunk in self._stamps for name in chunked)
        for file, revisions in self._files.items():
            yield from ((file, index) for index in range(len(revisions.steps)))

    def has_settled(self, name: str, number: int) -> bool:
        """Whether no later event can change a part, so that it can be made without reading on."""
        if name in self._files:
            return number < len(self._files[name].steps)
        waiting = name == "moments" and any(at // CHUNK == number for _, at, _ in self._unanswered)
        return number + 1 in self._stamps and not waiting

    def part(self, name: str, number: int, seconds: float) -> Document:
        """Raises LookupError for a part that the episode lacks. `seconds` is for the letters."""
        if name in self._files:
            return self._files[name].document(number)
        steps = range(number * CHUNK, (number + 1) * CHUNK)
        match name if number in self._stamps else None:
            case "frames":
                return frames_document(self.episode, steps, self._returns)
            case "moments":
                return {str(step): self._moments[step] for step in steps if step in self._moments}
            case "letters":
                return self._letters.document(steps, seconds)
        raise LookupError(name, number)

    def outline(self) -> Document:
        episode, timeline, world = self.episode, self.episode.timeline, self.episode.world
        written = {action: world.written(action) for action in {step.action for step in timeline}}
        return {
            "version": episode.version,
            "world": {"symbols": world.symbols, "pixels": world.pixels, "cell": world.cell},
            "has_letters": self._has_letters,
            "chunk": CHUNK,
            "stamps": self._stamps,
            "step_actions": [written[step.action] for step in timeline],
            "step_levels": [step.level for step in timeline],
            "misses": sorted(step for step, verdict in episode.verdicts.items() if verdict.missed),
            "reset_steps": [step.step for step in timeline[1:] if step.action.id == RESET_ID],
            "deaths": [step.step for step in timeline if step.state == "GAME_OVER"],
            "time_limits": [step.step for step in timeline if step.state == "OUT_OF_TIME"],
            "moments": list(self._moments),
            "commits": self._commits,
            "backtests": self._backtests,
            "certificates": self._certificates,
            "turns": self._turns,
            "files": {file: revisions.steps for file, revisions in self._files.items()},
        }
