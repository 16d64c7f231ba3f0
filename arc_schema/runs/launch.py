"""Starts, resumes and forks a single run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from actors.on_ray import on_ray
from actors.pools import Hosting
from arc_agent.call_limits import Budget
from arc_agent.progress import Progress
from arc_common.errors import BadInput
from arc_schema.runs import openings, preflight
from arc_schema.runs.driving import DrivenRun, drive
from arc_schema.runs.openings import Opening, Settings
from arc_schema.runs.run_lock import locked
from arc_schema.runs.supervision import ShowProgress
from configs.schema import Config
from events.log import LOG_NAME, Log
from events.writer_lock import wait_for_writer


def show_nothing(progress: Progress) -> None:
    pass


def start(
    config: Config, folder: Path, show: ShowProgress = show_nothing, hosting: Hosting = on_ray
) -> None:
    folder = _vacant(folder)
    opening = openings.starting(preflight.new_run(config, folder))
    with held_folder(folder):
        _vacant(folder)
        _drive_alone(opening, show, hosting)


def resume(
    folder: Path,
    amendments: Sequence[Settings] = (),
    model: str | None = None,
    show: ShowProgress = show_nothing,
    hosting: Hosting = on_ray,
) -> None:
    """Amendments change the run's config, in order. `model` takes over each unfinished game."""
    with Log(folder) as log:
        folder = log.path.parent.absolute()
    with locked(folder):
        wait_for_writer(folder)
        if opening := openings.resuming(folder, amendments, model):
            _drive_alone(opening, show, hosting)


def fork(
    parent: Path,
    game: str,
    step: int,
    folder: Path,
    amendments: Sequence[Settings] = (),
    model: str | None = None,
    show: ShowProgress = show_nothing,
    hosting: Hosting = on_ray,
) -> None:
    folder = _vacant(folder)
    opening = openings.forking(parent, game, step, folder, amendments, model)
    with held_folder(folder):
        _vacant(folder)
        _drive_alone(opening, show, hosting)


@contextmanager
def held_folder(folder: Path) -> Iterator[None]:
    """Make the folder if it is missing, and hold its lock."""
    existed = folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{folder}: cannot make the run's folder: {error.strerror}") from None
    with locked(folder):
        try:
            yield
        finally:
            if not existed:
                # The folder is removed only if it is empty, as when Ray never started.
                with suppress(OSError):
                    folder.rmdir()


def _drive_alone(opening: Opening, show: ShowProgress, hosting: Hosting) -> None:
    budget = Budget.of([opening.setup.folder], opening.setup.config.limits)
    drive([DrivenRun(opening, show)], [budget], hosting)


def _vacant(folder: Path) -> Path:
    if (folder / LOG_NAME).exists():
        raise BadInput(f"{folder} already holds a run: resume it, or choose another folder")
    return folder.absolute()
