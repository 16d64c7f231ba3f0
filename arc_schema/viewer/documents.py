"""Every JSON document that the pages read, by name. Server and static pages share them."""

import re
import shlex
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from threading import Lock
from typing import Self

from pydantic_core import to_json

from arc_schema.reports.named_runs import distinct_names, folder_of
from arc_schema.runs.run_lock import is_live
from arc_schema.viewer.following import FollowedLog, Follower, shareable
from arc_schema.viewer.overview import Document, attempt_facts, overview
from arc_schema.viewer.playback import SHOWN_KINDS, Playback
from events.episode import Episode
from events.types import CardClosed, Record
from scoring.attempts import score_attempt
from scoring.reading import ScoringLog

_OPEN_EPISODES = 8
_NAME = re.compile(
    r"(?P<run>\d)/(?:overview|(?P<episode>\d{1,9})/(?:outline|(?P<part>\w+)/(?P<number>\d{1,9})))",
    re.ASCII,
)


class NoSuchDocument(Exception):
    pass


class _ViewedRun:
    """Folds only what is asked for, so that an episode opens without reading the others."""

    def __init__(self, path: Path, name: str, shown_path: str, logs: ExitStack) -> None:
        self._log = log = logs.enter_context(FollowedLog(path))
        self._scores = logs.enter_context(ScoringLog(path))
        self._name = name
        self._resume: str | None = shlex.join(["arc-schema", "resume", shown_path])
        self._began: datetime | None = None
        self._streams: list[str] = []
        self._milestones = Follower(log, self._note, kinds=["episode_started", "card_closed"])
        self._open: dict[int, tuple[Playback, Follower]] = {}

    def _note(self, record: Record) -> None:
        self._began = self._began or record.time
        if isinstance(record.event, CardClosed):
            self._resume = None
        else:
            self._streams.append(record.stream)

    def _is_live(self) -> bool:
        """Ask this before reading the log, so that a run which has just ended is never stopped."""
        return is_live(self._log.path.parent)

    def streams(self) -> list[str]:
        self._milestones.catch_up()
        return self._streams

    def summary(self) -> Document:
        live, (position, time), streams = self._is_live(), self._log.tip(), self.streams()
        return {
            "name": self._name,
            "began": self._began,
            "live": live,
            "resume": self._resume,
            "position": position,
            "time": time,
            "streams": streams,
        }

    def overview(self) -> Document:
        live, run = self._is_live(), self._scores.catch_up()
        run.damage = run.damage and shareable(run.damage, self._log)
        return overview(run, live)

    def outline(self, number: int) -> Document:
        live, (playback, damage) = self._is_live(), self.playback(number)
        facts = attempt_facts(score_attempt(playback.episode), playback.episode, live, damage)
        return {**facts, **playback.outline(), "damage": damage}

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


class Documents:
    """Names are `index`, `RUN/overview`, `RUN/EPISODE/outline` and `RUN/EPISODE/PART/NUMBER`."""

    def __init__(
        self,
        run: str | Path,
        compare: str | Path | None = None,
        shared: bool = False,
        part_of: str | None = None,
    ) -> None:
        """Documents that are `shared` hold a run's name where the others hold its whole path.

        `part_of` names the experiment whose page leads to these.
        """
        self._part_of = part_of
        folders = [folder_of(path) for path in (run, compare) if path]
        with ExitStack() as logs:
            self._runs = [
                _ViewedRun(folder, name, name if shared else str(folder.resolve()), logs)
                for folder, name in zip(folders, distinct_names(folders), strict=True)
            ]
            self._logs = logs.pop_all()
        self._lock = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._logs.close()

    def names(self) -> Iterator[str]:
        yield "index"
        for side, run in enumerate(self._runs):
            yield f"{side}/overview"
            for number in range(len(run.streams())):
                yield f"{side}/{number}/outline"
                for part, index in list(run.playback(number)[0].parts()):
                    yield f"{side}/{number}/{part}/{index}"

    def json(self, name: str) -> bytes:
        with self._lock:
            try:
                return to_json(self._document(name), inf_nan_mode="null")
            except LookupError as error:
                raise NoSuchDocument(name) from error

    def _document(self, name: str) -> Document:
        if name == "index":
            return {"runs": [run.summary() for run in self._runs], "part_of": self._part_of}
        if not (asked := _NAME.fullmatch(name)):
            raise NoSuchDocument(name)
        run = self._runs[int(asked["run"])]
        if not asked["episode"]:
            return run.overview()
        if not asked["part"]:
            return run.outline(int(asked["episode"]))
        playback, _ = run.playback(int(asked["episode"]))
        return playback.part(asked["part"], int(asked["number"]))
