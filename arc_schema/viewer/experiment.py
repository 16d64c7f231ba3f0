"""The documents of an experiment: its comparison, and under that the documents of each run."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Self

from pydantic_core import to_json

from arc_common.errors import BadInput
from arc_schema.reports.finding_runs import has_begun
from arc_schema.reports.reading import read_trial
from arc_schema.runs.experiments.folder import Member, is_experiment, members, read_manifest
from arc_schema.runs.run_lock import is_live
from arc_schema.viewer.documents import PENDING, Documents, NoSuchDocument
from arc_schema.viewer.following import FollowedLog, Pending, identity
from arc_schema.viewer.overview import Document
from arc_schema.viewer.splits import Splits, arms_document
from events.log import DamagedLog
from scoring.comparison import compare_results
from scoring.results import RunResult

_OPEN_RUNS = 8
# A log's last position and time, if it can be opened, and whether its run is live.
_Progress = tuple[tuple[int, float] | None, bool]


class ExperimentDocuments:
    """Names are `index`, `comparison` and `splits`. A run's own begin with `ARM-TRIAL/`."""

    def __init__(self, folder: Path, shared: bool) -> None:
        self._folder, self._name, self._shared = folder, folder.resolve().name, shared
        self._trials: dict[Member, tuple[_Progress, RunResult]] = {}
        self._splits: dict[tuple[Path, str], Splits] = {}
        self._open: dict[str, Documents] = {}
        self._lock = Lock()
        # A manifest that cannot be read is refused before anything is served.
        self._members()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            for documents in self._open.values():
                documents.close()

    def names(self) -> Iterator[str]:
        yield from ("index", "comparison", "splits")

    def runs(self) -> Iterator[tuple[str, Documents]]:
        """Each run that can be opened. Its documents are good until the next is asked for."""
        for name, member in self._members().items():
            if _progress(member)[0]:
                yield name, self._run(name)

    def json(self, name: str) -> bytes:
        run, _, rest = name.partition("/")
        with self._lock:
            try:
                if name == "index":
                    return to_json(self._index())
                if name == "comparison":
                    return to_json(self._comparison())
                if name == "splits":
                    return to_json(self._arm_splits())
            except Pending:
                return PENDING
            except BadInput as error:
                # The folder has been deleted.
                raise NoSuchDocument(name) from error
            return self._run(run).json(rest)

    def _members(self) -> dict[str, Member]:
        """By the name of the folder that holds the run's pages."""
        return {f"{run.arm}-{run.trial}".replace("/", "-"): run for run in members(self._folder)}

    def _index(self) -> Document:
        """The page reads the comparison again whenever this changes."""
        progress = [*map(_progress, self._members().values())]
        summary: Document = {
            "name": self._name,
            "resume": self._resume(),
            "live": is_live(self._folder) or any(live for _, live in progress),
            "time": max((tip[1] for tip, _ in progress if tip), default=0),
            "streams": [],
        }
        return {"experiment": True, "runs": [summary], "progress": progress}

    def _resume(self) -> str | None:
        """The command that was last given. A page that is shared has names in place of paths."""
        manifest = read_manifest(self._folder)
        words = [manifest.file, *manifest.flags, "-o", str(self._folder.resolve())]
        if self._shared:
            words = [Path(word).name if Path(word).is_absolute() else word for word in words]
        return shlex.join(["arc-schema", "experiment", *words]) if manifest.file else None

    def _results(self) -> dict[Member, RunResult]:
        runs = self._members().values()
        for member in runs:
            progress = _progress(member)
            if member not in self._trials or self._trials[member][0] != progress:
                self._trials[member] = progress, read_trial(member, "current", {})
        return {member: self._trials[member][1] for member in runs}

    def _comparison(self) -> Document:
        comparison = compare_results([*self._results().values()])
        runs = self._members().items()
        pages = {f"{run.arm}/{run.trial}": name for name, run in runs if has_begun(run)}
        return {**comparison.model_dump(), "pages": pages}

    def _arm_splits(self) -> Document:
        runs: list[tuple[RunResult, Splits]] = []
        for member, result in self._results().items():
            # A run may have been removed, and played anew.
            key = member.folder, identity(member.folder) if result.attempts else ""
            runs.append((result, self._splits.setdefault(key, Splits(key[0], self._shared))))
        return arms_document(runs)

    def _run(self, name: str) -> Documents:
        if name not in self._open:
            try:
                folder = self._members()[name].folder
                self._open[name] = Documents(folder, shared=self._shared, part_of=self._name)
            except (KeyError, BadInput, DamagedLog) as error:
                raise NoSuchDocument(name) from error
        self._open[name] = self._open.pop(name)
        if len(self._open) > _OPEN_RUNS:
            self._open.pop(next(iter(self._open))).close()
        return self._open[name]


Viewed = Documents | ExperimentDocuments


def open_documents(
    run: str | Path, compare: str | Path | None = None, shared: bool = False
) -> Viewed:
    if compare and (is_experiment(Path(run)) or is_experiment(Path(compare))):
        raise BadInput("--compare sets two runs side by side; view an experiment without it")
    if is_experiment(Path(run)):
        return ExperimentDocuments(Path(run), shared)
    return Documents(run, compare, shared)


def _progress(member: Member) -> _Progress:
    live = is_live(member.folder)
    with suppress(BadInput, DamagedLog), FollowedLog(member.folder) as log:
        return log.tip(), live
    return None, live
