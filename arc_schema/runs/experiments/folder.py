"""The layout of an experiment's folder: a manifest, and an ordinary run at ARM/TRIAL for each."""

from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from arc_common.errors import BadInput, explain
from arc_common.files import read_json
from arc_common.private_files import write_private
from events.log import LOG_NAME

MANIFEST_NAME, COMPARISON_FOLDER = "experiment.json", "comparison"
MOST_RUNS = 200


class Manifest(BaseModel):
    """What is meant to be played, so that a missing run is noticed. `arms` holds their game ids.

    `max_cost` holds for all runs together, also when one of them is resumed by itself. `file`
    and `flags` are the words of the command that last played it.
    """

    trials: int = Field(ge=1, le=MOST_RUNS)
    arms: dict[str, list[str]]
    max_cost: float | None = None
    file: str = ""
    flags: list[str] = []


class Member(NamedTuple):
    """A run's place in a comparison. A run outside any experiment is an arm of its own.

    `games` are those that it is meant to play, which matters where its log cannot tell.
    """

    folder: Path
    arm: str
    trial: int = 1
    experiment: Path | None = None
    games: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.arm}/{self.trial}" if self.experiment else self.arm


def is_experiment(folder: Path) -> bool:
    return (folder / MANIFEST_NAME).is_file()


def read_manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate(read_json(folder / MANIFEST_NAME))
    except ValidationError as error:
        raise BadInput(f"{folder / MANIFEST_NAME}: {explain(error)}") from None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_private(folder / MANIFEST_NAME, manifest.model_dump_json(indent=2).encode() + b"\n")


def run_folder(experiment: Path, arm: str, trial: int) -> Path:
    return experiment / arm / str(trial)


def experiment_of(run: Path) -> Path | None:
    run = run.resolve()
    return run.parent.parent if run.name.isdecimal() and is_experiment(run.parent.parent) else None


def members(experiment: Path) -> list[Member]:
    """Return the runs that the manifest lists, begun or not, and any that it listed before."""
    manifest = read_manifest(experiment)
    trials = {arm: set(range(1, manifest.trials + 1)) for arm in manifest.arms}
    for log in sorted(experiment.glob(f"*/*/{LOG_NAME}")):
        if log.parent.name.isdecimal():
            trials.setdefault(log.parent.parent.name, set()).add(int(log.parent.name))
    return [
        Member(run_folder(experiment, arm, n), arm, n, experiment, (*manifest.arms.get(arm, ()),))
        for arm, numbers in trials.items()
        for n in sorted(numbers)
    ]
