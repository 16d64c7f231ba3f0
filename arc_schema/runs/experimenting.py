"""Playing an experiment, and looking at its work beforehand."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict, Unpack

from arc_schema.reports.comparison import compare
from arc_schema.runs.experiments import launch
from arc_schema.runs.experiments.design import Design, read_design
from arc_schema.runs.experiments.preview import Preview, preview
from arc_schema.runs.experiments.work import find_work
from arc_schema.runs.launch import show_nothing
from arc_schema.runs.playing import Place, flag_settings, game_names, with_mode
from arc_schema.runs.supervision import ShowProgress
from arc_schema.runs.threads import awaitable, blocking, for_caller
from configs.schema import Mode
from scoring.comparison import Comparison


class Flags(TypedDict, total=False):
    """Each takes the place of a key at the top level of the experiment's file."""

    trials: int | None
    games: Sequence[str] | str | None
    games_dir: Place | None
    mode: Mode | None
    model: str | None
    max_actions: int | None
    max_cost: float | None
    ray_address: str | None
    unconfined: bool
    seed: int | None


@blocking
def experiment(
    file: Place, output: Place, *, progress: ShowProgress | None = None, **flags: Unpack[Flags]
) -> Comparison:
    """Play whatever the folder `output` still lacks of the experiment, and compare its arms."""
    launch.play(_design(file, **flags), Path(output), for_caller(progress or show_nothing))
    return compare(output)


experiment_async = awaitable(experiment)


@blocking
def preview_experiment(file: Place, output: Place, **flags: Unpack[Flags]) -> Preview:
    """Say what `experiment` would play with the same arguments, and estimate the cost."""
    return preview(find_work(_design(file, **flags), Path(output).absolute()))


def _design(
    file: Place,
    *,
    trials: int | None = None,
    games: Sequence[str] | str | None = None,
    games_dir: Place | None = None,
    mode: Mode | None = None,
    model: str | None = None,
    max_actions: int | None = None,
    max_cost: float | None = None,
    ray_address: str | None = None,
    unconfined: bool = False,
    seed: int | None = None,
) -> Design:
    flags = flag_settings(games_dir, max_actions, max_cost, ray_address, unconfined, seed)
    flags |= {"games": game_names(games), "model": model}
    return read_design(Path(file), with_mode(flags, mode), trials)
