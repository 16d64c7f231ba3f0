"""Finds the runs that paths stand for, and names them so that they can be told apart."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from arc_common.errors import BadInput
from arc_schema.runs.experiments.folder import Member, is_experiment, members
from events.log import LOG_NAME


def folder_of(path: str | Path) -> Path:
    """A run may be named by its log."""
    return Path(path).parent if Path(path).name == LOG_NAME else Path(path)


def distinct_names(folders: Sequence[Path]) -> list[str]:
    """Each folder's name, with as many of its parents as it takes to tell them apart."""
    paths = [folder.resolve().parts for folder in folders]
    # The name of a trial is only a number.
    length = 2 if any(parts[-1].isdecimal() for parts in paths) else 1
    while len({parts[-length:] for parts in paths}) < len(set(paths)):
        length += 1
    return [str(Path(*parts[-length:])) for parts in paths]


def find_runs(sources: Sequence[str | Path]) -> list[Member]:
    """An experiment stands for all its runs, and one of its arms for that arm's trials."""
    if not sources:
        raise BadInput("name an experiment's folder, or one or more runs")
    paths = [*map(folder_of, sources)]
    found: list[Member] = []
    for path, name in zip(paths, distinct_names(paths), strict=True):
        whole = path.resolve()
        if is_experiment(path):
            prefix = f"{name}/" if len(paths) > 1 else ""
            found += [run._replace(arm=prefix + run.arm) for run in members(path)]
        elif is_experiment(whole.parent) and (arm := _trials_of(whole)):
            found += [run._replace(arm=name) for run in arm]
        else:
            found.append(Member(path, name))
    for folder, times in Counter(run.folder.resolve() for run in found).items():
        if times > 1:
            raise BadInput(f"{folder} is named twice")
    return found


def has_begun(run: Member) -> bool:
    """Only an experiment lists runs that have no log yet."""
    return run.experiment is None or (run.folder / LOG_NAME).exists()


def _trials_of(arm: Path) -> list[Member]:
    return [run for run in members(arm.parent) if run.arm == arm.name]
