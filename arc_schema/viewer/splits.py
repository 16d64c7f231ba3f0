"""Where the actions went. That takes every frame, so pages ask for it last, and in slices."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from zstandard import ZstdError

from arc_schema.viewer.following import FollowedLog, Follower, Pending
from arc_schema.viewer.overview import Document
from events.types import stream_name
from scoring.attempts import AttemptScore
from scoring.comparison import compare_results
from scoring.results import RunResult
from scoring.split import RunSplitter, Split

_RECORDS_AT_ONCE = 1000


class Splits:
    """Follows those attempts of a run that are asked about, until they are finished."""

    def __init__(self, folder: Path, at_once: bool) -> None:
        self._folder, self._most = folder, math.inf if at_once else _RECORDS_AT_ONCE
        self._reading: dict[str, tuple[RunSplitter, int]] = {}
        self._finished: dict[tuple[str, int], Split] = {}

    def of(self, attempts: Iterable[AttemptScore]) -> dict[str, Split]:
        """By stream. Raises Pending."""
        found, read = dict[str, Split](), count()
        for attempt in (attempt for attempt in attempts if attempt.models):
            key = (stream := stream_name(attempt.game_id, attempt.attempt)), attempt.actions
            found[stream] = self._finished.get(key) or self._read(stream, read)
            if attempt.finished:
                self._finished[key] = found[stream]
                self._reading.pop(stream, None)
        return found

    def _read(self, stream: str, read: Iterator[int]) -> Split:
        splitter, position = self._reading.get(stream, (RunSplitter(), 0))
        with FollowedLog(self._folder) as log:
            follower = Follower(log, splitter.apply, stream, splitter.KINDS, position)
            try:
                whole = follower.catch_up(lambda: next(read) > self._most)
            except (ZstdError, ValueError):
                # A damaged frame, which the episode's page shows as a step with no picture.
                return Split([], [])
        self._reading[stream] = splitter, follower.position
        if not whole:
            raise Pending
        return splitter.splits().get(stream, Split([], []))


def arms_document(runs: Sequence[tuple[RunResult, Splits]]) -> Document:
    """The arms of the runs' comparison, each with the split of its finished games."""
    results: list[RunResult] = []
    for result, splits in runs:
        found = splits.of(attempt for attempt in result.attempts if attempt.finished)
        results.append(replace(result, splits={name: each.total for name, each in found.items()}))
    shown = {"name", "metric", "actions", "split", "predicted"}
    return {"arms": [arm.model_dump(include=shown) for arm in compare_results(results).arms]}
