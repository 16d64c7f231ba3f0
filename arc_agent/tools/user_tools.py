"""Tools that users write as plain functions, and name under `extra_tools` in a config."""

import asyncio
import inspect
import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, get_type_hints

from pydantic import PydanticUserError, create_model

from arc_agent.context import EpisodeContext
from arc_agent.players.deliberators import blind_copy
from arc_agent.text.paging import page
from arc_agent.tools.definition import Arguments, Tool, ToolError, ToolResult
from arc_agent.tools.schemas import input_schema
from arc_common.errors import BadInput
from arc_common.user_code import UserCodeFailed

# The model APIs take 64 characters, of which an MCP client's prefix needs some.
_NAME = re.compile("[A-Za-z][A-Za-z0-9_]{0,49}")
_ERROR_CHARACTERS = 2000


@dataclass(frozen=True)
class UserTool:
    """It can still be called as the function that it was made from."""

    function: Callable[..., Any]
    definition: Tool

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)


def tool(function: Callable[..., Any]) -> UserTool:
    """Make a tool from `def name(episode, argument: type = default, ...)`, which may be async.

    Players read the docstring as its description, and `str` of what it returns as its result.
    """
    name = function.__name__
    if not _NAME.fullmatch(name):
        raise TypeError(f"the tool {name} needs a name of up to 50 ASCII letters, digits and _")
    if not function.__doc__:
        raise TypeError(f"the tool {name} needs a docstring, as its description")

    async def handler(context: EpisodeContext, arguments: Arguments) -> ToolResult:
        try:
            made = await asyncio.to_thread(function, blind_copy(context.episode), **dict(arguments))
            text = str(await made if inspect.isawaitable(made) else made)
        except (Exception, SystemExit) as error:
            raise ToolError(f"{type(error).__name__}: {error}"[:_ERROR_CHARACTERS]) from None
        text = page(text, hint="ask the tool for less")
        return ToolResult((text.strip() and text) or "The tool returned nothing.")

    description = " ".join(function.__doc__.split())
    definition = Tool(name, description, _arguments(function), handler, 100, "verifying", False)
    return UserTool(function, definition)


def _arguments(function: Callable[..., Any]) -> type[Arguments]:
    name, hints = function.__name__, get_type_hints(function, include_extras=True)
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters or parameters[0].name != "episode":
        raise TypeError(f"the first parameter of the tool {name} must be `episode`")
    fields: dict[str, Any] = {}
    for given in parameters[1:]:
        named = given.kind in (given.POSITIONAL_OR_KEYWORD, given.KEYWORD_ONLY)
        if not named or given.name not in hints:
            raise TypeError(f"`{given}` of the tool {name} must be a named parameter with a type")
        default = ... if given.default is given.empty else given.default
        fields[given.name] = (hints[given.name], default)
    try:
        arguments: type[Arguments] = create_model(name, __base__=Arguments, **fields)
        input_schema(arguments)
    except (PydanticUserError, RecursionError):
        raise TypeError(f"the parameters of the tool {name} need types that JSON has") from None
    return arguments


@cache
def load_tool(path: str) -> UserTool:
    """Return the tool at `package.module:function`."""
    try:
        found = pkgutil.resolve_name(path)
    except Exception as error:
        raise BadInput(f"extra_tools: cannot load {path!r}: {UserCodeFailed.of(error)}") from None
    if not isinstance(found, UserTool):
        raise BadInput(f"extra_tools: {path} is not a function under @arc_schema.tool")
    return found
