"""Writes a folder whole or not at all, and over a file that exists only where that is asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from arc_common.errors import BadInput
from arc_common.private_files import make_private_folder


@contextmanager
def staged(output: Path, replace: bool = False) -> Iterator[Path]:
    """A scratch folder. When the block succeeds, what it holds moves into `output`.

    That is for its owner alone, as is the run that it may have been made from.
    """
    try:
        if output.exists() and not output.is_dir():
            raise BadInput(f"{output} is a file; name a folder")
        # On the output's own file system, so that moving is renaming.
        nearest = next(folder for folder in (output, *output.absolute().parents) if folder.exists())
        with TemporaryDirectory(prefix=".arc-schema-", dir=nearest) as scratch:
            yield Path(scratch)
            entries = sorted(Path(scratch).iterdir())
            if not replace:
                refuse_existing(*(output / entry.name for entry in entries))
            for made in Path(scratch).rglob("*"):
                made.chmod(made.stat().st_mode & 0o700)
            if not output.exists():
                make_private_folder(output)
            for entry in entries:
                entry.rename(output / entry.name)
    except OSError as error:
        raise BadInput(f"{output} cannot be written: {error.strerror or error}") from None


def refuse_existing(*paths: Path) -> None:
    for path in paths:
        if path.exists(follow_symlinks=False):
            raise BadInput(f"{path} exists and is never overwritten; name another folder")
