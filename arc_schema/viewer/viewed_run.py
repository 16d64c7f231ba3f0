"""One run as the viewer holds it: the readers that follow its log."""

import shlex
from contextlib import ExitStack
from pathlib import Path

from arc_schema.runs.run_lock import is_live
from arc_schema.viewer.following import FollowedLog, Follower, identity, shareable
from arc_schema.viewer.overview import Document, attempt_facts, overview
from arc_schema.viewer.playback import SHOWN_KINDS, Playback
from events.episode import Episode
from events.types import CardClosed, Record
from scoring.attempts import score_attempt
from scoring.reading import TallyReader
from scoring.results import RunResult, result_of
from scoring.tally import RunTally

_OPEN_EPISODES = 8


class ViewedRun:
    """Folds only what is asked for, so that an episode opens without reading the others."""

    def __init__(self, folder: Path, name: str, shown_path: str) -> None:
        self._folder, self._name, self._shown_path = folder, name, shown_path
        self._identity = identity(folder)
        with ExitStack() as logs:
            self._log = log = logs.enter_context(FollowedLog(folder))
            self._tallies = logs.enter_context(TallyReader(folder))
            self.close = logs.pop_all().close
        self._resume: str | None = shlex.join(["arc-schema", "resume", shown_path])
        self._streams: list[str] = []
        self._milestones = Follower(log, self._note, kinds=["episode_started", "card_closed"])
        self._open: dict[int, tuple[Playback, Follower]] = {}

    def current(self) -> "ViewedRun":
        """This, unless the folder has been played anew. An open log outlives its own deletion."""
        if identity(self._folder) == self._identity:
            return self
        anew = ViewedRun(self._folder, self._name, self._shown_path)
        self.close()
        return anew

    def _note(self, record: Record) -> None:
        if isinstance(record.event, CardClosed):
            self._resume = None
        else:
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

    def outline(self, number: int) -> Document:
        live, (playback, damage) = self._is_live(), self.playback(number)
        score = score_attempt(playback.episode, live=live, damaged=bool(damage))
        return {**attempt_facts(score), **playback.outline(), "damage": damage}

    def playback(self, number: int) -> tuple[Playback, str | None]:
        """The episode as it is now, and the damage at which its reading stopped."""
        if number not in self._open:
            playback = Playback(Episode(self.streams()[number]))
            follower = Follower(self._log, playback.apply, playback.episode.stream, SHOWN_KINDS)
            self._open[number] = playback, follower
        playback, follower = self._open[number] = self._open.pop(number)
        if len(self._open) > _OPEN_EPISODES:
            del self._open[next(iter(self._open))]
        follower.catch_up()
        return playback, follower.damage
