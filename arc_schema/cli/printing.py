"""Prints the result of a backtest or a search as JSON."""

from typing import Any

import orjson

from arc_common.terminal import printable


def print_json(result: dict[str, Any]) -> None:
    print(printable(orjson.dumps(result, option=orjson.OPT_INDENT_2).decode()))
