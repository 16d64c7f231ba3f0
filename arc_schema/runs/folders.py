"""Names, makes and holds the folder of a run or an experiment."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from arc_common.errors import BadInput
from arc_common.private_files import make_private_folder
from arc_schema.runs.run_lock import locked
from events.log import LOG_NAME
from events.writer_lock import wait_for_writer


def fresh_folder() -> Path:
    stem = Path("runs", datetime.now().strftime("%Y%m%d-%H%M%S"))
    candidates = (stem.with_name(f"{stem.name}-{n}") if n > 1 else stem for n in count(1))
    return next(folder for folder in candidates if not folder.exists())


def vacant(folder: Path) -> Path:
    if (folder / LOG_NAME).exists():
        raise BadInput(f"{folder} already holds a run: resume it, or choose another folder")
    return folder.absolute()


@contextmanager
def held_folder(folder: Path) -> Iterator[None]:
    """Make the folder if it is missing, and hold its lock. Nobody else writes to it meanwhile."""
    existed = folder.exists()
    try:
        make_private_folder(folder)
    except OSError as error:
        raise BadInput(f"{folder} cannot be a run's folder: {error.strerror}") from None
    with locked(folder):
        try:
            wait_for_writer(folder)
            yield
        finally:
            if not existed:
                # The folder is removed only if it is empty, as when Ray never started.
                with suppress(OSError):
                    folder.rmdir()
