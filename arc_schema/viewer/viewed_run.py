"""One run as the viewer holds it: the readers that follow its log."""

import math
import shlex
from contextlib import ExitStack
from pathlib import Path

from arc_schema.runs.experiments.folder import experiment_of
from arc_schema.runs.run_lock import is_live
from arc_schema.viewer.following import FollowedLog, Follower, identity, shareable
from arc_schema.viewer.overview import Document, attempt_facts, overview
from arc_schema.viewer.playback import CHUNK, SHOWN_KINDS, Playback
from arc_schema.viewer.splits import Splits
from events.types import CardClosed, Record, RunStarted
from scoring.attempts import score_attempt
from scoring.reading import TallyReader
from scoring.results import RunResult, result_of
from scoring.tally import RunTally

_OPEN_EPISODES = 8
# So many steps past the wanted one are read before an episode opens, so that most open whole.
_STEPS_AHEAD = 8 * CHUNK
# Slow documents are made in slices, so that frames need not wait for them.
_SLICE_SECONDS = 0.1


class ViewedRun:
    """Folds only what is asked for, so that an episode opens without reading the others."""

    def __init__(self, folder: Path, name: str, shared: bool) -> None:
        """A run that is `shared` is written out at once, and names no folder of this machine."""
        self._folder, self._name, self._shared = folder, name, shared
        self._seconds = math.inf if shared else _SLICE_SECONDS
        self.splits = Splits(folder, at_once=shared)
        self._identity = identity(folder)
        with ExitStack() as logs:
            self._log = log = logs.enter_context(FollowedLog(folder))
            self._tallies = logs.enter_context(TallyReader(folder))
            self.close = logs.pop_all().close
        whole = folder.resolve()
        shown_path = name if shared else str(whole)
        self._resume: str | None = shlex.join(["arc-schema", "resume", shown_path])
        self._place = (whole.parent.name, int(whole.name)) if experiment_of(whole) else None
        self._streams: list[str] = []
        milestones = ["run_started", "episode_started", "card_closed"]
        self._milestones = Follower(log, self._note, kinds=milestones)
        self._open: dict[int, tuple[Playback, Follower]] = {}

    def current(self) -> "ViewedRun":
        """This, unless the folder has been played anew. An open log outlives its own deletion."""
        if identity(self._folder) == self._identity:
            return self
        anew = ViewedRun(self._folder, self._name, self._shared)
        self.close()
        return anew

    def _note(self, record: Record) -> None:
        match record.event:
            case RunStarted(arm=arm, trial=trial):
                self._place = self._place or ((arm, trial) if arm and trial else None)
            case CardClosed():
                self._resume = None
            case _:
                self._streams.append(record.stream)

    def _is_live(self) -> bool:
        """Ask this before reading the log, so that a run which has just ended is never stopped."""
        return is_live(self._folder)

    def streams(self) -> list[str]:
        self._milestones.catch_up()
        return self._streams

    def summary(self) -> Document:
        live, (position, time), streams = self._is_live(), self._log.tip(), self.streams()
        return {
            "name": self._name,
            "place": self._place,
            "identity": self._identity,
            "live": live,
            "resume": self._resume,
            "position": position,
            "time": time,
            "streams": streams,
        }

    def result(self) -> RunResult:
        return self._scored()[1]

    def overview(self) -> Document:
        return overview(*self._scored())

    def _scored(self) -> tuple[RunTally, RunResult]:
        live, run = self._is_live(), self._tallies.catch_up()
        run.damage = run.damage and shareable(run.damage, self._log)
        return run, result_of(run, live=live)

    def outline(self, number: int, step: float = math.inf) -> Document:
        """With a `step`, it may be `partial`: a long episode is read only a little beyond that."""
        live, (playback, follower) = self._is_live(), self._episode(number)
        whole = follower.catch_up(lambda: playback.episode.steps > step + _STEPS_AHEAD)
        score = score_attempt(playback.episode, live=live, damaged=bool(follower.damage))
        state = {"damage": follower.damage, "partial": not whole}
        return {**attempt_facts(score), **playback.outline(), **state}

    def level_splits(self) -> Document:
        found = self.splits.of(self.result().attempts)
        return {"levels": {stream: split.levels for stream, split in found.items()}}

    def split(self, number: int) -> Document:
        playback, follower = self._episode(number)
        follower.catch_up()
        (split,) = self.splits.of([score_attempt(playback.episode)]).values()
        return split._asdict()

    def parts(self, number: int) -> list[tuple[str, int]]:
        playback, follower = self._episode(number)
        follower.catch_up()
        return list(playback.parts())

    def part(self, number: int, name: str, index: int) -> Document:
        playback, follower = self._episode(number)
        follower.catch_up(lambda: playback.has_settled(name, index))
        return playback.part(name, index, self._seconds)

    def _episode(self, number: int) -> tuple[Playback, Follower]:
        if number not in self._open:
            playback = Playback(stream := self.streams()[number], self._folder)
            self._open[number] = playback, Follower(self._log, playback.apply, stream, SHOWN_KINDS)
        self._open[number] = self._open.pop(number)
        if len(self._open) > _OPEN_EPISODES:
            del self._open[next(iter(self._open))]
        return self._open[number]
