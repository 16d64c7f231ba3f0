"""Prints the result of a backtest or a search as JSON."""

from typing import Any

import orjson


def print_json(result: dict[str, Any]) -> None:
    print(orjson.dumps(result, option=orjson.OPT_INDENT_2).decode())
