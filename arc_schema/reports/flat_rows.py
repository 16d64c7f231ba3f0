"""A row of results with one plain value in each column, as CSV and dataframes need it."""

from typing import Any, get_args

from pydantic import BaseModel

from events.types import Predictor
from scoring.step_classes import STEP_CLASSES

PREDICTED_COLUMNS = {f"predicted_by_{who}": who for who in get_args(Predictor)}
SPLIT_COLUMNS = {f"{name}_actions": name for name in STEP_CLASSES}
# Fields that hold counts, each of which gets a column.
_COUNTS: dict[str, dict[str, Any]] = {"predicted": PREDICTED_COLUMNS, "split": SPLIT_COLUMNS}
_BY_GAME = ("scores", "differences")


def columns_of(model: type[BaseModel]) -> list[str]:
    fields = [name for name in model.model_fields if name not in _BY_GAME]
    return [column for name in fields for column in _COUNTS.get(name, [name])]


def flat(row: BaseModel) -> dict[str, Any]:
    fields = dict(row)
    for name, columns in _COUNTS.items():
        if (counts := fields.pop(name, None)) is not None:
            fields |= {column: counts.get(key, 0) for column, key in columns.items()}
    return fields | {"metric": str(fields["metric"])}
