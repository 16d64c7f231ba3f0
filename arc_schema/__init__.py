"""The Python API. docs/reference.md lists it."""

import sys
import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

from arc_common.packages import hidden_packages

if TYPE_CHECKING:
    from arc_agent.players.deliberators import Deliberator, GiveUp, Paid
    from arc_agent.progress import Progress
    from arc_agent.tools.user_tools import tool
    from arc_common.errors import BadInput, Fault
    from arc_games.generator.generating import generate
    from arc_games.protocols import Environment, Game, Observation, Refusal
    from arc_schema.analysis.world_models import backtest, plan
    from arc_schema.control.steering import Status, add, retry, status, stop, swap
    from arc_schema.formats.exporting import export
    from arc_schema.formats.importing import import_files
    from arc_schema.reports.comparison import compare
    from arc_schema.reports.dataframes import Tables, dataframes
    from arc_schema.reports.scores import score
    from arc_schema.runs.api import (
        experiment,
        experiment_async,
        fork,
        fork_async,
        games,
        preview_experiment,
        replay,
        resume,
        resume_async,
        run,
        run_async,
    )
    from arc_schema.runs.experiments.preview import Preview
    from arc_schema.runs.replaying import Replay
    from arc_schema.viewer.static import write_static
    from configs.loading import load_config
    from configs.schema import Config
    from events.actions import Action
    from events.backtests import Backtest
    from events.episode import Episode
    from events.run import Run, read_run
    from events.searches import Search
    from events.values import Call, GameInfo
    from events.worlds import Symbol, World
    from scoring.comparison import Comparison
    from scoring.report import Report

# Names load on first use, so that `arc-schema tool` starts in milliseconds.
_HOMES = {
    "arc_agent.players.deliberators": ("Deliberator", "GiveUp", "Paid"),
    "arc_agent.progress": ("Progress",),
    "arc_agent.tools.user_tools": ("tool",),
    "arc_games.protocols": ("Environment", "Game", "Observation", "Refusal"),
    "arc_schema.runs.replaying": ("Replay",),
    "arc_schema.reports.comparison": ("compare",),
    "arc_schema.reports.dataframes": ("Tables", "dataframes"),
    "arc_schema.runs.experiments.preview": ("Preview",),
    "arc_schema.formats.exporting": ("export",),
    "arc_games.generator.generating": ("generate",),
    "arc_schema.formats.importing": ("import_files",),
    "arc_schema.runs.api": (
        *("experiment", "experiment_async", "preview_experiment"),
        *("fork", "games", "replay", "resume", "run"),
        *("fork_async", "resume_async", "run_async"),
    ),
    "arc_schema.reports.scores": ("score",),
    "arc_schema.control.steering": ("Status", "add", "retry", "status", "stop", "swap"),
    "arc_schema.analysis.world_models": ("backtest", "plan"),
    "arc_schema.viewer.static": ("write_static",),
    "arc_common.errors": ("BadInput", "Fault"),
    "configs.loading": ("load_config",),
    "configs.schema": ("Config",),
    "events.actions": ("Action",),
    "events.episode": ("Episode",),
    "events.run": ("Run", "read_run"),
    "events.backtests": ("Backtest",),
    "events.searches": ("Search",),
    "events.values": ("Call", "GameInfo"),
    "events.worlds": ("Symbol", "World"),
    "scoring.comparison": ("Comparison",),
    "scoring.report": ("Report",),
}

__all__ = [
    "Action", "Backtest", "BadInput", "Call", "Comparison", "Config", "Deliberator", "Environment",
    "Episode", "Fault", "Game", "GameInfo", "GiveUp", "Observation", "Paid", "Preview", "Progress",
    "Refusal", "Replay", "Report", "Run", "Search", "Status", "Symbol", "Tables", "World", "add",
    "backtest",
    "compare", "dataframes", "experiment", "experiment_async", "export", "fork", "fork_async",
    "games", "generate", "import_files", "load_config", "plan", "preview_experiment", "read_run",
    "replay", "resume", "resume_async", "retry", "run", "run_async", "score", "status", "stop",
    "swap", "tool", "write_static",
]  # fmt: skip

# Under `python -m`, our own `__main__` puts the import path in order instead.
if sys.argv[:1] != ["-m"] and (_clash := hidden_packages()):
    warnings.warn(_clash, stacklevel=2)


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            try:
                return getattr(import_module(module), name)
            except (ImportError, AttributeError) as error:
                if clash := hidden_packages():
                    raise ImportError(clash) from error
                raise
    raise AttributeError(f"module 'arc_schema' has no attribute {name!r}")
