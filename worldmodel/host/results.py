"""Turns a sandbox's response into a typed result."""

from typing import Any

from pydantic import BaseModel, ValidationError

from events.frames import encode_frames
from events.searches import Search
from events.values import ActionField, CodeError, Value
from worldmodel.contract import unpack_grid
from worldmodel.sandbox.wire import Message


class ScriptedPlan(Value):
    """A plan that a script stored. `forecast` says what the world model expects of it."""

    actions: tuple[ActionField, ...]
    forecast: str
    # A plan with fewer actions that has the same result in the world model, if one was found.
    shorter: tuple[ActionField, ...] = ()


class Printout(Value):
    """The result of running a script, or of looking at the world model's state."""

    output: str = ""
    text: str = ""
    predicted: bytes = b""
    plans: tuple[ScriptedPlan, ...] = ()
    error: CodeError | None = None
    # The script began with none of the variables of earlier scripts.
    fresh: bool = False
    # The names that the script assigned, and that the next script will be given anew.
    not_kept: tuple[str, ...] = ()


def read_result[Result: BaseModel](kind: type[Result], response: Message) -> Result | CodeError:
    """The agent's code can write anything into a response, so all of it is validated."""
    try:
        if "failure" in response:
            return CodeError.model_validate(response["failure"])
        result = kind.model_validate(_with_grids(response))
        result.model_dump_json()
    except (ValidationError, ValueError, TypeError, KeyError, RecursionError):
        return CodeError(message="the sandbox's response was unusable")
    return result


def read_search(response: Message) -> Search:
    result = read_result(Search, response)
    return Search(outcome="error", errors=(result,)) if isinstance(result, CodeError) else result


def _with_grids(value: Any, name: str = "") -> Any:
    if name == "predicted":
        return encode_frames(unpack_grid(value))
    if isinstance(value, dict) and name in ("", "mismatch", "mismatches"):
        return {field: _with_grids(item, field) for field, item in value.items()}
    return [_with_grids(item, name) for item in value] if name == "mismatches" else value
