"""Every JSON document that the pages read, by name. Server and static pages share them."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Self

from pydantic_core import to_json

from arc_common.errors import BadInput
from arc_schema.reports.finding_runs import distinct_names, folder_of
from arc_schema.viewer.following import Pending
from arc_schema.viewer.overview import Document
from arc_schema.viewer.splits import arms_document
from arc_schema.viewer.viewed_run import ViewedRun
from events.log import DamagedLog
from scoring.comparison import compare_results

_NAME = re.compile(
    r"(?P<run>\d)/(?:(?P<episode>\d{1,9})/)?(?P<part>\w+)(?:/(?P<number>\d{1,9}))?", re.ASCII
)
PENDING = b'{"pending":true}'


class NoSuchDocument(Exception):
    pass


class Documents:
    """Names are `index`, `RUN/overview`, `RUN/splits`, and those of an episode.

    These are `RUN/EPISODE/` and then `outline`, `split` or `PART/NUMBER`. The part `opening` is the
    outline as far as the step NUMBER, and only a server has it. Two runs also have a `comparison`
    and its `splits`, in which they are the arms A and B.
    """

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
        self._runs: list[ViewedRun] = []
        with ExitStack() as on_failure:
            for folder, name in zip(folders, distinct_names(folders), strict=True):
                self._runs.append(ViewedRun(folder, name, shared))
                on_failure.callback(self._runs[-1].close)
            on_failure.pop_all()
        self._lock = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            for run in self._runs:
                run.close()

    def names(self) -> Iterator[str]:
        yield "index"
        if len(self._runs) > 1:
            yield from ("comparison", "splits")
        for side, run in enumerate(self._runs):
            yield from (f"{side}/overview", f"{side}/splits")
            for number in range(len(run.streams())):
                yield from (f"{side}/{number}/outline", f"{side}/{number}/split")
                for part, index in run.parts(number):
                    yield f"{side}/{number}/{part}/{index}"

    def json(self, name: str) -> bytes:
        with self._lock:
            try:
                for side, run in enumerate(self._runs):
                    self._runs[side] = run.current()
                return to_json(self._document(name), inf_nan_mode="null")
            except Pending:
                return PENDING
            except (LookupError, BadInput, DamagedLog, FileNotFoundError) as error:
                raise NoSuchDocument(name) from error

    def _document(self, name: str) -> Document:
        if name == "index":
            return {"runs": [run.summary() for run in self._runs], "part_of": self._part_of}
        if name in ("comparison", "splits") and len(self._runs) > 1:
            sides = zip("AB", self._runs, strict=True)
            arms = [(replace(run.result(), name=arm, arm=arm), run.splits) for arm, run in sides]
            if name == "splits":
                return arms_document(arms)
            return compare_results([result for result, _ in arms]).model_dump()
        if not (asked := _NAME.fullmatch(name)):
            raise NoSuchDocument(name)
        run = self._runs[int(asked["run"])]
        episode, number = (asked[key] and int(asked[key]) for key in ("episode", "number"))
        match episode, asked["part"], number:
            case None, "overview", None:
                return run.overview()
            case None, "splits", None:
                return run.level_splits()
            case int(episode), "outline", None:
                return run.outline(episode)
            case int(episode), "split", None:
                return run.split(episode)
            case int(episode), "opening", int(step):
                return run.outline(episode, step)
            case int(episode), part, int(number):
                return run.part(episode, part, number)
        raise NoSuchDocument(name)
