"""Reads an experiment's TOML file into one config for each arm."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import structlog

from arc_common.errors import BadInput
from arc_schema.runs.experiments.folder import COMPARISON_FOLDER, MANIFEST_NAME, MOST_RUNS
from configs.loading import (
    EXPERIMENTS,
    amend,
    find_toml,
    played_by,
    preset_names,
    read_settings,
    read_toml,
    with_flags,
    with_paths_from,
)
from configs.schema import Config, Limits

# An arm's name is also the name of its folder.
_ARM_NAME = re.compile(r"\w(?:[\w .,+=-]{0,62}[\w+])?")


@dataclass(frozen=True)
class Experiment:
    """`limits` are the top level's. Those on cost and calls hold for all arms together."""

    trials: int
    arms: dict[str, Config]
    limits: Limits
    file: str = ""
    flags: tuple[str, ...] = ()

    def given_as(self, source: str | Path, options: Mapping[str, Any]) -> "Experiment":
        """Keep the words of its command, in a form that holds in any working folder."""
        flags: list[str] = []
        for name, value in options.items():
            if value is None or value is False:
                continue
            flags.append("--game" if name == "games" else f"--{name.replace('_', '-')}")
            if name == "games_dir":
                value = Path(value).expanduser().resolve()
            if value is not True:
                several = isinstance(value, Sequence) and not isinstance(value, str)
                flags.append(",".join(map(str, value)) if several else str(value))
        file = Path(source).resolve() if Path(source).is_file() else source
        return replace(self, file=str(file), flags=tuple(flags))


def read_experiment(
    source: str | Path, flags: Mapping[str, Any], trials: int | None = None
) -> Experiment:
    """Flags and variables take the place of the top level's keys, and an arm's keys beat both."""
    path = find_toml(source, EXPERIMENTS, "experiment")
    table = read_toml(path)
    in_file, arms = table.pop("trials", 1), table.pop("arms", None)
    trials = in_file if trials is None else trials
    if type(trials) is not int or trials < 1:
        raise BadInput(f"{path}: trials must be a whole number from 1 up, not {trials!r}")
    if not isinstance(arms, dict) or not arms:
        raise BadInput(f"{path}: there is no arm: give each one a table [arms.NAME]")
    if (runs := trials * len(arms)) > MOST_RUNS:
        raise BadInput(f"{path}: that makes {runs:,} runs, and {MOST_RUNS} is the most")
    _check_names(path, list(arms))
    shared = with_flags(_with_table(Config(), table, path, str(path)), flags)
    shared = played_by(shared, flags.get("model"))
    configs = {name: _arm(shared, name, arm, path) for name, arm in arms.items()}
    for name, config in configs.items():
        if flags.get("model") not in (None, config.model):
            structlog.get_logger().warning(f"the arm {name} keeps its own model, {config.model}")
    return Experiment(trials, configs, shared.limits)


def _arm(shared: Config, name: str, table: object, path: Path) -> Config:
    origin = f"{path}: arms.{name}"
    if not isinstance(table, dict):
        raise BadInput(f"{origin} must be a table of config keys")
    if "trials" in table:
        raise BadInput(f"{origin}: trials belongs at the top of the file, before any table")
    config = _with_table(shared, table, path, origin)
    if config.ray_address != shared.ray_address:
        raise BadInput(f"{origin}: all arms share one Ray, so ray_address belongs at the top")
    return config


def _with_table(config: Config, table: Mapping[str, Any], path: Path, origin: str) -> Config:
    """Apply the preset or the file that the table names as `config`, and then its other keys."""
    settings = dict(table)
    if (source := settings.pop("config", None)) is not None:
        if not isinstance(source, str):
            raise BadInput(f"{origin}: config must name one preset or one file")
        beside = path.parent / Path(source).expanduser()
        is_preset = source in preset_names() and not beside.is_file()
        found, named = read_settings(source if is_preset else beside)
        config = amend(config, named, str(found))
    return amend(config, with_paths_from(path.parent, settings), origin)


def _check_names(path: Path, names: list[str]) -> None:
    # Some file systems do not tell capitals from small letters.
    taken = {COMPARISON_FOLDER, MANIFEST_NAME}
    for name in names:
        if not _ARM_NAME.fullmatch(name):
            raise BadInput(
                f"{path}: the arm {name[:80]!r} needs a name that a folder can have: up to 64 "
                "letters and digits, with spaces or any of _ - . , + = between them"
            )
        if name.casefold() in taken:
            raise BadInput(f"{path}: the name {name!r} is taken, so give that arm another")
        taken.add(name.casefold())
