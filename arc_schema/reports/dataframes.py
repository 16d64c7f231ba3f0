"""Runs and experiments as pandas tables. docs/reference.md lists the columns."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd
import structlog

from arc_common.errors import BadInput
from arc_schema.reports.csv_writer import save_csv
from arc_schema.reports.dataframe_rows import Fields, RunRows
from arc_schema.reports.finding_runs import find_runs, has_begun
from arc_schema.reports.flat_rows import PREDICTED_COLUMNS, SPLIT_COLUMNS
from arc_schema.reports.reading import placed
from arc_schema.runs.experiments.folder import Member
from arc_schema.runs.run_lock import is_live
from events.log import DamagedLog, Log
from scoring.results import result_of

_TIME = "datetime64[us, UTC]"
_KEY = {"run": "str", "arm": "str", "trial": "int64", "game_id": "str", "attempt": "int64"}
_SEEDED = {"base_id": "str", "seed": "Int64"}
# Types are stated, so that a table has the same ones when it is empty or a column holds only gaps.
_COLUMNS = {
    "games": {
        **dict.fromkeys(("origin", "model", "status", "cause"), "str"),
        **{"finished": "bool", "best": "bool", "score": "float64", "baseline_kind": "str"},
        **dict.fromkeys(("levels_completed", "levels", "actions", "resets", "misses"), "int64"),
        **dict.fromkeys(("tool_calls", "revisions", "tokens", "input_tokens"), "int64"),
        **dict.fromkeys(("cache_read_tokens", "cache_write_tokens", "output_tokens"), "int64"),
        **dict.fromkeys(("cost", "seconds"), "float64"),
        **dict.fromkeys(("predicted_share", "unpredicted_single_share"), "float64"),
        **{"replaced": "bool", "digest": "str", "metric": "str", **_SEEDED},
        **dict.fromkeys((*PREDICTED_COLUMNS, *SPLIT_COLUMNS), "int64"),
    },
    "levels": {
        **{"level": "int64", "cleared": "bool", "actions": "int64", "baseline": "Int64"},
        **{"score": "float64", "baseline_kind": "str", **_SEEDED},
        **dict.fromkeys(SPLIT_COLUMNS, "int64"),
    },
    "steps": {
        **{"step": "int64", "time": _TIME, "level": "int64", "action": "int64"},
        **{"x": "Int64", "y": "Int64", "levels_completed": "int64", "state": "str"},
        **{"frame_lost": "bool", "checked": "bool", "missed": "bool", "stop": "str"},
        **{"action_name": "str", "message": "str", "reward": "float64", "predicted_by": "str"},
        **{"step_class": "str", **_SEEDED},
    },
    "tool_calls": {
        **{"step": "int64", "time": _TIME, "tool": "str", "arguments": "str", "answer": "str"},
        **{"is_error": "boolean", "seconds": "float64"},
    },
    "revisions": {
        **{"revision": "int64", "step": "int64", "time": _TIME, "source": "str"},
        **{"loaded": "boolean", "certified": "boolean", "checked": "Int64", "exact": "Int64"},
        "claimed": "float64",
    },
}


class Tables(NamedTuple):
    games: pd.DataFrame
    levels: pd.DataFrame
    steps: pd.DataFrame
    tool_calls: pd.DataFrame
    revisions: pd.DataFrame

    def write_csv(self, folder: Path) -> None:
        for name, table in self._asdict().items():
            rows = table.astype(object).where(table.notna(), None).to_dict("records")
            save_csv(folder / f"{name}.csv", [*table.columns], rows, digits=None)

    def write_parquet(self, folder: Path) -> None:
        for name, table in self._asdict().items():
            table.to_parquet(folder / f"{name}.parquet", index=False)


def dataframes(*sources: str | Path) -> Tables:
    """Each source is a run, an experiment, or one arm of an experiment."""
    runs = [_read(run) for run in find_runs(sources) if has_begun(run)]
    return Tables(
        *(
            pd.concat([_table(name, []), *(run[name] for run in runs)], ignore_index=True)
            for name in Tables._fields
        )
    )


def _read(member: Member) -> dict[str, pd.DataFrame]:
    fold, live = RunRows(), is_live(member.folder)
    try:
        with Log(member.folder) as log:
            for record in log.read():
                fold.apply(record)
    except (DamagedLog, BadInput) as error:
        if member.experiment is None and not fold.tally.position:
            raise
        fold.tally.damage = str(error)
        structlog.get_logger().warning(f"{error}. The tables cover the events before it.")
    rows: dict[str, list[Fields]] = {name: [] for name in _COLUMNS}
    for name, row in fold.rows(placed(result_of(fold.tally, live=live), member)):
        rows[name].append(row)
    return {name: _table(name, rows[name]) for name in rows}


def _table(name: str, rows: list[Fields]) -> pd.DataFrame:
    columns = (_KEY | _COLUMNS[name]).items()
    return pd.DataFrame(
        {column: pd.Series([row.get(column) for row in rows], dtype=of) for column, of in columns}
    )
